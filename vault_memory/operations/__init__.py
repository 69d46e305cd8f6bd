"""Each operation, written once: a request, a result, a function, and a row in the table."""
