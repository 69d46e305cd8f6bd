"""What recall and add cost among many memories, beside a search and a write in the same vault."""

import os
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from tests.harness import OpenVault, write_files
from tests.memory.recalled import chatter
from vault_memory.memory.inference.entities import entities_in
from vault_memory.memory.inference.kinds import infer
from vault_memory.memory.memories.note import new_id
from vault_memory.model.times import iso
from vault_memory.notes.properties.splice import new_note_text

_ROUNDS = 100
_SUPERSEDING = 0.2


def _files(made, pick):
    files, earlier = {}, None
    for number, (text, kind) in enumerate(made):
        created = time.time() - 60 * (len(made) - number)
        stated = {"type": "memory", "id": new_id(kind, created), **infer(text, None, kind=kind)._asdict()}
        stated |= {"scope": "repo", "sensitivity": "internal", "entities": entities_in(text), "created": iso(created)}
        if earlier and pick.random() < _SUPERSEDING:
            stated["supersedes"] = [f"[[{earlier}]]"]
        earlier = f"memory/{kind}/{number}-{stated['id'][-8:]}"
        files[f"{earlier}.md"] = new_note_text(stated, f"{text}\n")
    return files


def _question(text, pick):
    words = text.split()
    return " ".join(sorted(pick.sample(words, min(6, len(words))), key=words.index))


def measure_memories(count, seed):
    """A write leaves its indexing to the next call, so each kind is timed in a run of its own, taking turns."""
    pick, times = random.Random(seed), defaultdict(list)
    made = list(chatter(count + 2 * _ROUNDS, seed).items())
    fresh = [text for text, _ in made[count:]]

    def timed(name, work, *arguments, **options):
        started = time.perf_counter()
        work(*arguments, **options)
        times[name].append(1000 * (time.perf_counter() - started))

    def question():
        return _question(pick.choice(made[:count])[0], pick)

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VAULT_MEMORY_HOME"] = f"{scratch}/home"
        write_files(root := Path(scratch, "vault"), _files(made[:count], pick))
        vault = OpenVault(root)
        try:
            while any(index["state"] == "building" for index in vault.status()["index"].values()):
                time.sleep(0.5)
            for _ in range(_ROUNDS):
                timed("search", vault.search, question(), mode="hybrid")
                timed("recall", vault.recall, question())
                timed("context", vault.context, question(), 2000)
            for _ in range(_ROUNDS // 10):
                for _ in range(10):
                    timed("write", vault.write, f"/notes/{len(fresh)}", fresh.pop())
                vault.search(question(), mode="hybrid")
                for _ in range(10):
                    timed("add", vault.add, fresh.pop())
                vault.search(question(), mode="hybrid")
        finally:
            vault.close()
    ms = {name: median(values) for name, values in times.items()}
    print(f"{f'Medians among {count:,} memories, ms':44}{'ours':>9}{'beside':>9}{'ratio':>8}")
    for label, ours, beside in (
        ("Recall / hybrid search", ms["recall"], ms["search"]),
        ("Add / write plus hybrid search", ms["add"], ms["write"] + ms["search"]),
        ("Context / hybrid search", ms["context"], ms["search"]),
    ):
        print(f"{label:44}{ours:9.2f}{beside:9.2f}{ours / beside:8.2f}")
