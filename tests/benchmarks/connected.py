"""A thousand connected clients beside fifty: REST, MCP sessions and open pages alike, a tenth of each of them busy."""

import asyncio
import json
import random
import tempfile
from itertools import cycle

import psutil

from tests.benchmarks.load import crowd_plan, figures_of, report
from tests.benchmarks.servers import releases, served_copy
from tests.server.crowd import RestClient, crowd_steps, new_tokens, without_pause
from vault_memory.system.processes import allow_many_connections

_SIZES, _TENS = (1000, 50), 3
_POLL_SECONDS = 1
"""As often as a visible page asks while the vault changes."""


class _Program(RestClient):
    """It keeps its connection alive."""

    async def open(self):
        await self.connect()
        return await self.check()

    async def check(self):
        """Gives the status of a call on the connection that it has had all along."""
        return (await self.request("GET", "/api/documents/crowd/shared%200"))[0]


class _Page(_Program):
    """A signed-in tab, which asks whether the vault has changed. A busy one is in its user's hands, over REST."""

    def __init__(self, served, token):
        super().__init__(served, token)
        self._poller = RestClient(served, token)
        self._poller.credentials = f"Cookie: {served.session(token)['Cookie']}"

    async def open(self):
        await self._poller.connect()
        return await super().open()

    async def poll(self):
        return (await self._poller.request("GET", "/live"))[0]

    def close(self):
        self._poller.close()
        super().close()


class _Session(_Program):
    """MCP over SSE, which is the transport that holds a stream and a session for each client."""

    def __init__(self, served, token):
        super().__init__(served, token)
        self._stream = RestClient(served, token)

    async def open(self):
        await self.connect()
        (await self._stream.connect()).send("GET", "/sse")
        self._address = await self._event()
        about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "crowd", "version": "1"}}
        status = await self._ask("initialize", about)
        await self.request("POST", self._address, {"jsonrpc": "2.0", "method": "notifications/initialized"})
        return status

    async def _event(self):
        await self._stream.until(b"data: ")
        return (await self._stream.until(b"\r\n")).decode().strip()

    async def _ask(self, method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        if (status := (await self.request("POST", self._address, message))[0]) != 202:
            return status
        answer = json.loads(await self._event())
        return 500 if "error" in answer or answer["result"].get("isError") else 200

    async def check(self):
        return await self._ask("tools/call", {"name": "memory_read", "arguments": {"path": "/crowd/shared 0"}})

    async def take(self, step):
        append = {"path": step.path, "content": step.text, "mergeStrategy": "append"}
        arguments = {"read": {"path": step.path}, "search": {"query": step.text}, "write": append}[step.kind]
        return await self._ask("tools/call", {"name": f"memory_{step.kind}", "arguments": arguments})

    def close(self):
        self._stream.close()
        super().close()


async def _run(clients, steps, owner):
    """The busy clients' calls, the statuses of all other requests, and the most memory that the owner had."""
    statuses, peak, pick = [], 0, random.Random(0)

    async def keep_polling(page):
        await asyncio.sleep(pick.random() * _POLL_SECONDS)
        while not busy.done():
            statuses.append(await page.poll())
            await asyncio.sleep(_POLL_SECONDS)

    try:
        statuses += [await client.open() for client in clients]
        busy = asyncio.create_task(without_pause(clients, steps))
        polls = asyncio.gather(*(keep_polling(client) for client in clients if isinstance(client, _Page)))
        while not (await asyncio.wait([busy], timeout=0.2))[0]:
            peak = max(peak, owner.memory_info().rss)
        await polls
        statuses += [await client.check() for client in clients]
        return busy.result(), statuses, max(peak, owner.memory_info().rss)
    finally:
        for client in clients:
            client.close()


def _figures(served, notes, seed, size):
    steps = crowd_steps(served, size // 10, **crowd_plan(served, notes, seed, _TENS))
    kinds = zip(cycle((_Program, _Session, _Page)), new_tokens(served, size))
    clients = [kind(served, token) for kind, token in kinds]
    calls, statuses, memory = asyncio.run(_run(clients, steps, psutil.Process(served.process.pid)))
    figures = figures_of(served.root, calls) | {"other requests": len(statuses), "memory MB": memory / 2**20}
    figures["errors"] += sum(status != 200 for status in statuses)
    return figures


def measure_connected(notes, seed, against, keep):
    allow_many_connections()
    with tempfile.TemporaryDirectory() as scratch:
        for name, command in releases(against).items():
            columns = {}
            for size in _SIZES:
                with served_copy(notes, name, command, keep or scratch) as served:
                    columns[f"{name}, {size}"] = _figures(served, notes, seed, size)
            report(columns)
