"""Where a term occurs. Each occurrence is one integer, a *place*: note, zone, passage and position, high to low."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_memory.index.analysis import inflected_forms, terms_of, terms_of_words, words_of
from vault_memory.index.kinship import backward_forms, terms_by_further
from vault_memory.index.languages import Languages, languages_by_counts
from vault_memory.index.word_limits import MOST_TERMS, TOO_MANY_LETTERS, TOO_MANY_TERMS, shortest_words
from vault_memory.model.passage import Passage

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

PASSAGE_SHIFT, ZONE_SHIFT, NOTE_SHIFT = 23, 38, 40
LAST_PASSAGE = (1 << ZONE_SHIFT - PASSAGE_SHIFT) - 1
_LAST_POSITION = (1 << PASSAGE_SHIFT) - 1
_WITHOUT_PASSAGE = ~(LAST_PASSAGE << PASSAGE_SHIFT)
_SAMPLED_PASSAGES = 1000
"""So many passages are enough to tell the language of a longer note."""
_GAP = 8
"""Positions left empty between two names or values, so that no phrase runs from one into the next."""


class Zone(IntEnum):
    BODY = 0
    HEADING = 1
    TITLE = 2
    """The title, the file's name and the aliases."""
    PROPERTIES = 3
    """The values of properties, and tags."""


_IN_TEXT, _IN_REST = np.array([1, 3, 0, 0.0]), np.array([0, 0, 5, 1.5])
"""What one occurrence counts for, by zone."""


@dataclass(frozen=True)
class Analysed:
    """A note, ready for the keyword index."""

    stamp: int
    length: int
    places: dict[str, bytes]
    """Each term's places, in order, with the note's number left at zero."""
    forms: set[str]
    languages: Languages = Languages()  # noqa: RUF009
    problem: str | None = None
    """Which limit the note is past, if any."""

    def places_of(self, terms: Sequence[str]) -> bytes:
        """The places of any of the terms, in order."""
        joined = b"".join(self.places[term] for term in self.places.keys() & terms)
        return joined and in_order(np.frombuffer(joined, np.int64)).tobytes()


def analyse(stamp: int, names: Iterable[str], values: Iterable[str], passages: Sequence[Passage]) -> Analysed:
    codes: defaultdict[str, int] = defaultdict(count().__next__)
    """A number for each term, in the order of their first places."""
    row, shifts, sizes, texts, words, position = list[int](), list[int](), list[int](), list[str](), set[str](), 0

    def add(text: str, zone: Zone, passage: int = 0) -> None:
        nonlocal position
        words.update(own := words_of(text))
        terms = terms_of_words(own)[: max(0, _LAST_POSITION - position)]
        shifts.append((zone << ZONE_SHIFT | min(passage, LAST_PASSAGE) << PASSAGE_SHIFT | position) - len(row))
        sizes.append(len(terms))
        row.extend(map(codes.__getitem__, terms))
        position += len(terms)
        texts.append(text)

    problem = None
    for number, passage in enumerate(passages):
        if len(codes) > MOST_TERMS:
            problem = TOO_MANY_TERMS.format(passage.line)
            break
        at = 0
        for start, end, _ in passage.headings:
            if start > at:
                add(passage.text[at:start], Zone.BODY, number)
            add(passage.text[start:end], Zone.HEADING, number)
            at = end
        add(passage.text[at:], Zone.BODY, number)
    length = position
    for zone, items in ((Zone.TITLE, names), (Zone.PROPERTIES, values)):
        for item in items:
            add(item, zone)
            position += _GAP
    by_place = np.array(row, np.int64)
    places, counts = np.array(shifts, np.int64).repeat(sizes) + np.arange(len(row)), np.bincount(by_place)
    # The bits of the note's number are free to sort by.
    joined = (np.sort(by_place << NOTE_SHIFT | places) & (1 << NOTE_SHIFT) - 1).tobytes()
    ends = (counts.cumsum() * places.itemsize).tolist()
    packed = {term: joined[start:end] for term, start, end in zip(codes, [0, *ends], ends, strict=False) if term}
    if (step := len(passages) // _SAMPLED_PASSAGES) > 1:
        sample = " ".join(passage.text for passage in passages[::step])
        languages = languages_by_counts(sample, Counter(terms_of(sample)))
    else:
        languages = languages_by_counts(" ".join(texts), dict(zip(codes, counts.tolist(), strict=True)))
    words, lacks_some = shortest_words(words)
    forms, own = inflected_forms(words), [languages.stemmed] if languages.stemmed else []
    for further, terms in terms_by_further(words, own).items():
        if found := [packed[term] for term in terms if term in packed]:
            packed[further] = np.sort(np.frombuffer(b"".join(found), np.int64)).tobytes() if found[1:] else found[0]
    forms.update(*(backward_forms(word, language) for language in own for word in words))
    return Analysed(stamp, length, packed, forms, languages, problem or (TOO_MANY_LETTERS if lacks_some else None))


def in_order(places: Ints) -> Ints:
    """Sorts the places and keeps each once, though a word may be there under two of the terms that are sought."""
    places = np.sort(places)
    return places[run_starts(places)]


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values begins."""
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first.nonzero()[0]


def spans(starts: Ints, counts: Ints) -> Ints:
    """So many consecutive numbers from each start, in one row."""
    offsets: Ints = (starts - counts.cumsum() + counts).repeat(counts)
    return offsets + np.arange(len(offsets))


def frequencies_of(places: Ints, starts: Ints) -> tuple[Floats, Floats]:
    """For the run of places at each start, their number weighted by zone: those in the text, and those in the rest."""
    zones = places >> ZONE_SHIFT & 3
    return np.add.reduceat(_IN_TEXT[zones], starts), np.add.reduceat(_IN_REST[zones], starts)


class Counts(NamedTuple):
    """The notes that hold a term, with its occurrences weighted by zone: those in the text, and those in the rest."""

    notes: Ints
    in_text: Floats
    in_rest: Floats

    def only(self, notes: Mask) -> "Counts":
        rows = notes.take(self.notes).nonzero()[0]
        return self if len(rows) == len(self.notes) else Counts._make(column.take(rows) for column in self)

    def replacing(self, notes: Ints, new: "Counts") -> "Counts":
        """With the rows of `new` for any that these sorted notes had."""
        cut, pasted = (one.notes.searchsorted(np.stack([notes, notes + 1], axis=1)).tolist() for one in (self, new))
        if not len(new.notes) and all(start == end for start, end in cut):
            return self
        return Counts._make(_splice(a, b.astype(a.dtype), cut, pasted) for a, b in zip(self, new, strict=True))


class Postings:
    """The places of a term, or of several, in all notes. An instance is never changed."""

    def __init__(self, places: Ints) -> None:
        self.places = places
        """Sorted."""

    @staticmethod
    def of_notes(places: Mapping[int, bytes]) -> "tuple[Ints, Postings]":
        """The notes in order and their postings, given each note's places as `Analysed` has them."""
        notes = np.array(sorted(places), np.int64)
        parts = [places[note] for note in notes.tolist()]
        owners = (notes << NOTE_SHIFT).repeat([len(part) // notes.itemsize for part in parts])
        return notes, Postings(np.frombuffer(b"".join(parts), np.int64) | owners)

    @property
    def size(self) -> int:
        """Roughly the memory that these postings take, counted in places."""
        return 2 * len(self.places)

    @cached_property
    def counts(self) -> Counts:
        notes = self.places >> NOTE_SHIFT
        starts = run_starts(notes)
        return Counts(notes[starts], *frequencies_of(self.places, starts))

    @property
    def notes(self) -> Ints:
        """Sorted."""
        return self.counts.notes

    def only(self, visible: Mask) -> "Postings":
        """These postings without the notes that the mask leaves out."""
        if (counts := self.counts.only(visible)) is self.counts:
            return self
        seen = Postings(self.places.compress(visible.take(self.places >> NOTE_SHIFT)))
        seen.counts = counts
        return seen

    def replacing(self, changed: Mapping[int, bytes]) -> "Postings":
        """With these notes' places, as `Analysed` has them, for their former ones. The rest is only copied."""
        notes, new = Postings.of_notes(changed)
        if not len(new.places) and not len(self.within(notes)):
            return self
        edges = np.stack([notes, notes + 1], axis=1) << NOTE_SHIFT
        cut, pasted = (one.places.searchsorted(edges).tolist() for one in (self, new))
        spliced = Postings(_splice(self.places, new.places, cut, pasted))
        spliced.counts = self.counts.replacing(notes, new.counts)
        return spliced

    def zones_in(self, note: int) -> list[Zone]:
        return [Zone(zone) for zone in np.unique(self.within(np.array([note])) >> ZONE_SHIFT & 3).tolist()]

    @cached_property
    def positions(self) -> Ints:
        """The places without their passages: still sorted, and consecutive for consecutive words."""
        return self.places & _WITHOUT_PASSAGE

    def within(self, notes: Ints) -> Ints:
        """The places in these sorted notes, at a cost that does not depend on the other notes."""
        starts = self.places.searchsorted(notes << NOTE_SHIFT)
        return self.places[spans(starts, self.places.searchsorted(notes + 1 << NOTE_SHIFT) - starts)]

    def beside(self, other: "Postings") -> "Postings":
        """Postings with at least those of these places that are in the notes of `other`."""
        return self

    def followed_by(self, other: "Postings", distance: int) -> "Postings":
        """The places that have `other` exactly `distance` positions later."""
        first, second = self.beside(other), other.beside(self)
        if not len(second.places):
            return second
        wanted = first.positions + distance
        return Postings(
            first.places[second.positions.take(second.positions.searchsorted(wanted), mode="clip") == wanted]
        )


def _splice(old: NDArray[Any], new: NDArray[Any], cut: list[list[int]], pasted: list[list[int]]) -> NDArray[Any]:
    """`old`, with each span in `cut` replaced by the span of `new` in `pasted`."""
    parts, at = [], 0
    for (start, end), (first, last) in zip(cut, pasted, strict=True):
        parts += [old[at:start], new[first:last]]
        at = end
    return np.concatenate([*parts, old[at:]])
