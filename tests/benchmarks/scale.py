"""How costs grow with the vault: made-up notes and a stand-in embedder, with one process for each size."""

import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path
from shutil import rmtree
from statistics import median

from tests.benchmarks.scale_owner import TRIALS, Owner, build, generate

_CALLS, _MOVES = 40, 7
_IDLE_SECONDS = 50
_owners = []
"""In a child process, its one owner."""


def _process():
    return ProcessPoolExecutor(1, get_context("spawn"))


def _open(*arguments, **options):
    _owners.append(Owner(*arguments, **options))


def _ask(method, *arguments):
    return getattr(_owners[0], method)(*arguments)


def _in_turn(processes, *question):
    return [process.submit(_ask, *question).result() for process in processes]


def _at_once(processes, *question):
    return [answer.result() for answer in [process.submit(_ask, *question) for process in processes]]


def _row(name, cells):
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _costs(name, costs, unit="s"):
    scale = 1000 if unit == "ms" else 1
    _row(f"{name}, {unit}", (f"{scale * cpu:.1f} ({scale * wall:.1f})" for wall, cpu in costs))


def _built(folder, size, seed):
    """What building it cost, now or in the run that it is kept from."""
    if not (record := folder / "built.json").exists():
        rmtree(folder, ignore_errors=True)
        generate(folder, size, seed)
        with _process() as process:
            record.write_text(json.dumps(process.submit(build, folder).result()))
    return json.loads(record.read_text())


@contextmanager
def _owning(folders, seed, *, poll):
    with ExitStack() as stack:
        processes = [stack.enter_context(_process()) for _ in folders]
        for process, (size, folder) in zip(processes, folders.items(), strict=True):
            process.submit(_open, folder, size, seed, poll=poll).result()
        try:
            yield processes
        finally:
            peaks = _at_once(processes, "close")
    if not poll:
        _row("Peak memory in use, MB", (f"{peak:.0f}" for peak in peaks))


def _idle(name, processes):
    costs = _at_once(processes, "idle", _IDLE_SECONDS)
    _row(f"{name}, % of a core", (f"{100 * cpu / wall:.2f} over {wall:.0f} s" for wall, cpu in costs))
    _row(f"{name}, s between rescans", (f"{seconds:.1f}" for seconds in _in_turn(processes, "rescan_interval")))


def _latencies(processes):
    """The sizes take turns, so that a busy spell of the machine falls on them all."""
    for trial in TRIALS:
        rounds = [_in_turn(processes, "time", trial) for _ in range(_MOVES if trial == "Move" else _CALLS)]
        _costs(trial, (map(median, zip(*costs, strict=True)) for costs in zip(*rounds, strict=True)), "ms")
    means = _in_turn(processes, "write_in_full", _CALLS)
    _row("Write with its indexing, mean ms", (f"{1000 * cpu:.1f}" for cpu in means))


def measure_scale(sizes, seed, keep):
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(keep or scratch, f"{size}-{seed}").resolve() for size in sizes}
        built = [_built(folder, size, seed) for size, folder in folders.items()]
        print("Made-up notes and stand-in vectors. Times are the process's CPU time, with wall time in brackets.\n")
        _row("Notes", (f"{size:,}" for size in folders))
        _row("---", ("---" for _ in folders))
        _costs("Keyword index", (one["keyword"] for one in built))
        _costs("Vector index", (one["vectors"] for one in built))
        _row("Peak memory indexing, MB", (f"{one['peak']:.0f}" for one in built))
        with _owning(folders, seed, poll=False) as processes:
            _costs("Restart to first hit", _in_turn(processes, "restart"))
            _latencies(processes)
            _idle("Idle", processes)
        with _owning(folders, seed, poll=True) as processes:
            _idle("Polling", processes)
