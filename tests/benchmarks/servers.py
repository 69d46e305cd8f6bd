"""The servers that are measured, behind one interface. A note is named by its file's path in the vault."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager

import psutil
from huggingface_hub import hf_hub_download
from mcp import Client, StdioServerParameters

from vault_memory.config.settings import DEFAULT_MODEL


class Server:
    def __init__(self, command, settings, vault):
        self.vault = vault
        self._start = StdioServerParameters(command=command[0], args=command[1:], env={**os.environ, **settings})

    @asynccontextmanager
    async def session(self):
        async with Client(self._start) as self._client:
            yield

    async def tool(self, name, **arguments):
        result = await self._client.call_tool(name, arguments)
        text = result.content[0].text if result.content else "[]"
        assert not result.is_error, text
        return text

    async def wait_for(self, index):
        while not await self.has_built(index):
            await asyncio.sleep(0.25)

    async def processes(self):
        return set(psutil.Process().children(recursive=True))


class VaultMemory(Server):
    def __init__(self, program, vault, home, **settings):
        self._program, settings = (
            [program] if program else [sys.executable, "-m", "vault_memory"],
            settings | {"VAULT_MEMORY_HOME": str(home)},
        )
        super().__init__([*self._program, "mcp", "--vault", str(vault)], settings, vault)

    @asynccontextmanager
    async def session(self):
        try:
            async with super().session():
                yield
        finally:
            command = [*self._program, "stop", "--vault", self.vault]
            subprocess.run(command, env=self._start.env, check=True, capture_output=True)

    async def processes(self):
        return await super().processes() | {psutil.Process(json.loads(await self.tool("memory_status"))["pid"])}

    async def has_built(self, index):
        state = json.loads(await self.tool("memory_status"))["index"][index]
        assert state["state"] != "unavailable", state
        return state["state"] == "ready"

    async def search(self, query, mode, **options):
        found = json.loads(await self.tool("memory_search", query=query, mode=mode, **options))
        return [f"{hit['path'][1:]}.md" for hit in found["results"]]

    async def read(self, path):
        return await self.tool("memory_read", path=path)

    async def write(self, path, content):
        return await self.tool("memory_write", path=path, content=content)


class MarkdownVaultMcp(Server):
    """Version 5.1.0 with its `embeddings` and `file-watcher` extras, given the same model at full precision."""

    def __init__(self, program, vault, home):
        model = home / "models" / "fast-all-MiniLM-L6-v2"
        model.mkdir(parents=True)
        for name in ("onnx/model", "config", "tokenizer", "tokenizer_config", "special_tokens_map"):
            shutil.copy(hf_hub_download(DEFAULT_MODEL, f"{name}.{'onnx' if '/' in name else 'json'}"), model)
        settings = {
            "SOURCE_DIR": vault,
            "INDEX_PATH": home / "index.db",
            "EMBEDDINGS_PATH": home / "vectors",
            "EMBEDDING_PROVIDER": "fastembed",
            "FASTEMBED_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
            "FASTEMBED_CACHE_DIR": model.parent,
            "LOG_LEVEL": "ERROR",
        }
        settings = {f"MARKDOWN_VAULT_MCP_{name}": str(value) for name, value in settings.items()}
        offline = {"HF_HUB_OFFLINE": "1", "FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false"}
        super().__init__([program, "serve"], {**settings, **offline, "HOME": str(home)}, vault)

    async def has_built(self, index):
        state = json.loads(await self.tool("get_index_status"))
        busy = any(state[name] for name in ("in_flight", "queue_depth", "dirty_embeddings"))
        return state["status"] == "queryable" and not (busy and index == "vectors")

    async def search(self, query, mode):
        return [hit["path"] for hit in json.loads(await self.tool("search", query=query, mode=mode, limit=10))]

    async def read(self, path):
        return await self.tool("read", path=path)

    async def write(self, path, content):
        return await self.tool("write", path=path, content=content)
