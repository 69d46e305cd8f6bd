"""The open vault. It wires the stores and their workers together; features are functions that take it."""

import os
import sqlite3
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from vault_memory.config.places import Places
from vault_memory.errors import Unavailable, VaultError
from vault_memory.index.damage import Damaged
from vault_memory.index.embedder import load_embedder
from vault_memory.index.keyword import KeywordIndex
from vault_memory.model.access import Access
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.supersession import Supersession
from vault_memory.vault.changes.committer import Committer
from vault_memory.vault.changes.displaced import DisplacedFiles
from vault_memory.vault.changes.erase import resumed_purge
from vault_memory.vault.changes.late_writes import rescue
from vault_memory.vault.changes.unseen_links import check_moves
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.history.history import History
from vault_memory.vault.history.observer import Observer
from vault_memory.vault.indexing.indexer import Indexer
from vault_memory.vault.indexing.vectors.loading import Loader
from vault_memory.vault.indexing.watch import Watcher
from vault_memory.vault.store.worker import Worker
from vault_memory.vault.sync.syncer import Syncer
from vault_memory.vault.tokens import Tokens

_DAY = 86_400
T = TypeVar("T")


class Vault(WritableVault):
    whole: "Vault"

    def __init__(
        self, root: Path, places: Places, *, environment: Mapping[str, str] = os.environ, load: Loader = load_embedder
    ) -> None:
        self.root, self.places = root, places
        self.whole, self.access, self.is_admin = self, Access(), True
        self.url: str | None = None
        """The address at which the vault is served, if it is."""
        self.move_lock, self.view_lock = threading.RLock(), threading.RLock()
        self._pruned = 0.0
        self._kept: dict[Hashable, Any] = {}
        self.before_closing: list[Callable[[], None]] = []
        self.latencies: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=1000))
        """The milliseconds that each operation took lately."""
        try:
            with ExitStack() as opened:
                self._open_stores(opened, environment)
                self._connect(load)
                self._opened = opened.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(
                f"Cannot open {root}: {error}. Check the permissions and the free disk space there, in {places.data}"
                f" and in {places.cache}."
            ) from error
        self._workers = [self.syncer.worker, self.committer.worker, resumed_purge(self), self.commits.worker]
        self._workers += [self.watcher.worker, self.watcher.rescanner, self.move_checker, self.documents.worker]
        self._workers += [self.indexer.worker, self.indexer.committer]
        for worker in (*self._workers, self.meaning.worker, self.meaning.express, self.displaced.worker):
            worker.start()

    def _open_stores(self, opened: ExitStack, environment: Mapping[str, str]) -> None:
        self.folder = VaultFolder(self.root, self.places, environment)
        self.checkout, self.names = self.folder.checkout, self.folder.names
        try:
            # The owner of a vault that has just been moved may still be running.
            opened.enter_context(FileLock(self.checkout.data / "lock", timeout=10, thread_local=False))
        except Timeout:
            raise Unavailable(f"Another process has {self.root} open under its former path. Stop it.") from None
        self.history = History(self.checkout.data)
        opened.callback(self.history.database.close)
        self.tokens = Tokens(self.checkout.data)
        opened.callback(self.tokens.database.close)
        self.catalog = Catalog(self.checkout.cache, self.view_lock, self.history.identity)
        opened.callback(self.catalog.database.close)
        self.keyword = KeywordIndex(self.checkout.cache / "keyword", self.view_lock)
        opened.callback(self.keyword.close)
        if self.catalog.is_new:
            self.keyword.reset()

    def _connect(self, load: Loader) -> None:
        self.supersession, self.observer = Supersession(self.catalog), Observer(self.folder, self.history)
        self.indexer = indexer = Indexer(self.folder, self.history, self.observer, self.catalog, self.keyword, load)
        self.documents, self.commits, self.meaning = indexer.documents, indexer.commits, indexer.meaning
        self.watcher = Watcher(self.folder, indexer, self.catalog, self.reload_settings, self.prune_history)
        self.move_checker = Worker("unchecked moves", partial(check_moves, self))
        self.displaced = DisplacedFiles(partial(rescue, self))
        self.committer = Committer(self.folder, self.observer, self.displaced, indexer.saved)
        self.syncer = Syncer(self, self.reload_settings)
        # What cannot be finished must not keep the vault from opening. Its worker tries again, and the status says why.
        with suppress(VaultError, sqlite3.Error):
            self.committer.finish_interrupted()

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What a feature holds for as long as the vault is open. It is made on first use, and all callers share it."""
        if key not in self._kept:
            with self.view_lock:
                if key not in self._kept:
                    self._kept[key] = make()
        return self._kept[key]  # type: ignore[no-any-return]

    def reload_settings(self) -> bool:
        """Reads the settings again if their files have changed, and returns whether they had."""
        if is_changed := self.folder.reload_settings():
            self._pruned = 0
            self.meaning.worker.wake()
        return is_changed

    def prune_history(self) -> None:
        if (days := self.settings.user.history.keep_days) and time.time() - self._pruned > _DAY:
            self._pruned = time.time()
            self.history.prune(time.time() - days * _DAY)

    def close(self) -> None:
        for close in self.before_closing:
            close()
        self.syncer.close()
        self.move_checker.stop()
        self.committer.worker.stop()
        with suppress(OSError, VaultError):
            self.displaced.close()
        for worker in self._workers:
            worker.stopping.set()
        self.meaning.close()
        for worker in self._workers:
            worker.stop(0.1 if worker is self.documents.worker else None)
        self.indexer.parsers.close()
        self.indexer.large.close()
        # What is not committed is indexed again at the next start.
        with self.folder.disk_lock, self._opened, suppress(Damaged, OSError):
            self.keyword.commit(purge=self.indexer.purging)
