"""Answering a search from the catalog, the keyword index and the vectors."""
