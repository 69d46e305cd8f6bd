"""One order from all the evidence."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vault_memory.index.embedder import Vectors
from vault_memory.index.postings import Floats, Ints, Mask
from vault_memory.index.scoring import Pool, Term, note_scores

POOL = 60
WEIGHTS = {"words": 0.35, "passage": 0.3, "nearness": 0.05, "meaning": 0.3}
FLOOR = 0.12


@dataclass(frozen=True)
class Sense:
    """The vector side of a search."""

    query: Vectors
    nearest: Sequence[int]
    vectors_of: Callable[[Collection[int]], Mapping[int, Vectors]]
    floor: float


@dataclass(frozen=True)
class Ranking:
    scores: Floats
    found: Mask
    signals: dict[str, Floats]
    passages: dict[int, int]


def top(scores: Floats, notes: Ints, tiebreak: Ints, count: int) -> Ints:
    """The best of `notes`, best first. The order never depends on how notes happen to be numbered."""
    if len(notes) > count:
        notes = notes[scores[notes] >= np.partition(scores[notes], -count)[-count]]
    return notes[np.lexsort((tiebreak[notes], -scores[notes]))][:count]


def rank(
    terms: Sequence[Term],
    lengths: Ints,
    stamps: Ints,
    admitted: Mask,
    sense: Sense | None,
    *,
    exact: bool,
    by_ranks: bool,
) -> Ranking:
    words = note_scores(terms, lengths, int(np.count_nonzero(stamps))) * admitted
    notes = np.union1d(
        top(words, np.flatnonzero(words), stamps, POOL), np.array(sense.nearest if sense else [], np.int64)
    )
    vectors = sense.vectors_of(notes.tolist()) if sense else {}
    pool = Pool(notes, terms, np.array([len(vectors.get(note, ())) for note in notes.tolist()], np.int64))
    by_words = pool.passage_scores()
    by_meaning = np.zeros(pool.size)
    for note, start in zip(notes.tolist(), pool.starts.tolist(), strict=True):
        if sense and note in vectors:
            by_meaning[start : start + len(vectors[note])] = vectors[note] @ sense.query
    signals = {"words": words}
    for name, values in (
        ("passage", pool.best(by_words)),
        ("nearness", pool.nearness()),
        ("meaning", pool.best(by_meaning)),
    ):
        signals[name] = np.zeros(len(words))
        signals[name][notes] = np.maximum(values, 0)
    scores = np.sum([WEIGHTS[name] * values / max(values.max(), 1e-9) for name, values in signals.items()], axis=0)
    found = admitted if exact else (words > 0) | (signals["meaning"] >= (sense.floor if sense else 1))
    return Ranking(scores, found, signals, {})
