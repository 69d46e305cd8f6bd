"""How names and lines compare, and how things are counted in words."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import Literal

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# Combining marks are among the characters that are not of words, but for two that only NFKC makes into marks.
_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})")
_SHORT = 256


def normalized(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so one longer than any script needs goes in pieces."""
    if len(text) <= _SHORT or text.isascii():
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, piece) for piece in _MARKS.split(text))


def nfc(text: str) -> str:
    return normalized("NFC", text)


def caseless(text: str) -> str:
    """The form in which names, tags and headings compare when case does not matter."""
    return text.lower() if text.isascii() else nfc(text.casefold())


def lines_of(text: str) -> list[str]:
    """Lines with their endings, as an editor counts them: `str.splitlines` also breaks at form feeds and U+2028."""
    return _LINE.findall(text)


def first_lines(text: str, count: int) -> list[str]:
    """Returns the first `count` lines, split as `lines_of` splits them."""
    return [line[0] for line in islice(_LINE.finditer(text), count)]


def encodable(text: str) -> str:
    """Returns the text with `?` for each lone surrogate, such as a file's name that is not UTF-8 leaves in it."""
    return text.encode(errors="replace").decode()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def abridged(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many others there are: "a, b and 7 more"."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
