"""A read and a new note's write over MCP stdio, with no vectors. The servers take turns, so all meet the same noise."""

import asyncio
import random
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from statistics import median

from tests.benchmarks.servers import contenders, copy_of, show_side_by_side
from tests.benchmarks.speed import ordinary_sample

_CALLS, _AT_A_TURN = 300, 30
_REST = 0.7
"""Seconds after a turn, in which its server indexes what was written."""


def _processor_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


async def _in_turns(servers, kind, call, inputs, rest):
    """`client` is what the MCP SDK spends on this side, which is part of every time and which no server can save."""
    times, own = defaultdict(list), defaultdict(list)
    processes = {name: await server.processes() for name, server in servers.items()}
    before = {name: _processor_seconds(processes[name]) for name in servers}
    for start in range(0, len(inputs), _AT_A_TURN):
        for name, server in servers.items():
            for given in inputs[start : start + _AT_A_TURN]:
                began, spent = time.perf_counter(), time.process_time()
                await call(server, given)
                times[name].append(time.perf_counter() - began)
                own[name].append(time.process_time() - spent)
            await asyncio.sleep(rest)
    return {
        name: {
            f"{kind} ms": 1000 * median(times[name]),
            f"{kind}: client CPU ms": 1000 * median(own[name]),
            f"{kind}: server CPU ms, mean": 1000 * (_processor_seconds(processes[name]) - before[name]) / len(inputs),
        }
        for name in servers
    }


def _write(server, note):
    return server.write(*note)


async def _measure(notes, seed, makers, keep):
    sample, folder = ordinary_sample(notes, random.Random(seed), _CALLS), f"written/{time.time_ns()}"
    async with AsyncExitStack() as stack:
        servers = {}
        for name, make in makers.items():
            vault, home = stack.enter_context(copy_of(notes, name, keep))
            servers[name] = server = make(vault, home, vectors=False)
            await stack.enter_async_context(server.session())
            await server.wait_for("keyword")
            await server.wait_for("vectors")
            await server.read(sample[0])
        await asyncio.sleep(3)
        reads = await _in_turns(servers, "read", lambda server, path: server.read(path), sample, 0)
        new = [(f"{folder}/{number}.md", f"# Note {number}\n\nSome words.\n") for number in range(_CALLS)]
        ours = {name: server for name, server in servers.items() if name != "peer"}
        writes = await _in_turns(ours, "write", _write, new, _REST)
        # After a write the peer resolves all links for most of a minute, so it has one turn, and the last.
        peer = {name: server for name, server in servers.items() if name == "peer"}
        writes |= await _in_turns(peer, "write", _write, new[:_AT_A_TURN], 0)
    show_side_by_side({name: reads[name] | writes[name] for name in servers})


def measure_calls(notes, seed, peer, against, keep):
    asyncio.run(_measure(notes, seed, contenders(peer, against), keep))
