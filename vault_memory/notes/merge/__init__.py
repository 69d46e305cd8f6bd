"""Merging two versions of a note, with or without their common ancestor."""
