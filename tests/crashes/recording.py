"""Recording what happens to a folder as a list of events, and putting a state of that folder back on the disk.

Stored plans and history know files by their inodes. So every file is linked into a pool when it is first seen, and a
replay links that same file back. Folders cannot be linked, so a replay gives stored plans their new numbers.
"""

import os
import shutil
import sqlite3
import stat
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tests.crashes.calls import READS

_FULL = 2


class Content(NamedTuple):
    """What a file holds from now on, or where a link points."""

    inode: int
    mode: int
    data: bytes = b""


class Entries(NamedTuple):
    """One call's changes to folders: each is the folder's inode, a name, and the inode that it now means, or None."""

    call: str
    changes: tuple[tuple[int, str, int | None], ...]


class Sync(NamedTuple):
    inode: int


class Commit(NamedTuple):
    """A database as SQLite has made it durable."""

    inode: int
    data: bytes


class Git(NamedTuple):
    """The files of the repositories. Git is another program, and what it has written is taken as durable."""

    files: tuple[tuple[str, bytes | None], ...]


class State(NamedTuple):
    tree: tuple[tuple[str, Content], ...]
    """By their paths, with each folder before what is in it."""
    git: Git


class Disk:
    """A folder with the vault, the data folder and any remote. The cache is left out, and a replay has none."""

    def __init__(self, folder):
        self.top, self._pool = folder / "disk", folder / "pool"
        self.root, self.home, self.remote = self.top / "vault", self.top / "home", self.top / "remote"
        self._repositories = (f"{self.root}/.git", str(self.remote))
        self._left_out = tuple(f"{path}/" for path in (*self._repositories, self.home / "cache"))
        for made in (self.root, self._pool):
            made.mkdir(parents=True)

    def covers(self, path):
        inside = f"{path}/".startswith(f"{self.top}/") and not f"{path}/".startswith(self._left_out)
        return inside and not path.endswith(("-wal", "-shm", " (deleted)"))

    def content_of(self, path):
        status = os.lstat(path)
        if stat.S_ISDIR(status.st_mode):
            return Content(status.st_ino, status.st_mode)
        if not os.path.lexists(kept := f"{self._pool}/{status.st_ino}"):
            os.link(path, kept, follow_symlinks=False)
        is_link = stat.S_ISLNK(status.st_mode)
        return Content(status.st_ino, status.st_mode, os.readlink(os.fsencode(path)) if is_link else _bytes_of(path))

    def state(self):
        found = (path for path in _below(self.top) if self.covers(path))
        return State(tuple((os.path.relpath(path, self.top), self.content_of(path)) for path in found), self.git())

    def git(self):
        found = (path for folder in self._repositories if os.path.isdir(folder) for path in (folder, *_below(folder)))
        return Git(tuple((path, None if os.path.isdir(path) else _bytes_of(path)) for path in found))

    def replay(self, state):
        """The vault's own folder stays, since the data folder knows its inode."""
        for path in (*self.root.iterdir(), *(path for path in self.top.iterdir() if path != self.root)):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        folders = {}
        for name, content in state.tree:
            path, kept = f"{self.top}/{name}", f"{self._pool}/{content.inode}"
            if stat.S_ISDIR(content.mode):
                os.makedirs(path, exist_ok=True)
                folders[content.inode] = os.stat(path).st_ino
                continue
            if stat.S_ISREG(content.mode):
                if _bytes_of(kept) != content.data:
                    Path(kept).write_bytes(content.data)
                os.chmod(kept, stat.S_IMODE(content.mode))
            os.link(kept, path, follow_symlinks=False)
        for path, data in state.git.files:
            os.mkdir(path) if data is None else Path(path).write_bytes(data)
        for name, content in state.tree:
            if name.endswith("/history.sqlite") and b'"inode": ' in content.data:
                _renumber(self.top / name, folders)


def _renumber(history, folders):
    with closing(sqlite3.connect(history)) as database, database:
        database.create_function("renumbered", 1, lambda inode: folders.get(inode, inode))
        inode = "json_extract(step, '$.inode')"
        database.execute(f"UPDATE steps SET step = json_set(step, '$.inode', renumbered({inode})) WHERE {inode}")


def _bytes_of(path):
    return Path(path).read_bytes()


def _below(folder):
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        yield entry.path
        if entry.is_dir(follow_symlinks=False):
            yield from _below(entry.path)


class Recorder:
    """A handler of intercepted calls. What is on the disk when it starts counts as durable."""

    def __init__(self, disk, *, follows_git=True):
        self._follows_git = follows_git
        self._disk, self.start, self.top = disk, disk.state(), disk.top.stat().st_ino
        self.events, self.calls = [], Counter()
        self._git, self._connections, self._folders = self.start.git, [], []
        for name, content in self.start.tree:
            self._hold(disk.top / name, content)

    def __call__(self, call, carry_out):
        if call.name in READS:
            return carry_out()
        self.look_at_git()
        was_there = os.path.lexists(call.paths[-1])
        result = carry_out()
        self.calls[call.name] += 1
        path = call.paths[0]
        if call.name == "fsync":
            self.events.append(Sync(os.fstat(call.subject).st_ino))
        elif call.name == "commit":
            self._committed(path, call.subject)
        elif call.name in ("write", "truncate", "chmod") or (call.name == "create" and was_there):
            # A database that is opened again has what was committed, whatever its main file holds.
            if not path.endswith(".sqlite"):
                self.events.append(self._disk.content_of(path))
        else:
            if call.name in ("create", "mkdir", "symlink"):
                self._hold(path, content := self._disk.content_of(path))
                self.events.append(content)
            self.events.append(Entries(call.name, tuple(map(_entry, call.paths[call.name == "link" :]))))
        return result

    def look_at_git(self):
        if self._follows_git and self._git.files and (git := self._disk.git()) != self._git:
            self._git = git
            self.events.append(git)

    def _committed(self, path, connection):
        assert connection.execute("PRAGMA synchronous").fetchone()[0] >= _FULL, f"{path} is not synced at each commit"
        if connection not in self._connections:
            # SQLite syncs the folder in which it has made a write-ahead log.
            self._connections.append(connection)
            self.events.append(Sync(os.stat(os.path.dirname(path)).st_ino))
        self.events.append(Commit(os.stat(path).st_ino, connection.serialize()))

    def _hold(self, path, content):
        """While a folder is open, no other gets its inode."""
        if stat.S_ISDIR(content.mode):
            self._folders.append(os.open(path, os.O_RDONLY))

    def close(self):
        while self._folders:
            os.close(self._folders.pop())


def _entry(path):
    folder, name = os.path.split(path)
    return os.stat(folder).st_ino, name, os.lstat(path).st_ino if os.path.lexists(path) else None
