"""Token counts with no tokenizer, a little on the high side.

A text is split into words and runs of signs, as byte-level tokenizers split it. Each is then spelled, longest match
first, with the tokens that GPT-2, SmolLM2 and XLM-R all have. A character that is not among them costs its bytes, and
a text has one more token for its start or for the line break that joins it to another.

The byte-level tokenizers do worse than this spelling on rare words and better on runs of signs. They have a price of
their own, and the higher of the two sums counts.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import regex

VOCABULARY = Path(__file__).with_name("tokens.txt")
"""Written by `python -m tests.benchmarks.tokens`.

A line is a token: a digit that says how many characters it shares with the token before it, and then the rest.
After an empty line come the runs of signs that are one token for the byte-level tokenizers alone.
"""

_WHOLE = 16
"""Prices are in sixteenths of a token."""
_FRAGMENT = 4
"""The surcharge on a short fragment of a rare word, which byte-level tokenizers often spell in a longer way."""
_SHORT, _FREE_PARTS = 3, 2
_PIECES = re.compile(r"(?s)'(?:[stmd]|re|ve|ll)| ?[^\W\d_]{1,64}| ?(?:[^\w\s]|_){1,64}|.")
_SENTENCES = re.compile(r"(?s).*(?:[.!?][\"')”’]?(?=\s)|[。！？](?=.)|\S(?=[ \t]*[\r\n]))")
_WORDS = re.compile(r"(?s).*\S(?=\s)")
_LONGEST_WORD = 40


def _unpacked(lines: str) -> Iterator[str]:
    token = ""
    for line in lines.splitlines():
        yield (token := token[: int(line[0])] + line[1:])


@cache
def _vocabulary() -> tuple[dict[str, bool], frozenset[str]]:
    """Every start of a shared token with whether it is a token itself, and the runs of signs."""
    shared, signs = (frozenset(_unpacked(part)) for part in VOCABULARY.read_text(encoding="utf-8").split("\n\n"))
    starts = {token[:end]: False for token in shared for end in range(1, len(token))}
    return starts | dict.fromkeys(shared, True), signs


@lru_cache(maxsize=4096)
def _most_tokens(character: str) -> int:
    """Returns the most that a character can cost: its bytes, or the characters that NFKC makes of it."""
    return max(len(character.encode(errors="surrogatepass")), len(unicodedata.normalize("NFKC", character)))


@lru_cache(maxsize=16384)
def _price(piece: str) -> tuple[int, int]:
    """The price of its spelling, and its price for the byte-level tokenizers."""
    starts, signs = _vocabulary()
    price = surcharge = parts = at = 0
    while at < len(piece):
        size = 0
        for end in range(at + 1, len(piece) + 1):
            if (whole := starts.get(piece[at:end])) is None:
                break
            if whole:
                size = end - at
        # A space can merge with the first byte of the next character, whose other bytes then stand alone.
        if not size or (at == 1 and piece[0] == " " and not piece[1].isascii()):
            price += _WHOLE * _most_tokens(piece[at])
            size = 1
        else:
            price += _WHOLE
            surcharge += _FRAGMENT * (parts >= _FREE_PARTS and size <= _SHORT and piece[at].isalpha())
        parts += 1
        at += size
    return price, _WHOLE if piece in signs else price + surcharge


def count_tokens(text: str) -> int:
    """Estimates a text's tokens. The empty text has none, and half a word can count more than the whole word does."""
    spelled = byte_level = 0
    for found in _PIECES.finditer(text):
        one, other = _price(found[0])
        spelled, byte_level = spelled + one, byte_level + other
    return 1 + -(-max(spelled, byte_level) // _WHOLE) if text else 0


def _fitting(text: str, tokens: int) -> int:
    """Returns how many characters from the start of the text fit in so many tokens."""
    spelled = byte_level = (tokens - 1) * _WHOLE
    for found in _PIECES.finditer(text):
        piece = found[0]
        while (price := _price(piece))[0] > spelled or price[1] > byte_level:
            piece = piece[:-1]
        if piece != found[0]:
            return found.start() + len(piece)
        spelled, byte_level = spelled - price[0], byte_level - price[1]
    return len(text)


def _cut(text: str, end: int) -> str:
    if found := _SENTENCES.match(text, end // 2, end + 1) or _WORDS.match(text, max(0, end - _LONGEST_WORD), end + 1):
        return text[: found.end()]
    return "".join(regex.findall(r"\X", text[: end + 1])[:-1])


def head_within(text: str, tokens: int) -> str:
    """The text if it fits, or else its longest start that does, which may be empty.

    It ends at a sentence or line if that keeps half of what fits, or else at a word, or else at a whole character.
    """
    if tokens < 2:
        return ""
    if (end := _fitting(text, tokens)) == len(text):
        return text
    head = _cut(text, end)
    while count_tokens(head) > tokens:
        head = _cut(text, len(head) - 1)
    return head
