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
ZONE_WEIGHTS = np.array([1, 3, 5, 1.5], np.float32)
PASSAGE_K1 = 0.6
_TITLE_IN_PASSAGE = 0.5


@dataclass(frozen=True)
class Term:
    """One thing sought: a word in all its forms, or whatever a prefix stands for."""

    label: str
    spellings: tuple[str, ...]
    postings: Postings
    weight: float
    is_name: bool = False


def rarity(holding: int, total: int) -> float:
    return float(np.log1p((total - holding + 0.5) / (holding + 0.5)))


def note_scores(terms: Sequence[Term], lengths: Ints, total: int) -> Floats:
    """By note. A long body dilutes its own words, but not those of its title or properties."""
    scores = np.zeros(len(lengths))
    average = max(lengths.sum() / max(total, 1), 1)
    for term in terms:
        notes, counts = term.postings.notes, term.postings.zone_counts
        dilution = 1 - B + B * lengths[notes] / average
        frequency = counts[:, : Zone.TITLE] @ ZONE_WEIGHTS[: Zone.TITLE] / dilution
        frequency += counts[:, Zone.TITLE :] @ ZONE_WEIGHTS[Zone.TITLE :]
        scores[notes] += term.weight * frequency / (frequency + K1)
    return scores


class Pool:
    """The notes that get a close look, with all their passages in one row."""

    def __init__(self, notes: Ints, terms: Sequence[Term], passage_counts: Ints) -> None:
        """`notes` is sorted. A note with no count given gets as many passages as the terms show."""
        self.notes, self._terms = notes, terms
        self._places = [term.postings.within(notes) for term in terms]
        self.counts = np.maximum(passage_counts, 1)
        self._owners = [np.searchsorted(notes, places >> NOTE_SHIFT) for places in self._places]
        for places, owners in zip(self._places, self._owners, strict=True):
            np.maximum.at(self.counts, owners, (places >> PASSAGE_SHIFT & LAST_PASSAGE) + 1)
        self.starts: Ints = np.cumsum(self.counts) - self.counts
        self.size = int(self.counts.sum())

    def best(self, by_passage: Floats) -> Ints:
        """Where in the row each note's best passage is; of equals, the first."""
        if not self.size:
            return self.starts
        peaks = np.flatnonzero(by_passage == np.repeat(np.maximum.reduceat(by_passage, self.starts), self.counts))
        return peaks[np.searchsorted(peaks, self.starts)]

    def passage_scores(self) -> Floats:
        scores = np.zeros(self.size)
        for term, places, owners in zip(self._terms, self._places, self._owners, strict=True):
            zones = places >> ZONE_SHIFT & 3
            in_text = zones < Zone.TITLE
            slots = self.starts[owners[in_text]] + (places[in_text] >> PASSAGE_SHIFT & LAST_PASSAGE)
            frequency = np.bincount(slots, minlength=self.size).astype(float)
            if len(titled := owners[zones == Zone.TITLE]):
                # Every passage is about what its note is called.
                is_titled = np.bincount(titled, minlength=len(self.notes)) > 0
                frequency += _TITLE_IN_PASSAGE * np.repeat(is_titled, self.counts)
            scores += term.weight * frequency / (frequency + PASSAGE_K1)
        return scores
