"""One order from all the evidence.

Every note is scored by the signals that are cheap. The best of those, and the nearest by meaning, form a pool whose
passages are then scored one by one. Each signal runs from 0 to 1, and a score is their weighted mean.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from vault_memory.index.embedder import Vectors
from vault_memory.index.postings import Floats, Ints, Mask, spans
from vault_memory.index.scoring import Pool, Term, note_scores

WEIGHTS = {"words": 3.0, "names": 3.0, "date": 3.0, "passage": 4.0, "meaning": 4.0, "agreement": 2.0}
POOL = 50
_LEADERS, _SAMPLED = 5, 32
_LEAST_COVERAGE = 0.05
"""A hit's least share of the best BM25 score that the query's words could give, absent words included."""
_FULL_COVERAGE = 0.8
"""Where even the best note has less, words count for less against meaning."""
_LEAST_SHARE = 0.2
"""A hit's least share of the top score."""
_RANK_DAMPING = 60
EXACT_NAME = "exact name"
_Cosines = TypeVar("_Cosines", Vectors, Floats)


class NoteVectors:
    __slots__ = ("_whole", "passages")

    def __init__(self, passages: Vectors) -> None:
        self.passages = passages
        self._whole: Vectors | None = passages[0] if len(passages) == 1 else None

    @property
    def whole(self) -> Vectors:
        """The direction of all its passages together."""
        if self._whole is None:
            total: Vectors = np.add.reduce(self.passages)
            self._whole = total / max(float(total.dot(total)) ** 0.5, 1e-9)
        return self._whole


@dataclass(frozen=True)
class Sense:
    """The vector side of a search."""

    query: Vectors
    nearest: Sequence[int]
    vectors_of: Callable[[Collection[int]], Mapping[int, NoteVectors]]
    floor: float
    """The similarity below which a note is not found by meaning."""
    baseline: float = 0

    def similarity(self, note: NoteVectors) -> float:
        """The similarity of the query to the note's nearest passage."""
        return float(rescaled(note.passages.dot(self.query), self.baseline).max())


def rescaled(cosines: _Cosines, baseline: float) -> _Cosines:
    """Similarities, given the cosine that the model has for unrelated texts."""
    return (cosines - baseline) / (1 - baseline) if baseline else cosines


@dataclass(frozen=True)
class Evidence:
    admitted: Mask
    terms: Sequence[Term] = ()
    absent_weight: float = 0
    """The weight of the query's words that no note holds."""
    dates: Floats | None = None
    sense: Sense | None = None
    standing_in: Floats | None = None
    """By note, how far meaning takes the place of words, from 0 to 1."""


@dataclass
class Ranking:
    """The outcome of ranking. Its arrays are by note."""

    scores: Floats
    found: Mask
    """The notes that are above the relevance floor."""
    signals: dict[str, Floats]
    weights: dict[str, float]
    """What each signal is multiplied by in the score."""
    evidence: Evidence
    passages: dict[int, int] = field(default_factory=dict)
    """The best passage of each note in the pool."""

    def shares(self, note: int) -> dict[str, float]:
        """What each signal adds to the note's score. The share of an exact name is the rest."""
        shares = {name: float(self.signals[name][note]) * weight for name, weight in self.weights.items()}
        if EXACT_NAME in self.signals:
            shares[EXACT_NAME] = float(self.signals[EXACT_NAME][note] * (self.scores[note] - sum(shares.values())))
        return shares

    def similarity(self, note: int) -> float | None:
        """The note's cosine with the query, if meaning was compared."""
        meaning = self.signals.get("meaning")
        return float(meaning[note]) if meaning is not None and note < len(meaning) else None


def top(scores: Floats, notes: Ints, tiebreak: Ints, count: int) -> Ints:
    """The best of `notes`, best first. The order never depends on how notes happen to be numbered."""
    if len(notes) > count:
        own = scores.take(notes)
        notes = notes[own >= np.partition(own, -count)[-count]]
    return notes[np.lexsort((tiebreak[notes], -scores[notes]))][:count]


def _best(scores: Floats, tiebreak: Ints, count: int) -> Ints:
    """As `top`, of all the notes with a score. Those of a sample give a bound, below which none need be looked at."""
    sample = scores[::_SAMPLED]
    least = np.partition(sample, -count)[-count] if len(sample) > count else 0
    return top(scores, np.flatnonzero(scores >= least if least else scores > 0), tiebreak, count)


def rank(evidence: Evidence, lengths: Ints, stamps: Ints, *, by_ranks: bool = False) -> Ranking:
    terms, sense, admitted = evidence.terms, evidence.sense, evidence.admitted
    total = int(np.count_nonzero(stamps))
    words = note_scores(terms, lengths, total)
    words *= admitted
    possible = sum(term.weight for term in terms if not term.is_echo) + evidence.absent_weight
    found, most = words > _LEAST_COVERAGE * possible, float(words.max())
    words /= max(most, 1e-9)
    if sense and terms:
        words *= min(1.0, most / possible / _FULL_COVERAGE)
    signals = {"words": words} if terms else {}
    if names := [term for term in terms if term.is_name]:
        signals["names"] = note_scores(names, lengths, total) * admitted / sum(term.weight for term in names)
    if evidence.dates is not None:
        signals["date"] = evidence.dates * admitted
    everywhere = set(signals)
    first = words if everywhere <= {"words"} else _weighted(signals, len(words))
    pool = np.array(sorted({*_best(first, stamps, POOL).tolist(), *(sense.nearest if sense else ())}), np.int64)
    passages = _look_closely(pool, evidence, signals, stamps)

    if sense:
        found |= signals["meaning"] >= sense.floor
    if "date" in signals:
        found |= signals["date"] == 1
    if by_ranks and terms and sense:
        signals = {name: _by_rank(signals[name], stamps) for name in ("words", "meaning")}
        everywhere = set(signals)
    weight = sum(WEIGHTS[name] for name in signals)
    weights = {name: WEIGHTS[name] / weight for name in signals}
    scores = words * 0 if "words" not in signals else signals["words"] * weights["words"]
    for name, values in signals.items():
        if name != "words":
            notes = slice(None) if name in everywhere else pool
            scores[notes] += values[notes] * weights[name]
    found &= scores >= _LEAST_SHARE * scores.max()
    return Ranking(scores, found, signals, weights, evidence, passages)


def passage_signals(
    notes: Ints, terms: Sequence[Term], sense: Sense | None, vectors: Mapping[int, NoteVectors]
) -> tuple[Pool, Floats, Floats]:
    """The passages of these sorted notes in one row, and how each matches by words and by meaning."""
    numbers = notes.tolist()
    counts = np.array([len(vectors[note].passages) if note in vectors else 0 for note in numbers], np.int64)
    by_meaning = np.zeros((pool := Pool(notes, terms, counts)).size)
    if sense and (cosines := [vectors[note].passages.dot(sense.query) for note in numbers if note in vectors]):
        by_meaning[spans(pool.starts, counts)] = rescaled(np.concatenate(cosines), sense.baseline)
    return pool, _scaled(pool.passage_scores()), by_meaning


def _look_closely(notes: Ints, evidence: Evidence, signals: dict[str, Floats], stamps: Ints) -> dict[int, int]:
    """Adds the pool's signals, and returns each note's best passage: the one where words and meaning meet."""
    sense, terms, numbers = evidence.sense, evidence.terms, notes.tolist()
    vectors = sense.vectors_of(numbers) if sense else {}
    pool, by_words, by_meaning = passage_signals(notes, terms, sense, vectors)
    by_words *= signals["words"].max() if terms else 0
    if (standing_in := evidence.standing_in) is not None:
        by_words *= np.repeat(1 - standing_in[notes], pool.counts)
    best = pool.best(WEIGHTS["passage"] * by_words + WEIGHTS["meaning"] * by_meaning)

    def add(name: str, values: Floats) -> None:
        signals[name] = np.zeros(len(stamps))
        signals[name][notes] = np.minimum(np.maximum(values, 0), 1)

    if terms:
        add("passage", by_words[best])
    if sense:
        add("meaning", by_meaning[best])
    if standing_in is not None and terms:
        # The meaning is that of the passage, and that of the opening, which gives the subject.
        for name in signals.keys() & {"words", "names"}:
            signals[name] = signals[name] * (1 - standing_in)
        for name, rows in (("passage", best), ("words", pool.starts), ("names", pool.starts)):
            if name in signals:
                signals[name][notes] += standing_in[notes] * by_meaning[rows].clip(0, 1)
    if sense and terms and len(vectors) > 2 * _LEADERS:
        so_far = _weighted({name: values[notes] for name, values in signals.items()}, len(notes))
        leaders = top(so_far, np.arange(len(notes)), stamps[notes], _LEADERS)
        nothing = np.zeros_like(sense.query)
        centres = np.array([vectors[note].whole if note in vectors else nothing for note in numbers])
        add("agreement", rescaled(_agreement(centres, leaders), sense.baseline))
    return dict(zip(numbers, (best - pool.starts).tolist(), strict=True))


def _agreement(centres: Vectors, leaders: Ints) -> Floats:
    """How like the other top hits each note is. The notes that answer one question tend to resemble each other."""
    others = np.ones((len(leaders), len(centres)))
    others[np.arange(len(leaders)), leaders] = 0
    likeness: Floats = (centres[leaders] @ centres.T * others).sum(axis=0) / others.sum(axis=0)
    return likeness


def chance_similarity(notes: int) -> float:
    """About the most that a query has with any of so many notes that are on other subjects, by the default model."""
    return max(0.2, 0.14 + 0.022 * math.log(max(notes, 1)))


def put_first(ranking: Ranking, named: Mapping[int, bool]) -> None:
    """Lifts the notes that the query names above all others; the value says whether it is the file's own name."""
    lift, signal = np.zeros(len(ranking.scores)), np.zeros(len(ranking.scores))
    for note, is_file_name in named.items():
        floor = 0.95 if is_file_name else 0.9
        lift[note], signal[note] = floor + (0.05 - 0.9) * ranking.scores[note], 1
        ranking.found[note] = True
    ranking.weights = {name: 0.9 * weight for name, weight in ranking.weights.items()}
    ranking.signals[EXACT_NAME] = signal
    ranking.scores = 0.9 * ranking.scores + lift


def _scaled(values: Floats) -> Floats:
    return values / max(float(values.max(initial=0)), 1e-9)


def _weighted(signals: Mapping[str, Floats], size: int) -> Floats:
    return sum((WEIGHTS[name] * values for name, values in signals.items()), np.zeros(size))


def _by_rank(values: Floats, stamps: Ints) -> Floats:
    order = top(values, np.flatnonzero(values), stamps, len(values))
    reciprocal = np.zeros(len(values))
    reciprocal[order] = (_RANK_DAMPING + 1) / (_RANK_DAMPING + 1 + np.arange(len(order)))
    return reciprocal
