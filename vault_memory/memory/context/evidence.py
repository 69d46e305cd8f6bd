"""The statements of ordinary notes that are likeliest to answer a question.

A statement's odds come from its note's score, its passage's meaning, and the question's words in and round it. The
weights add to the logarithm of those odds.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vault_memory.index.analysis import terms_of, words_of
from vault_memory.index.kinship import further_terms, languages_among
from vault_memory.index.postings import Floats, Ints
from vault_memory.index.ranking import Ranking, passage_signals, top
from vault_memory.index.scoring import Term, rarity
from vault_memory.notes.statements import Statement, statements_of
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.vault import Vault

_WEIGHTS = {"note": 15, "meaning": 5, "meaning before": 2.5, "words": 1.5, "with the one before": 1, "nearby": 2.5}
_WEIGHTS |= {"answers": 1.5, "asks": -1, "said by": 1.3, "tells when": 2}
_NOTES = 30
_LEAST_PASSAGES, _MOST_PASSAGES, _TOKENS_A_PASSAGE = 40, 600, 18
_MARGIN = 12
"""Passages on each side that are read too, since a private key or a block of code may have begun there."""
_UNLIKELY = 8.0
"""A statement whose odds are this far below the best one's is filler."""
_ALIKE, _COVERED = 0.4, 0.7
"""The similarity, or the share of the question's words, that makes a statement an answer. Parts of each add up."""
_WITHOUT_MODEL = 0.4
_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:date|day|month|year|time))\b", re.IGNORECASE)
_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|last|next|recently|since|weekend|week|month|year|\d{4}|\d\d?:\d\d"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Quoted:
    entry: CatalogEntry
    statement: Statement
    place: tuple[int, int]
    """The number of the statement's stretch, and the statement's number within that stretch."""
    relevance: float
    """The likeliest statement has the relevance of the best note, and the others have less."""


class _Stretch(NamedTuple):
    """Statements that follow each other in a note."""

    entry: CatalogEntry
    statements: list[Statement]
    meanings: Floats


def evidence_in(vault: Vault, question: str, ranking: Ranking, budget: int) -> list[Quoted]:
    """Returns the likeliest statements, best first.

    There are none unless one is near the question in meaning or words.
    """
    with vault.view_lock:
        stretches = list(_stretches(vault, ranking, budget))
    if not stretches:
        return []
    quoted = [(one, number, at) for number, one in enumerate(stretches) for at in range(len(one.statements))]
    signals, is_near = _signals(question, ranking, stretches)
    odds = sum(weight * signals[name] for name, weight in _WEIGHTS.items())
    assert isinstance(odds, np.ndarray)
    best, order = float(odds.max()), np.argsort(-odds, kind="stable")
    likely = order[odds[order] > best - _UNLIKELY].tolist()
    if not is_near[likely].any():
        return []
    relevance = min(1.0, float(signals["note"].max())) * np.exp((odds - best) / (3 * _UNLIKELY))
    return [
        Quoted(one.entry, one.statements[at], (number, at), float(relevance[row]))
        for row in likely
        for one, number, at in [quoted[row]]
    ]


def _stretches(vault: Vault, ranking: Ranking, budget: int) -> Iterator[_Stretch]:
    """Yields the statements around the best notes' most promising passages.

    A long note thus costs little more than a short one.
    """
    found = np.flatnonzero(ranking.found & (vault.keyword.stamps[: len(ranking.found)] != 0))
    notes, sense = np.sort(top(ranking.scores, found, vault.keyword.stamps, _NOTES)), ranking.evidence.sense
    vectors = sense.vectors_of(notes.tolist()) if sense else {}
    pool, by_words, by_meaning = passage_signals(notes, ranking.evidence.terms, sense, vectors)
    promise = _WEIGHTS["note"] * np.repeat(ranking.scores[notes], pool.counts) + 7 * by_meaning + 4 * by_words
    count = min(_LEAST_PASSAGES + budget // _TOKENS_A_PASSAGE, _MOST_PASSAGES)
    chosen = np.sort(np.argsort(-promise, kind="stable")[:count])
    owners = np.searchsorted(pool.starts, chosen, side="right") - 1
    entries = {entry.id: entry for entry in vault.catalog.entries(notes[np.unique(owners)].tolist())}
    for owner in sorted(np.unique(owners).tolist(), key=lambda owner: int(vault.keyword.stamps[notes[owner]])):
        start, entry = int(pool.starts[owner]), entries[int(notes[owner])]
        meanings = by_meaning[start : start + pool.counts[owner]]
        for near in _groups(chosen[owners == owner] - start, 2 * _MARGIN):
            first = max(0, int(near[0]) - _MARGIN)
            statements = statements_of(vault.catalog.passages(entry.id, first, int(near[-1]) + _MARGIN))
            for run in _groups(near - first, 3):
                kept = [one for one in statements if run[0] - 1 < one.passages.stop and one.passages[0] <= run[-1] + 1]
                own = (meanings[first + one.passages.start : first + one.passages.stop] for one in kept)
                if kept:
                    yield _Stretch(entry, kept, np.array([one.max(initial=0) for one in own]))


def _groups(numbers: Ints, gap: int) -> list[Ints]:
    return np.split(numbers, np.flatnonzero(np.diff(numbers) > gap) + 1)


def _signals(question: str, ranking: Ranking, stretches: Sequence[_Stretch]) -> tuple[dict[str, Floats], Floats]:
    """Returns the signals of each statement, and whether each is near enough to the question to be an answer."""
    terms, sizes = ranking.evidence.terms, [len(one.statements) for one in stretches]
    statements = [(one.entry, statement) for one in stretches for statement in one.statements]
    texts, owners = [statement.text for _, statement in statements], np.repeat(np.arange(len(sizes)), sizes)
    holds = _Holding(terms)
    own = holds(texts)
    above = holds(
        [" ".join([entry.title, one.headings, *(lead for _, lead in one.leads)]) for entry, one in statements]
    )
    # A name is all over its notes, and a word is worth what it tells these statements apart.
    is_name = np.array([term.is_name for term in terms], bool)
    weights = np.array([rarity(int(holding), len(texts)) for holding in own.sum(axis=0)]) * (~is_name | is_name.all())
    weights = weights / max(float(weights.sum()), 1e-9)

    def shifted(values: Floats, by: int) -> Floats:
        is_same = (np.roll(owners, by) == owners) & (np.roll(np.arange(len(owners)), by) == np.arange(len(owners)) - by)
        moved: Floats = np.roll(values, by, axis=0) * (is_same if values.ndim == 1 else is_same[:, None])
        return moved

    nearby = np.max([own, above, *(shifted(own, by) for by in (1, 2, -1))], axis=0)
    asks = np.array([text.rstrip().endswith(("?", "？")) for text in texts], float)
    meanings, when = np.concatenate([one.meanings for one in stretches]), _ASKS_WHEN.search(question)
    signals = {
        "note": np.repeat(ranking.scores[[one.entry.id for one in stretches]], sizes),
        "meaning": meanings,
        "meaning before": np.where(shifted(np.ones(len(texts)), 1), shifted(meanings, 1), meanings),
        "words": own @ weights,
        "with the one before": np.maximum(own, shifted(own, 1)) @ weights,
        "nearby": nearby @ weights,
        "answers": shifted(asks * (own @ weights), 1),
        "asks": asks,
        "said by": (holds([" ".join(words_of(text[:40])[:1]) for text in texts]) @ is_name).clip(0, 1),
        "tells when": np.array([bool(when and _TELLS_WHEN.search(text)) for text in texts], float),
    }
    worth = np.array([term.weight * (not term.is_echo) for term in terms])
    # A word that no note holds counts twice, since it is likely to be what the question is about.
    absent = ranking.evidence.absent_weight * (2 if ranking.evidence.sense else 1)
    covered = nearby @ worth / max(float(worth.sum()) + absent, 1e-9)
    is_dated = ranking.signals["date"][[entry.id for entry, _ in statements]] == 1 if "date" in ranking.signals else 0
    alike = meanings / _ALIKE if ranking.evidence.sense else _WITHOUT_MODEL
    return signals, (alike + covered / _COVERED >= 1) | is_dated


class _Holding:
    def __init__(self, terms: Sequence[Term]) -> None:
        self._spellings = [set(term.spellings) for term in terms]
        self._languages = languages_among(set().union(*self._spellings))
        self._has_further = any(" " in spelling for term in terms for spelling in term.spellings)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A row for each text, which says whether it holds each term."""
        rows = {text: self._row(text) for text in set(texts)}
        return np.array([rows[text] for text in texts], float).reshape(len(texts), len(self._spellings))

    def _row(self, text: str) -> list[bool]:
        held = set(terms_of(text))
        if self._has_further:
            held.update(*(further_terms(word, self._languages) for word in words_of(text)))
        return [not held.isdisjoint(spellings) for spellings in self._spellings]
