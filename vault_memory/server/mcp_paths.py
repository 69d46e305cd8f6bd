"""The paths at which MCP is served, below the base path."""

import re

MCP_PATH = re.compile(r"/(?:mcp(?:/(?P<tools>[a-z,]{1,100}))?|sse|messages)/*")
"""`/mcp/connector` means `/mcp?tools=connector`, for a service that takes no query in a server's address."""
