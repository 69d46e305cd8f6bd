"""The answers to queries over the whole catalog, kept as arrays and mended for the files that change."""

import json
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from vault_memory.index.cache import Cache
from vault_memory.index.postings import Floats, Ints, Mask
from vault_memory.vault.store.database import Database

_ONLY_THESE = """
WITH these AS (SELECT value FROM json_each(?)),
files AS MATERIALIZED (SELECT * FROM main.files WHERE id IN these),
facets AS MATERIALIZED (SELECT * FROM main.facets WHERE note IN these)
"""
_LOGGED = 10_000
_ROWS, _ROWS_OF_UPKEEP = 3_000_000, 2000
_PLACING = 25
"""Finding one file's place in an order costs about as much as sorting so many."""


class Ask(Protocol):
    """Runs a query on `files` and `facets`, which may then hold the rows of some files only.

    Its placeholders must be plain `?`, since one of ours may come before them.
    """

    def __call__(self, sql: str, *values: Any) -> Iterator[Any]: ...


class Extract(NamedTuple):
    """A value beside each file number. The arrays are never changed."""

    notes: Ints
    values: Floats


class Order(NamedTuple):
    """An order of the documents, by columns that together tell any two apart."""

    first: str
    descending: bool
    then: str


class Labels(NamedTuple):
    """A row's code is the position of its label in `names`, where some may be of no file any more."""

    notes: Ints
    codes: Ints
    names: Sequence[Any]

    def among(self, notes: Mask) -> "Labels":
        taken = notes[self.notes]
        return self if taken.all() else Labels(self.notes[taken], self.codes[taken], self.names)


class _Kept(NamedTuple):
    extract: Extract
    changes: int
    """How many changes the catalog had had when the extract was last right."""


class Extracts:
    """Keeps the answers to queries over the whole catalog. The caller holds the database's lock."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: Cache[_Kept] = Cache(_ROWS, _size)
        self._codes: dict[str, dict[Any, int]] = {}
        self._log: list[int] = []
        """The file of each of the latest changes."""
        self._changes = 0

    def clear(self) -> None:
        self._kept.clear()
        self._codes.clear()

    def changed(self, note: int) -> None:
        self._changes += 1
        self._log.append(note)
        if len(self._log) > 2 * _LOGGED:
            del self._log[:_LOGGED]

    def extract(self, key: Hashable, select: Callable[[Ask], Iterable[Sequence[Any]]]) -> Extract:
        """`select` gives rows of a file number and any one number, each from that file alone. They keep no order."""

        def mend(rest: Extract, changed: Ask) -> Extract:
            added = _arrays(select(changed))
            return Extract(np.concatenate([rest.notes, added.notes]), np.concatenate([rest.values, added.values]))

        return self._current(key, lambda: _arrays(select(self._database.each_row)), mend, 1)

    def labels(self, sql: str) -> Labels:
        """The query gives a file number and the columns that make its label."""
        codes = self._codes.setdefault(sql, {})

        def select(ask: Ask) -> Iterator[tuple[int, int]]:
            return ((row[0], codes.setdefault(row[1:], len(codes))) for row in ask(sql))

        notes, values = self.extract(("labels", sql), select)
        return Labels(notes, values.astype(np.int64), list(codes))

    def ordered(self, order: Order) -> Ints:
        columns = f"{order.first}, {order.then}"
        sorting = f"FROM files WHERE stamp ORDER BY {order.first} {'DESC' * order.descending}, {order.then}"

        def place(notes: Ints, wanted: Sequence[Any]) -> int:
            def follows(note: np.int64) -> bool:
                # Python compares text by code point, which is SQLite's order too.
                key = self._database.row(f"SELECT {columns} FROM files WHERE id = ?", int(note))
                return bool((key > wanted) != (order.descending and key[0] != wanted[0]))

            return bisect_left(notes, True, key=follows)

        def mend(rest: Extract, changed: Ask) -> Extract:
            rows = list(changed(f"SELECT id, {columns} {sorting}"))
            notes = np.insert(rest.notes, [place(rest.notes, row[1:]) for row in rows], [row[0] for row in rows])
            return Extract(notes, rest.values)

        return self._current(
            order, lambda: _arrays(self._database.each_row(f"SELECT id {sorting}")), mend, _PLACING
        ).notes

    def _current(
        self, key: Hashable, make: Callable[[], Extract], mend: Callable[[Extract, Ask], Extract], effort: int
    ) -> Extract:
        """`mend` is given the rows of the unchanged files. It costs `effort` times what `make` does for a file."""

        kept = self._kept.peek(key)
        if kept and kept.changes == self._changes:
            return kept.extract
        if kept and (behind := self._changes - kept.changes) <= len(self._log):
            changed = list(set(self._log[-behind:]))
            if (len(changed) - 1) * effort <= _size(kept):
                ask = partial(self._rows_of, json.dumps(changed))
                return self._kept.put(key, _Kept(mend(_without(kept.extract, changed), ask), self._changes)).extract
        return self._kept.put(key, _Kept(make(), self._changes)).extract

    def _rows_of(self, notes: str, sql: str, *values: Any) -> Iterator[Any]:
        return self._database.each_row(f"{_ONLY_THESE} {sql}", notes, *values)


def _size(kept: _Kept) -> int:
    return len(kept.extract.notes) + _ROWS_OF_UPKEEP


def _arrays(selected: Iterable[Sequence[Any]]) -> Extract:
    """Rows of file numbers alone leave `values` empty."""
    first = next(rows := iter(selected), ())
    table = np.fromiter(chain(first, chain.from_iterable(rows)), np.float64).reshape(-1, len(first) or 1)
    return Extract(table[:, 0].astype(np.int64), table[:, 1:2].flatten())


def _without(extract: Extract, notes: list[int]) -> Extract:
    staying = np.isin(extract.notes, notes, invert=True)
    if staying.all():
        return extract
    return Extract(extract.notes[staying], extract.values[staying] if len(extract.values) else extract.values)
