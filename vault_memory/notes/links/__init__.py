"""Finding a note's links, resolving them, and rewriting them after a move."""
