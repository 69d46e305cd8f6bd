"""A process of this release or another that runs a benchmark's code, and what such a process and its children cost."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

# The release comes from its own environment, whatever PYTHONPATH says, and the benchmark from this checkout.
_START = (
    "import sys, vault_memory; sys.path.insert(0, sys.argv[1]);"
    " from tests.benchmarks.scale_process import serve; serve()"
)


class Process:
    """It makes one object of a class, given by its full name, and calls its methods. All values are JSON."""

    def __init__(self, program, name, *arguments):
        python = shutil.which("python", path=Path(program).parent) if program else sys.executable
        command = [python, "-I", "-c", _START, Path(__file__).parents[2]]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.ask(name, *arguments)

    def send(self, *question):
        print(json.dumps(question, default=str), file=self._process.stdin, flush=True)

    def answer(self):
        return json.loads(self._process.stdout.readline())

    def ask(self, *question):
        self.send(*question)
        return self.answer()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()


def serve():
    served = None
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        if served is None:
            module, _, kind = name.rpartition(".")
            served, answer = getattr(importlib.import_module(module), kind)(*arguments), None
        else:
            answer = getattr(served, name)(*arguments)
        print(json.dumps(answer), flush=True)


def _of_children(measure):
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += measure(child)
    return total


def _children_time():
    return sum(os.times()[2:4]) + _of_children(lambda child: sum(child.cpu_times()[:4]))


class Stopwatch:
    """It gives (wall, CPU) seconds. The CPU time is that of all the process's threads and children."""

    def __init__(self):
        self._children = _children_time()
        self._started = time.perf_counter(), time.process_time()

    def read(self):
        wall, own = time.perf_counter() - self._started[0], time.process_time() - self._started[1]
        return wall, own + _children_time() - self._children


def megabytes():
    """The memory of the process, and what its children hold besides the libraries that they share with it."""
    return (psutil.Process().memory_info().rss + _of_children(lambda child: child.memory_full_info().uss)) / 2**20


class Peak:
    """The most memory that the process and its children have held at once."""

    def __init__(self, every=None):
        """It looks every so many seconds, or else only when it is read."""
        self._most = 0
        if every:
            threading.Thread(target=self._watch, args=[every], daemon=True).start()

    def _watch(self, every):
        while True:
            self.read()
            time.sleep(every)

    def read(self):
        import resource

        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        self._most = max(self._most, own, megabytes())
        return self._most
