"""The operations that find, read, change and file notes."""
