"""The vault's files as a query sees them: taken from the catalog once, and kept until each one changes."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, TypeVar

from vault_memory.config.obsidian import settings_named
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.links.resolve import link_name, resolve
from vault_memory.query.files import File, Link
from vault_memory.query.limits import Budget, off_the_clock
from vault_memory.query.list_entries import ListEntry
from vault_memory.system.file_times import creation_time
from vault_memory.vault.reading.readable import ReadableVault

T = TypeVar("T")
_FILES = "SELECT id, file, digest, tags, first_seen, updated, json, fields FROM files LEFT JOIN properties ON note = id"
_LINKS = "FROM links JOIN files ON id = note"
_REMEMBERED_LINKS = 500_000
_LONGEST_TARGET = 4096


class _CatalogFile(File):
    __slots__ = (
        *("_created", "_derived", "_fields", "_is_note", "_modified", "_properties", "_tags", "_vault"),
        *("digest", "is_row", "order", "path"),
    )

    def __init__(
        self,
        vault: ReadableVault,
        path: str,
        digest: bytes | None,
        tags: str,
        created: float,
        modified: float,
        *queried: str | None,
    ) -> None:
        self._vault, self.path, self._created, self._modified = vault, path, created, modified
        self._tags, self._properties, self._fields = tags, queried[0] or "{}", queried[1] or "[]"
        self._is_note = NotePath(path).is_note
        self._derived: dict[Any, Any] = {}
        self.order = caseless(path.removesuffix(".md")) + "\0" + path
        self.digest, self.is_row = digest, not vault.exclusions.hides(path)

    def derived(self, work: Callable[[Any], T]) -> T:
        try:
            return self._derived[work]  # type: ignore[no-any-return]
        except KeyError:
            return self._derived.setdefault(work, off_the_clock(work, self))  # type: ignore[no-any-return]

    @property
    def is_note(self) -> bool:
        return self._is_note

    @property
    def created(self) -> float:
        return self.derived(_CatalogFile._read_created)

    @property
    def modified(self) -> float:
        return self._modified

    @property
    def size(self) -> int:
        return self.derived(_CatalogFile._read_size)

    @property
    def properties(self) -> Mapping[str, Any]:
        return self.derived(_CatalogFile._read_properties)

    @property
    def tags(self) -> Sequence[str]:
        return self.derived(_CatalogFile._read_tags)

    @property
    def links(self) -> Sequence[Link]:
        return self.derived(_CatalogFile._read_links)

    def _read_created(self) -> float:
        """Cloning, and saving by way of a new file, make a file younger than the vault or git knows it to be."""
        return min(self._created, creation_time(f"{self._vault.root}/{self.path}") or self._created)

    def _read_size(self) -> int:
        try:
            return os.lstat(f"{self._vault.root}/{self.path}").st_size
        except OSError:
            return 0

    def _read_properties(self) -> dict[str, Any]:
        return dict(json.loads(self._properties))

    def _read_tags(self) -> list[str]:
        return list(json.loads(self._tags))

    def _read_links(self) -> list[Link]:
        # By path, since the file's number may be another's by now.
        sql = f"SELECT target, fragment, label, embed {_LINKS} WHERE file = ? ORDER BY links.rowid"
        rows = self._vault.catalog.database.rows(sql, self.path)
        return [
            Link(target, fragment, label or None, bool(embed), self.path) for target, fragment, label, embed in rows
        ]

    @property
    def inline_fields(self) -> Sequence[tuple[str, str]]:
        return [(key, value) for key, value in json.loads(self._fields)]

    def list_items(self) -> Sequence[ListEntry]:
        sql = "SELECT items FROM properties JOIN files ON id = note WHERE file = ?"
        return [ListEntry(*item) for item in json.loads(self._vault.catalog.database.value(sql, self.path) or "[]")]


class FileTable:
    """Every file of the catalog, whoever may see it. All queries share it."""

    def __init__(self, whole: ReadableVault) -> None:
        self._whole, self._changes = whole, whole.catalog.follow()
        self._files: dict[int, _CatalogFile] = {}

    def seen_in(self, vault: ReadableVault, budget: Budget) -> "QueryFiles":
        """Returns the files that this view of the vault shows."""
        with vault.view_lock:
            directory = vault.catalog.remembered(_Directory, lambda: off_the_clock(self._directory, vault))
            return QueryFiles(vault, directory, budget)

    def _directory(self, vault: ReadableVault) -> "_Directory":
        files, database = self._files, self._whole.catalog.database
        if (changed := self._changes.take()) is None:
            files.clear()
            rows = database.rows(_FILES)
        else:
            for number in changed:
                files.pop(number, None)
            rows = database.rows(f"{_FILES} WHERE id IN (SELECT value FROM json_each(?))", json.dumps(list(changed)))
        files.update((number, _CatalogFile(self._whole, *row)) for number, *row in rows)
        hidden = vault.catalog.hidden(max(files, default=0) + 1).tolist()
        return _Directory([file for number, file in files.items() if not hidden[number]])


class _Directory:
    """The files that one kind of caller sees, until the catalog next changes."""

    def __init__(self, files: list[_CatalogFile]) -> None:
        self._files = files
        self.resolved: dict[tuple[str, str], File | None] = {}
        self.backlinks: dict[str, dict[File | None, dict[File, None]]] = {}
        """The files that link, by the name in their links and then by the file that the name leads to."""

    @cached_property
    def rows(self) -> list[_CatalogFile]:
        rows = (file for file in self._files if file.is_row)
        return off_the_clock(partial(sorted, key=attrgetter("order")), rows)

    @cached_property
    def by_path(self) -> dict[str, _CatalogFile]:
        return {file.path: file for file in self._files}


class QueryFiles:
    """As in Obsidian, an excluded file is no row but can be linked to, and an alias is no link's target."""

    def __init__(self, vault: ReadableVault, directory: _Directory, budget: Budget) -> None:
        self._vault, self._directory, self._budget = vault, directory, budget
        self._named: dict[str, list[str]] = {}

    def all(self) -> Sequence[File]:
        return self._directory.rows

    def at(self, path: str) -> File | None:
        return self._directory.by_path.get(path)

    def digest_of(self, path: str) -> bytes | None:
        """Returns the digest of the text that the query saw at this path."""
        return file.digest if (file := self._directory.by_path.get(path)) else None

    def resolve(self, link: Link) -> File | None:
        if not link.target or len(link.target) > _LONGEST_TARGET:
            return None if link.target else self.at(link.source)
        resolved, key = self._directory.resolved, (link.target, link.source.rpartition("/")[0])
        try:
            return resolved[key]
        except KeyError:
            self._budget.check_time()
            found = self.at(resolve(link.target, link.source, self._files_named, lambda alias: ()) or "")
        if len(resolved) < _REMEMBERED_LINKS and (found or len(link.target) < 200):
            resolved[key] = found
        return found

    def _files_named(self, name: str) -> list[str]:
        if name not in self._named and (files := self._vault.catalog.named(name)):
            self._named[name] = files
        return self._named.get(name, [])

    def backlinks(self, file: File) -> Sequence[File]:
        if (sources := self._directory.backlinks.get(name := link_name(file.path))) is None:
            sources = {}
            sql = f"SELECT DISTINCT file, target {_LINKS} WHERE links.name = ? AND stamp ORDER BY file"
            for path, target in off_the_clock(partial(self._vault.catalog.database.rows, sql), name):
                if source := self.at(path):
                    sources.setdefault(self.resolve(Link(target, source=path)), {})[source] = None
            self._directory.backlinks[name] = sources
        return [source for source in sources.get(file, ()) if source is not file]

    def settings(self, name: str) -> Mapping[str, Any]:
        return settings_named(self._vault.root, name)
