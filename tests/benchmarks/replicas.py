"""Fifty REST clients on one server, then on a writer and two read replicas. All keep their vectors in `chroma run`."""

import asyncio
import os
import random
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.load import crowd_plan, figures_of, processor_seconds, report
from tests.benchmarks.servers import served_at
from tests.benchmarks.speed import word_runs
from tests.harness import eventually, write_files
from tests.search.chroma import Chroma
from tests.server.crowd import CLIENTS, RestClient, crowd_steps, lost_and_surplus, new_tokens, without_pause
from vault_memory.config.settings import NO_MODEL

_TENS, _SYNC_SECONDS = 4, 2
_SETTINGS = '[vectors]\nurl = "{0}"\n[sync]\nquiet_seconds = {1}\ninterval_seconds = {1}\n'


class _Client:
    """It reads and searches on one server, and writes to the writer."""

    def __init__(self, reading, writing):
        self._reading, self._writing = reading, writing

    async def connect(self):
        await asyncio.gather(self._reading.connect(), self._writing.connect())
        return self

    async def take(self, step):
        return await (self._writing if step.kind == "write" else self._reading).take(step)

    def close(self):
        self._reading.close()
        self._writing.close()


def _git(*words):
    subprocess.run(["git", *words], check=True, capture_output=True)


def _start(stack, folder, name, chroma):
    write_files(home := folder / f"{name}-home", {"data/settings.toml": _SETTINGS.format(chroma.url, _SYNC_SECONDS)})
    return stack.enter_context(served_at(folder / name, home))


def _figures(writer, readers, plan, chroma):
    steps = crowd_steps(writer, CLIENTS, **plan)
    for served in dict.fromkeys([writer, *readers]):
        served.client.sync()
        served.request("GET", "/api/health")
    writing, run = new_tokens(writer, CLIENTS), time.time_ns()
    clients = []
    for number, token in enumerate(writing):
        served = readers[number % len(readers)]
        own = served.new_token(f"reader {run} {number}", role="read")
        clients.append(_Client(RestClient(served, own), RestClient(writer, token)))

    async def crowd():
        try:
            return await without_pause([await client.connect() for client in clients], steps)
        finally:
            for client in clients:
                client.close()

    pids = {"writer": [writer.process.pid], "Chroma": [chroma.pid]}
    pids["replicas"] = [served.process.pid for served in readers if served is not writer]
    before = {name: processor_seconds(*own) for name, own in pids.items()}
    calls = asyncio.run(crowd())
    costs = {
        f"{name} CPU ms a call": 1000 * (processor_seconds(*own) - before[name]) / len(calls)
        for name, own in pids.items()
    }
    ended = time.perf_counter()
    eventually(lambda: all(lost_and_surplus(served.root, calls) == ([], []) for served in readers))
    costs["s until readers have all"] = time.perf_counter() - ended
    for served in readers:
        found = served.client.search(plan["queries"][0])
        assert found["mode"] == "hybrid", found.get("warnings")
    return figures_of(writer.root, calls) | costs


def measure_replicas(notes, seed):
    if os.environ.get("VAULT_MEMORY_MODEL") == NO_MODEL:
        raise SystemExit("With no model, Chroma would have nothing to do. Unset VAULT_MEMORY_MODEL.")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        stack.callback((chroma := Chroma(folder := Path(scratch))).kill)
        chroma.start()
        _git("init", "--bare", "--initial-branch=main", remote := folder / "remote.git")
        _git("clone", "-c", "user.name=Writer", "-c", "user.email=writer@example.com", remote, folder / "writer")
        write_files(folder / "writer", notes)
        writer = _start(stack, folder, "writer", chroma)
        writer.client.sync_setup(auto=True)
        writer.client.sync()
        # A search of this many words asks Chroma.
        plan = crowd_plan(writer, notes, seed, _TENS) | {"queries": word_runs(notes, 8, random.Random(seed))}
        alone, replicas = _figures(writer, [writer], plan, chroma), []
        for name in ("first", "second"):
            _git("clone", remote, folder / name)
            replicas.append(_start(stack, folder, name, chroma))
            replicas[-1].client.sync_setup(auto=True)
        report({"two replicas": _figures(writer, replicas, plan, chroma), "one server": alone})
