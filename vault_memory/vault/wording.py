"""From a query's words to the terms that are scored, with typos mended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vault_memory.index.analysis import fold, terms_of_word, words_of
from vault_memory.index.english import FUNCTION_WORDS, RELATED_TERMS
from vault_memory.index.matching import Matcher, Part
from vault_memory.index.postings import LAST_PASSAGE, NOTE_SHIFT, PASSAGE_SHIFT, Mask
from vault_memory.index.query import Text
from vault_memory.index.scoring import Term, rarity
from vault_memory.index.spelling import nearest_spelling, nearest_word
from vault_memory.vault.catalog import Catalog

_MOST_CORRECTIONS = 4
_MOST_TERMS = 64


@dataclass(frozen=True)
class Wording:
    terms: list[Term]
    corrections: dict[str, str]
    """For words that no note holds."""
    unknown_share: float
    """Of the words that carry meaning, those that no note holds even when mended."""

    def corrected(self, query: str) -> str:
        for typed, meant in self.corrections.items():
            query = re.sub(rf"(?<![^\W_]){re.escape(typed)}(?![^\W_])", meant.replace("\\", ""), query)
        return query


def wording_of(wanted: Sequence[Text], matcher: Matcher, catalog: Catalog, visible: Mask, *, loose: bool) -> Wording:
    """`loose` drops function words, takes in irregular forms, and scores a mended word in place of its typo."""
    parts = list({part.terms or part.word: part for text in wanted for part in matcher.parts(text)}.values())
    if loose:
        parts = [part for part in parts if _carries_meaning(part.word)] or parts
        parts = [part._replace(terms=_family(part)) for part in parts]
    absent = [part for part in parts if not len(matcher.postings(part.terms).places)]
    corrections = {
        part.word: meant
        for part in absent[:_MOST_CORRECTIONS]
        if (meant := _correction(part.word, matcher, catalog, visible))
    }
    total = int(np.count_nonzero(matcher.index.stamps))
    terms = []
    for part in parts:
        spellings = tuple(terms_of_word(corrections[part.word])) if loose and part.word in corrections else part.terms
        if len((postings := matcher.postings(spellings)).places):
            terms.append(Term(part.word, spellings, postings, rarity(len(postings.notes), total)))
    if len(terms) > _MOST_TERMS:
        rarest = {term.label for term in sorted(terms, key=lambda term: -term.weight)[:_MOST_TERMS]}
        terms = [term for term in terms if term.label in rarest]
    return Wording(terms, corrections, (len(absent) - len(corrections)) / max(len(parts), 1))


def _carries_meaning(word: str) -> bool:
    """`IT` and `US` in capitals are names."""
    return fold(word) not in FUNCTION_WORDS or (len(word) > 1 and word.isupper() and word not in ("AND", "OR", "NOT"))


def _family(part: Part) -> tuple[str, ...]:
    return tuple(RELATED_TERMS.get(part.terms[0], part.terms)) if len(part.terms) == 1 else part.terms


def _correction(word: str, matcher: Matcher, catalog: Catalog, visible: Mask) -> str | None:
    if not (near := nearest_word(matcher.index, word)):
        return None
    (term,) = terms_of_word(near)
    places = matcher.index.postings(term).places
    places = places[visible[places >> NOTE_SHIFT]]
    if not len(places):
        return None
    # What was found may be a stem, so the word is taken as some note spells it.
    note, number = int(places[0]) >> NOTE_SHIFT, int(places[0]) >> PASSAGE_SHIFT & LAST_PASSAGE
    passage, (entry,) = catalog.passage(note, number), catalog.entries([note])
    text = f"{entry.title} {entry.path} {passage.text if passage else ''}"
    spellings = [found.lower() for found in words_of(text) if terms_of_word(found) == [term]]
    stem_only = near == term and spellings and near not in map(fold, spellings)
    return nearest_spelling(word, spellings) if stem_only else next((s for s in spellings if fold(s) == near), near)
