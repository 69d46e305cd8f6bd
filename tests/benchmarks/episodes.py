"""What capture and the prompt hook cost, and what a simulated team learns."""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import mean, median

import psutil

from tests.memory.recalled import chatter
from tests.memory.simulation import simulate
from tests.memory.transcripts import Claude
from tests.processes import cli
from vault_memory import connect

_SIZES_MB, _PROMPTS, _SEEDS = (1, 25, 100), 30, 20
_RECORDS = 500


def _transcript(path, megabytes):
    session = Claude(session=path.stem).ask(f"Fix the ramp of kiln {megabytes}")
    with path.open("wb") as file:
        while file.tell() < megabytes * 2**20:
            name = f"kiln/part{file.tell()}.py"
            session.read(name).run(f"./build {name}", f"compiling {name}\n" * 300).mend(name).say("Next. " * 100)
            file.writelines(line + b"\n" for line in session.lines)
            session.lines.clear()
    return path


def _captures(vault, folder):
    owner = psutil.Process(vault.status()["pid"])
    print(f"{'Transcript, MB':>16}{'seconds':>9}{'s per MB':>10}{'extra MB':>10}")
    for megabytes in _SIZES_MB:
        path = _transcript(folder / f"{megabytes}.jsonl", megabytes)
        before = peak = owner.memory_info().rss
        started = time.perf_counter()
        (work := threading.Thread(target=vault.episode_ingest, args=[str(path)])).start()
        while work.is_alive():
            peak = max(peak, owner.memory_info().rss)
            work.join(0.01)
        seconds = time.perf_counter() - started
        print(f"{megabytes:16}{seconds:9.2f}{seconds / megabytes:10.3f}{(peak - before) / 2**20:10.1f}")


def _hooks(root, prompts):
    def milliseconds(*words, event=None):
        started = time.perf_counter()
        subprocess.run([sys.executable, *words], input=json.dumps(event).encode(), capture_output=True, check=True)
        return 1000 * (time.perf_counter() - started)

    pairs = []
    for prompt in prompts:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": prompt, "cwd": "/shop", "prompt": prompt}
        hook = milliseconds("-P", "-m", "vault_memory.hook", "--vault", root, event=event)
        pairs.append((hook, milliseconds("-c", "pass")))
    ours, bare = map(median, zip(*pairs, strict=True))
    print(f"\nPrompt hook {ours:.0f} ms, starting Python {bare:.0f} ms, ratio {ours / bare:.1f}")


def _simulation():
    print(f"\n{f'Simulation, {_SEEDS} seeds':24}{'helpful':>9}{'least':>7}{'newcomer':>10}{'least':>7}")
    for label, options in {
        "Relevance alone": {"weight": 0},
        "Outcomes alone": {"votes": False},
        "With votes": {},
    }.items():
        helpful, newcomer = zip(
            *((run.helpful, run.newcomer) for run in (simulate(n, **options) for n in range(_SEEDS))), strict=True
        )
        print(f"{label:24}{mean(helpful):9.2f}{min(helpful):7.2f}{mean(newcomer):10.2f}{min(newcomer):7.2f}")


def measure_episodes(seed):
    texts = list(chatter(2 * _RECORDS + _PROMPTS, seed))
    random.Random(seed).shuffle(texts)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VAULT_MEMORY_HOME"] = f"{scratch}/home"
        (root := Path(scratch, "vault")).mkdir()
        try:
            with connect(root) as vault:
                for _ in range(_RECORDS):
                    used = vault.add(texts.pop())["id"]
                    vault.episode_capture(texts.pop(), outcome="success", project="shop", recalled=[used])
                while any(index["state"] == "building" for index in vault.status()["index"].values()):
                    time.sleep(0.5)
                _captures(vault, Path(scratch))
                _hooks(root, texts)
        finally:
            cli("stop", "--vault", root)
    _simulation()
