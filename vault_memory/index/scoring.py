"""The evidence that words give: BM25 over notes and over passages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vault_memory.index.postings import (
    LAST_PASSAGE,
    NOTE_SHIFT,
    PASSAGE_SHIFT,
    ZONE_SHIFT,
    Floats,
    Ints,
    Postings,
    Zone,
)

K1, B = 1.5, 0.6
PASSAGE_K1 = 0.6


@dataclass(frozen=True)
class Term:
    """One thing sought: a word in all its forms, or whatever a prefix stands for."""

    label: str
    spellings: tuple[str, ...]
    postings: Postings
    weight: float
    is_name: bool = False
    is_echo: bool = False
    """Whether this is a word as a part of longer ones, where another term stands for the word alone."""


def rarity(holding: int, total: int) -> float:
    return float(np.log1p((total - holding + 0.5) / (holding + 0.5)))


def note_scores(terms: Sequence[Term], lengths: Ints, total: int) -> Floats:
    """BM25 by note. A long body dilutes its own words, but not those of its title or properties."""
    scores = np.zeros(len(lengths))
    per_word = B / max(lengths.sum() / max(total, 1), 1)
    for term in terms:
        notes, in_text, in_rest = term.postings.counts
        # In place, since a common word's arrays are as long as the vault.
        frequency = lengths.take(notes) * per_word
        frequency += 1 - B
        np.divide(in_text, frequency, out=frequency)
        frequency += in_rest
        saturation = frequency + K1
        frequency *= term.weight
        frequency /= saturation
        np.add.at(scores, notes, frequency)
    return scores


class Pool:
    """The notes that get a close look, with all their passages in one row."""

    def __init__(self, notes: Ints, terms: Sequence[Term], passage_counts: Ints) -> None:
        """`notes` is sorted. A note with no count given gets as many passages as the terms show."""
        self.notes = notes
        self._weights = np.array([term.weight for term in terms])
        parts = [term.postings.within(notes) for term in terms]
        places = np.concatenate([np.empty(0, np.int64), *parts])
        self._terms = np.repeat(np.arange(len(terms)), [len(part) for part in parts])
        self._owners = np.searchsorted(notes, places >> NOTE_SHIFT)
        self._zones, self._passages = places >> ZONE_SHIFT & 3, places >> PASSAGE_SHIFT & LAST_PASSAGE
        self.counts = np.maximum(passage_counts, 1)
        np.maximum.at(self.counts, self._owners, self._passages + 1)
        self.starts: Ints = np.cumsum(self.counts) - self.counts
        self.size = int(self.counts.sum())

    def best(self, by_passage: Floats) -> Ints:
        """Where in the row each note's best passage is; of equals, the first."""
        if not self.size:
            return self.starts
        peaks = np.flatnonzero(by_passage == np.repeat(np.maximum.reduceat(by_passage, self.starts), self.counts))
        return peaks[np.searchsorted(peaks, self.starts)]

    def passage_scores(self) -> Floats:
        shape = (len(self._weights), self.size)
        slots = self._terms * self.size + self.starts[self._owners] + self._passages
        frequency = np.bincount(slots, self._zones < Zone.TITLE, shape[0] * shape[1]).reshape(shape)
        if (titled := self._zones == Zone.TITLE).any():
            # Every passage is about what its note is called.
            in_title = np.zeros((shape[0], len(self.notes)))
            in_title[self._terms[titled], self._owners[titled]] = 1
            frequency += np.repeat(in_title, self.counts, axis=1)
        scores: Floats = self._weights @ (frequency / (frequency + PASSAGE_K1))
        return scores
