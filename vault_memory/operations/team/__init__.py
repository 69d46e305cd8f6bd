"""The operations of a shared server."""
