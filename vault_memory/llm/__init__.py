"""Calls to an OpenAI-compatible endpoint."""
