"""The postings on disk, of all segments as one. Their places are read only as far as they are asked for."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_memory.index.codec import ROW
from vault_memory.index.postings import NOTE_SHIFT, Counts, Ints, Mask, Postings, in_order, run_starts, spans
from vault_memory.index.segments import TERMS, Segment

_NOWHERE = -1
_NUMBERS = count()
_PLACES_A_READ = 100
"""One more read costs about as much as so many more places in a long one."""


class Located(NamedTuple):
    """Where in their segments some postings' places are. They are in the order of their notes, which may repeat."""

    notes: Ints
    starts: NDArray[np.uint32]
    sizes: NDArray[np.uint32]


class Found(NamedTuple):
    """The postings of some terms as they lie on disk, those of deleted and replaced documents too."""

    documents: Ints
    located: Located
    in_text: NDArray[np.float32]
    in_rest: NDArray[np.float32]
    stretches: list[tuple[Segment, int, int]]
    """Where all their places start and end, in the same order."""
    size: int
    """How many places there are."""
    is_regular: bool
    """Whether the documents of each stretch ascend and are its segment's. Not so with damage, or with many terms."""


class Stored:
    """The segments as one commit left them. Damage to one may raise any error."""

    def __init__(self, segments: Sequence[Segment], size: int, outdated: Collection[int]) -> None:
        """Notes have numbers below `size`. What the segments hold of the `outdated` ones is left out."""
        self.number = next(_NUMBERS)
        """No other instance has it."""
        # In this order a term's postings mostly need no sorting.
        self.segments = sorted(segments, key=lambda segment: segment.table[0, 0])
        self._firsts = np.cumsum([0, *(len(segment.alive) for segment in self.segments)])
        self._notes = np.concatenate([np.empty(0, np.int64), *(segment.table[0] for segment in self.segments)])
        """The note of each document. Documents are numbered through all the segments."""
        alive = np.concatenate([np.empty(0, bool), *(segment.alive for segment in self.segments)]).nonzero()[0]
        self._documents = np.full(size, _NOWHERE)
        """The document that holds each note's current text."""
        self._documents[self._notes[alive]] = alive
        self._documents[list(outdated)] = _NOWHERE
        self._is_current: Mask = self._documents[self._notes] == np.arange(len(self._notes))

    def forget(self, note: int) -> None:
        """Leaves out from now on what the segments hold of a note."""
        if note < len(self._documents) and (document := self._documents[note]) != _NOWHERE:
            self._documents[note], self._is_current[document] = _NOWHERE, False

    def words_in(self, notes: Mask, field: str, prefix: str) -> set[str]:
        """The words of a field that have this prefix and are in one of these notes."""
        documents = np.split(notes[self._notes] & self._is_current, self._firsts[1:-1])
        parts = (one.files.held_by(own, field, prefix) for one, own in zip(self.segments, documents, strict=False))
        return set().union(*parts)

    def find(self, terms: Collection[str]) -> Found | None:
        """None if no segment has any of the terms."""
        keys, firsts = sorted(map(str.encode, terms)), self._firsts.tolist()
        pieces = [
            (segment, first, piece)
            for segment, first in zip(self.segments, firsts, strict=False)
            for piece in segment.files.rows(TERMS, keys)
        ]
        if not pieces:
            return None
        segments, firsts, data = zip(*pieces, strict=True)
        # The last row of each piece only says where the places of the one before it end.
        rows, counts = np.frombuffer(b"".join(data), ROW), np.array(list(map(len, data))) // ROW.itemsize - 1
        lasts, taken, edges = (counts + 1).cumsum() - 1, np.ones(len(rows), bool), rows["start"]
        taken[lasts] = False
        tops, ends = edges[lasts - counts].tolist(), edges[lasts].tolist()
        own, sizes = rows.compress(taken), (edges[1:] - edges[:-1])[taken[:-1]]
        documents = np.repeat(firsts, counts) + own["document"]
        located = Located(self._notes.take(documents), own["start"].copy(), sizes)
        stretches = list(zip(segments, tops, ends, strict=True))
        ascends, last_own = np.append(documents[1:] > documents[:-1], True), counts.cumsum() - 1
        ascends[last_own] = own["document"][last_own] < [len(segment.alive) for segment in segments]
        weights = own["in_text"].copy(), own["in_rest"].copy()
        return Found(documents, located, *weights, stretches, sum(ends) - sum(tops), bool(ascends.all()))

    def places(self, found: Found) -> Ints:
        """Reads all the current places, which are in no order."""
        data = b"".join([segment.files.places(start, end) for segment, start, end in found.stretches])
        places, is_current = _checked(data, found.located), self._is_current.take(found.documents)
        return places if is_current.all() else places[is_current.repeat(found.located.sizes)]

    def counted(self, found: Found) -> tuple[Counts, Located]:
        """Gives the current notes' counts and where their places are, as a rule without reading any."""
        columns, is_current = (*found.located, found.in_text, found.in_rest), self._is_current.take(found.documents)
        notes = found.located.notes
        if not (is_current.all() and (notes[1:] >= notes[:-1]).all()):
            rows = is_current.nonzero()[0]
            rows = rows.take(notes.take(rows).argsort(kind="stable"))
            columns = tuple(column.take(rows) for column in columns)  # type: ignore[assignment]
        located, counts = Located(*columns[:3]), Counts(columns[0], *columns[3:])  # type: ignore[arg-type]
        # A word may stand under two of the terms, so only its places tell how often such a note has it.
        repeats = located.notes[1:] == located.notes[:-1]
        if not found.is_regular or np.count_nonzero(repeats) * _PLACES_A_READ > found.size:
            return Postings(in_order(self.places(found))).counts, located
        if not repeats.any():
            return counts, located
        several = Postings(in_order(self.within(located, in_order(located.notes[1:][repeats])))).counts
        counts = Counts._make(column.take(run_starts(located.notes)) for column in counts)
        rows = counts.notes.searchsorted(several.notes)
        counts.in_text[rows], counts.in_rest[rows] = several.in_text, several.in_rest
        return counts, located

    def within(self, located: Located, notes: Ints) -> Ints:
        """Reads the current places in these notes, which are in no order."""
        notes = notes[self._documents.take(notes, mode="clip") != _NOWHERE]
        starts = located.notes.searchsorted(notes)
        rows = spans(starts, located.notes.searchsorted(notes, "right") - starts)
        some = Located(*(column.take(rows) for column in located))  # type: ignore[arg-type]
        homes = self._firsts.searchsorted(self._documents.take(some.notes), "right") - 1
        stretches = zip(homes.tolist(), some.starts.tolist(), some.sizes.tolist(), strict=True)
        return _checked(b"".join([self.segments[n].files.places(at, at + size) for n, at, size in stretches]), some)


def _checked(data: bytes, located: Located) -> Ints:
    """Each place names its note, as its posting does, which shows damage to either."""
    places, (notes, _, sizes) = np.frombuffer(data, np.int64), located
    if sizes.sum() != len(places) or (places >> NOTE_SHIFT).tobytes() != notes.repeat(sizes).tobytes():
        raise ValueError("The places are not those of their postings")
    return places
