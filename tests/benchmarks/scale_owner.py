"""One vault of the scale benchmark, owned by a process of its own. Each cost is (wall, CPU) seconds."""

import os
import random
import threading
import time
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from tests.benchmarks.made_up import Corpus, StandInEmbedder
from tests.benchmarks.scale_process import Peak, Stopwatch
from tests.harness import OpenVault, eventually, write_files
from vault_memory.model.limits import MCP_RESULT_BYTES

try:
    from vault_memory.vault.search.similar import nearest_notes
except ImportError:
    # As release 0.1.0 has it.
    from vault_memory.vault.similar import nearest_notes


def open_vault(folder, load=StandInEmbedder):
    os.environ["VAULT_MEMORY_HOME"] = str(folder / "home")
    return OpenVault(folder / "vault", load=load)


def wait_for(index):
    while index.building or index.pending:
        if failure := index.worker.failure or getattr(index, "failure", None):
            raise RuntimeError(failure)
        time.sleep(0.25)


def generate(folder, size, seed):
    corpus = Corpus(seed)
    for number in range(size):
        write_files(folder / "vault", {corpus.path(number): corpus.text(number)})
    # A file changed in the last two seconds would be read again at the next start.
    time.sleep(2)


class Builder:
    def __init__(self, folder):
        self._folder, self._has_keywords = Path(folder), threading.Event()

    def _load(self, *_):
        """No vector is made before the keywords are committed, so that each has a time of its own."""
        self._has_keywords.wait()
        return StandInEmbedder()

    def build(self):
        peak, watch, owner = Peak(2), Stopwatch(), open_vault(self._folder, self._load)
        try:
            wait_for(owner.vault.indexer)
            owner.vault.keyword.commit()
            keyword, watch = watch.read(), Stopwatch()
            self._has_keywords.set()
            wait_for(owner.vault.meaning)
            vectors = watch.read()
        finally:
            owner.close()
        return {"keyword": keyword, "vectors": vectors, "peak": peak.read()}


class Owner:
    """A built vault, opened again. Each trial prepares its input, and returns the call to be timed."""

    def __init__(self, folder, size, seed, poll):
        self._corpus, self._size, self._pick = Corpus(seed), size, random.Random(seed)
        # Never the same notes twice, or a kept vault would already have their vectors.
        self._numbers = count(time.time_ns() // 1000)
        self._originals, self._peak = {}, Peak()
        os.environ["VAULT_MEMORY_POLL"] = str(poll).lower()
        query, watch = self._query(2), Stopwatch()
        self._client = open_vault(Path(folder))
        eventually(lambda: self._client.find(query, mode="keyword"))
        self._restart, self._vault = watch.read(), self._client.vault
        # As over MCP, so that an answer is no longer in a larger vault.
        self._client.caller = replace(self._client.caller, result_bytes=MCP_RESULT_BYTES)
        self._guest = self._client.as_token(f"guest-{next(self._numbers)}", folder=["/projects", "/inbox"])
        self._settle()

    def restart(self):
        return self._restart

    def time(self, trial):
        call, watch = (TRIALS | SLOW_TRIALS)[trial](self), Stopwatch()
        call()
        cost = watch.read()
        self._peak.read()
        return cost

    def peak(self):
        return self._peak.read()

    def recall(self, queries):
        """The share of a query's ten nearest notes, by comparing every passage, that Chroma proposes."""
        model = self._vault.meaning.model
        vectors = np.stack([model.embedder.query(self._query(8)) for _ in range(queries)])
        notes, best = sorted(model.store.stamps), []
        for start in range(0, len(notes), 1000):
            held = model.store.of_notes(page := notes[start : start + 1000])
            best += [(held[note] @ vectors.T).max(axis=0) for note in page]
        nearest = np.array(notes)[np.argsort(-np.array(best), axis=0)[:10].T]
        with self._vault.view_lock:
            proposed = [nearest_notes(self._vault, model, one, self._vault.keyword.stamps != 0) for one in vectors]
        return float(np.mean([np.isin(*pair) for pair in zip(nearest, proposed, strict=True)]))

    def write_in_full(self, times):
        """The mean CPU time of a write, up to its being embedded and committed."""
        self._settle()
        writes, watch = [self.write() for _ in range(times)], Stopwatch()
        for write in writes:
            write()
        self._settle()
        return watch.read()[1] / times

    def idle(self, least):
        """The cost of doing nothing until a rescan has ended, `least` seconds or more from now."""
        watch, until = Stopwatch(), time.monotonic() + least
        while self._vault.watcher.last_rescan < until:
            time.sleep(1)
        return watch.read()

    def rescan_interval(self):
        return self._vault.watcher.interval

    def close(self):
        """Leaves the notes as they were generated."""
        for file, data in self._originals.items():
            file.write_bytes(data)
        for folder in ("inbox", "projects"):
            for file in (self._vault.root / folder).glob("Trial *.md"):
                file.unlink()
        self._vault.indexer.catch_up_with_disk()
        self._settle()
        self._client.close()

    def _settle(self):
        wait_for(self._vault.indexer)
        wait_for(self._vault.meaning)
        self._vault.keyword.commit()

    def _query(self, length):
        return self._corpus.query(self._pick, self._size, length)

    def _some_path(self):
        return self._corpus.path(self._pick.randrange(self._size))

    def _written(self):
        path = self.write()()["path"]
        self._vault.indexer.catch_up()
        return path

    def read(self):
        return partial(self._client.read, f"/{self._some_path()}")

    def write(self):
        number = next(self._numbers)
        return partial(self._client.write, f"/inbox/Trial {number}", self._corpus.text(number, among=self._size))

    def search(self, mode, *, token=False, **options):
        client = self._guest if token else self._client
        return partial(client.search, self._query(2 if mode == "keyword" else 8), mode=mode, **options)

    def write_and_search(self, mode, **options):
        write, search = self.write(), self.search(mode, **options)
        return lambda: (write(), search())

    def edit_to_hit(self):
        file, word = self._vault.root / self._some_path(), f"zz{next(self._numbers)}"
        self._originals.setdefault(file, file.read_bytes())

        def edit_and_find():
            before = self._vault.indexer.last_change
            with file.open("a") as opened:
                opened.write(f"\n{word}\n")
            # Searching over and over meanwhile would be most of the CPU time.
            eventually(lambda: self._vault.indexer.last_change > before and self._client.find(word, mode="keyword"))

        return edit_and_find

    def move(self):
        """Of a note that one other links to."""
        path = self._written()
        self._client.write(f"/inbox/Trial {next(self._numbers)}", f"See [[{path.rpartition('/')[2]}]].")
        self._vault.indexer.catch_up()
        return partial(self._client.move, path, f"/projects/Trial {next(self._numbers)}")

    def doctor(self):
        return self._client.doctor

    def doctor_after_edit(self):
        self.edit_to_hit()()
        return self._client.doctor

    def compare(self):
        return self._vault.indexer.catch_up_with_disk

    def after_write(self, operation, **arguments):
        self._written()
        return partial(getattr(self._client, operation), **arguments)


TRIALS = {
    "Read": Owner.read,
    "Keyword search": lambda owner: owner.search("keyword"),
    "Keyword search, token": lambda owner: owner.search("keyword", token=True),
    "Hybrid search": lambda owner: owner.search("hybrid"),
    "Hybrid search, token": lambda owner: owner.search("hybrid", token=True),
    "Write": Owner.write,
    "Write, then keyword search": lambda owner: owner.write_and_search("keyword"),
    "Write, then filtered search": lambda owner: owner.write_and_search("keyword", properties={"status": "active"}),
    "Write, then hybrid search": lambda owner: owner.write_and_search("hybrid"),
    "Outside edit to hit": Owner.edit_to_hit,
    "List after a write": lambda owner: owner.after_write("list", recursive=True, sort="-updated"),
    "Index after a write": lambda owner: owner.after_write("index"),
    "Status after a write": lambda owner: owner.after_write("status"),
    "Move": Owner.move,
}
SLOW_TRIALS = {
    "First doctor": Owner.doctor,
    "Doctor after an edit": Owner.doctor_after_edit,
    "Comparing every file": Owner.compare,
}
