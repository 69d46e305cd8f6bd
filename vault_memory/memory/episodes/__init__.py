"""Coding episodes: what an agent did for a task, and how it went."""
