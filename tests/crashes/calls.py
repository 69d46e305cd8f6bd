"""Standing between the vault and the disk, for the recorder and for injected faults. It needs Linux."""

import builtins
import ctypes
import errno
import io
import os
import sqlite3
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

from vault_memory.system import files as system

READS = ("read", "stat", "list")
_BY_PATH = {"rename": "rename", "replace": "rename", "link": "link", "symlink": "symlink", "unlink": "unlink"}
_BY_PATH |= {"remove": "unlink", "mkdir": "mkdir", "rmdir": "rmdir", "chmod": "chmod", "truncate": "truncate"}
_BY_PATH |= {"ftruncate": "truncate", "write": "write", "fsync": "fsync", "fdatasync": "fsync", "fchmod": "chmod"}
_BY_PATH |= {"stat": "stat", "lstat": "stat", "listdir": "list", "scandir": "list"}
_PATHS_AT = {"rename": (0, 1), "link": (0, 1), "symlink": (1,)}
_EXCHANGE = 2


class Call(NamedTuple):
    name: str
    paths: tuple[str, ...]
    subject: Any = None
    """The connection of a commit, or the descriptor that the call was given."""


class Interception:
    """Hands each call on a path that `covers` to the first of `handlers`, as `handler(call, carry_out)`."""

    def __init__(self, covers):
        self._covers, self.handlers = covers, []
        self._lock, self._thread = threading.RLock(), threading.local()

    @contextmanager
    def handled_by(self, handler):
        """It comes before those that are there."""
        with self._lock:
            self.handlers.insert(0, handler)
        try:
            yield handler
        finally:
            with self._lock:
                self.handlers.remove(handler)

    @contextmanager
    def unseen(self):
        """This thread's calls go straight to the disk, and other threads' wait."""
        with self._lock:
            was, self._thread.is_unseen = getattr(self._thread, "is_unseen", False), True
            try:
                yield
            finally:
                self._thread.is_unseen = was

    def _through(self, name, places, carry_out, subject=None):
        if not self.handlers or getattr(self._thread, "is_unseen", False):
            return carry_out()
        paths = tuple(os.readlink(f"/proc/self/fd/{p}") if isinstance(p, int) else os.fsdecode(p) for p in places)
        if not (paths and all(map(self._covers, paths))):
            return carry_out()
        call = Call(name, tuple(map(os.path.normpath, paths)), subject or places[0])
        with self.unseen():
            for handler in reversed(self.handlers):
                carry_out = partial(handler, call, carry_out)
            return carry_out()

    @contextmanager
    def installed(self, *, has_renameat2=True):
        """Without `renameat2` the vault renames as it does on file systems that lack it."""
        opening = partial(self._open, io.open)
        with ExitStack() as stack:
            for module, name, stand_in in (
                *((os, function, self._by_path(name, getattr(os, function))) for function, name in _BY_PATH.items()),
                (os, "open", partial(self._os_open, os.open)),
                (io, "open", opening),
                (builtins, "open", opening),
                (system, "_RENAMEAT2", partial(self._renameat2, system._RENAMEAT2) if has_renameat2 else None),
                (sqlite3, "connect", partial(self._connect, sqlite3.connect)),
            ):
                stack.enter_context(patch.object(module, name, stand_in))
            yield self

    def _by_path(self, name, real):
        def stand_in(*arguments, **options):
            places = [arguments[at] for at in _PATHS_AT.get(name, (0,)) if at < len(arguments)]
            return self._through(name, places, partial(real, *arguments, **options))

        return stand_in

    def _os_open(self, real, path, flags, *arguments, **options):
        name = "create" if flags & os.O_CREAT else "read"
        return self._through(name, [path], partial(real, path, flags, *arguments, **options))

    def _open(self, real, file, mode="r", buffering=-1, *arguments, **options):
        plainly = partial(real, file, mode, buffering, *arguments, **options)
        if mode.strip("bt") == "r":
            return plainly() if isinstance(file, int) else self._through("read", [file], plainly)
        if "b" not in mode:
            return plainly() if isinstance(file, int) else self._through("create", [file], plainly)
        through = self._through

        class File(io.FileIO):
            def write(self, data):
                return through("write", [self.fileno()], partial(super().write, data))

            def truncate(self, size=None):
                return through("truncate", [self.fileno()], partial(super().truncate, size))

        opening = partial(File, file, mode.replace("b", ""), opener=options.get("opener"))
        raw = opening() if isinstance(file, int) else through("create", [file], opening)
        return raw if buffering == 0 else (io.BufferedRandom if "+" in mode else io.BufferedWriter)(raw)

    def _renameat2(self, real, here, source, there, target, flag):
        def carry_out():
            if real(here, source, there, target, flag):
                raise OSError(ctypes.get_errno(), "")

        try:
            self._through("exchange" if flag == _EXCHANGE else "rename", [source, target], carry_out)
        except OSError as error:
            ctypes.set_errno(error.errno or errno.EIO)
            return -1
        return 0

    def _connect(self, real, path, **options):
        if not self._covers(str(path)):
            return real(path, **options)
        connection = self._through("create", [path], partial(real, path, factory=_Connection, **options))
        connection.through = partial(self._through, places=[path], subject=connection)
        return connection


class _Connection(sqlite3.Connection):
    """SQLite's own calls are out of sight. What it commits, and what a script leaves in the file, are not."""

    def execute(self, sql, *values):
        return self._in_a_transaction(sql, partial(super().execute, sql, *values))

    def executemany(self, sql, values):
        return self._in_a_transaction(sql, partial(super().executemany, sql, values))

    def _in_a_transaction(self, sql, run):
        if self.in_transaction or sql.split()[:1] not in (["INSERT"], ["REPLACE"], ["UPDATE"], ["DELETE"]):
            return run()
        with self:
            super().execute("BEGIN")
            return run()

    def executescript(self, script):
        return self.through("write", carry_out=partial(super().executescript, script))

    def __enter__(self):
        self._before = self._stamp()
        return super().__enter__()

    def __exit__(self, kind, error, traceback):
        if kind or self._stamp() == self._before:
            return super().__exit__(kind, error, traceback)
        try:
            return self.through("commit", carry_out=self.commit)
        finally:
            self.rollback()

    def _stamp(self):
        return self.total_changes, self.execute("PRAGMA schema_version").fetchone()
