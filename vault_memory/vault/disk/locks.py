"""Locks on paths, so that changes to different notes never wait for each other, and the one brief lock of all."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from vault_memory.model.paths import folders_above
from vault_memory.model.text import caseless


class _Held(threading.local):
    disk_locks = 0


_HELD = _Held()


class DiskLock:
    """A re-entrant lock that every read and change needs, so whoever holds it must not wait for a network."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()
        _HELD.disk_locks += 1

    def __exit__(self, *_: object) -> None:
        _HELD.disk_locks -= 1
        self._lock.release()


def holds_disk_lock() -> bool:
    return _HELD.disk_locks > 0


class PathSet:
    """Files and folders, whatever their case. A folder stands for all that is in it, and "" for the whole vault."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._own = set(map(caseless, paths))
        self._above = {folder for path in self._own for folder in ("", *folders_above(path))}

    def add(self, other: "PathSet") -> None:
        self._own |= other._own
        self._above |= other._above

    def has(self, other: "PathSet") -> bool:
        return other._own <= self._own

    def overlaps(self, other: "PathSet") -> bool:
        pairs = ((self._own, other._own), (self._own, other._above), (self._above, other._own))
        return not all(mine.isdisjoint(theirs) for mine, theirs in pairs)


class PathLocks:
    """A thread gets all its paths at once, in its turn. It never waits while it holds any, so none can deadlock."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: dict[int, PathSet] = {}
        """What each thread holds or waits for, in the order of asking."""

    @contextmanager
    def hold(self, paths: Iterable[str]) -> Iterator[None]:
        """Locks these paths. A nested block adds to the outer one's, and gives those up while it waits."""
        thread, wanted = threading.get_ident(), PathSet(paths)
        outer = self._queue.get(thread)
        try:
            if outer is None or not outer.has(wanted):
                wanted.add(outer or PathSet())
                with self._changed:
                    self._leave(thread)
                    self._queue[thread] = wanted
                    self._changed.wait_for(lambda: self._is_first(wanted))
            yield
        finally:
            if outer is None:
                with self._changed:
                    self._leave(thread)

    def _leave(self, thread: int) -> None:
        if self._queue.pop(thread, None):
            self._changed.notify_all()

    def _is_first(self, wanted: PathSet) -> bool:
        return next(paths for paths in self._queue.values() if paths is wanted or paths.overlaps(wanted)) is wanted
