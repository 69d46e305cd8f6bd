"""What a word is found by besides its term: its stem in its own language, and the words inside it.

Each is indexed at the word's own places, under a term that holds a space, which no word's does.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

import regex

from vault_memory.index.analysis import LONGEST_WORD, fold, is_latin, stem_in, terms_of_word
from vault_memory.index.languages import function_words

COMPOUNDING = frozenset(("danish", "dutch", "finnish", "german", "hungarian", "norwegian", "swedish"))
"""The languages that write a compound as one word."""
LEAST_PART, LEAST_REST = 4, 3
"""The fewest letters that a compound has in the part that is sought, and beside that part."""
BACKWARDS = "\0"
"""It starts the form that spells a long word from its end, by which the last part of a compound is looked up."""
_PIECE = "piece"
_PIECES = regex.compile(r"\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+")
_VERSION = regex.compile(r"[vV](\d+)")


def piece_term(term: str) -> str:
    """What a word is indexed by where it is a piece of an identifier."""
    return f"{term} {_PIECE}"


def stem_term(word: str, language: str) -> str:
    return f"{stem_in(language, word[:LONGEST_WORD])} {language}"


@lru_cache(maxsize=20_000)
def _piece_terms(word: str) -> tuple[str, ...]:
    """The terms of the pieces of `loadKilnSchedule` or `v2`. Random letters and digits give none."""
    if version := _VERSION.fullmatch(word):
        return (piece_term(version[1]),)
    pieces = _PIECES.findall(word[:LONGEST_WORD])
    if len(pieces) < 2 or len(word) < 3 * len(pieces):
        return ()
    return tuple(piece_term(terms_of_word(piece)[0]) for piece in pieces if len(piece) > 1)


def further_terms(word: str, languages: Collection[str] = ()) -> tuple[str, ...]:
    is_plain = word.isalpha() and (word.islower() or word.istitle())
    pieces = () if is_plain else _piece_terms(word)
    return (*pieces, *[stem_term(word, one) for one in languages if has_stem(word, one)]) if languages else pieces


def terms_by_further(words: Collection[str], languages: Sequence[str]) -> dict[str, set[str]]:
    """Each further term of these words, with the words' own terms."""
    found = defaultdict(set)
    # Most words are in lower case, and without a language those have none.
    for word in words if languages else [word for word in words if not (word.islower() and word.isalpha())]:
        for further in further_terms(word, languages):
            found[further].add(terms_of_word(word)[0])
    return found


def has_stem(word: str, language: str) -> bool:
    return is_latin(word) and fold(word) not in function_words(language)


def backward_forms(word: str, language: str) -> set[str]:
    """The forms of a long word. Each spells the word or its stem from the end, and then gives the term to look up."""
    if language not in COMPOUNDING or not LEAST_PART + LEAST_REST <= len(word) <= LONGEST_WORD or not is_latin(word):
        return set()
    term = stem_term(word, language)
    return {f"{BACKWARDS}{spelled[::-1]} {term}" for spelled in (fold(word), term.partition(" ")[0])}


def languages_among(terms: Collection[str]) -> set[str]:
    return {term.partition(" ")[2] for term in terms} - {"", _PIECE}
