"""Sharing a vault through git. Git never writes a note here: it only stores and carries them."""
