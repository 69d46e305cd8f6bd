"""The conversations in ChatGPT's and Claude's exports."""
