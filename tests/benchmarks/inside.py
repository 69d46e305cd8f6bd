"""What a call costs inside the server, beside the barest way to do the same job."""

import os
import random
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

import yaml

from tests.benchmarks.speed import word_runs
from tests.harness import OpenVault, write_files

_FTS = "SELECT path, snippet(notes, 1, '[', ']', '…', 32) FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 10"
_READS = 200


def _milliseconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - started) * 1000


def _row(name, pairs):
    ours, bare = map(median, zip(*pairs, strict=True))
    print(f"{name:44}{ours:9.3f}{bare:9.3f}{ours / bare:8.2f}")


def _searches(owner, notes, queries):
    """Ours ranks the notes that have any of the words, so FTS5 is asked for those too."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE notes USING fts5(path UNINDEXED, text, tokenize = 'porter unicode61')")
    database.executemany("INSERT INTO notes VALUES (?, ?)", ((p, d.decode(errors="replace")) for p, d in notes.items()))
    for query in queries:
        words = " OR ".join(f'"{word}"' for word in query.split())
        bare = _milliseconds(lambda words=words: database.execute(_FTS, [words]).fetchall())
        yield owner.search(query, mode="keyword")["latencyMs"], bare


def _reads(owner, files):
    def read_and_parse(file):
        text = (owner.root / file).read_text(encoding="utf-8")
        return yaml.load(text[4:].partition("\n---")[0], yaml.CSafeLoader) if text.startswith("---\n") else None

    for file in files:
        try:
            bare = _milliseconds(read_and_parse, file)
        except (yaml.YAMLError, UnicodeError):
            continue
        yield owner.read(f"/{file}")["latencyMs"], bare


@contextmanager
def indexed(notes):
    """A copy of the notes as an open vault with no model, once its keyword index is whole."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(VAULT_MEMORY_HOME=f"{scratch}/home", VAULT_MEMORY_MODEL="none")
        write_files(root := Path(scratch, "vault"), notes)
        with closing(OpenVault(root)) as owner:
            while owner.status()["index"]["keyword"]["state"] == "building":
                time.sleep(0.5)
            yield owner


def measure_inside(notes, seed):
    pick = random.Random(seed)
    queries = word_runs(notes, 2, pick)
    with indexed(notes) as owner:
        print(f"{'Medians, ms':44}{'ours':>9}{'bare':>9}{'ratio':>8}")
        _row("Keyword search / SQLite FTS5 with snippets", _searches(owner, notes, queries))
        _row(
            "Read / reading the file and its YAML",
            _reads(owner, pick.sample(sorted(notes), min(_READS, len(notes)))),
        )
