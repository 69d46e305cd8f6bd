"""An OAuth 2.1 authorization server for the vault's own MCP endpoint. None of it is imported before it is used."""
