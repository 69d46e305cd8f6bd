"""A page of ranked notes, each with its quotation and its reasons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vault_memory.index.matching import Matcher, Part
from vault_memory.index.postings import LAST_PASSAGE, PASSAGE_SHIFT, ZONE_SHIFT, Ints, Postings, Zone
from vault_memory.index.query import Text
from vault_memory.index.ranking import Ranking
from vault_memory.index.scoring import Pool, Term
from vault_memory.index.snippets import Snippet, snippet_of
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry


@dataclass(frozen=True)
class Hit:
    entry: CatalogEntry
    score: float
    snippet: Snippet
    explanation: dict[str, Any] | None


@dataclass(frozen=True)
class Phrase:
    parts: Sequence[Part]
    found: Postings

    def passages_in(self, note: int) -> list[int]:
        places = self.found.within(np.array([note]))
        numbers: list[int] = (places[places >> ZONE_SHIFT & 3 < Zone.TITLE] >> PASSAGE_SHIFT & LAST_PASSAGE).tolist()
        return numbers


def spelling_weights(terms: Sequence[Term]) -> dict[str, float]:
    return {spelling: term.weight for term in terms for spelling in term.spellings}


def phrase_of(wanted: Sequence[Text], matcher: Matcher, *, loose: bool) -> Phrase | None:
    """The longest run of words that the query wants side by side."""
    runs = [(matcher.parts(text), text) for text in wanted if text.kind == "phrase" or not loose]
    parts, text = max(runs, key=lambda run: len(run[0]), default=([], None))
    return Phrase(parts, matcher.find(text)) if text and len(parts) > 1 else None


def hits_of(
    catalog: Catalog, page: Ints, ranking: Ranking, terms: Sequence[Term], phrase: Phrase | None, *, explain: bool
) -> list[Hit]:
    passages, weights = _passages(page, ranking, terms), spelling_weights(terms)
    numbers = {note: passages[note] for note in page.tolist()}
    for note, number in numbers.items():
        if phrase and (holding := phrase.passages_in(note)) and number not in holding:
            numbers[note] = holding[0]
    quoted, hits = catalog.passage_of_each(numbers), []
    for entry in catalog.entries(page.tolist()):
        # The vectors may still be those of a longer, earlier text.
        passage = quoted.get(entry.id) or catalog.passage(entry.id, 0)
        snippet = snippet_of(passage, weights, phrase.parts if phrase else ()) if passage else Snippet("", 1, "")
        why = _explanation(entry.id, ranking, terms) if explain else None
        hits.append(Hit(entry, min(1.0, float(ranking.scores[entry.id])), snippet, why))
    return hits


def _passages(page: Ints, ranking: Ranking, terms: Sequence[Term]) -> Mapping[int, int]:
    if not (unscored := sorted(set(page.tolist()).difference(ranking.passages))):
        return ranking.passages
    pool = Pool(np.array(unscored), terms, np.zeros(len(unscored), np.int64))
    return ranking.passages | dict(
        zip(unscored, (pool.best(pool.passage_scores()) - pool.starts).tolist(), strict=True)
    )


def _explanation(note: int, ranking: Ranking, terms: Sequence[Term]) -> dict[str, Any]:
    signals = {
        name: {"value": round(float(ranking.signals[name][note]), 4), "contribution": round(share, 4)}
        for name, share in ranking.shares(note).items()
    }
    zones = {term.label: held for term in reversed(terms) if (held := term.postings.zones_in(note))}
    matches = [{"term": term, "fields": [zone.name.lower() for zone in held]} for term, held in zones.items()][::-1]
    return {"signals": signals, "matches": matches}
