"""Keeping each note's embeddings, for search by meaning."""
