"""How costs grow with the vault: made-up notes and a stand-in embedder, with one process for each size and release."""

import json
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import rmtree
from statistics import median
from typing import NamedTuple

from tests.benchmarks.scale_owner import SLOW_TRIALS, TRIALS, generate
from tests.benchmarks.scale_process import Process

_CALLS, _MOVES, _DOCTORS, _RESTARTS = 40, 7, 3, 3
_IDLE_SECONDS = 50


class _Column(NamedTuple):
    size: int
    program: str | None
    """That of the other release."""
    folder: Path


class _Table:
    def __init__(self, columns, words):
        self._sizes, self._words = len({column.size for column in columns}), words
        self._is_compared = len(columns) > self._sizes
        names = [f"{column.size:,}{', other' * bool(column.program)}" for column in columns]
        names += [f"Ratio at {columns[-1].size:,}"] * self._is_compared + ["Growth"] * (self._sizes > 1)
        for cells in (["Notes", *names], ["---"] * (len(names) + 1)):
            print(f"| {' | '.join(cells)} |")

    def wants(self, name):
        return not self._words or any(word.lower() in name.lower() for word in self._words)

    def row(self, name, values, cells):
        """Growth is from this release's smallest vault to its largest."""
        ours = values[self._sizes - 1]
        bases = [values[-1]] * self._is_compared + [values[0]] * (self._sizes > 1)
        print(f"| {name} | {' | '.join([*cells, *(f'{ours / base:.2f}' for base in bases)])} |", flush=True)

    def figures(self, name, values, digits=0):
        self.row(name, values, [f"{value:.{digits}f}" for value in values])

    def costs(self, name, costs, unit="s"):
        scale, digits = (1000, 1) if unit == "ms" else (1, 2)
        cells = [f"{scale * cpu:.{digits}f} ({scale * wall:.{digits}f})" for wall, cpu in costs]
        self.row(f"{name}, {unit}", [cpu for _, cpu in costs], cells)


def _in_turn(processes, *question):
    return [process.ask(*question) for process in processes]


def _at_once(processes, *question):
    for process in processes:
        process.send(*question)
    return [process.answer() for process in processes]


def _medians(rounds):
    return [list(map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _built(column, seed):
    """What building it cost, now or in the run that it is kept from."""
    if not (record := column.folder / "built.json").exists():
        rmtree(column.folder, ignore_errors=True)
        generate(column.folder, column.size, seed)
        with Process(column.program, "tests.benchmarks.scale_owner.Builder", column.folder) as process:
            record.write_text(json.dumps(process.ask("build")), "utf-8")
    return json.loads(record.read_bytes())


@contextmanager
def _owning(columns, seed, *, poll=False):
    with ExitStack() as stack:
        processes = []
        for size, program, folder in columns:
            process = Process(program, "tests.benchmarks.scale_owner.Owner", folder, size, seed, poll)
            processes.append(stack.enter_context(process))
            stack.callback(process.ask, "close")
        yield processes


def _idle(table, name, processes):
    costs = _at_once(processes, "idle", _IDLE_SECONDS)
    table.figures(f"{name}, % of a core", [100 * cpu / wall for wall, cpu in costs], 2)
    table.figures(f"{name}, s between rescans", _in_turn(processes, "rescan_interval"), 1)


def _latencies(table, processes, trials, calls):
    """The processes take turns, so that a busy spell of the machine falls on them all."""
    for trial in filter(table.wants, trials):
        rounds = [_in_turn(processes, "time", trial) for _ in range(calls(trial))]
        table.costs(trial, _medians(rounds), "ms")


def _in_use(table, processes):
    _latencies(table, processes, TRIALS, lambda trial: _MOVES if trial == "Move" else _CALLS)
    if table.wants(name := "Write with its indexing, mean ms"):
        table.figures(name, [1000 * cpu for cpu in _in_turn(processes, "write_in_full", _CALLS)], 1)
    # Before the rows that read the whole vault, which are no everyday use.
    table.figures("Peak memory in use, MB", _in_turn(processes, "peak"))
    _latencies(table, processes, SLOW_TRIALS, lambda trial: 1 if trial == "First doctor" else _DOCTORS)
    if table.wants(name := "Recall of the ten nearest notes"):
        table.figures(name, _in_turn(processes, "recall", _CALLS), 3)
    if table.wants("Idle"):
        _idle(table, "Idle", processes)


def measure_scale(sizes, seed, keep, against=None, rows=()):
    """`rows` are words, one of which a row's name must hold. Those of the first index cost nothing once it is kept."""
    with tempfile.TemporaryDirectory() as scratch:
        columns = [
            _Column(size, program, Path(keep or scratch, "old" if program else "new", f"{size}-{seed}").resolve())
            for program in dict.fromkeys([None, against])
            for size in sorted(sizes)
        ]
        built = [_built(column, seed) for column in columns]
        print("Made-up notes and stand-in vectors. Times are CPU time, children's too, with wall time in brackets.\n")
        table = _Table(columns, rows)
        table.costs("First keyword index", [one["keyword"] for one in built])
        table.costs("First vectors", [one["vectors"] for one in built])
        table.figures("Peak memory indexing, MB", [one["peak"] for one in built])
        restarts = []
        for _ in range(_RESTARTS - 1 if table.wants("Restart to a hit") else 0):
            with _owning(columns, seed) as processes:
                restarts.append(_in_turn(processes, "restart"))
        with _owning(columns, seed) as processes:
            table.costs("Restart to a hit", _medians([*restarts, _in_turn(processes, "restart")]))
            _in_use(table, processes)
        if table.wants("Polling"):
            with _owning(columns, seed, poll=True) as processes:
                _idle(table, "Polling", processes)
