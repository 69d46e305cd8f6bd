"""Writes a date by a Luxon format such as `EEEE, MMMM d, yyyy`, whose letters are not Moment's."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from vault_memory.model.moment_format import format_moment

_PIECE = re.compile(r"'([^']*)'?|(.)\2*+", re.DOTALL)
_SHORTHANDS = {
    "D": "M/d/y",
    "DD": "MMM d, y",
    "DDD": "MMMM d, y",
    "DDDD": "EEEE, MMMM d, y",
    "t": "h:mm a",
    "tt": "h:mm:ss a",
    "ttt": "h:mm:ss a ZZZZ",
    "tttt": "h:mm:ss a ZZZZZ",
    "T": "HH:mm",
    "TT": "HH:mm:ss",
    "TTT": "HH:mm:ss ZZZZ",
    "TTTT": "HH:mm:ss ZZZZZ",
    "f": "D, t",
    "ff": "DD, t",
    "fff": "DDD 'at' t ZZZZ",
    "ffff": "DDDD 'at' t ZZZZZ",
    "F": "D, tt",
    "FF": "DD, tt",
    "FFF": "DDD 'at' ttt",
    "FFFF": "DDDD 'at' tttt",
}
_IN_MOMENT = {
    **{same: same for same in ("s", "ss", "m", "mm", "h", "hh", "H", "HH", "SSS", "W", "WW", "X", "x", "E")},
    **{letter * width: "M" * width for letter in "ML" for width in range(1, 5)},
    **{letter * width: "d" * width for letter in "Ec" for width in (3, 4)},
    "u": "SSS",
    "uu": "SS",
    "uuu": "S",
    "a": "A",
    "c": "E",
    "d": "D",
    "dd": "DD",
    "o": "DDD",
    "ooo": "DDDD",
    "y": "y",
    "yy": "YY",
    "yyyy": "YYYY",
    "yyyyyy": "[00]YYYY",
    "q": "Q",
    "qq": "[0]Q",
    "G": "N",
    "GG": "NNNN",
    "kk": "GG",
    "kkkk": "GGGG",
    "n": "w",
    "nn": "ww",
    "ii": "gg",
    "iiii": "gggg",
    "ZZ": "Z",
    "ZZZ": "ZZ",
}


class Piece(NamedTuple):
    """A run of one character, which may be a token, or the text between single quotes."""

    text: str
    is_quoted: bool


def pieces_of(pattern: str) -> Iterator[Piece]:
    for found in _PIECE.finditer(pattern):
        yield Piece(found[0], False) if found[1] is None else Piece(found[1], True)


@lru_cache(64)
def date_pieces(pattern: str) -> tuple[Piece, ...]:
    """The pieces of a date's format, with shorthands such as `DD` spelled out."""
    found: list[Piece] = []
    for piece in pieces_of(pattern):
        found += date_pieces(_SHORTHANDS[piece.text]) if piece.text in _SHORTHANDS and not piece.is_quoted else [piece]
    return tuple(found)


def format_date(when: datetime, pattern: str) -> str:
    """Writes a date. Letters that are no token stand for themselves, and a time without a zone is local time."""
    return "".join(text if is_quoted else _written(when, text) for text, is_quoted in date_pieces(pattern))


def _written(when: datetime, token: str) -> str:
    if token in _IN_MOMENT:
        return format_moment(when, _IN_MOMENT[token])
    return _OWN[token](when) if token in _OWN else token


def _zoned(when: datetime) -> datetime:
    return when if when.tzinfo else when.astimezone()


def _short_offset(when: datetime) -> str:
    minutes = (_zoned(when).utcoffset() or timedelta()) // timedelta(minutes=1)
    hours, rest = divmod(abs(minutes), 60)
    return f"{'-' if minutes < 0 else '+'}{hours}" + (f":{rest}" if rest else "")


_OWN: dict[str, Callable[[datetime], str]] = {
    "S": lambda when: str(when.microsecond // 1000),
    "Z": _short_offset,
    "GGGGG": lambda _: "A",
    **dict.fromkeys(("MMMMM", "LLLLL"), lambda when: format_moment(when, "MMM")[0]),
    **dict.fromkeys(("EEEEE", "ccccc"), lambda when: format_moment(when, "ddd")[0]),
    # Python knows a zone's abbreviation, and not its long name.
    **dict.fromkeys(("z", "ZZZZ", "ZZZZZ"), lambda when: _zoned(when).tzname() or ""),
}
