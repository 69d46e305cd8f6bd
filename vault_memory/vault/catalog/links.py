"""The link graph. Links are stored as written and resolved when asked for, so it is never out of date."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from vault_memory.model.paths import NotePath
from vault_memory.notes.links.resolve import as_address, link_name, resolve
from vault_memory.notes.structure import LinkStyle
from vault_memory.vault.catalog.catalog import Catalog

_LINKS = (
    "SELECT links.rowid, note, file, line, target, property, context, fragment, style, commented"
    " FROM links JOIN files ON id = note"
)
_NAMED = "links.name IN (SELECT value FROM json_each(?))"


class Edge(NamedTuple):
    row: int
    """Its place in the catalog, which changes whenever its note does."""
    note: int
    source: NotePath
    line: int
    text: str
    """The target as written."""
    property: str | None
    context: str
    fragment: str
    """What follows the target's `#`."""
    style: LinkStyle
    commented: int
    target: NotePath | None


class Directory(Protocol):
    """The files that links can mean: those of the catalog, or those that there will be after a change."""

    def named(self, name: str) -> Sequence[str]: ...

    def aliased(self, alias: str) -> Sequence[str]: ...


def resolver_in(directory: Directory) -> Callable[[str, str], NotePath | None]:
    """A function that gives the file which a target means in a source. It remembers what it looks up."""
    named, aliased = cache(directory.named), cache(directory.aliased)

    def resolved(target: str, source: str) -> NotePath | None:
        return None if (found := resolve(target, source, named, aliased)) is None else NotePath(found)

    return resolved


class Linker:
    """Resolves links as the catalog stands. It remembers what it looks up, so one serves one request."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._resolve = catalog, resolver_in(catalog)

    def __call__(self, target: str, source: str) -> NotePath | None:
        return self._resolve(target, source)

    def _edges(self, condition: str, *values: object) -> list[Edge]:
        rows = self._catalog.database.rows(f"{_LINKS} WHERE {condition} ORDER BY file, line, links.rowid", *values)
        return [
            Edge(
                row, note, NotePath(file), line, text, name, context, part, style, aside, self._meant(text, file, style)
            )
            for row, note, file, line, text, name, context, part, style, aside in rows
        ]

    def _meant(self, target: str, source: str, style: LinkStyle) -> NotePath | None:
        return self(as_address(target, source, self) if style == "html" else target, source)

    def leaving(self, path: str) -> list[Edge]:
        return self._edges("file = ?", path)

    def arriving(self, path: str) -> list[Edge]:
        """Lists the links to this file from other notes that are searched and listed."""
        edges = self._edges(f"stamp AND {_NAMED}", json.dumps(list(self.names_of([path]))))
        return [edge for edge in edges if edge.target == path and edge.source != path]

    def listed(self, rows: Sequence[int]) -> list[Edge]:
        """Lists the links in these rows of the catalog, if their notes are searched and listed."""
        return self._edges("stamp AND links.rowid IN (SELECT value FROM json_each(?))", json.dumps(rows))

    def using(self, names: Iterable[str]) -> list[NotePath]:
        """The files with a link that ends in one of these names."""
        sql = f"SELECT DISTINCT file FROM links JOIN files ON id = note WHERE {_NAMED}"
        return [NotePath(file) for file in self._catalog.database.column(sql, json.dumps(list(names)))]

    def names_of(self, paths: Iterable[str]) -> set[str]:
        """The names by which a link could mean one of these files: their own, and their aliases."""
        sql = "SELECT value FROM facets WHERE note = (SELECT id FROM files WHERE file = ?) AND +kind = 'alias'"
        return {link_name(name) for path in paths for name in (path, *self._catalog.database.column(sql, path))}
