"""What history has yet to be told of our own changes. It is told in order, and before anything else is recorded.

Otherwise a change that a failing disk kept out of history for a moment would be taken for another program's.
"""

import sqlite3
from collections import deque
from collections.abc import Callable

from vault_memory.vault.disk.locks import DiskLock

_MOST = 20


class Unrecorded:
    def __init__(self, disk_lock: DiskLock) -> None:
        self._disk_lock = disk_lock
        self._waiting: deque[Callable[[], None]] = deque()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def record(self, tell_history: Callable[[], None], *, may_be_dropped: bool = False) -> None:
        """Calls `tell_history` after the calls that wait. If the disk fails, it raises, and this call waits too.

        One that `may_be_dropped` does not wait behind many others, since history may be broken for long.
        """
        with self._disk_lock:
            if tell_history not in self._waiting:
                self._waiting.append(tell_history)
            try:
                self.catch_up()
            finally:
                if may_be_dropped and len(self._waiting) > _MOST:
                    self._waiting.pop()

    def catch_up(self) -> None:
        """Makes the calls that wait, until one fails."""
        while self._waiting:
            with self._disk_lock:
                if self._waiting:
                    self._call_first()

    def _call_first(self) -> None:
        try:
            self._waiting[0]()
        except BaseException as error:
            # What no mending of the disk will cure must not keep history waiting.
            if not isinstance(error, OSError | sqlite3.OperationalError):
                self._waiting.popleft()
            raise
        self._waiting.popleft()
