"""Many clients at once over HTTP, each with a token and a connection of its own: nine reads to one write."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from time import perf_counter
from typing import NamedTuple
from urllib.parse import quote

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


def run_crowd(served, *, tens, seed, notes=(), queries=("crowd",)):
    """Each client makes `tens` times eight reads, a search and an append, in a seeded order and with no pause."""
    own = [f"/crowd/own {number}" for number in range(CLIENTS)]
    for path in _SHARED + own:
        served.client.write(path, "crowd\n")
    tokens, start = [served.new_token(f"crowd {number}") for number in range(CLIENTS)], threading.Barrier(CLIENTS)

    def client(number):
        pick, calls = random.Random(f"{seed}/{number}"), []
        kinds = (["read"] * 8 + ["search", "write"]) * tens
        with closing(served.dial()) as connection:
            start.wait(PATIENCE)
            for turn, kind in enumerate(pick.sample(kinds, len(kinds))):
                path, line, body = pick.choice([pick.choice(_SHARED), own[number]]), None, None
                if kind == "read" and notes and pick.random() < 0.75:
                    path = pick.choice(notes)
                address = f"/api/documents{quote(path)}"
                if kind == "write":
                    body = {"content": (line := f"client{number}turn{turn}"), "mergeStrategy": "append"}
                elif kind == "search":
                    address = f"/api/search?q={quote(pick.choice(queries))}"
                began = perf_counter()
                answer = served.request("PUT" if body else "GET", address, body, token=tokens[number], over=connection)
                calls.append(Call(kind, answer.status, began, perf_counter(), path, line))
        return calls

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [call for calls in pool.map(client, range(CLIENTS)) for call in calls]


def lost_and_surplus(root, calls):
    """The acknowledged lines that their files lack, and the lines that are there twice or unasked."""
    acknowledged = Counter((call.path, call.line) for call in calls if call.line and call.status == 200)
    files = {f"/crowd/{file.stem}": text_of(file) for file in (root / "crowd").glob("*.md")}
    found = Counter((path, line) for path, text in files.items() for line in text.split()[1:])
    return list((acknowledged - found).elements()), list((found - acknowledged).elements())
