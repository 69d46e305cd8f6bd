"""The operations that read one note, its links and its history, or the vault's changes."""
