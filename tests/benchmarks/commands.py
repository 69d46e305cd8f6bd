"""A search from the command line and the prompt hook, with their owner running, beside a bare start of Python."""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from tests.benchmarks.servers import copy_of, served_at, show_side_by_side
from tests.benchmarks.speed import word_runs

_ROUNDS = 30


def _figures(program, vault, home, queries, prompts):
    """The first round is left out, as it compiles and loads what the others find ready."""
    python = shutil.which("python", path=Path(program).parent) or sys.executable
    environment = {**os.environ, "VAULT_MEMORY_HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}
    times = defaultdict(list)

    def run(name, *command, event=None):
        started = time.perf_counter()
        subprocess.run(command, input=json.dumps(event).encode(), env=environment, capture_output=True, check=True)
        times[name].append(1000 * (time.perf_counter() - started))

    for query, prompt in zip(queries, prompts, strict=False):
        event = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": str(time.time()),
            "cwd": "/shop",
            "prompt": prompt,
        }
        run("starting Python", python, "-c", "pass")
        run("search", program, "search", query, "--vault", vault)
        run("prompt hook", python, "-P", "-m", "vault_memory.hook", "--vault", vault, event=event)
    medians = {name: median(values[1:]) for name, values in times.items()}
    in_starts = {f"{name}, in starts": medians[name] / medians["starting Python"] for name in ("search", "prompt hook")}
    return {f"{name} ms": value for name, value in medians.items()} | in_starts


def measure_commands(notes, seed, against, keep):
    pick, columns = random.Random(seed), {}
    queries, prompts = word_runs(notes, 2, pick)[: _ROUNDS + 1], word_runs(notes, 8, pick)
    programs = {"now": shutil.which("vault-memory", path=sysconfig.get_path("scripts")), "against": against}
    for name, program in programs.items():
        if program:
            with copy_of(notes, name, keep) as (vault, home), served_at(vault, home, [program]) as served:
                # Half of the prompts so have a memory to be given.
                for text in prompts[::2]:
                    served.client.add(f"Remember that {text}.")
                time.sleep(3)
                columns[name] = _figures(program, vault, home, queries, prompts)
    show_side_by_side(columns)
