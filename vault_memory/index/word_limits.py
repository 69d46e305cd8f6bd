"""Bounds on the different words of one note, each of which costs far more to index than another use of a known one."""

from bisect import bisect_right
from itertools import accumulate, filterfalse

from vault_memory.index.analysis import LONGEST_WORD, is_unspaced

MOST_TERMS = 500_000
"""Ten megabytes of prose have about a tenth as many, or nearly as many in Chinese."""
MOST_LETTERS = 1_200_000
"""The most letters in all the different words that are also indexed by their pieces, forms and stems."""
TOO_MANY_TERMS = (
    f"It has over {MOST_TERMS:,} different words, so keywords do not find its text from line {{:,}} on. Split it."
)
TOO_MANY_LETTERS = "It has so many different words that the longer ones are not found by their parts. Split it."


def shortest_words(words: set[str]) -> tuple[set[str], bool]:
    """The shortest words, up to the limit on letters, and whether that leaves any out."""
    if len(words) * LONGEST_WORD <= MOST_LETTERS:
        return words, False
    # A run of Chinese has neither pieces nor forms.
    by_length = sorted(filterfalse(is_unspaced, words), key=len)
    taken = bisect_right(list(accumulate(min(len(word), LONGEST_WORD) for word in by_length)), MOST_LETTERS)
    if taken == len(by_length):
        return set(by_length), False
    return {word for word in by_length[:taken] if len(word) < len(by_length[taken])}, True
