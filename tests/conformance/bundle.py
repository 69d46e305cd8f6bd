"""The bundle for Claude Desktop: validated and unpacked by its makers' tool, installed by uv, and used by a client."""

import asyncio
import json
import os
import subprocess

from mcp import Client, StdioServerParameters

from bundle.build import build_bundle
from tests.conformance.mcp import install_tools
from tests.processes import COMMAND


def check_bundle(served, options):
    """The bundle gets a vault of its own, so that the owner too comes from the wheel in it."""
    install_tools(options.tools)
    tool, scratch = options.tools / "node_modules" / ".bin" / "mcpb", served.home.parent
    unpacked, vault = scratch / "Claude Extensions" / "vault memory", scratch / "My Notes (2) é"
    vault.mkdir()
    subprocess.run([tool, "unpack", build_bundle(scratch), unpacked], check=True)
    subprocess.run([tool, "validate", unpacked / "manifest.json"], check=True)
    variables = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    variables |= {"VAULT_MEMORY_HOME": str(scratch / "bundle home"), "VAULT_MEMORY_MODEL": "none"}

    def client(**choices):
        command = ["node", options.tools / "bundle.mjs", unpacked, json.dumps({"vault": str(vault), **choices})]
        start = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        return Client(StdioServerParameters(**start | {"env": variables | start["env"]}), mode="legacy")

    async def use():
        async with client() as writer:
            names = [one.name for one in (await writer.list_tools()).tools]
            await writer.call_tool("memory_write", {"path": "/Kiln", "content": "Fire to cone 6."})
        async with client(read_only=True) as reader:
            found = await reader.call_tool("memory_search", {"query": "cone"})
            refused = await reader.call_tool("memory_write", {"path": "/Glaze", "content": "Ash."})
        return names, [hit["path"] for hit in found.structured_content["results"]], refused.is_error

    try:
        seen = (*asyncio.run(use()), [note.name for note in vault.glob("*.md")])
    finally:
        subprocess.run([*COMMAND, "stop", "--vault", vault], env=variables, check=False)
    listed = [one["name"] for one in json.loads((unpacked / "manifest.json").read_bytes())["tools"]]
    print(f"The bundle has {len(seen[0])} tools, found {seen[1]} and wrote {seen[3]}.")
    return seen == (listed, ["/Kiln"], True, ["Kiln.md"])
