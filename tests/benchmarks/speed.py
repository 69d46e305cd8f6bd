"""How long a server takes, as its client sees it."""

import asyncio
import random
import re
import shutil
from statistics import median, quantiles
from time import perf_counter

from tests.benchmarks.servers import contenders, copy_of, show_side_by_side
from tests.harness import write_files

_CALLS, _WRITES, _EDITS = 100, 30, 5
_WRITTEN = "written"


def word_runs(notes, length, pick):
    """Distinct runs of words out of the notes, so that no cache of results could help."""
    texts, runs = [notes[path] for path in sorted(notes)], set()
    for _ in range(100 * _CALLS):
        words = re.findall(r"\b[a-z]{3,}\b", pick.choice(texts).decode(errors="replace").lower())
        if len(words) > length and len(runs) <= _CALLS:
            start = pick.randrange(len(words) - length)
            runs.add(" ".join(words[start : start + length]))
    return pick.sample(sorted(runs), len(runs))


async def timed(name, call, inputs):
    times, empty = [], 0
    for given in inputs:
        start = perf_counter()
        empty += not await call(given)
        times.append(1000 * (perf_counter() - start))
    p95 = quantiles(times, n=20, method="inclusive")[-1]
    return {f"{name} ms": median(times), f"{name} p95 ms": p95} | {f"{name} empty": empty}


def compare_speed(notes, seed, peer, against, keep, *, vectors):
    """Only the peer's vault is kept, whose vectors take twenty minutes. It then has no figures for a cold start."""
    columns = {}
    for name, make in contenders(peer, against).items():
        with copy_of(notes, name, keep if name == "peer" and vectors else None) as (vault, home):
            is_cold = not any(home.iterdir())
            _take_back_changes(vault, notes)
            figures = asyncio.run(measure_speed(make(vault, home, vectors=vectors), notes, seed, vectors=vectors))
            columns[name] = {row: value for row, value in figures.items() if is_cold or not row.startswith("cold")}
    show_side_by_side(columns)


def _take_back_changes(vault, notes):
    """Those of an earlier run."""
    shutil.rmtree(vault / _WRITTEN, ignore_errors=True)
    write_files(vault, {path: data for path, data in notes.items() if (vault / path).read_bytes() != data})


def ordinary_sample(notes, pick, count):
    ordinary = [path for path in sorted(notes) if len(notes[path]) < 50_000]
    return pick.sample(ordinary, min(count, len(ordinary)))


async def measure_speed(server, notes, seed, *, vectors):
    pick, report = random.Random(seed), {}
    short, long = word_runs(notes, 2, pick), word_runs(notes, 8, pick)
    sample = ordinary_sample(notes, pick, _CALLS)

    async def edit_then_find(path):
        word = "zz" + "".join(pick.choices("bcdfghjkmnpqvwxz", k=8))
        with (server.vault / path).open("a") as file:
            file.write(f"\n{word}\n")
        async with asyncio.timeout(300):
            while path not in await server.search(word, "keyword"):
                await asyncio.sleep(0.01)
        return True

    start = perf_counter()
    async with server.session():
        for index in ("keyword", "vectors") if vectors else ("keyword",):
            await server.wait_for(index)
            report[f"cold {index} s"] = perf_counter() - start
    report["files changed"] = sum((server.vault / path).read_bytes() != data for path, data in notes.items())

    start = perf_counter()
    async with server.session():
        await server.wait_for("keyword")
        await server.search(short.pop(), "keyword")
        report["restart to first hit s"] = perf_counter() - start
        await server.wait_for("vectors")
        if vectors:
            await server.search(long.pop(), "hybrid")
        report |= await timed("keyword", lambda query: server.search(query, "keyword"), short)
        if vectors:
            report |= await timed("hybrid", lambda query: server.search(query, "hybrid"), long)
        report |= await timed("read", server.read, sample)
        report["memory MB"] = sum(process.memory_info().rss for process in await server.processes()) / 2**20
        report |= await timed("edit to hit", edit_then_find, sample[:_EDITS])
        report |= await timed(
            "write", lambda n: server.write(f"{_WRITTEN}/{n}.md", f"# Note {n}\n\n{long[n]}\n"), range(_WRITES)
        )
    return {
        name: value for name, value in report.items() if name.startswith(("keyword", "hybrid")) or "empty" not in name
    }
