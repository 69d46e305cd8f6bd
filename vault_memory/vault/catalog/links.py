"""The link graph. Links are stored as written and resolved when asked for, so it is never out of date."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from vault_memory.model.paths import NotePath
from vault_memory.notes.links.resolve import link_name, resolve
from vault_memory.vault.catalog.catalog import Catalog

_LINKS = "SELECT file, line, target, property, context FROM links JOIN files ON id = note"
_NAMED = "links.name IN (SELECT value FROM json_each(?))"


class Edge(NamedTuple):
    source: NotePath
    line: int
    text: str
    """The target as written."""
    property: str | None
    context: str
    target: NotePath | None


class Linker:
    """Resolves links as the catalog stands, or as it will once the `moved` files are at their new paths.

    It remembers what it looks up, so one serves one request.
    """

    def __init__(self, catalog: Catalog, moved: Mapping[str, str] | None = None) -> None:
        self._catalog, self._moved = catalog, moved or {}
        self._arrivals: dict[str, list[str]] = {}
        for new in self._moved.values():
            self._arrivals.setdefault(link_name(new), []).append(new)
        self._named, self._aliased = cache(self._look_up_name), cache(self._look_up_alias)

    def _look_up_name(self, name: str) -> Sequence[str]:
        return [file for file in self._catalog.named(name) if file not in self._moved] + self._arrivals.get(name, [])

    def _look_up_alias(self, alias: str) -> Sequence[str]:
        return [self._moved.get(file, file) for file in self._catalog.having("alias", alias)]

    def __call__(self, target: str, source: str) -> NotePath | None:
        found = resolve(target, source, self._named, self._aliased) if target else source
        return None if found is None else NotePath(found)

    def _edges(self, condition: str, *values: object) -> list[Edge]:
        rows = self._catalog.database.rows(f"{_LINKS} WHERE {condition} ORDER BY file, line, links.rowid", *values)
        return [Edge(NotePath(row[0]), row[1], row[2], row[3], row[4], self(row[2], row[0])) for row in rows]

    def leaving(self, path: str) -> list[Edge]:
        return self._edges("file = ?", path)

    def arriving(self, path: str) -> list[Edge]:
        """From other notes that are searched and listed."""
        edges = self._edges(f"stamp AND {_NAMED}", self._names_of([path]))
        return [edge for edge in edges if edge.target == path and edge.source != path]

    def broken(self) -> list[Edge]:
        return [edge for edge in self._edges("stamp") if edge.target is None]

    def mentioning(self, paths: Iterable[str]) -> list[NotePath]:
        """The files with a link that could mean one of these paths."""
        sql = f"SELECT DISTINCT file FROM links JOIN files ON id = note WHERE {_NAMED}"
        return [NotePath(file) for file in self._catalog.database.column(sql, self._names_of(paths))]

    def _names_of(self, paths: Iterable[str]) -> str:
        sql = "SELECT value FROM facets WHERE note = (SELECT id FROM files WHERE file = ?) AND +kind = 'alias'"
        names = (name for path in paths for name in (path, *self._catalog.database.column(sql, path)))
        return json.dumps(list({link_name(name) for name in names}))
