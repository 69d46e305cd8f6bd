"""The links that lead nowhere. After a change, only those that it can affect are resolved again."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from vault_memory.index.postings import Ints
from vault_memory.model.paths import NotePath
from vault_memory.notes.document import parse_document
from vault_memory.notes.links.anchors import Anchors
from vault_memory.notes.templates import has_placeholder
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.links import Edge, Linker
from vault_memory.vault.disk.files import text_snapshot

_AT_ONCE = 5000
_NOWHERE, _UNSURE = 0, -1
_EVERY_ROW = "SELECT max(rowid) FROM links"
_ROWS = "SELECT rowid FROM links WHERE {} IN (SELECT value FROM json_each(?))"


class BrokenLinks:
    """Keeps the broken links by their rows in the catalog. Resolving takes long, so it holds no view lock."""

    def __init__(self, catalog: Catalog, root: Path) -> None:
        self._catalog, self._root, self._changes = catalog, root, catalog.follow()
        self._lock = threading.Lock()
        self._targets: Ints = np.zeros(0, np.int64)
        """The number of the file that each link meant, by the link's row."""
        self._broken: dict[int, Edge] = {}

    def now(self) -> list[Edge]:
        """Lists the broken links by file and line. One with a target names a heading or block that its note lacks."""
        with self._lock:
            try:
                self._check(self._rows_in_doubt())
            except BaseException:
                self._changes.start_afresh()
                raise
            return sorted(self._broken.values(), key=lambda edge: (edge.source, edge.line, edge.row))

    def _rows_in_doubt(self) -> Ints:
        catalog, database = self._catalog, self._catalog.database
        with database.lock:
            changed, size = self._changes.take(), (database.value(_EVERY_ROW) or 0) + 1
            if changed is None:
                self._targets, self._broken = np.zeros(size, np.int64), {}
                return np.arange(size)
            if size > len(self._targets):
                self._targets = np.pad(self._targets, (0, size + _AT_ONCE - len(self._targets)))
            names = Linker(catalog).names_of(entry.path for entry in catalog.entries(changed))
            rows = database.column(_ROWS.format("note"), json.dumps(list(changed)))
            rows += database.column(_ROWS.format("name"), json.dumps(list(names)))
        rows += [row for row, edge in self._broken.items() if edge.note in changed]
        return np.union1d(np.array(rows, np.int64), np.flatnonzero(np.isin(self._targets, [*changed, _UNSURE])))

    def _check(self, rows: Ints) -> None:
        anchored: defaultdict[NotePath, list[Edge]] = defaultdict(list)
        self._targets[rows] = _NOWHERE
        for start in range(0, len(rows), _AT_ONCE):
            page, number_of = rows[start : start + _AT_ONCE].tolist(), cache(self._number_of)
            for row in self._broken.keys() & page:
                del self._broken[row]
            for edge in Linker(self._catalog).listed(page):
                # A template's link such as `[[{{yesterday}}]]` is not yet meant to lead anywhere.
                if has_placeholder(edge.text + edge.fragment):
                    continue
                if edge.target is None:
                    self._broken[edge.row] = edge
                    continue
                self._targets[edge.row] = number_of(edge.target)
                # Templates keep some links in a comment until their section is written.
                if edge.fragment and not edge.commented and edge.target.is_note:
                    anchored[edge.target].append(edge)
        for path, edges in anchored.items():
            self._broken.update((edge.row, edge) for edge in self._without_anchor(path, edges))

    def _number_of(self, path: str) -> int:
        return self._catalog.database.value("SELECT id FROM files WHERE file = ?", path) or _UNSURE

    def _without_anchor(self, path: NotePath, edges: list[Edge]) -> Iterator[Edge]:
        with suppress(OSError):
            if found := text_snapshot(self._root / path):
                anchors = Anchors(parse_document(found.data.decode()))
                yield from (edge for edge in edges if anchors.lacks(edge.fragment, edge.style))
