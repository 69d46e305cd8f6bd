"""What Claude Desktop starts. The user's choices arrive as variables, of which `mcp` itself reads the vault's."""

import os
import sys

from vault_memory.cli import main

sys.argv[1:] = ["mcp", *["--read-only"] * (os.environ.get("VAULT_MEMORY_READ_ONLY") == "true")]
main()
