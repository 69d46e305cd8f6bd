"""The servers that are measured, behind one interface. A note is named by its file's path in the vault."""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path

import psutil
from huggingface_hub import hf_hub_download
from mcp import Client, StdioServerParameters

from tests.harness import write_files
from tests.processes import COMMAND, Served
from vault_memory.config.settings import DEFAULT_MODEL, NO_MODEL


def releases(against):
    """The command of each release that is to be measured, by the name of its column."""
    return {"now": COMMAND} | ({"against": [against]} if against else {})


@contextmanager
def copy_of(notes, name, keep):
    """A vault with the notes, and a data folder. In `keep`, both stay for the next run, which so need not index."""
    with tempfile.TemporaryDirectory() as scratch:
        vault, home = (Path(keep or scratch, name, part).resolve() for part in ("vault", "home"))
        home.mkdir(parents=True, exist_ok=True)
        if not vault.exists():
            write_files(vault, notes)
        yield vault, home


@contextmanager
def served_at(vault, home, command=COMMAND):
    """The vault under `serve`, once it is indexed. $VAULT_MEMORY_MODEL names its model."""
    arguments = [*command, "serve", "--vault", vault, "--port", "0", "--no-browser"]
    environment = {**os.environ, "VAULT_MEMORY_HOME": str(home)}
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            with (served := Served(vault, home, process)).client:
                while any(index["state"] == "building" for index in served.client.status()["index"].values()):
                    time.sleep(0.5)
                yield served
        finally:
            process.terminate()


@contextmanager
def served_copy(notes, name, command, keep):
    """Its owner finds the index ready, since one that has just made it holds more memory."""
    with copy_of(notes, name, keep) as (vault, home):
        if not (home / "cache").exists():
            with served_at(vault, home, command):
                pass
        with served_at(vault, home, command) as served:
            yield served


def show_side_by_side(columns):
    """Prints each column's figures, and the ratio of the first column's to each other's."""
    (first, ours), *others = columns.items()
    print(f"{'':28}{first:>14}" + "".join(f"{name:>14}{'ratio':>9}" for name, _ in others))
    for name, value in ours.items():
        beside = (theirs.get(name) for _, theirs in others)
        cells = (f"{one:14.3f}{value / one:9.3f}" if one else f"{'' if one is None else 0:>14}{'':9}" for one in beside)
        print(f"{name:28}{value:14.3f}{''.join(cells)}".rstrip(), flush=True)


class Server:
    def __init__(self, command, settings, vault):
        self.vault = vault
        self._start = StdioServerParameters(command=command[0], args=command[1:], env={**os.environ, **settings})

    @asynccontextmanager
    async def session(self):
        earlier = set(psutil.Process().children(recursive=True))
        async with Client(self._start) as self._client:
            self._started = set(psutil.Process().children()) - earlier
            yield

    async def tool(self, name, **arguments):
        result = await self._client.call_tool(name, arguments)
        text = result.content[0].text if result.content else "[]"
        assert not result.is_error, text
        return text

    async def wait_for(self, index):
        """With `vectors`, until it has no work left, also if it makes none."""
        while not await self.has_built(index):
            await asyncio.sleep(0.25)

    async def processes(self):
        return self._started.union(*(process.children(recursive=True) for process in self._started))


class VaultMemory(Server):
    def __init__(self, program, vault, home, *, vectors=True, **settings):
        self._program, self._has_vectors = [program] if program else COMMAND, vectors
        settings |= {"VAULT_MEMORY_HOME": str(home)} | ({} if vectors else {"VAULT_MEMORY_MODEL": NO_MODEL})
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
        if index == "vectors" and not self._has_vectors:
            return True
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

    def __init__(self, program, vault, home, *, vectors=True):
        settings = {"SOURCE_DIR": vault, "INDEX_PATH": home / "index.db", "LOG_LEVEL": "ERROR"}
        if vectors:
            (model := home / "models" / "fast-all-MiniLM-L6-v2").mkdir(parents=True, exist_ok=True)
            for name in ("onnx/model", "config", "tokenizer", "tokenizer_config", "special_tokens_map"):
                file = Path(hf_hub_download(DEFAULT_MODEL, f"{name}.{'onnx' if '/' in name else 'json'}"))
                shutil.copyfile(file, model / file.name)
            settings |= {
                "EMBEDDINGS_PATH": home / "vectors",
                "EMBEDDING_PROVIDER": "fastembed",
                "FASTEMBED_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
                "FASTEMBED_CACHE_DIR": model.parent,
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


def contenders(peer, against):
    """By the name of its column, a function of a vault and a data folder that makes each server to be measured."""
    others = {"against": (VaultMemory, against), "peer": (MarkdownVaultMcp, peer)}
    return {"now": partial(VaultMemory, None)} | {name: partial(*how) for name, how in others.items() if how[1]}
