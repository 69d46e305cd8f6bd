"""Telling other programs of changes."""
