"""Turning notes' terms into terms' notes, a segment at a time and in whole arrays."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from vault_memory.index.postings import NOTE_SHIFT, Analysed, Ints, Mask, spans

PLACE_BYTES = 8
_SORTED_AT_ONCE = 10_000


class Table(NamedTuple):
    """The postings of one field. A posting is one term in one note, and each has a row."""

    terms: list[str]
    codes: Ints
    """Where in `terms` each posting's term is."""
    counts: Ints
    """How many of `places` belong to each posting."""
    places: Ints

    @property
    def starts(self) -> Ints:
        starts: Ints = self.counts.cumsum() - self.counts
        return starts

    @property
    def notes(self) -> Ints:
        return self.places[self.starts] >> NOTE_SHIFT

    def only(self, rows: Ints | Mask) -> "Table":
        counts = self.counts[rows]
        return Table(self.terms, self.codes[rows], counts, self.places[spans(self.starts[rows], counts)])


def table_of_terms(notes: Mapping[int, Analysed]) -> Table:
    terms = list(chain.from_iterable(one.places for one in notes.values()))
    packed = list(chain.from_iterable(one.places.values() for one in notes.values()))
    counts = np.fromiter(map(len, packed), np.int64, len(packed)) // PLACE_BYTES
    owners = _owners(notes, [len(one.places) for one in notes.values()]).repeat(counts)
    return Table(terms, np.arange(len(terms)), counts, np.frombuffer(b"".join(packed), np.int64) | owners)


def table_of_forms(notes: Mapping[int, Analysed]) -> Table:
    """A form has one place in each of its notes, which tells only the note."""
    forms = list(chain.from_iterable(one.forms for one in notes.values()))
    owners = _owners(notes, [len(one.forms) for one in notes.values()])
    return Table(forms, np.arange(len(forms)), np.ones(len(forms), np.int64), owners)


def _owners(notes: Mapping[int, Analysed], counts: list[int]) -> Ints:
    return (np.array(list(notes), np.int64) << NOTE_SHIFT).repeat(counts)


def merged(tables: Sequence[Table]) -> Table:
    """Joins the tables' postings, by term and then by note. The terms are sorted, and some may have no posting."""
    # Unlike one call that does it all, these loops let other threads run.
    terms = _sorted({term for table in tables for term in table.terms})
    codes = {term: code for code, term in enumerate(terms)}
    whole = Table(
        terms,
        np.concatenate([np.array([codes[term] for term in table.terms], np.int64)[table.codes] for table in tables]),
        np.concatenate([table.counts for table in tables]),
        np.concatenate([table.places for table in tables]),
    )
    return whole.only(np.argsort(whole.codes << 63 - NOTE_SHIFT | whole.notes))


def _sorted(terms: set[str]) -> list[str]:
    """Sorts a range of the terms at a time, since no other thread runs during a sort. A set's first are a sample."""
    if not (edges := sorted(islice(terms, len(terms) // _SORTED_AT_ONCE))):
        return sorted(terms)
    ranges: list[list[str]] = [[] for _ in range(len(edges) + 1)]
    for term in terms:
        ranges[bisect(edges, term)].append(term)
    return [term for some in ranges for term in sorted(some)]
