"""The owner process: Flask and MCP on one port, behind one guard."""
