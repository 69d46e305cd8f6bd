"""The evidence that words give: BM25 over notes and over passages, and how near the words stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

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
    run_starts,
)

K1, B = 1.2, 0.75
ZONE_WEIGHTS = np.array([1, 2, 3, 1.5], np.float32)
PASSAGE_K1 = 0.6
_NEAR = 8


@dataclass(frozen=True)
class Term:
    """One thing sought: a word in all its forms, or whatever a prefix stands for."""

    label: str
    spellings: tuple[str, ...]
    postings: Postings
    weight: float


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

    def best(self, by_passage: Floats) -> Floats:
        return np.maximum.reduceat(by_passage, self.starts) if self.size else by_passage

    def passage_scores(self) -> Floats:
        scores = np.zeros(self.size)
        for term, places, owners in zip(self._terms, self._places, self._owners, strict=True):
            in_text = places >> ZONE_SHIFT & 3 < Zone.TITLE
            slots = self.starts[owners[in_text]] + (places[in_text] >> PASSAGE_SHIFT & LAST_PASSAGE)
            frequency = np.bincount(slots, minlength=self.size)
            scores += term.weight * frequency / (frequency + PASSAGE_K1)
        return scores

    def nearness(self) -> Floats:
        """By note: for each two neighbours in the query, how close they come."""
        scores = np.zeros(len(self.notes))
        for (a, first, owners), (b, second, _) in pairwise(zip(self._terms, self._places, self._owners, strict=True)):
            if len(first) and len(second):
                here, there = Postings(first).positions, Postings(second).positions
                after = np.minimum(np.searchsorted(there, here), len(there) - 1)
                gaps = np.minimum(np.abs(there[after] - here), np.abs(here - there[np.maximum(after - 1, 0)]) + 1)
                closeness = np.where((gaps > 0) & (gaps <= _NEAR), 1 / np.sqrt(np.maximum(gaps, 1)), 0)
                starts = run_starts(owners)
                scores[owners[starts]] += min(a.weight, b.weight) * np.maximum.reduceat(closeness, starts)
        return scores
