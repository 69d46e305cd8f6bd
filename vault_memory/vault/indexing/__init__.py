"""Keeping history, the catalog and the search indexes in line with the files."""
