"""What can be told of a text with no LLM."""
