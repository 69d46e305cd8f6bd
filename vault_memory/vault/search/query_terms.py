"""From a query's words to the terms that are scored, with typos mended."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from vault_memory.index.analysis import fold, terms_of, words_of
from vault_memory.index.dates import MONTHS
from vault_memory.index.english import RELATED_TERMS
from vault_memory.index.languages import function_words_for, languages_of
from vault_memory.index.matching import Matcher, Part
from vault_memory.index.postings import LAST_PASSAGE, NOTE_SHIFT, PASSAGE_SHIFT, Mask
from vault_memory.index.query import Text
from vault_memory.index.scoring import Term, rarity
from vault_memory.index.spelling import is_slip_of_the_fingers, nearest_spelling, nearest_word, two_words
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.languages import foreign_notes

_MOST_CORRECTIONS = 4
_MOST_TERMS = 64
_ECHO = 0.4
"""What a word counts for as a part of a longer one, in a vault that also has it alone."""
_COMMON_NAME = 0.02
"""A name is common if this share of the notes holds it."""


def parts_of(wanted: Sequence[Text], matcher: Matcher, *, loose: bool) -> list[Part]:
    """The parts of the wanted texts, each once. `loose` drops function words and takes in irregular forms."""
    parts = list({part.terms or part.word: part for text in wanted for part in matcher.parts(text)}.values())
    if not loose:
        return parts
    idle = function_words_for(" ".join(text.text for text in wanted))
    return [_with_irregular_forms(part) for part in [one for one in parts if _carries_meaning(one.word, idle)] or parts]


def _with_irregular_forms(part: Part) -> Part:
    family = () if part.word.endswith("*") else RELATED_TERMS.get(part.terms[0])
    return part._replace(terms=(*family, *part.terms[1:])) if family else part


def _carries_meaning(word: str, idle: frozenset[str]) -> bool:
    """`IT` and `US` in capitals are names."""
    return fold(word) not in idle or (len(word) > 1 and word.isupper() and word not in ("AND", "OR", "NOT"))


def weighted_terms(parts: Sequence[Part], matcher: Matcher, names: Collection[str]) -> tuple[list[Term], float]:
    """The terms that some note holds, and the weight of those that none does."""
    total = int(np.count_nonzero(matcher.index.stamps))
    terms, absent = list[Term](), 0.0
    for part in parts:
        own, inside = matcher.postings(part.terms), matcher.postings(part.inside) if part.inside else None
        if len(own.notes):
            terms.append(Term(part.word, part.terms, own, rarity(len(own.notes), total), part.word in names))
        if inside and len(inside.notes):
            weight, is_echo = rarity(min(len(own.notes) + len(inside.notes), total), total), bool(len(own.notes))
            terms.append(Term(part.word, part.inside, inside, weight * (_ECHO if is_echo else 1), is_echo=is_echo))
        elif not len(own.notes):
            absent += rarity(1, total + 1)
    if len(terms) > _MOST_TERMS:
        rarest = {term.label for term in sorted(terms, key=lambda term: -term.weight)[:_MOST_TERMS]}
        terms = [term for term in terms if term.label in rarest]
    return terms, absent


def names_in(text: str) -> set[str]:
    """The people, places and products in a sentence, told by their capitals. A title, or German, has too many."""
    if languages_of(text).stemmed == "german":
        return set()
    words = words_of(text)
    capitalised = {word for word in words[1:] if word[0].isupper() and fold(word) not in MONTHS}
    return capitalised if 2 * sum(word[0].isupper() for word in words[1:]) <= len(words) else set()


def subject_of(text: str, matcher: Matcher) -> str:
    """The query without the names that are all over the vault, which would draw its vector to every note of theirs."""
    names, total = names_in(text), int(np.count_nonzero(matcher.index.stamps))
    common = {name for name in names if len(matcher.find(Text(name)).notes) >= max(5, total * _COMMON_NAME)}
    if not common:
        return text
    rest = " ".join(word for word in text.split() if not (own := words_of(word)) or not common.issuperset(own))
    idle = function_words_for(text)
    return rest if any(_carries_meaning(word, idle) for word in words_of(rest)) else text


def corrections_of(
    text: str,
    parts: Sequence[Part],
    matcher: Matcher,
    catalog: Catalog,
    scope: Callable[[], Mask],
    is_word: Callable[[str], bool],
) -> dict[str, str]:
    """What was meant by each word of the query `text` that no note holds, unless `is_word` knows it for a word.

    Of another language than English we know too few words, so there only what could hardly be one is mended.
    """
    absent = [one.word for one in parts if not any(map(len, matcher.notes_with(one)))]
    absent = [word for word in absent if not is_word(word)]
    if not absent:
        return {}
    is_english = not languages_of(text).is_foreign and all(word.isascii() for word in words_of(text))
    visible = scope()
    english, meant = visible & ~foreign_notes(catalog, len(visible)), {}
    for word in absent[:_MOST_CORRECTIONS]:
        meant[word] = _correction(word, matcher, catalog, english) if is_english else None
        if not meant[word] and (near := _correction(word, matcher, catalog, visible)):
            meant[word] = near if is_slip_of_the_fingers(word, near) else None
    corrections = {word: correction for word, correction in meant.items() if correction}
    # Among nonsense, a near miss is chance.
    return corrections if 2 * (len(absent) - len(corrections)) < len(parts) else {}


def corrected(text: str, corrections: Mapping[str, str]) -> str:
    pattern = rf"(?<![^\W_])(?:{'|'.join(map(re.escape, corrections))})(?![^\W_])"
    return re.sub(pattern, lambda found: corrections[found[0]], text) if corrections else text


def _correction(word: str, matcher: Matcher, catalog: Catalog, visible: Mask) -> str | None:
    if not (near := nearest_word(matcher.index, word) or two_words(matcher.index, word)):
        return None
    postings = matcher.find(Text(near))
    places = postings.within(postings.notes[visible[postings.notes]][:1])
    if not len(places) or " " in near:
        return near if len(places) else None
    # What was found may be a stem, so the word is taken as some note spells it.
    note, number = int(places[0]) >> NOTE_SHIFT, int(places[0]) >> PASSAGE_SHIFT & LAST_PASSAGE
    passage, (entry,) = catalog.passage(note, number), catalog.entries([note])
    text = f"{entry.title} {entry.path} {passage.text if passage else ''}"
    spellings = [found.lower() for found in words_of(text) if terms_of(found) == terms_of(near)]
    if exact := [spelling for spelling in spellings if fold(spelling) == near]:
        return exact[0]
    return nearest_spelling(word, spellings) if spellings and terms_of(near) == [near] else near
