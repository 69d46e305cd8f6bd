"""Many clients at once over HTTP, each with a token and a connection of its own: nine reads to one write.

They share one thread and do little, since they share the processor with the server that they measure.
"""

import asyncio
import json
import random
import re
from collections import Counter
from time import perf_counter
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from tests.harness import PATIENCE, text_of

CLIENTS = 50
_SHARED = [f"/crowd/shared {number}" for number in range(3)]


class Call(NamedTuple):
    kind: str
    status: int
    began: float
    ended: float
    path: str
    line: str | None


class Step(NamedTuple):
    kind: str
    path: str
    text: str | None
    """The query of a search, or the line that a write appends."""


class RestClient:
    def __init__(self, served, token):
        self._url, self.credentials = urlsplit(served.url), f"Authorization: Bearer {token}"

    async def connect(self):
        self._reader, self._writer = await asyncio.open_connection(self._url.hostname, self._url.port, limit=2**24)
        return self

    def send(self, method, address, body=None):
        data = b"" if body is None else json.dumps(body).encode()
        head = [f"{method} {address} HTTP/1.1", f"Host: {self._url.netloc}", self.credentials]
        head += ["Accept: application/json, text/event-stream"]
        head += ["Content-Type: application/json", f"Content-Length: {len(data)}"] if data else []
        self._writer.write("\r\n".join([*head, "", ""]).encode() + data)

    async def until(self, mark):
        async with asyncio.timeout(PATIENCE):
            return await self._reader.readuntil(mark)

    async def request(self, method, address, body=None):
        """The status and the body."""
        self.send(method, address, body)
        head = await self.until(b"\r\n\r\n")
        return int(head[9:12]), await self._reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))

    async def take(self, step):
        """Gives the status."""
        if step.kind == "search":
            return (await self.request("GET", f"/api/search?q={quote(step.text)}"))[0]
        body = {"content": step.text, "mergeStrategy": "append"} if step.kind == "write" else None
        return (await self.request("PUT" if body else "GET", f"/api/documents{quote(step.path)}", body))[0]

    def close(self):
        self._writer.close()


def crowd_steps(served, clients, *, tens, seed, notes=(), queries=("crowd",)):
    """For each client, `tens` times eight reads, a search and an append, in a seeded order. It makes their notes."""

    def steps(number):
        pick, kinds = random.Random(f"{seed}/{number}"), (["read"] * 8 + ["search", "write"]) * tens
        for turn, kind in enumerate(pick.sample(kinds, len(kinds))):
            path = pick.choice([pick.choice(_SHARED), own[number]])
            if kind == "read":
                yield Step(kind, pick.choice(notes) if notes and pick.random() < 0.75 else path, None)
            else:
                yield Step(kind, path, pick.choice(queries) if kind == "search" else f"client{number}turn{turn}")

    own = [f"/crowd/own {number}" for number in range(clients)]
    for path in _SHARED + own:
        served.client.write(path, "crowd\n")
    return [list(steps(number)) for number in range(clients)]


async def without_pause(clients, steps):
    """The calls that these connected clients make, each taking its own steps."""

    async def call(client, step):
        began, status = perf_counter(), await client.take(step)
        return Call(step.kind, status, began, perf_counter(), step.path, step.text if step.kind == "write" else None)

    async def calls(client, own):
        return [await call(client, step) for step in own]

    return [one for own in await asyncio.gather(*map(calls, clients, steps)) for one in own]


def run_crowd(served, **plan):
    """The calls of `CLIENTS` REST clients. `plan` is for `crowd_steps`."""
    steps = crowd_steps(served, CLIENTS, **plan)
    clients = [RestClient(served, token) for token in new_tokens(served, CLIENTS)]

    async def run():
        try:
            return await without_pause([await client.connect() for client in clients], steps)
        finally:
            for client in clients:
                client.close()

    return asyncio.run(run())


def new_tokens(served, count):
    """They take the place of an earlier crowd's."""
    for token in served.client.token_list()["tokens"]:
        if token["name"].startswith("crowd "):
            served.client.token_revoke(token["name"])
    return [served.new_token(f"crowd {number}") for number in range(count)]


def lost_and_surplus(root, calls):
    """The acknowledged lines that their files lack, and the lines that are there twice or unasked."""
    acknowledged = Counter((call.path, call.line) for call in calls if call.line and call.status == 200)
    files = {path: text_of(root / f"{path[1:]}.md") for path in {call.path for call in calls if call.line}}
    found = Counter((path, line) for path, text in files.items() for line in text.split()[1:])
    return list((acknowledged - found).elements()), list((found - acknowledged).elements())
