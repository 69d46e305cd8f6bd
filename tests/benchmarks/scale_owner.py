"""One vault of the scale benchmark, owned by a process of its own. Each cost is (wall, CPU) seconds."""

import os
import random
import resource
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import count

from tests.benchmarks.made_up import Corpus, StandInEmbedder
from tests.harness import OpenVault, eventually, write_files
from vault_memory.model.limits import MCP_RESULT_BYTES


class Stopwatch:
    """The CPU time is that of all the process's threads."""

    def __init__(self):
        self._started = time.perf_counter(), time.process_time()

    def read(self):
        return time.perf_counter() - self._started[0], time.process_time() - self._started[1]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def open_vault(folder):
    os.environ["VAULT_MEMORY_HOME"] = str(folder / "home")
    return OpenVault(folder / "vault", load=StandInEmbedder)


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


def build(folder):
    watch, owner = Stopwatch(), open_vault(folder)
    try:
        wait_for(owner.vault.indexer)
        owner.vault.keyword.commit()
        keyword, watch = watch.read(), Stopwatch()
        print(f"{folder.name}: keywords took {keyword[0]:.0f} s, {keyword[1]:.0f} s of CPU", file=sys.stderr)
        wait_for(owner.vault.meaning)
        vectors = watch.read()
    finally:
        owner.close()
    return {"keyword": keyword, "vectors": vectors, "peak": peak_megabytes()}


class Owner:
    """A built vault, opened again. Each trial prepares its input, and returns the call to be timed."""

    def __init__(self, folder, size, seed, *, poll=False):
        self._corpus, self._size, self._pick = Corpus(seed), size, random.Random(seed)
        # Never the same notes twice, or a kept vault would already have their vectors.
        self._numbers = count(time.time_ns() // 1000)
        self._originals = {}
        os.environ["VAULT_MEMORY_POLL"] = str(poll).lower()
        query, watch = self._query(2), Stopwatch()
        self._client = open_vault(folder)
        eventually(lambda: self._client.find(query, mode="keyword"))
        self._restart, self._vault = watch.read(), self._client.vault
        # As over MCP, so that an answer is no longer in a larger vault.
        self._client.caller = replace(self._client.caller, result_bytes=MCP_RESULT_BYTES)
        self._guest = self._client.as_token(f"guest-{next(self._numbers)}", folder=["/projects", "/inbox"])
        self._settle()

    def restart(self):
        return self._restart

    def time(self, trial):
        call, watch = TRIALS[trial](self), Stopwatch()
        call()
        return watch.read()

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
        """Leaves the notes as they were generated, and returns the peak memory."""
        for file, data in self._originals.items():
            file.write_bytes(data)
        for folder in ("inbox", "projects"):
            for file in (self._vault.root / folder).glob("Trial *.md"):
                file.unlink()
        self._vault.indexer.catch_up_with_disk()
        self._settle()
        self._client.close()
        return peak_megabytes()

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
