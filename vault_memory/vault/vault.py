"""The open vault. It holds the stores and the locks; features are functions that take it."""

import logging
import os
import sqlite3
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout

from vault_memory.config.places import Places
from vault_memory.config.settings import Settings, load_settings, settings_stamp
from vault_memory.errors import Unavailable
from vault_memory.index.embedder import load_embedder
from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.postings import Mask
from vault_memory.index.segments import Damaged
from vault_memory.model.access import Access
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.supersession import Supersession
from vault_memory.vault.changes.late_writes import Stragglers
from vault_memory.vault.disk.checkout import claim_checkout
from vault_memory.vault.disk.exclusions import Exclusions
from vault_memory.vault.disk.names import Names
from vault_memory.vault.history.history import History
from vault_memory.vault.indexing.commits import Commits
from vault_memory.vault.indexing.indexer import Indexer
from vault_memory.vault.indexing.pdfs import PdfTexts
from vault_memory.vault.indexing.vectors.meaning import Loader, Meaning
from vault_memory.vault.indexing.watch import Watcher
from vault_memory.vault.move_plan import finish_interrupted_moves
from vault_memory.vault.sync.syncer import Syncer
from vault_memory.vault.tokens import Tokens
from vault_memory.vault.trash_plan import finish_interrupted_trashing

log = logging.getLogger(__name__)

_NOTE_LOCKS = 64
_DAY = 86_400
T = TypeVar("T")


class Vault:
    """Locks are taken in this order: the syncer's, `move_lock`, the notes', `disk_lock`, `view_lock`."""

    def __init__(
        self, root: Path, places: Places, *, environment: Mapping[str, str] = os.environ, load: Loader = load_embedder
    ) -> None:
        self.root, self.places, self._environment = root, places, environment
        self.whole, self.access, self.is_admin = self, Access(), True
        """In `seen_by`'s view of it, these are the real vault and that caller's rights."""
        self.url: str | None = None
        """Where it is served."""
        self.move_lock = threading.Lock()
        self.disk_lock = threading.RLock()
        """Held while a file changes or is looked at for history."""
        self.view_lock = threading.RLock()
        """Held while the catalog and the keyword index change or are searched."""
        self._note_locks = [threading.Lock() for _ in range(_NOTE_LOCKS)]
        self._settings_stamp: object = None
        self._pruned = 0.0
        self._kept: dict[Hashable, Any] = {}
        self.before_closing: list[Callable[[], None]] = []
        self.latencies: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=1000))
        """The milliseconds that each operation took lately."""
        try:
            with ExitStack() as opened:
                self._open(opened, load)
                self._opened = opened.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(f"Cannot open {root}: {error}. Check the permissions and the free space.") from error
        self._workers = [
            self.syncer.worker,
            self.commits.worker,
            self.watcher.worker,
            self.watcher.rescanner,
            self.pdfs.worker,
        ]
        self._workers += [self.indexer.worker, self.indexer.committer]
        for worker in (*self._workers, self.meaning.worker, self.meaning.express, self.stragglers.worker):
            worker.start()

    def _open(self, opened: ExitStack, load: Loader) -> None:
        root = self.root
        self.checkout = claim_checkout(root, self.places)
        try:
            # The owner of a vault that has just been moved may still be running.
            opened.enter_context(FileLock(self.checkout.data / "lock", timeout=10, thread_local=False))
        except Timeout:
            raise Unavailable(f"Another process has {root} open under its former path. Stop it.") from None
        self.names = Names(root)
        self.history = History(self.checkout.data)
        opened.callback(self.history.database.close)
        self.tokens = Tokens(self.checkout.data)
        opened.callback(self.tokens.database.close)
        self.catalog = Catalog(self.checkout.cache, self.view_lock, self.history.identity)
        opened.callback(self.catalog.database.close)
        self.supersession = Supersession(self.catalog)
        self.keyword = KeywordIndex(self.checkout.cache / "keyword", self.view_lock)
        opened.callback(self.keyword.close)
        if self.catalog.is_new:
            self.keyword.reset()
        self.indexer = Indexer(self)
        self.pdfs = PdfTexts(root, self.checkout.cache, lambda path: self.indexer.saved([path]))
        self.meaning = Meaning(self, load)
        self.watcher = Watcher(self)
        self.commits, self.syncer = Commits(self), Syncer(self)
        self.stragglers = Stragglers(self)
        self.reload_settings()
        finish_interrupted_moves(self)
        finish_interrupted_trashing(self)

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What a feature holds for as long as the vault is open. It is made on first use, and all callers share it."""
        if key not in self._kept:
            with self.view_lock:
                if key not in self._kept:
                    self._kept[key] = make()
        return self._kept[key]  # type: ignore[no-any-return]

    def visible(self) -> Mask:
        """The file numbers that are in sight. The caller holds the view lock."""
        return np.ones(len(self.keyword.stamps), bool)

    def note_lock(self, path: str) -> threading.Lock:
        return self._note_locks[hash(caseless(path)) % _NOTE_LOCKS]

    @contextmanager
    def without_saves(self) -> Iterator[None]:
        """Waits for the saves under way, and holds back new ones."""
        with ExitStack() as held:
            for lock in self._note_locks:
                held.enter_context(lock)
            yield

    def require_root(self) -> None:
        """A vault that was moved or unmounted has not lost its notes."""
        if not self.root.is_dir():
            raise Unavailable(f"The vault's folder {self.root} is gone. Put it back, or open it at its new path.")

    def reload_settings(self) -> bool:
        """Returns whether they changed."""
        if (stamp := settings_stamp(self.root, self.places)) == self._settings_stamp:
            return False
        previous, self._settings_stamp = self.settings if self._settings_stamp else None, stamp
        self.settings: Settings = load_settings(self.root, self.places, self._environment, previous)
        self.exclusions = Exclusions(self.settings)
        self._pruned = 0
        self.meaning.worker.wake()
        return True

    def prune_history(self) -> None:
        if (days := self.settings.user.history.keep_days) and time.time() - self._pruned > _DAY:
            self._pruned = time.time()
            self.history.prune(time.time() - days * _DAY)

    def close(self) -> None:
        for close in self.before_closing:
            close()
        self.syncer.close()
        with suppress(OSError):
            self.stragglers.close()
        for worker in self._workers:
            worker.stopping.set()
        self.meaning.close()
        for worker in self._workers:
            worker.stop(0.1 if worker is self.pdfs.worker else None)
        # What is not committed is indexed again at the next start.
        with self.disk_lock, self._opened, suppress(Damaged, OSError):
            self.keyword.commit(purge=self.indexer.purging)
