"""Typed memories: short notes that agents add, recall and supersede."""
