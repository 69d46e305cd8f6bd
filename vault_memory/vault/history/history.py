"""Every state of every note, and the journal of changes. The one store that cannot be rebuilt from the files."""

import secrets
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vault_memory.model.paths import NotePath
from vault_memory.model.times import to_milliseconds
from vault_memory.vault.disk.files import Snapshot, digest_of
from vault_memory.vault.history import journal
from vault_memory.vault.history.journal import Journal, Writer
from vault_memory.vault.store.database import Database

EXTERNAL = "external"
"""The source of a change made by another program."""
THROUGH_GIT = " (git)"
"""It follows the author's name, in the source of a change that sync brought."""

_SCHEMA = """
CREATE TABLE identity (id TEXT NOT NULL);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL, state TEXT NOT NULL, version INTEGER NOT NULL,
    digest BLOB NOT NULL, source TEXT NOT NULL, first_seen REAL NOT NULL, changed REAL NOT NULL);
CREATE INDEX notes_by_file ON notes (file);
CREATE INDEX notes_by_digest ON notes (digest, state);
CREATE TABLE changes (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER, version INTEGER NOT NULL, at REAL NOT NULL,
    source TEXT NOT NULL, action TEXT NOT NULL, file TEXT NOT NULL, previous_file TEXT, digest BLOB);
CREATE INDEX changes_by_note ON changes (note, version);
CREATE INDEX changes_by_digest ON changes (digest);
CREATE TABLE contents (digest BLOB PRIMARY KEY, compressed BLOB NOT NULL);
CREATE TABLE trash (stored TEXT PRIMARY KEY, file TEXT NOT NULL, note INTEGER, at REAL NOT NULL);
CREATE TABLE commits (
    note INTEGER NOT NULL, commit_id TEXT NOT NULL, author TEXT NOT NULL, at REAL NOT NULL, action TEXT NOT NULL,
    file TEXT NOT NULL, digest BLOB NOT NULL, blob TEXT NOT NULL, number INTEGER, PRIMARY KEY (note, commit_id));
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE unfinished_moves (id INTEGER PRIMARY KEY, plan BLOB NOT NULL)
"""
_INHERITED = "CREATE TABLE inherited (file TEXT PRIMARY KEY, note INTEGER, version INTEGER, compressed BLOB)"
FORMATS = (_SCHEMA, f"{journal.SCHEMA}; {_INHERITED}")
FILE = "history.sqlite"
_HEAD = "SELECT id, file, state, version, digest, source, first_seen, changed FROM notes"
_CHANGE = "SELECT sequence, version, at, source, action, file, previous_file, digest FROM changes"
_SAVE_GAP = 2
"""Seconds within which a file that went and came back was only being saved."""


class Head(NamedTuple):
    """The latest that is known of a note."""

    id: int
    file: str
    state: str
    """`present`, `trashed`, or `gone` if another program removed it."""
    version: int
    digest: bytes
    source: str
    first_seen: float
    changed: float


@dataclass(frozen=True)
class Change:
    sequence: int
    version: int
    at: float
    source: str
    action: str
    """`created`, `updated`, `restored`, `moved`, `trashed` or `deleted`."""
    file: str
    previous_file: str | None
    digest: bytes | None
    """Of the content, if the change began a version."""
    commit: str | None = None
    author: str | None = None


class History:
    """Whoever records a change of a file holds the vault's disk lock, so that it follows the files in order."""

    def __init__(self, folder: Path) -> None:
        self.database = Database.precious(folder / FILE, FORMATS)
        self.journal = Journal(self.database, [])

    @property
    def identity(self) -> str:
        """Changes when history starts afresh."""
        with self.database.transaction():
            if not self.database.value("SELECT id FROM identity"):
                self.database.run("INSERT INTO identity VALUES (?)", secrets.token_hex(8))
            return str(self.database.value("SELECT id FROM identity"))

    def set_aside_if_damaged(self) -> None:
        with self.database.lock:
            if not self.database.is_sound():
                self.database.start_afresh()

    def head(self, path: str) -> Head | None:
        """Of the note at this path, or else of the last one that was there."""
        row = self.database.row(f"{_HEAD} WHERE file = ? ORDER BY state = 'present' DESC, changed DESC LIMIT 1", path)
        return Head(*row) if row else None

    def head_by_id(self, note: int | None) -> Head | None:
        row = self.database.row(f"{_HEAD} WHERE id = ?", note)
        return Head(*row) if row else None

    def observe(self, path: NotePath, found: Snapshot, exists: Callable[[str], bool]) -> Head:
        """Records the file's state if it is new to us. A new file with a vanished note's bytes is that note, moved."""
        head = self.head(path)
        if head and head.state == "present" and head.digest == found.digest:
            return head
        with self.database.transaction():
            arrived = head is None or (head.state != "present" and head.digest != found.digest)
            if arrived and (origin := self.vanished_twin(path, found.digest, exists)):
                return self.moved(origin, path, EXTERNAL)
            return self.record(path, found.data, EXTERNAL, at=min(found.stat.st_mtime, time.time()))

    def vanished_twin(self, path: NotePath, digest: bytes, exists: Callable[[str], bool]) -> Head | None:
        twins = [
            Head(*row)
            for state, most in (("gone", 200), ("present", 8))
            for row in self.database.rows(f"{_HEAD} WHERE digest = ? AND state = ? LIMIT ?", digest, state, most)
        ]
        if digest == digest_of(b""):
            # Any two empty files are alike, so only one that went just now can be this one.
            twins = [twin for twin in twins if twin.state == "present" or time.time() - twin.changed < _SAVE_GAP]
        twins.sort(key=lambda twin: (NotePath(twin.file).name != path.name, -twin.changed))
        return next((twin for twin in twins if twin.state == "gone" or not exists(twin.file)), None)

    def record(
        self,
        path: NotePath,
        data: bytes,
        source: str,
        *,
        at: float | None = None,
        action: str | None = None,
        writer: Writer | None = None,
        version: int | None = None,
        written: float | None = None,
    ) -> Head:
        """The note at `path` now holds `data`. That is a new version unless it is the last one again.

        A `version` that is given makes it new in any case, and must be later than the last. `written` is the file's
        own time, from which a new note dates.
        """
        digest, now = digest_of(data), time.time()
        with self.database.transaction():
            head = self.head(path)
            at = to_milliseconds(max(now if at is None else at, head.changed if head else 0))
            if head is None:
                values = (path, "present", version or 1, digest, source, min(at, to_milliseconds(written or at)), at)
                head = Head(self.database.run("INSERT INTO notes VALUES (NULL,?,?,?,?,?,?,?)", *values), *values)
                action = action or "created"
            elif head.digest == digest and not version:
                return (
                    head if head.state == "present" else self._mark(head, "present", "restored", source, writer=writer)
                )
            else:
                existed = head.state == "present" or (head.state == "gone" and now - head.changed < _SAVE_GAP)
                action = action or ("updated" if existed else "created")
                head = head._replace(
                    state="present", version=version or head.version + 1, digest=digest, source=source, changed=at
                )
                self._store(head)
            self.database.run("INSERT OR IGNORE INTO contents VALUES (?, ?)", digest, zlib.compress(data))
            self._log(head, action, source, writer, digest=digest)
            return head

    def moved(self, head: Head, to: NotePath, source: str) -> Head:
        with self.database.transaction():
            # Another program may have freed the path a moment ago, unseen.
            self.removed(to, EXTERNAL)
            return self._mark(head._replace(file=to), "present", "moved", source, previous_file=head.file)

    def returned(self, head: Head, to: NotePath, source: str) -> Head:
        """This note is back, whichever others have been at `to` meanwhile."""
        if head.file != to:
            return self.moved(head, to, source)
        with self.database.transaction():
            self.removed(to, EXTERNAL)
            return self._mark(head, "present", "restored", source)

    def removed(self, path: str, source: str, *, trashed: bool = False) -> Head | None:
        head = self.head(path)
        if head is None or head.state != "present":
            return None
        return (
            self._mark(head, "trashed", "trashed", source) if trashed else self._mark(head, "gone", "deleted", source)
        )

    def _mark(
        self,
        head: Head,
        state: str,
        action: str,
        source: str,
        previous_file: str | None = None,
        writer: Writer | None = None,
    ) -> Head:
        head = head._replace(state=state, changed=max(to_milliseconds(time.time()), head.changed))
        with self.database.transaction():
            self._store(head)
            self._log(head, action, source, writer, previous_file=previous_file)
        return head

    def _store(self, head: Head) -> None:
        self.database.run("REPLACE INTO notes VALUES (?,?,?,?,?,?,?,?)", *head)

    def _log(
        self,
        head: Head,
        action: str,
        source: str,
        writer: Writer | None,
        digest: bytes | None = None,
        previous_file: str | None = None,
    ) -> None:
        values = (head.id, head.version, head.changed, source, action, head.file, previous_file, digest)
        self.database.run("INSERT INTO changes VALUES (NULL,?,?,?,?,?,?,?,?)", *values)
        self.journal.append(
            writer or Writer(source),
            action,
            head.file,
            previous_file=previous_file,
            version=head.version,
            digest=digest,
            source=source,
        )

    def changes_of(self, head: Head) -> list[Change]:
        """Newest first."""
        return [Change(*row) for row in self.database.rows(f"{_CHANGE} WHERE note = ? ORDER BY 1 DESC", head.id)]

    def version(self, head: Head, number: int) -> Change | None:
        row = self.database.row(f"{_CHANGE} WHERE note = ? AND version = ? AND digest NOT NULL", head.id, number)
        return Change(*row) if row else None

    def content(self, digest: bytes | None) -> bytes:
        return zlib.decompress(self.database.value("SELECT compressed FROM contents WHERE digest = ?", digest))

    @property
    def last_sequence(self) -> int:
        return int(self.database.value("SELECT max(sequence) FROM changes") or 0)

    def present_files(self) -> list[str]:
        return self.database.column("SELECT file FROM notes WHERE state = 'present'")

    def erase(self, path: NotePath, source: str, only: Head | None = None) -> None:
        """Forgets one note, or else all whose last place was `path`, leaving only the journal's entries.

        The text stays in the write-ahead log until the database is scrubbed.
        """
        which, value = ("id = ?", only.id) if only else ("file = ?", path)
        theirs = f"note IN (SELECT id FROM notes WHERE {which})"
        with self.database.transaction():
            head = only or self.head(path)
            self._drop_changes(theirs, value)
            # Nothing may keep the id, which the next new note can get.
            for change in ("DELETE FROM commits", "UPDATE trash SET note = NULL", "UPDATE inherited SET note = NULL"):
                self.database.run(f"{change} WHERE {theirs}", value)
            self.database.run(f"DELETE FROM notes WHERE {which}", value)
            if head:
                values = (head.version, time.time(), source, path)
                self.database.run("INSERT INTO changes VALUES (NULL,NULL,?,?,?,'deleted',?,NULL,NULL)", *values)
                self.journal.append(Writer(source), "erased", path, version=head.version)

    def prune(self, before: float) -> None:
        """Drops the versions that were replaced before this time. A note's last version always stays."""
        self._drop_changes(
            "EXISTS (SELECT 1 FROM changes later WHERE later.note = changes.note"
            " AND later.version = changes.version + 1 AND later.at < ?)",
            before,
        )

    def _drop_changes(self, condition: str, value: object) -> None:
        with self.database.transaction():
            digests = self.database.rows(f"DELETE FROM changes WHERE {condition} RETURNING digest", value)
            self.database.run_each(
                "DELETE FROM contents WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM changes WHERE digest = ?1)",
                digests,
            )
