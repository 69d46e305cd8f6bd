"""The bundle for Claude Desktop. `python -m tests.conformance --only bundle` validates and installs it."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from bundle.build import manifest
from tests.processes import PROJECT
from vault_memory.model.release import VERSION


def test_the_manifest_has_the_version_and_the_tools_of_its_entry_point(root):
    stated = manifest()
    server = stated["server"]
    chosen = {"${user_config.vault}": str(root), "${user_config.read_only}": "false"}
    variables = os.environ | {name: chosen[value] for name, value in server["mcp_config"]["env"].items()}
    script = str(PROJECT / "bundle" / server["entry_point"])

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=[script], env=variables)) as client:
            tools = (await client.list_tools()).tools
            # Only a call waits for the owner, and one that is still starting cannot be stopped afterwards.
            assert not (await client.call_tool("memory_list", {})).is_error
            return client.server_info.version, [{"name": one.name, "description": one.description} for one in tools]

    assert asyncio.run(session()) == (stated["version"], stated["tools"])
    assert stated["version"] == VERSION
