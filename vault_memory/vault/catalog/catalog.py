"""What is known of each file, as of its last reconciling. A cache: it is rebuilt from the files."""

import json
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from vault_memory.index.postings import Ints, Mask
from vault_memory.model.passage import Passage
from vault_memory.model.paths import DOCUMENTS, NotePath
from vault_memory.model.privacy import Privacy
from vault_memory.vault.catalog.change_log import ChangeLog, Changes
from vault_memory.vault.catalog.extracts import Ask, Extract, Extracts, Labels, Order
from vault_memory.vault.catalog.markings import PRIVACY
from vault_memory.vault.catalog.rows import DESCRIBED, Rows, Tables
from vault_memory.vault.history import sessions
from vault_memory.vault.store.database import Database

_FORMAT = 20
"""Goes up with anything that changes what the catalog or the keyword index would hold of a file."""
_SCHEMA = """
CREATE TABLE basis (history TEXT NOT NULL, commit_id TEXT);
CREATE TABLE commits (file TEXT PRIMARY KEY, created INTEGER NOT NULL, updated INTEGER NOT NULL, blob TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, title TEXT NOT NULL, tags TEXT NOT NULL, type TEXT NOT NULL,
    updated REAL NOT NULL, created REAL NOT NULL, digest BLOB, stamp INTEGER NOT NULL, problem TEXT,
    signature TEXT NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL, path_order TEXT NOT NULL,
    title_order TEXT NOT NULL, stated_created REAL, first_seen REAL NOT NULL, path_rank TEXT NOT NULL,
    title_rank TEXT NOT NULL);
CREATE INDEX files_by_name ON files (name);
CREATE INDEX files_with_problems ON files (file) WHERE problem NOT NULL;
CREATE TABLE facets (note INTEGER NOT NULL, kind TEXT NOT NULL, value TEXT, label TEXT);
CREATE INDEX facets_by_value ON facets (kind, value, note);
CREATE INDEX facets_by_note ON facets (note);
CREATE TABLE properties (note INTEGER PRIMARY KEY, json TEXT NOT NULL, fields TEXT NOT NULL, items TEXT NOT NULL);
CREATE TABLE passages (
    note INTEGER NOT NULL, number INTEGER NOT NULL, text TEXT NOT NULL, line INTEGER NOT NULL, heading TEXT NOT NULL,
    spans TEXT NOT NULL, PRIMARY KEY (note, number));
CREATE TABLE tasks (
    note INTEGER NOT NULL, line INTEGER NOT NULL, status TEXT NOT NULL, text TEXT NOT NULL, heading TEXT,
    tags TEXT NOT NULL, due TEXT, scheduled TEXT, start TEXT, completed TEXT, priority TEXT, urgency INTEGER NOT NULL,
    recurrence TEXT);
CREATE INDEX tasks_by_note ON tasks (note);
CREATE TABLE links (
    note INTEGER NOT NULL, line INTEGER NOT NULL, target TEXT NOT NULL, property TEXT, context TEXT NOT NULL,
    fragment TEXT NOT NULL, style TEXT NOT NULL, label TEXT NOT NULL, embed INTEGER NOT NULL,
    commented INTEGER NOT NULL, name TEXT NOT NULL);
CREATE INDEX links_by_note ON links (note);
CREATE INDEX links_by_name ON links (name)
"""
_ENTRY = "SELECT id, file, title, tags, type, updated, created, digest, stamp, problem FROM files"
_PASSAGE = "SELECT text, line, heading, spans FROM passages"
_ORDERS = {"path": "path_rank", "title": "title_rank", "updated": "updated", "created": "created"}
_REMEMBERED = 256
_SIGNATURES_AT_ONCE = 5000
T = TypeVar("T")


class CatalogEntry(NamedTuple):
    id: int
    path: NotePath
    title: str
    tags: list[str]
    type: str
    updated: float
    created: float
    digest: bytes | None
    stamp: int
    """Names the text that the indexes should hold; zero for a file that is not searched or listed."""
    problem: str | None


def under(folder: str) -> tuple[str, str]:
    """The bounds between which every path below `folder` sorts."""
    return (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")


class Catalog:
    def __init__(self, folder: Path, lock: threading.RLock, history: str) -> None:
        self.database = Database.cache(folder / "catalog.sqlite", _SCHEMA, _FORMAT, lock)
        self._whole = self
        """In a caller's view of the catalog, the real one."""
        self._remembered: dict[Hashable, Any] = {}
        self._extracts = Extracts(self.database)
        self._log = ChangeLog()
        # A file that the catalog has is not read again, so a new history would never learn of it.
        self.is_new = self.database.value("SELECT history FROM basis") != history
        if self.is_new:
            self.reset(history)

    def reset(self, history: str) -> None:
        with self.database.lock:
            self.database.start_afresh()
            self.database.run("INSERT INTO basis VALUES (?, NULL)", history)
            self._remembered.clear()
            self._extracts.clear()
            self._log.start_afresh()

    def follow(self) -> Changes:
        """Starts collecting the changed files, for a view that is too costly to work out anew at every change."""
        return Changes(self._log)

    def _changed(self, note: int | None) -> None:
        if note is None:
            return
        self._remembered.clear()
        self._extracts.changed(note)
        self._log.add(note)

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """Gives `work()`, done once until the catalog next changes. What reads every file belongs in `extract`."""
        with self.database.lock:
            if key not in self._remembered:
                value = work()
                if len(self._remembered) >= _REMEMBERED:
                    self._remembered.clear()
                self._remembered[key] = value
            return self._remembered[key]  # type: ignore[no-any-return]

    def put(
        self, path: NotePath, rows: Rows, digest: bytes | None, signature: str, updated: float, first_seen: float
    ) -> int:
        """Returns the file's number, which stays the same for as long as the file is there."""
        columns = "id, file, digest, stamp, problem, signature, updated, first_seen, stated_created, created"
        stamp, stated = rows.analysed.stamp if rows.analysed else 0, rows.stated_created
        with self.database.transaction():
            values = (self.remove(path), path, digest, stamp, rows.problem, signature, updated, first_seen, stated)
            note = self.database.run(
                f"INSERT INTO files ({columns}, {DESCRIBED}) VALUES (?{',?' * 18})",
                *(*values, first_seen if stated is None else stated, *rows.described),
            )
            self.add_rows(note, rows.tables)
        return note

    def add_rows(self, note: int, tables: Tables) -> None:
        with self.database.transaction():
            for table, own in tables.items():
                self.database.insert(table, [(note, *row) for row in own])
            self._changed(note)

    def restamp(self, note: int, stamp: int) -> None:
        with self.database.lock:
            self.database.run("UPDATE files SET stamp = ? WHERE id = ?", stamp, note)
            self._changed(note)

    def touch(self, note: int, signature: str, updated: float, first_seen: float) -> None:
        with self.database.lock:
            columns = "signature = ?1, updated = ?2, first_seen = ?3, created = coalesce(stated_created, ?3)"
            self.database.run(f"UPDATE files SET {columns} WHERE id = ?4", signature, updated, first_seen, note)
            self._changed(note)

    def remove(self, path: NotePath) -> int | None:
        with self.database.transaction():
            note: int | None = self.database.value("DELETE FROM files WHERE file = ? RETURNING id", path)
            for table in ("facets", "properties", "passages", "tasks", "links") if note else ():
                self.database.run(f"DELETE FROM {table} WHERE note = ?", note)
            self._changed(note)
        return note

    def entry(self, path: str) -> CatalogEntry | None:
        row = self.database.row(f"{_ENTRY} WHERE file = ?", path)
        return _entry(row) if row else None

    def entries(self, notes: Iterable[int]) -> list[CatalogEntry]:
        """Gives the entries of these file numbers in the order given, without those that are gone."""
        sql = f"{_ENTRY} JOIN (SELECT key, value FROM json_each(?)) ON id = value ORDER BY key"
        return [_entry(row) for row in self.database.rows(sql, json.dumps(list(notes)))]

    def passage(self, note: int, number: int) -> Passage | None:
        row = self.database.row(f"{_PASSAGE} WHERE note = ? AND number = ?", note, number)
        return _passage(*row) if row else None

    def passage_of_each(self, numbers: Mapping[int, int]) -> dict[int, Passage]:
        """Gives one passage of each note, by the number that is given for it, if the note has that passage."""
        sql = "SELECT note, text, line, heading, spans FROM json_each(?) CROSS JOIN passages"
        rows = self.database.rows(f"{sql} ON note = CAST(key AS INT) AND number = value", json.dumps(numbers))
        return {note: _passage(*row) for note, *row in rows}

    def passages(self, note: int, first: int = 0, last: int = sys.maxsize) -> list[Passage]:
        sql = f"{_PASSAGE} WHERE note = ? AND number BETWEEN ? AND ? ORDER BY number"
        return [_passage(*row) for row in self.database.rows(sql, note, first, last)]

    def signatures(self, folder: str) -> dict[str, str]:
        """By file, for those below the folder. A whole vault's are read in parts, to hold less at once."""
        if folder:
            return self._signatures("file > ? AND file < ?", *under(folder))
        found: dict[str, str] = {}
        with self.database.lock:
            for first in range(0, self.last_number + 1, _SIGNATURES_AT_ONCE):
                found |= self._signatures("id >= ? AND id < ?", first, first + _SIGNATURES_AT_ONCE)
        return found

    def _signatures(self, condition: str, *values: Any) -> dict[str, str]:
        return dict(zip(*self.database.lines(["file", "signature"], f"files WHERE {condition}", *values), strict=True))

    def files(self) -> set[str]:
        return set(self.database.column("SELECT file FROM files"))

    def document_digests(self) -> list[bytes | None]:
        named = " OR ".join(f"file LIKE '%{extension}'" for extension in DOCUMENTS)
        return self.database.column(f"SELECT digest FROM files WHERE {named}")

    def sessions(self) -> Ints:
        return self.numbers("SELECT note FROM facets WHERE kind = ?", sessions.FACET)

    def privacy(self, note: int) -> Privacy:
        found = self.database.value("SELECT value FROM facets WHERE note = ? AND +kind = ?", note, PRIVACY)
        return cast(Privacy, found or "shared")

    def with_privacy(self, privacy: Privacy) -> Ints:
        """The notes that are `private`, or those that are `secret`."""
        return self.numbers("SELECT note FROM facets WHERE kind = ? AND value = ?", PRIVACY, privacy)

    def stamps(self) -> tuple[Ints, Ints]:
        """Gives the numbers of the files that are searched, and the stamp of each."""
        joined = self.database.row("SELECT group_concat(id), group_concat(stamp) FROM files WHERE stamp")
        notes, stamps = (np.fromstring(text or "", np.int64, sep=",") for text in joined)
        return notes, stamps

    @property
    def last_number(self) -> int:
        return int(self.database.value("SELECT max(id) FROM files") or 0)

    @property
    def document_count(self) -> int:
        return len(self.numbers("SELECT id FROM files WHERE stamp"))

    @property
    def passage_count(self) -> int:
        return self.remembered("passages", lambda: int(self.database.value("SELECT count(*) FROM passages")))

    def hidden(self, size: int) -> Mask:
        """Gives a mask, by file number, of the files that are out of the caller's sight."""
        return np.zeros(size, bool)

    def _seen(self, notes: Ints) -> Mask | slice:
        return slice(None) if self is self._whole else ~self.hidden(int(notes.max(initial=0)) + 1)[notes]

    def extract(self, key: Hashable, select: Callable[[Ask], Iterable[Sequence[Any]]]) -> Extract:
        """As `Extracts.extract`: after a change, only the changed files are selected from again."""
        with self.database.lock:
            notes, values = self._whole._extracts.extract(key, select)
            seen = self._seen(notes)
        return Extract(notes[seen], values[seen] if len(values) else values)

    def values(self, sql: str) -> Extract:
        """The file numbers that a query selects, each with the number in its second column."""
        return self.extract(sql, lambda ask: ask(sql))

    def labels(self, sql: str) -> Labels:
        """As `values`, for columns of text. `names` may hold what is out of sight."""
        with self.database.lock:
            notes, codes, names = self._whole._extracts.labels(sql)
            seen = self._seen(notes)
        return Labels(notes[seen], codes[seen], names)

    def numbers(self, sql: str, *values: Any) -> Ints:
        """The file numbers that a query selects from `files` and `facets`, each on its own merits. In no order."""
        return self.extract((sql, values), lambda ask: ask(sql, *values)).notes

    def ordered(self, sort: str | Order) -> Ints:
        """The documents, by `path`, `title`, `updated` or `created`; `-` before it for descending."""
        if isinstance(sort, str):
            sort = Order(_ORDERS[sort.removeprefix("-")], sort.startswith("-"), "path_rank, file")
        with self.database.lock:
            notes = self._whole._extracts.ordered(sort)
            return notes[self._seen(notes)]

    def named(self, name: str) -> list[str]:
        return self.database.column("SELECT file FROM files WHERE name = ? ORDER BY file", name)

    def aliased(self, alias: str) -> list[str]:
        return self.having("alias", alias)

    def having(self, kind: str, value: str) -> list[str]:
        sql = "SELECT file FROM facets JOIN files ON id = note WHERE kind = ? AND value = ? ORDER BY file"
        return self.database.column(sql, kind, value)

    def numbers_having(self, kind: str, value: str) -> list[int]:
        """Returns the numbers of the files that have this facet, in no order."""
        return self.database.column("SELECT note FROM facets WHERE kind = ? AND value = ?", kind, value)

    def facets_of(self, notes: Iterable[int], kinds: Iterable[str]) -> list[tuple[int, str, str]]:
        """Returns the file number, kind and value of each facet of these kinds that these files have and fill."""
        each = "(SELECT value FROM json_each(?))"
        sql = f"SELECT note, kind, value FROM facets WHERE note IN {each} AND value != '' AND +kind IN {each}"
        return self.database.rows(sql, json.dumps(list(notes)), json.dumps(list(kinds)))

    def problems(self) -> dict[str, str]:
        return dict(self.database.rows("SELECT file, problem FROM files WHERE problem NOT NULL ORDER BY file"))


def _entry(row: Any) -> CatalogEntry:
    return CatalogEntry(row[0], NotePath(row[1]), row[2], json.loads(row[3]), *row[4:])


def _passage(text: str, line: int, heading: str, spans: str) -> Passage:
    return Passage(text, line, heading, *json.loads(spans))
