"""The operations that change many notes at once, with a dry run: batch, bulk edit and undo."""
