"""Calls to an OpenAI-compatible endpoint, and what other outside servers share with it."""
