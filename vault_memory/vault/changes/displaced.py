"""Watching the files that we have replaced, for what another program still writes to them.

A program that opened a note before our rename, as `>>` does, writes to the displaced file, which has no name any more.
"""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.system.files import is_open_for_writing
from vault_memory.vault.store.worker import Worker

_YOUNG, _TICK, _SLOW_TICK = 1.0, 0.1, 1.0
"""These are the seconds for which a file is always watched, and between looks at a young and at an old one."""
_MOST, _MOST_HELD = 64, 512
"""How many files are watched, and how many more that a program is known to hold open."""


@dataclass
class Origin:
    """Where late writes to one displaced file belong."""

    path: NotePath
    note: int | None
    """Late writes follow the note with this id, wherever it is by then."""


class LateWrite(NamedTuple):
    origin: Origin
    before: bytes
    after: bytes


@dataclass(eq=False)
class _Watched:
    origin: Origin
    file: BinaryIO
    known: bytes
    young_until: float
    read_at: tuple[int, int] | None = None


class DisplacedFiles:
    """A file is watched until no program has it open. Where the system does not tell, later ones push it out."""

    def __init__(self, rescue: Callable[[LateWrite], None]) -> None:
        self._rescue = rescue
        self._lock = threading.Lock()
        self._watched: list[_Watched] = []
        self._held: list[_Watched] = []
        self._late: list[LateWrite] = []
        self._is_resting = True
        self.worker = Worker("late writes", self._step)

    @property
    def are_held(self) -> bool:
        """Whether a program still has one open, so that closing the vault could lose what it writes."""
        return bool(self._held)

    def watch(self, origin: Origin, file: BinaryIO, known: bytes) -> None:
        """Takes over a displaced file, which held `known` when it was last read."""
        if len(known) > FILE_BYTES:
            file.close()
            return
        with self._lock:
            self._watched.append(_Watched(origin, file, known, time.monotonic() + _YOUNG))
            # Letting a file go frees its blocks, which a save should not wait for unless the worker is far behind.
            if len(self._watched) > 2 * _MOST:
                self._sort_out(self._watched[0], must_go=True)
            if self._is_resting:
                self._is_resting = False
                self.worker.wake()

    def forget(self, is_erased: Callable[[Origin], bool]) -> None:
        """Stops watching the files of an erased note, so that no late write brings its text back."""
        with self._lock:
            for item in [item for item in (*self._watched, *self._held) if is_erased(item.origin)]:
                self._drop(item)

    def close(self) -> None:
        self.worker.stop()
        with self._lock:
            for item in (*self._held, *self._watched):
                self._release(item)
        self._step()

    def _drop(self, item: _Watched) -> None:
        (self._held if item in self._held else self._watched).remove(item)
        item.file.close()

    def _release(self, item: _Watched) -> None:
        self._look(item, rested=0)
        self._drop(item)

    def _sort_out(self, item: _Watched, *, must_go: bool) -> None:
        is_open = is_open_for_writing(item.file)
        if is_open and item not in self._held:
            self._watched.remove(item)
            self._held.append(item)
            if len(self._held) > _MOST_HELD:
                self._release(self._held[0])
        elif is_open is False or (must_go and is_open is None):
            self._release(item)

    def _look(self, item: _Watched, rested: float) -> None:
        with suppress(OSError):
            status = os.fstat(item.file.fileno())
            # A program that saves in place empties the file first, and may fill it in several writes.
            if not status.st_size or abs(time.time() - status.st_mtime) < rested:
                return
            if item.read_at != (signature := (status.st_size, status.st_mtime_ns)):
                item.file.seek(0)
                item.read_at, data = signature, item.file.read()
                if data != item.known:
                    self._late.append(LateWrite(item.origin, item.known, data))
                    item.known, item.young_until = data, time.monotonic() + _YOUNG

    def _step(self) -> float | None:
        with self._lock:
            for item in (*self._held, *self._watched):
                self._look(item, rested=_TICK / 2)
                if item.young_until < time.monotonic() and not item.file.closed:
                    self._sort_out(item, must_go=False)
        while len(self._watched) > _MOST:
            with self._lock:
                for item in self._watched[:-_MOST][:1]:
                    self._sort_out(item, must_go=True)
        while self._late:
            self._rescue(self._late[0])
            del self._late[0]
        with self._lock:
            left = (*self._held, *self._watched)
            self._is_resting = not any(item.young_until > time.monotonic() for item in left) and not self._late
        return _TICK if not self._is_resting else _SLOW_TICK if left else None
