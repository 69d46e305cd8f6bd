"""What the worst notes at the size limit cost beside an ordinary one, and how long they keep other work waiting."""

import gc
import os
import random
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from tests.benchmarks.made_up import Corpus
from tests.benchmarks.scale_owner import wait_for
from tests.benchmarks.scale_process import Peak, Process, Stopwatch, megabytes
from tests.harness import OpenVault

_HAN = [chr(point) for point in range(0x4E00, 0x9FA5)]
_HEADER_BYTES = 250_000


def _word(pick):
    return "".join(pick.choices("abcdefghijklmnopqrstuvwxyz", k=5))


def _ordinary(pick, number, corpus):
    return corpus.text(number).partition("\n---\n")[2]


KINDS = {
    "ordinary": _ordinary,
    "one line": lambda pick, _, corpus: " ".join(corpus.words(pick, 50)) + " ",
    "one word": lambda *_: "a" * 1000,
    "letters": lambda pick, *_: " ".join(pick.choices("bcdefgh", k=100)) + " ",
    "blank lines": lambda *_: "\r\n" * 500,
    "short lines": lambda *_: "a\n" * 500,
    "paragraphs": lambda *_: "a\n\n" * 300,
    "links": lambda _, number, __: f"[[n{number}]] ",
    "Markdown links": lambda _, number, __: f"[a](n{number}.md#b)\n",
    "definitions": lambda _, number, __: f"[{number}]: n{number}\n",
    "HTML": lambda _, number, __: f'<a href="n{number}">b</a>',
    "HTML block": lambda _, number, __: "<div>" + "<b>a" * 200,
    "tags": lambda _, number, __: f"#t{number} ",
    "tasks": lambda _, number, __: f"- [ ] a #t [[n]] 📅 2030-01-{number % 28 + 1:02}\n",
    "list items": lambda *_: "- a\n" * 250,
    "block ids": lambda _, number, __: f"a ^b{number}\n\n",
    "fields": lambda _, number, __: f"k{number}:: {number}\n",
    "bracketed fields": lambda _, number, __: f"[k{number % 999}::{number}]" + "\n" * (number % 50 == 0),
    "headings": lambda _, number, __: f"{'#' * (number % 6 + 1)} *h* {number}\n",
    "nested lists": lambda _, number, __: "  " * (number % 30) + "- a\n",
    "nested quotes": lambda _, number, __: ">" * (number % 60 + 1) + " a\n",
    "table": lambda _, number, __: "|a" * 20 + "|\n" if number != 1 else "|-" * 20 + "|\n",
    "YAML": _ordinary,
    "code blocks": lambda *_: "```dataview\nLIST FROM #a\n```\n",
    "embedded data": lambda _, number, __: f"![](data:image/png;base64,{number:0300})\n",
    "distinct words": lambda pick, *_: _word(pick) + " ",
    "identifiers": lambda pick, *_: f"{_word(pick)}_{_word(pick).title()}{_word(pick).title()} ",
    "numbers": lambda _, number, __: f"{number} ",
    "Chinese": lambda pick, *_: "".join(pick.choices(_HAN, k=100)),
    "emoji": lambda pick, *_: "".join(pick.choices("😀🔥🌍 a", k=100)),
    "brackets": lambda *_: "[" * 1000,
    "stars": lambda *_: "*a **b [c ![" * 80,
    "backticks": lambda _, number, __: "`" * (number % 200 + 1) + " ",
    "comments": lambda *_: "%%a%% $b$ <!--c--> " * 50,
    "queries": lambda pick, *_: f"```base\nfilters: [{_word(pick)}, {_word(pick)}]\n```\n`= {_word(pick)}`\n",
    "German words": lambda pick, *_: f"der {_word(pick)}ung und {_word(pick)}ä{_word(pick)} ist ",
    "everything": None,
}
_SHARES = {"YAML": 3, "queries": 3, "embedded data": 1, "bracketed fields": 6, "tasks": 22, "links": 20}
_SHARES |= {"German words": 17, "Chinese": 12, "short lines": 16}
"""In percent, the parts of a note that goes past one limit after another."""


def note_of(kind, size, seed, corpus=None):
    pick, corpus, pieces, left = random.Random(seed), corpus or Corpus(seed), [], size
    if kind == "everything":
        return b"\n\n".join(note_of(one, size * share // 100 - 2, seed, corpus) for one, share in _SHARES.items())
    if kind == "YAML":
        keys = "".join(f"k{number:05}: [a, '[[n]]']\n" for number in range(min(size - 10, _HEADER_BYTES) // 21))
        pieces.append(f"---\n{keys}---\n".encode())
        left -= len(pieces[0])
    for number in count():
        if (left := left - len(piece := KINDS[kind](pick, number, corpus).encode())) < 0:
            break
        pieces.append(piece)
    return b"".join(pieces)


class Trial:
    def __init__(self, folder):
        self._folder = Path(folder)
        os.environ.update(VAULT_MEMORY_HOME=str(self._folder / "home"), VAULT_MEMORY_MODEL="none")
        (self._folder / "vault").mkdir()
        # As in an owner process.
        sys.setswitchinterval(0.0005)
        gc.freeze()
        gc.set_threshold(20_000)

    def run(self):
        """Until the note is indexed and committed, another is written and sought four times a second."""
        client, numbers, waits = OpenVault(self._folder / "vault").settled(), count(), []

        def other_work():
            word, started = f"zz{next(numbers)}", time.perf_counter()
            client.write("/other", word)
            assert client.find(word, mode="keyword") == ["/other"]
            waits.append(time.perf_counter() - started)
            time.sleep(0.25)

        other_work()
        vault, before, peak, watch = client.vault, megabytes(), Peak(0.5), Stopwatch()
        (self._folder / "huge.md").replace(vault.root / "huge.md")
        while not ((entry := vault.catalog.entry("huge.md")) and entry.stamp and not vault.indexer.pending):
            other_work()
        wait_for(vault.indexer)
        vault.keyword.commit()
        other_work()
        passages = vault.catalog.database.value("SELECT count(*) FROM passages")
        client.close()
        return watch.read()[1], peak.read() - before, max(waits[1:]), passages


def measure_huge(size, seed, words):
    print("| Note | CPU s | Ratio | More memory, MB | Ratio | Longest write and search, s | Passages |")
    print("|---|---|---|---|---|---|---|")
    ordinary = None
    for kind in (kind for kind in KINDS if kind == "ordinary" or not words or kind in words):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "huge.md").write_bytes(note_of(kind, int(size * 2**20), seed))
            with Process(None, "tests.benchmarks.huge_notes.Trial", folder) as process:
                cpu, memory, wait, passages = process.ask("run")
        ordinary = ordinary or (cpu, memory)
        cells = f"{cpu:.1f} | {cpu / ordinary[0]:.1f} | {memory:.0f} | {memory / ordinary[1]:.1f} | {wait:.2f}"
        print(f"| {kind} | {cells} | {passages:,} |", flush=True)
