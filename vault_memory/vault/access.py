"""The vault as one caller sees it. Every operation is handed this, so none has to remember who may see what.

A path reaches an operation in three ways: spelled by the client, from the catalog, or from history. Each is filtered
here. The keyword index is too, so that a hidden note shows in no score, count or spelling suggestion.
"""

import json
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.postings import Ints, Mask, Postings
from vault_memory.model.access import Access
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry
from vault_memory.vault.catalog.change_log import Changes
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.memory_notes import is_memory
from vault_memory.vault.catalog.supersession import Supersession, entry_named
from vault_memory.vault.disk.names import Names
from vault_memory.vault.history.history import History
from vault_memory.vault.history.journal import Journal
from vault_memory.vault.store.database import Database
from vault_memory.vault.vault import Vault

T = TypeVar("T")


def seen_by(vault: Vault, caller: Caller) -> Vault:
    """The vault as this caller sees it. The view is made for one request."""
    access = Access.of(caller)
    if access.is_whole and caller.role == "admin" and not caller.shadowed:
        return vault
    return _SeenVault(vault.whole, access, caller)


def _tables(**queries: str) -> str:
    return "WITH " + ", ".join(f"{name} AS NOT MATERIALIZED ({sql})" for name, sql in queries.items())


class _Rows(Database):
    """In every query, a table's name means the rows that are in sight."""

    def __init__(self, whole: Database, tables: str) -> None:
        self._whole, self._tables = whole, tables

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self._whole.rows(sql if sql.startswith(("DELETE", "PRAGMA")) else f"{self._tables} {sql}", *values)

    def remembered_rows(self, sql: str, *values: Any) -> list[Any]:
        return self.rows(sql, *values)


class _Catalog(Catalog):
    def __init__(self, whole: Catalog, access: Access) -> None:
        self._whole, self._access, self._changes = whole, access, whole.follow()
        self._hidden: Mask = np.zeros(0, bool)
        seen = access.condition("file")
        of_seen = f"EXISTS (SELECT 1 FROM main.files WHERE id = note AND {seen})"
        tables = _tables(
            **{name: f"SELECT * FROM main.{name} WHERE {seen}" for name in ("files", "commits")},
            **{name: f"SELECT * FROM main.{name} WHERE {of_seen}" for name in ("facets", "properties", "passages")},
            **{name: f"SELECT rowid, * FROM main.{name} WHERE {of_seen}" for name in ("links", "tasks")},
        )
        self.database = _Rows(whole.database, tables)

    # Each caller's queries have a text of their own, which SQLite must compile. These commonest ones are shared.
    def entry(self, path: str) -> CatalogEntry | None:
        return self._whole.entry(path) if self._access.sees(path) else None

    def entries(self, notes: Iterable[int]) -> list[CatalogEntry]:
        return [entry for entry in self._whole.entries(notes) if self._access.sees(entry.path)]

    def hidden(self, size: int) -> Mask:
        """Which files are out of the caller's sight, by file number."""
        with self._whole.database.lock:
            if (changed := self._changes.take()) == set() and size <= len(self._hidden):
                return self._hidden[:size]
            sql = f"SELECT id FROM files WHERE NOT {self._access.condition('file')}"
            if changed is None:
                self._hidden, found = np.zeros(0, bool), self._whole.database.column(sql)
            elif changed:
                sql = "SELECT id, file FROM files WHERE id IN (SELECT value FROM json_each(?))"
                rows = self._whole.database.rows(sql, json.dumps(list(changed)))
                found = [note for note, file in rows if not self._access.sees(file)]
            else:
                found = []
            if (short := max([size - 1, *found, *(changed or ())]) + 1 - len(self._hidden)) > 0:
                self._hidden = np.pad(self._hidden, (0, short))
            self._hidden[list(changed or ())] = False
            self._hidden[found] = True
            return self._hidden[:size]

    def follow(self) -> Changes:
        return self._whole.follow()

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        return self._whole.remembered((self._access, key), work)

    def numbers(self, sql: str, *values: Any) -> Ints:
        """All callers share the answer to the query."""
        with self._whole.database.lock:
            notes = self._whole.numbers(sql, *values)
            return notes[~self.hidden(int(notes.max(initial=0)) + 1)[notes]]


@lru_cache(256)
def _history_tables(access: Access, *, is_admin: bool) -> str:
    here, there = access.condition("file"), access.condition("previous_file")
    # A move into sight is the note's beginning, and one out of sight is its end.
    arrived, left = f"(previous_file NOT NULL AND NOT {there})", f"(previous_file NOT NULL AND NOT {here})"
    move = (
        f"iif({arrived}, 'created', iif({left}, 'deleted', action)) AS action,"
        f" iif({left}, previous_file, file) AS file, iif({arrived} OR {left}, NULL, previous_file) AS previous_file"
    )
    kept = f"iif({left}, NULL, digest)"
    text = "SELECT digest FROM main.changes WHERE note = c.note AND version = c.version AND digest NOT NULL"
    return _tables(
        **{name: f"SELECT * FROM main.{name} WHERE {here}" for name in ("notes", "trash", "inherited")},
        commits=f"SELECT rowid, * FROM main.commits WHERE {here}",
        changes=f"SELECT sequence, note, version, at, source, {move}, iif({arrived}, ({text}), {kept}) AS digest,"
        " entry, change"
        f" FROM main.changes c WHERE {access.condition('c.file')} OR {access.condition('c.previous_file')}",
        journal="SELECT number, at, agent, source, version, digest, subject, key, signed, signature, previous,"
        f" hash, change, note, {move} FROM main.journal j WHERE {access.condition('j.file')}"
        f" OR {access.condition('j.previous_file')} OR j.file IS NULL AND {int(is_admin)}",
    )


class _History(History):
    def __init__(self, whole: Vault, access: Access, *, is_admin: bool) -> None:
        self.database = _Rows(whole.history.database, _history_tables(access, is_admin=is_admin))
        self.journal = Journal(self.database, whole.history.journal.listeners)
        self.numbers = whole.history.numbers


class _Names(Names):
    """Out of sight, the disk is not even looked at."""

    def __init__(self, whole: Names, access: Access) -> None:
        vars(self).update(vars(whole))
        self._access = access

    def file(self, text: str) -> NotePath:
        if not self._access.sees(path := super().file(text)):
            raise self._access.refusal(text)
        return path

    def exactly(self, path: str) -> bool:
        return self._access.sees(path) and super().exactly(path)

    def require_creatable(
        self, path: str, is_gone: Callable[[str], bool] = lambda _: False, *, portable: bool = True
    ) -> None:
        if not self._access.sees(path):
            raise self._access.refusal(NotePath(path).wire)
        super().require_creatable(path, is_gone, portable=portable)

    def _resolved(self, path: str) -> tuple[NotePath, bool]:
        if not self._access.reaches(path):
            return NotePath(path), False
        real, exists = super()._resolved(path)
        if not self._access.reaches(real):
            raise self._access.refusal(NotePath(path).wire)
        return real, exists


class _Sight:
    """What one mask leaves of the keyword index, in one state of the vault."""

    def __init__(self, whole: KeywordIndex, visible: Mask, state: object) -> None:
        self._whole, self.visible, self.state = whole, visible, state
        self.postings: dict[tuple[str, ...], Postings] = {}

    @cached_property
    def stamps(self) -> Ints:
        return self._whole.stamps * self.visible

    @cached_property
    def lengths(self) -> Ints:
        return self._whole.lengths * self.visible


class _Keywords(KeywordIndex):
    def __init__(self, whole: Vault, visible: Callable[[], Mask]) -> None:
        """The mask that `visible` gives depends only on the catalog."""
        self._whole, self._catalog, self._visible = whole.keyword, whole.catalog, visible
        self._last: _Sight | None = None

    @property
    def _sight(self) -> _Sight:
        with self._catalog.database.lock:
            state = (self._catalog.remembered(_Sight, object), self._whole.changes, len(self._whole.stamps))
            if self._last is None or self._last.state != state:
                self._last = _Sight(self._whole, self._visible(), state)
            return self._last

    @property
    def stamps(self) -> Ints:  # type: ignore[override]
        return self._sight.stamps

    @property
    def lengths(self) -> Ints:  # type: ignore[override]
        return self._sight.lengths

    def reserve(self, size: int) -> None:
        self._whole.reserve(size)

    def postings(self, *terms: str) -> Postings:
        if not len((found := self._whole.postings(*terms)).notes):
            return found
        if terms not in (sight := self._sight).postings:
            sight.postings[terms] = found.only(sight.visible)
        return sight.postings[terms]

    def terms_starting(self, prefix: str) -> set[str]:
        return self._whole.terms_starting(prefix)

    def forms_starting(self, prefix: str) -> set[str]:
        return self._whole.forms_starting(prefix)

    def held_by(self, notes: Mask, prefix: str) -> tuple[set[str], set[str]]:
        return self._whole.held_by(notes, prefix)


def _followers(whole: Vault, access: Access) -> tuple[_Catalog, Supersession]:
    """A caller's catalog and supersession follow the vault's changes, so they are kept between requests."""
    return (catalog := _Catalog(whole.catalog, access)), Supersession(catalog, access.own)


class _SeenVault(Vault):
    def __init__(self, whole: Vault, access: Access, caller: Caller) -> None:
        vars(self).update(vars(whole))
        self.access, self.is_admin = access, caller.role == "admin"
        self._shadowed = caller.shadowed
        if not access.is_whole:
            self.catalog, self.supersession = whole.kept(access, lambda: _followers(whole, access))
            self.names, self.history = _Names(whole.names, access), _History(whole, access, is_admin=self.is_admin)
        self.keyword = _Keywords(whole, self.visible)

    def visible(self) -> Mask:
        with self.view_lock:
            mask = self.whole.visible()
            if isinstance(self.catalog, _Catalog):
                mask &= ~self.catalog.hidden(len(mask))
            if self._shadowed:
                mask[self.catalog.remembered(self._shadowed, self._shadowed_numbers)] = False
            return mask

    def _shadowed_numbers(self) -> list[int]:
        catalog, linker, (paths, targets) = self.catalog, Linker(self.catalog), self._shadowed or ((), ())
        sql = "SELECT id FROM files WHERE file IN (SELECT value FROM json_each(?))"
        retired = (entry_named(catalog, linker, target, "") for target in targets)
        return catalog.database.column(sql, json.dumps(list(paths))) + [
            entry.id for entry in retired if entry and is_memory(entry.type)
        ]
