"""The keyword index: Whoosh's segments, with the latest changes held in memory until they are committed.

A change is searchable as soon as it is put, and a slow commit or merge holds up no search.
"""

import logging
import threading
from collections import deque
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vault_memory.index.cache import Cache
from vault_memory.index.common import CommonPostings
from vault_memory.index.damage import Damaged, guarded
from vault_memory.index.postings import NOTE_SHIFT, Analysed, Counts, Ints, Mask, Postings, in_order
from vault_memory.index.segments import FORMS, TERMS, Segment, Segments
from vault_memory.index.stored import Stored

log = logging.getLogger(__name__)

_NOWHERE = -1
_ABSENT = Postings(np.empty(0, np.int64))
"""Most terms that are tried, as a piece of an identifier or a correction, are in no note."""
_CACHED_POSTINGS, _CURRENT_PLACES = 700_000, 6_000_000
_COMMON = 20_000
"""From this many places on, a term's places are left on disk."""
_CACHED_WORDS = 400_000
_LATEST = 64
"""Postings that are more changes behind than this are gathered again."""


class _Gathered(NamedTuple):
    postings: Postings
    changes: int
    """How many notes had been put when the postings were gathered."""


class _Words(NamedTuple):
    words: set[str]
    segments: set[str]
    """The names of the segments that were read for the words."""


class KeywordIndex:
    """Callers hold `lock` around everything but `commit`, `reset` and `close`."""

    def __init__(self, folder: Path, lock: threading.RLock) -> None:
        self._lock = lock
        self._committing = threading.Lock()
        self._disk = Segments(folder)
        self._segments: list[Segment]
        self._stored: Cache[dict[int, Stored]] = Cache(
            _CACHED_POSTINGS, lambda stored: sum(one.postings + 40 for one in stored.values()) + 20
        )
        self._current: Cache[_Gathered] = Cache(_CURRENT_PLACES, lambda found: found.postings.size + 200)
        self._words: Cache[_Words] = Cache(_CACHED_WORDS, lambda known: len(known.words) + 100)
        self._forget()
        try:
            self._disk.load()
            self._segments = self._disk.open([])
        except Damaged as error:
            log.info("Starting a new keyword index: %s", error)
            self._disk.start_afresh()
        for segment in self._segments:
            notes, stamps, lengths = segment.table[:, segment.alive]
            # The postings of deleted notes are still read, and then dropped by number.
            self.reserve(int(segment.table[0].max(initial=0)) + 1)
            self.stamps[notes], self.lengths[notes] = stamps, lengths
        self._find_homes()

    def _forget(self) -> None:
        self._segments = []
        self._fresh: dict[int, Analysed] = {}
        self._outdated: set[int] = set()
        self._latest: deque[tuple[int, Analysed | None]] = deque(maxlen=_LATEST)
        self.changes = 0
        """How many notes have been put."""
        self._intact: set[int] = set()
        """The segments in which every document is current."""
        self.stamps: Ints = np.zeros(1, np.int64)
        """Each note's stamp, which is zero for a note that is not indexed."""
        self.lengths: Ints = np.zeros(1, np.int64)
        self._homes: Ints = np.full(1, _NOWHERE)
        """By note, the segment that holds its current text."""
        for cache in (self._stored, self._current, self._words):
            cache.clear()

    def reserve(self, size: int) -> None:
        if size > len(self.stamps):
            extra = (0, size + size // 8 - len(self.stamps))
            self.stamps, self.lengths = np.pad(self.stamps, extra), np.pad(self.lengths, extra)
            self._homes = np.pad(self._homes, extra, constant_values=_NOWHERE)

    def _find_homes(self) -> None:
        self._homes[:] = _NOWHERE
        for number, segment in enumerate(self._segments):
            self._homes[segment.table[0, segment.alive]] = number
        self._homes[list(self._outdated)] = _NOWHERE
        held = np.bincount(self._homes[self._homes != _NOWHERE], minlength=len(self._segments))
        self._intact = {number for number, segment in enumerate(self._segments) if held[number] == len(segment.alive)}

    def put(self, note: int, analysed: Analysed | None) -> None:
        """Replaces what is known of a note; None removes it."""
        self.reserve(note + 1)
        self.stamps[note], self.lengths[note] = (analysed.stamp, analysed.length) if analysed else (0, 0)
        self._intact.discard(int(self._homes[note]))
        self._homes[note] = _NOWHERE
        self._outdated.add(note)
        self._fresh.pop(note, None)
        if analysed:
            self._fresh[note] = analysed
        self._latest.append((note, analysed))
        self.changes += 1

    @property
    def uncommitted(self) -> int:
        """Roughly the postings that wait in memory."""
        return len(self._outdated) + sum(len(analysed.places) for analysed in self._fresh.values())

    def postings(self, *terms: str) -> Postings:
        """Where any of the terms occurs."""
        return self._postings(terms, False)

    def _postings(self, terms: tuple[str, ...], with_places: bool) -> Postings:
        known = self._current.peek(key := (terms, with_places))
        if known is None or (behind := self.changes - known.changes) > _LATEST:
            with guarded():
                found = self._gather(terms, with_places)
        elif behind:
            latest = list(self._latest)[-behind:]
            found = known.postings.replacing({note: new.places_of(terms) if new else b"" for note, new in latest})
        else:
            return known.postings
        return self._current.put(key, _Gathered(found, self.changes)).postings

    def _stored_in(self, terms: tuple[str, ...]) -> dict[int, Stored]:
        """The terms' postings on disk, by the number of each segment that has any of them."""
        keys = sorted(map(str.encode, terms))
        found = (segment.stored(keys) for segment in self._segments)
        return self._stored.get(terms, lambda: {number: one for number, one in enumerate(found) if one})

    def _fresh_among(self, notes: Iterable[int], terms: tuple[str, ...]) -> Postings:
        held = {note: packed for note in notes if (packed := self._fresh[note].places_of(terms))}
        return Postings.of_notes(held)[1] if held else _ABSENT

    def _gather(self, terms: tuple[str, ...], with_places: bool) -> Postings:
        stored, fresh = self._stored_in(terms), self._fresh_among(self._fresh, terms)
        if not stored:
            return fresh
        if not with_places and sum(one.size for one in stored.values()) >= _COMMON:
            return CommonPostings(
                self._counts(stored, fresh), partial(self._with_places, terms), partial(self._some, terms)
            )
        parts = [fresh.places]
        for number, one in stored.items():
            places = one.places()
            parts.append(places if number in self._intact else places[self._homes[places >> NOTE_SHIFT] == number])
        return _joined(parts, terms)

    def _counts(self, stored: dict[int, Stored], fresh: Postings) -> Counts:
        parts = [Counts(fresh.notes, *np.array(fresh.counts[1:], np.float32))]
        for number, one in stored.items():
            parts.append(one.counts() if number in self._intact else one.counts().only(self._homes == number))
        parts.sort(key=lambda part: part.notes[:1].tolist())
        counts = Counts._make(map(np.concatenate, zip(*parts, strict=True)))
        if (counts.notes[1:] > counts.notes[:-1]).all():
            return counts
        order = counts.notes.argsort(kind="stable")
        return Counts._make(column.take(order) for column in counts)

    def _with_places(self, terms: tuple[str, ...]) -> Postings:
        with self._lock:
            return self._postings(terms, True)

    def _some(self, terms: tuple[str, ...], notes: Ints) -> Ints:
        """The places of the terms in these notes."""
        with self._lock, guarded():
            homes, parts = self._homes[notes], [self._fresh_among(self._fresh.keys() & notes.tolist(), terms).places]
            held = set(homes.tolist())
            parts += (one.within(notes[homes == n]) for n, one in self._stored_in(terms).items() if n in held)
            return _joined(parts, terms).places

    def terms_starting(self, prefix: str) -> set[str]:
        """The terms with this prefix, which may include some that no note holds any more."""
        return self._starting(TERMS, prefix).union(
            term for analysed in self._fresh.values() for term in analysed.places if term.startswith(prefix)
        )

    def forms_starting(self, prefix: str) -> set[str]:
        """As `terms_starting`, of the words that differ from their terms."""
        return self._starting(FORMS, prefix).union(
            form for analysed in self._fresh.values() for form in analysed.forms if form.startswith(prefix)
        )

    def held_by(self, notes: Mask, prefix: str) -> tuple[set[str], set[str]]:
        """Exactly the terms and the forms with this prefix that these notes have. They are read anew each time."""
        fresh, stored = [one for note, one in self._fresh.items() if notes[note]], notes & (self._homes != _NOWHERE)
        terms = {term for one in fresh for term in one.places if term.startswith(prefix)}
        forms = {form for one in fresh for form in one.forms if form.startswith(prefix)}
        for segment in self._segments:
            terms.update(segment.held_by(stored, TERMS, prefix))
            forms.update(segment.held_by(stored, FORMS, prefix))
        return terms, forms

    def _starting(self, field: str, prefix: str) -> set[str]:
        """The segments mostly hold the same words, so those are kept once for them all."""
        known = self._words.peek((field, prefix)) or _Words(set(), set())
        if unread := [segment for segment in self._segments if segment.name not in known.segments]:
            words = known.words.union(*(segment.starting_with(field, prefix) for segment in unread))
            known = self._words.put((field, prefix), _Words(words, {segment.name for segment in self._segments}))
        return known.words

    def commit(self, *, purge: bool = False) -> None:
        """Writes out what waits in memory. `purge` also rids the files of every replaced or removed word."""
        with self._committing:
            with self._lock:
                added, outdated = dict(self._fresh), np.array(list(self._outdated), np.int64)
                stamps = self.stamps[outdated]
                dropped = [
                    int(document) + segment.offset
                    for segment in self._segments
                    for document in np.flatnonzero(np.isin(segment.table[0], outdated) & segment.alive)
                ]
            if not len(outdated) and not purge:
                return
            self._disk.commit(dropped, added, purge=purge)
            with self._lock:
                self._segments = self._disk.open(self._segments)
                self._stored.clear()
                if purge:
                    self._words.clear()
                for note in outdated[self.stamps[outdated] == stamps].tolist():
                    self._outdated.discard(note)
                    self._fresh.pop(note, None)
                self._find_homes()

    def reset(self) -> None:
        with self._committing, self._lock:
            self._forget()
            self._disk.start_afresh()

    def close(self) -> None:
        with self._committing, self._lock:
            self._disk.close()


def _joined(parts: list[Ints], terms: tuple[str, ...]) -> Postings:
    places = np.concatenate(parts)
    return Postings(np.sort(places, kind="stable") if len(terms) == 1 else in_order(places))
