"""The keyword index: Whoosh's segments, with the latest changes held in memory until they are committed.

A change is searchable as soon as it is put, and a slow commit or merge holds up no search.
"""

import logging
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vault_memory.index.cache import Cache
from vault_memory.index.common import CommonPostings
from vault_memory.index.damage import Damaged, guarded
from vault_memory.index.postings import Analysed, Counts, Ints, Mask, Postings, in_order
from vault_memory.index.segments import FORMS, TERMS, Segments
from vault_memory.index.stored import Located, Stored

log = logging.getLogger(__name__)

_ABSENT = Postings(np.empty(0, np.int64))
"""Most terms that are tried, as a piece of an identifier or a correction, are in no note."""
_CACHED_PLACES, _CACHED_FOR_A_NOTE = 400_000, 30
"""How much of the postings is kept, counted in places: this much, and more for each note."""
_COMMON = 4000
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


@dataclass
class _OnDisk:
    """Where some terms' places are, for as long as the segments are those of this commit."""

    terms: tuple[str, ...]
    commit: int
    located: Located | None


class KeywordIndex:
    """Callers hold `lock` around everything but `commit`, `reset` and `close`."""

    def __init__(self, folder: Path, lock: threading.RLock) -> None:
        self._lock = lock
        self._committing = threading.Lock()
        self._disk = Segments(folder)
        self._current: Cache[_Gathered] = Cache(_CACHED_PLACES, lambda found: found.postings.size + 200)
        self._words: Cache[_Words] = Cache(_CACHED_WORDS, lambda known: len(known.words) + 100)
        self._forget()
        segments = []
        try:
            self._disk.load()
            segments = self._disk.open([])
        except Damaged as error:
            log.info("Starting a new keyword index: %s", error)
            self._disk.start_afresh()
        for segment in segments:
            notes, stamps, lengths = segment.table[:, segment.alive]
            # The postings of deleted notes are still read, and then dropped by number.
            self.reserve(int(segment.table[0].max(initial=0)) + 1)
            self.stamps[notes], self.lengths[notes] = stamps, lengths
        self._stored = Stored(segments, len(self.stamps), ())

    def _forget(self) -> None:
        self._stored = Stored([], 1, ())
        self._fresh: dict[int, Analysed] = {}
        self._outdated: set[int] = set()
        self._latest: deque[tuple[int, Analysed | None]] = deque(maxlen=_LATEST)
        self.changes = 0
        """How many notes have been put."""
        self.stamps: Ints = np.zeros(1, np.int64)
        """Each note's stamp, which is zero for a note that is not indexed."""
        self.lengths: Ints = np.zeros(1, np.int64)
        self._current.clear()
        self._words.clear()

    def reserve(self, size: int) -> None:
        if size > len(self.stamps):
            extra = (0, size + size // 8 - len(self.stamps))
            self.stamps, self.lengths = np.pad(self.stamps, extra), np.pad(self.lengths, extra)
            self._current.capacity = _CACHED_PLACES + _CACHED_FOR_A_NOTE * size

    def put(self, note: int, analysed: Analysed | None) -> None:
        """Replaces what is known of a note; None removes it."""
        self.reserve(note + 1)
        self.stamps[note], self.lengths[note] = (analysed.stamp, analysed.length) if analysed else (0, 0)
        self._stored.forget(note)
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

    def _fresh_among(self, notes: Iterable[int], terms: tuple[str, ...]) -> Postings:
        held = {note: packed for note in notes if (packed := self._fresh[note].places_of(terms))}
        return Postings.of_notes(held)[1] if held else _ABSENT

    def _gather(self, terms: tuple[str, ...], with_places: bool) -> Postings:
        found, fresh = self._stored.find(terms), self._fresh_among(self._fresh, terms)
        if found is None:
            return fresh
        if with_places or found.size < _COMMON:
            return Postings(_joined(self._stored.places(found), fresh, terms))
        counts, located = self._stored.counted(found)
        if len(fresh.places):
            columns = [np.concatenate(pair, dtype=pair[0].dtype) for pair in zip(counts, fresh.counts, strict=True)]
            order = columns[0].argsort(kind="stable")
            counts = Counts._make(column.take(order) for column in columns)
        some = partial(self._some, _OnDisk(terms, self._stored.number, located))
        return CommonPostings(counts, partial(self._with_places, terms), some)

    def _with_places(self, terms: tuple[str, ...]) -> Postings:
        with self._lock:
            return self._postings(terms, True)

    def _some(self, disk: _OnDisk, notes: Ints) -> Ints:
        """The places of the terms in these notes."""
        with self._lock, guarded():
            if disk.commit != (stored := self._stored).number:
                found = stored.find(disk.terms)
                disk.commit, disk.located = stored.number, found and stored.counted(found)[1]
            places = stored.within(disk.located, notes) if disk.located else _ABSENT.places
            return _joined(places, self._fresh_among(self._fresh.keys() & notes.tolist(), disk.terms), disk.terms)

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
        fresh = [one for note, one in self._fresh.items() if notes[note]]
        with guarded():
            terms, forms = (self._stored.words_in(notes, field, prefix) for field in (TERMS, FORMS))
        terms.update(term for one in fresh for term in one.places if term.startswith(prefix))
        forms.update(form for one in fresh for form in one.forms if form.startswith(prefix))
        return terms, forms

    def _starting(self, field: str, prefix: str) -> set[str]:
        """The segments mostly hold the same words, so those are kept once for them all."""
        known, segments = self._words.peek((field, prefix)) or _Words(set(), set()), self._stored.segments
        if unread := [segment for segment in segments if segment.name not in known.segments]:
            with guarded():
                words = known.words.union(*(segment.files.starting_with(field, prefix) for segment in unread))
            known = self._words.put((field, prefix), _Words(words, {segment.name for segment in segments}))
        return known.words

    def commit(self, *, purge: bool = False) -> None:
        """Writes out what waits in memory. `purge` also rids the files of every replaced or removed word."""
        with self._committing:
            with self._lock:
                added, outdated = dict(self._fresh), np.array(list(self._outdated), np.int64)
                stamps = self.stamps[outdated]
                dropped = [
                    int(document) + segment.offset
                    for segment in self._stored.segments
                    for document in np.flatnonzero(np.isin(segment.table[0], outdated) & segment.alive)
                ]
            if not len(outdated) and not purge:
                return
            self._disk.commit(dropped, added, purge=purge)
            with self._lock:
                segments = self._disk.open(self._stored.segments)
                if purge:
                    self._words.clear()
                for note in outdated[self.stamps[outdated] == stamps].tolist():
                    self._outdated.discard(note)
                    self._fresh.pop(note, None)
                self._stored = Stored(segments, len(self.stamps), self._outdated)

    def reset(self) -> None:
        with self._committing, self._lock:
            self._forget()
            self._disk.start_afresh()

    def close(self) -> None:
        with self._committing, self._lock:
            self._disk.close()


def _joined(stored: Ints, fresh: Postings, terms: tuple[str, ...]) -> Ints:
    places = np.concatenate([stored, fresh.places])
    return np.sort(places, kind="stable") if len(terms) == 1 else in_order(places)
