"""The word that a typo was meant to be."""

from itertools import groupby
from string import ascii_lowercase

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vault_memory.index.analysis import fold, is_unspaced, terms_of_word
from vault_memory.index.keyword import KeywordIndex

_SHORTEST, _LONG = 4, 8
_MOST_TRIED = 20


def is_slip_of_the_fingers(typed: str, meant: str) -> bool:
    """Whether two letters are swapped, or one is doubled or is not. Other slips often give a real word."""
    typed, meant = fold(typed), fold(meant)
    is_swap = sorted(typed) == sorted(meant) or _undoubled(typed) == _undoubled(meant)
    return len(typed) >= _LONG and is_swap and OSA.distance(typed, meant) == 1


def _undoubled(word: str) -> list[str]:
    return [letter for letter, _ in groupby(word)]


def nearest_word(index: KeywordIndex, word: str) -> str | None:
    """The commonest indexed word or stem one slip away from `word`, or two if it is long."""
    typed = fold(word)
    if len(typed) < _SHORTEST or not typed.isalpha() or is_unspaced(word):
        return None
    # Only words that start with one of its first two letters are read, which keeps a large vocabulary cheap.
    known = set().union(*(index.terms_starting(first) | index.forms_starting(first) for first in set(typed[:2])))
    slips = 2 if len(typed) >= _LONG else 1
    near = process.extract(typed, list(known), scorer=OSA.distance, score_cutoff=slips, limit=None)
    closest = sorted((distance, candidate) for candidate, distance, _ in near if " " not in candidate)[:_MOST_TRIED]
    if not closest and typed.isascii():
        closest = [(1, letter + rest) for letter in ascii_lowercase for rest in (typed, typed[1:])]
    found = [
        (distance, -notes, abs(len(candidate) - len(typed)), candidate)
        for distance, candidate in closest
        if (notes := len(index.postings(terms_of_word(candidate)[0]).notes))
    ]
    return min(found)[-1] if found else None


def nearest_spelling(word: str, spellings: list[str]) -> str:
    return min(spellings, key=lambda spelling: (OSA.distance(fold(word), fold(spelling)), spelling))


def two_words(index: KeywordIndex, word: str) -> str | None:
    """`word` with the space that some note has in it: `road trip` for `roadtrip`."""
    typed = fold(word)
    for at in range(3, len(typed) - 2) if typed.isalpha() and len(typed) < 30 and not is_unspaced(word) else ():
        first = index.postings(terms_of_word(typed[:at])[0])
        if len(first.notes) and len(first.followed_by(index.postings(terms_of_word(typed[at:])[0]), 1).places):
            return f"{typed[:at]} {typed[at:]}"
    return None
