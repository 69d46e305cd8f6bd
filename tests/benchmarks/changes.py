"""What changes cost over MCP: a write beside another release's, a batch beside single edits, an undo, a large move."""

import asyncio
import json
import random
import tempfile
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.benchmarks.servers import VaultMemory
from tests.harness import files_in, write_files
from vault_memory.notes.document import parse_document

_ROUNDS, _WRITES, _AT_A_TURN, _EDITS, _LINKED = 6, 80, 10, 1000, 2000


async def _seconds(server, tool, **arguments):
    started = perf_counter()
    answer = json.loads(await server.tool(tool, **arguments))
    return perf_counter() - started, answer


async def _rest(server):
    """Until it has indexed and committed what was written, so that the next figure does not pay for that."""
    await server.wait_for("keyword")
    await asyncio.sleep(3)


async def _writes(servers, paths, turns, times):
    """The servers take turns every few writes, so that both meet the same noise."""
    kinds = {
        "New note": lambda n: {"path": f"written/{n}", "content": f"# Note {n}\n\nSome words.\n"},
        "Append": lambda n: {"path": paths[n], "content": f"Line {n}.", "mergeStrategy": "append"},
        "Replace": lambda n: {"path": paths[n], "content": f"# Note {n}\n\nOther words.\n"},
    }
    for turn in turns:
        for kind, arguments in kinds.items():
            for start in range(turn * _WRITES, (turn + 1) * _WRITES, _AT_A_TURN):
                for place, server in list(enumerate(servers))[:: -1 if turn % 2 else 1]:
                    for number in range(start, start + _AT_A_TURN):
                        times[kind][place].append((await _seconds(server, "memory_write", **arguments(number)))[0])
        await asyncio.gather(*map(_rest, servers))


async def _batch(server, paths):
    singly = sum([(await _seconds(server, "memory_edit", path=path, metadata={"round": 1}))[0] for path in paths])
    await _rest(server)
    before, steps = files_in(server.vault), [{"op": "edit", "path": path, "metadata": {"round": 2}} for path in paths]
    together, answer = await _seconds(server, "memory_batch", steps=steps)
    print(f"{len(paths):,} property edits in a batch: {together:.2f} s, singly {singly:.2f} s: {together / singly:.2f}")
    await _rest(server)
    undoing, _ = await _seconds(server, "memory_undo", changeId=answer["changeId"])
    print(f"Undoing it: {undoing:.2f} s. Every byte is as before: {files_in(server.vault) == before}")


async def _move(server):
    write_files(server.vault, {f"linked/{n}.md": f"[[linked/{(n + 1) % _LINKED}]]\n" for n in range(_LINKED)})
    await asyncio.sleep(2)
    await _rest(server)
    moving, waits = asyncio.create_task(_seconds(server, "memory_move", path="/linked/", to="/moved")), []
    while not moving.done():
        waits.append((await _seconds(server, "memory_write", path=f"beside/{len(waits)}", content="Words."))[0])
        await asyncio.sleep(0.05)
    print(
        f"Moving {_LINKED:,} linked notes: {moving.result()[0]:.1f} s. The slowest write meanwhile: {max(waits):.2f} s"
    )


async def _measure(notes, seed, against, scratch):
    sound = [
        path for path, data in sorted(notes.items()) if len(data) < 8000 and not parse_document(data.decode()).problem
    ]
    pick, programs = random.Random(seed), [None, against] if against else [None]
    paths, times = pick.choices(sound, k=2 * _ROUNDS * _WRITES), defaultdict(lambda: defaultdict(list))
    for folder in (folders := [scratch / f"vault{place}" for place in range(len(programs))]):
        write_files(folder, notes)
    # A folder's place on the disk can change the time of a write by a fifth, so halfway the releases swap folders.
    async with _serving(programs, folders) as servers:
        await _writes(servers, paths, range(_ROUNDS), times)
    async with _serving(programs, folders[::-1]) as servers:
        await _writes(servers, paths, range(_ROUNDS, 2 * _ROUNDS), times)
        for kind, each in times.items():
            ours, *other = (1000 * median(each[place]) for place in range(len(programs)))
            print(f"{kind}: {ours:.2f} ms", *(f"beside {one:.2f} ms: {ours / one:.2f}" for one in other))
        await _batch(servers[0], pick.sample(sound, min(_EDITS, len(sound))))
        for server in servers:
            await _move(server)


@asynccontextmanager
async def _serving(programs, folders):
    async with AsyncExitStack() as sessions:
        servers = []
        for place, (program, folder) in enumerate(zip(programs, folders, strict=True)):
            home = folder.with_name(f"{folder.name}-home{place}")
            servers.append(server := VaultMemory(program, folder, home, VAULT_MEMORY_MODEL="none"))
            await sessions.enter_async_context(server.session())
            await _rest(server)
        yield servers


def measure_changes(notes, seed, against):
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(_measure(notes, seed, against, Path(scratch)))
