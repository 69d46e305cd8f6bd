"""Every state of every note, and the journal of changes. The one store that cannot be rebuilt from the files."""

import secrets
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.times import to_milliseconds
from vault_memory.vault.disk.files import digest_of
from vault_memory.vault.history.formats import FORMATS
from vault_memory.vault.history.journal import Journal, Writer
from vault_memory.vault.history.numbering import VersionNumbers
from vault_memory.vault.store.database import Database

EXTERNAL = "external"
"""The source of a change made by another program."""
THROUGH_GIT = " (git)"
"""It follows the author's name, in the source of a change that sync brought."""
FILE = "history.sqlite"
CHANGE_COLUMNS = "sequence, version, at, source, action, file, previous_file, digest, entry, change"
_HEAD = "SELECT id, file, state, version, digest, source, first_seen, changed, file_id, sequence FROM notes"
_PRESENT = f"{_HEAD} WHERE file = ? AND state = 'present'"
_STORE = """
UPDATE notes SET (state, version, digest, source, first_seen, changed, file_id, sequence) = (?,?,?,?,?,?,?,?)
WHERE id = ?
"""
_LARGE_BYTES = 2**19
_CHANGE = f"SELECT {CHANGE_COLUMNS} FROM changes"

State = Literal["present", "trashed", "gone"]
NoteFact = Literal["original", "last blob"]


def is_kept_in_history(path: NotePath, data: bytes) -> bool:
    """Whether the file is a note, a canvas or a base, in UTF-8 and within the size limit."""
    with suppress(UnicodeDecodeError):
        return path.is_versioned and len(data) <= FILE_BYTES and (data.isascii() or bool(data.decode()))
    return False


def _compressed(data: bytes) -> bytes:
    """Other writes wait meanwhile, and zlib's usual effort takes seconds on some large texts."""
    return zlib.compress(data, zlib.Z_BEST_SPEED if len(data) > _LARGE_BYTES else zlib.Z_DEFAULT_COMPRESSION)


class Head(NamedTuple):
    """The latest that is known of a note."""

    id: int
    """The note's id, which is never given to another note. It is zero for a note that is not in history."""
    file: str
    state: State
    """It is `gone` if another program removed it, and it is not in the trash."""
    version: int
    digest: bytes
    source: str
    first_seen: float
    changed: float
    file_id: str | None = None
    """What the disk calls its file, which tells where another program has moved it."""
    sequence: int = 0
    """The sequence number of its last change, which orders notes whatever the clock said."""


@dataclass(frozen=True)
class Change:
    """One thing that happened to one note."""

    sequence: int
    version: int
    at: float
    source: str
    action: str
    """`created`, `updated`, `restored`, `moved`, `trashed`, `deleted` or `inherited`."""
    file: str
    previous_file: str | None
    digest: bytes | None
    """The digest of the note's text, if the change began a version."""
    entry: int | None = None
    """Its number in the journal."""
    change_id: str | None = None
    commit: str | None = None
    author: str | None = None


class History:
    """Whoever records a change of a file holds the vault's disk lock, so that it follows the files in order."""

    def __init__(self, folder: Path) -> None:
        self.database = Database.precious(folder / FILE, FORMATS)
        self.journal = Journal(self.database, [])
        self.numbers = VersionNumbers(self.database)

    @property
    def identity(self) -> str:
        """Gives a random name of this history, which changes when it starts afresh."""
        with self.database.transaction():
            if not self.database.value("SELECT id FROM identity"):
                self.database.run("INSERT INTO identity VALUES (?)", secrets.token_hex(8))
            return str(self.database.value("SELECT id FROM identity"))

    def set_aside_if_damaged(self) -> None:
        with self.database.lock:
            if not self.database.is_sound():
                self.database.start_afresh()

    def heads(self, condition: str, *values: object) -> list[Head]:
        return [Head(*row) for row in self.database.rows(f"{_HEAD} WHERE {condition}", *values)]

    def head(self, path: str) -> Head | None:
        """The note at this path, or else the last one that was deleted from it."""
        return next(iter(self.heads("file = ? ORDER BY state = 'present' DESC, sequence DESC LIMIT 1", path)), None)

    def present(self, path: str) -> Head | None:
        return Head(*rows[0]) if (rows := self.database.remembered_rows(_PRESENT, path)) else None

    def deleted_from(self, path: str) -> list[Head]:
        """The notes whose last place was this path, the one that was deleted last first."""
        return self.heads("file = ? AND state != 'present' ORDER BY sequence DESC", path)

    def head_by_id(self, note: int | None) -> Head | None:
        return next(iter(self.heads("id = ?", note)), None) if note else None

    def head_by_file_id(self, file_id: str | None) -> Head | None:
        return next(iter(self.heads("file_id = ? ORDER BY sequence DESC LIMIT 1", file_id)), None)

    def present_files(self) -> list[str]:
        return self.database.lines(["file"], "notes WHERE state = 'present'")[0]

    def record(
        self,
        head: Head | None,
        path: NotePath,
        data: bytes,
        by: Writer,
        *,
        file_id: str | None = None,
        action: str | None = None,
        version: int = 0,
        at: float | None = None,
        written: float | None = None,
    ) -> Head:
        """The note `head`, or a new one, is now at `path` and holds `data`. That is a new version if its text differs.

        The new version is at least `version`. `written` is the file's own time, from which a new note dates.
        """
        digest, at = digest_of(data), to_milliseconds(time.time() if at is None else at)
        with self.database.transaction():
            if head and (head.file != path or (head.digest == digest and head.state != "present")):
                head = self.place(head._replace(file_id=file_id), path, by)
            if head and head.digest == digest:
                if head.file_id != file_id:
                    self.database.run("UPDATE notes SET file_id = ? WHERE id = ?", file_id, head.id)
                return head._replace(file_id=file_id)
            old = head or Head(0, path, "present", 0, b"", "", min(at, to_milliseconds(written or at)), at)
            version = max(version, self.numbers.next(old.id, old.version, path))
            new = Head(old.id, path, "present", version, digest, by.name, old.first_seen, max(at, old.changed), file_id)
            self.database.run("INSERT OR IGNORE INTO contents VALUES (?, ?)", digest, _compressed(data))
            if head is None:
                new = new._replace(id=self.database.run("INSERT INTO notes VALUES (NULL,?,?,?,?,?,?,?,?,?)", *new[1:]))
            return self._log(new, action or ("updated" if head else "created"), by, digest, is_stored=head is None)

    def place(self, head: Head, to: NotePath, by: Writer) -> Head:
        """The note has been moved to this path, or is back at it. That is a new version if its number is taken here."""
        with self.database.transaction():
            version, origin = self.numbers.on_arrival(head.id, head.version, to), head.file
            digest = head.digest if version != head.version else None
            if origin != to:
                self._leave_place(head)
                self.database.run("UPDATE notes SET file = ? WHERE id = ?", to, head.id)
            head = head._replace(file=to, state="present", version=version, changed=self._now(head))
            if origin == to:
                return self._log(head, "restored", by, digest=digest)
            return self._log(head, "moved", by, digest=digest, previous_file=origin)

    def remove(self, head: Head, by: Writer, state: State = "gone", action: str = "deleted") -> Head:
        with self.database.transaction():
            return self._log(head._replace(state=state, changed=self._now(head)), action, by)

    @staticmethod
    def _now(head: Head) -> float:
        return max(to_milliseconds(time.time()), head.changed)

    def _leave_place(self, head: Head) -> None:
        self.database.run("INSERT INTO former_places VALUES (?,?,?)", head.file, head.id, head.version)

    def _log(
        self,
        head: Head,
        action: str,
        by: Writer,
        digest: bytes | None = None,
        previous_file: str | None = None,
        *,
        is_stored: bool = False,
    ) -> Head:
        entry = self.journal.append(
            by, action, head.file, previous_file=previous_file, version=head.version, digest=digest, note=head.id
        )
        values = (head.id, head.version, head.changed, by.name, action, head.file, previous_file, digest)
        sequence = self.database.run("INSERT INTO changes VALUES (NULL,?,?,?,?,?,?,?,?,?,?)", *values, entry, by.change)
        head = head._replace(sequence=sequence)
        if is_stored:
            self.database.run("UPDATE notes SET sequence = ? WHERE id = ?", sequence, head.id)
        else:
            self.database.run(_STORE, *head[2:], head.id)
        return head

    def changes_of(self, head: Head) -> list[Change]:
        """Lists a note's changes, newest first."""
        return [Change(*row) for row in self.database.rows(f"{_CHANGE} WHERE note = ? ORDER BY 1 DESC", head.id)]

    def versions_of_others(self, head: Head, path: str) -> list[Change]:
        """Lists the versions that other notes had while they were at this path."""
        notes = "SELECT id FROM notes WHERE file = ?1 UNION SELECT note FROM former_places WHERE file = ?1"
        sql = f"{_CHANGE} WHERE note IN ({notes}) AND note != ?2 AND file = ?1 AND digest NOT NULL"
        return [Change(*row) for row in self.database.rows(sql, path, head.id)]

    def changes_after(self, sequence: int) -> list[Change]:
        """Lists the changes to every note after this sequence number, oldest first."""
        return [Change(*row) for row in self.database.rows(f"{_CHANGE} WHERE sequence > ? ORDER BY 1", sequence)]

    def version(self, head: Head, number: int) -> Change | None:
        row = self.database.row(f"{_CHANGE} WHERE note = ? AND version = ? AND digest NOT NULL", head.id, number)
        return Change(*row) if row else None

    def content(self, digest: bytes | None) -> bytes:
        return zlib.decompress(self.database.value("SELECT compressed FROM contents WHERE digest = ?", digest))

    def has_content(self, digest: bytes | None) -> bool:
        return self.database.row("SELECT 1 FROM contents WHERE digest = ?", digest) is not None

    @property
    def last_sequence(self) -> int:
        return int(self.database.value("SELECT max(sequence) FROM changes") or 0)

    def recall(self, name: str) -> str | None:
        """Gives a named value that is kept with history, and that changes in its transactions."""
        value: str | None = self.database.value("SELECT value FROM state WHERE name = ?", name)
        return value

    def remember(self, name: str, value: str | None) -> None:
        with self.database.transaction():
            self.database.run("DELETE FROM state WHERE name = ?", name)
            if value is not None:
                self.database.run("INSERT INTO state VALUES (?, ?)", name, value)

    def recall_of(self, note: int, fact: NoteFact) -> str | None:
        return self.recall(f"{fact} of {note}")

    def remember_of(self, note: int, fact: NoteFact, value: str | None) -> None:
        """Keeps a fact of the note with this id until the note is erased."""
        self.remember(f"{fact} of {note}", value)

    def erase(self, head: Head, by: Writer) -> None:
        """Forgets a note, leaving only the journal's entries and how far its version numbers went.

        The text stays in the write-ahead log until the database is scrubbed.
        """
        with self.database.transaction():
            self._drop_changes("note = ?", head.id)
            self._leave_place(head)
            self.database.run("DELETE FROM commits WHERE note = ?", head.id)
            self.database.run("DELETE FROM drafts WHERE note = ?", head.id)
            self.database.run("DELETE FROM notes WHERE id = ?", head.id)
            for fact in get_args(NoteFact):
                self.remember_of(head.id, fact, None)
            entry = self.journal.append(by, "erased", head.file, version=head.version, note=head.id)
            values = (head.version, time.time(), by.name, head.file, entry, by.change)
            self.database.run("INSERT INTO changes VALUES (NULL,NULL,?,?,?,'deleted',?,NULL,NULL,?,?)", *values)

    def prune(self, before: float) -> None:
        """Drops the versions that were replaced before this time. A note's last, and one with a draft, stay."""
        following = "SELECT at FROM changes later WHERE later.note = changes.note AND later.version > changes.version"
        drafted = "SELECT 1 FROM drafts WHERE drafts.note = changes.note AND drafts.version = changes.version"
        is_old = f"({following} ORDER BY later.version, later.sequence LIMIT 1) < ?"
        self._drop_changes(f"{is_old} AND NOT EXISTS ({drafted})", before)

    def _drop_changes(self, condition: str, value: object) -> None:
        with self.database.transaction():
            digests = self.database.rows(f"DELETE FROM changes WHERE {condition} RETURNING digest", value)
            self.database.run_each(
                "DELETE FROM contents WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM changes WHERE digest = ?1)",
                digests,
            )
