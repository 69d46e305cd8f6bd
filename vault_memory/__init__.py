"""A Markdown knowledge base that people and AI agents share."""
