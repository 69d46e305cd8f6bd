"""Rescuing what another program writes to a file just as we replace it.

A program that opened a note before our rename, as `>>` does, writes to the displaced file, which has no name any more.
"""

import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from vault_memory.errors import VaultError
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.notes.merge.three_way import merge_texts
from vault_memory.vault.changes.save import Outrun, save
from vault_memory.vault.disk.conflict_copies import copy_names
from vault_memory.vault.disk.files import decode, put_in_place, staged
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.store.worker import Worker

if TYPE_CHECKING:
    from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)

_WATCHED_SECONDS, _TICK = 5.0, 0.1
_MOST = 64


@dataclass
class _Displaced:
    path: NotePath
    file: BinaryIO
    known: bytes
    until: float
    read_at: tuple[int, int] | None = None


class Stragglers:
    def __init__(self, vault: "Vault") -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._watched: list[_Displaced] = []
        self._late: list[tuple[NotePath, bytes, bytes]] = []
        self.worker = Worker("stragglers", self._step)

    def watch(self, path: NotePath, file: BinaryIO, known: bytes) -> None:
        """Takes over a displaced file, which held `known` when it was last read."""
        with self._lock:
            if not self._watched:
                self.worker.wake()
            self._watched.append(_Displaced(path, file, known, time.monotonic() + _WATCHED_SECONDS))
            if len(self._watched) > _MOST:
                self._release(self._watched[0])

    def close(self) -> None:
        self.worker.stop()
        with self._lock:
            while self._watched:
                self._release(self._watched[0])
        self._step()

    def _release(self, item: _Displaced) -> None:
        self._watched.remove(item)
        with item.file:
            self._look(item, rested=0)

    def _look(self, item: _Displaced, rested: float) -> None:
        with suppress(OSError):
            status = os.fstat(item.file.fileno())
            # A program that saves in place empties the file first, and may fill it in several writes.
            if not status.st_size or abs(time.time() - status.st_mtime) < rested:
                return
            if item.read_at != (signature := (status.st_size, status.st_mtime_ns)):
                item.file.seek(0)
                item.read_at, data = signature, item.file.read(2 * FILE_BYTES)
                if data != item.known:
                    self._late.append((item.path, item.known, data))
                    item.known, item.until = data, time.monotonic() + _WATCHED_SECONDS

    def _step(self) -> float | None:
        with self._lock:
            for item in list(self._watched):
                self._look(item, rested=_TICK / 2)
                if item.until < time.monotonic():
                    self._release(item)
        while self._late:
            self._rescue(*self._late[0])
            del self._late[0]
        return _TICK if self._watched else None

    def _merge(self, path: NotePath, old: str, new: str) -> None:
        """The program that wrote late is often still writing, and nobody is waiting for an answer."""
        until = time.monotonic() + _WATCHED_SECONDS
        while True:
            try:
                save(self._vault, EXTERNAL, path, lambda note: merge_texts(old, note.text, new) if note else new)
                return
            except Outrun:
                if time.monotonic() > until:
                    raise
                time.sleep(_TICK)

    def _rescue(self, path: NotePath, base: bytes, late: bytes) -> None:
        vault = self._vault
        try:
            old, new = decode(base), decode(late)
            if path.is_note:
                self._merge(path, old, new)
                return
        except VaultError as error:
            log.info("A late write to %s cannot be merged: %s", path, error)
        (vault.root / path).parent.mkdir(parents=True, exist_ok=True)
        with staged(vault.root / path, late, None) as temporary:
            copy = next(n for n in copy_names(path, EXTERNAL) if put_in_place(temporary, vault.root / n, None))
        vault.indexer.saved([copy])
