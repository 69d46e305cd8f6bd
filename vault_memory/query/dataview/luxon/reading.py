"""Reads a date that is written by a Luxon format."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import regex

from vault_memory.model.moment_format import MONTHS, WEEKDAYS
from vault_memory.query.dataview.luxon.formats import date_pieces

_LONGEST = 200
_CENTURY_TURNS = 60
_DIGITS = {
    **dict.fromkeys(("M", "L", "d", "H", "h", "m", "s", "q", "W", "uu"), "1,2"),
    **dict.fromkeys(("MM", "LL", "dd", "HH", "hh", "mm", "ss", "qq", "WW"), "2"),
    "y": "1,6",
    "yy": "2,4",
    "yyyy": "4",
    "yyyyy": "4,6",
    "yyyyyy": "6",
    "kk": "2,4",
    "kkkk": "4",
    "o": "1,3",
    "ooo": "3",
    "S": "1,3",
    "SSS": "3",
    "u": "1,9",
    "uuu": "1",
    "E": "1",
    "c": "1",
}
_WORDS = {
    **dict.fromkeys(("MMM", "LLL"), tuple(name[:3].lower() for name in MONTHS)),
    **dict.fromkeys(("MMMM", "LLLL"), tuple(name.lower() for name in MONTHS)),
    **dict.fromkeys(("EEE", "ccc"), tuple(name[:3].lower() for name in WEEKDAYS)),
    **dict.fromkeys(("EEEE", "cccc"), tuple(name.lower() for name in WEEKDAYS)),
    "a": ("am", "pm"),
    "G": ("ad",),
    "GG": ("anno domini",),
}
_PATTERNS = {
    **{token: f"[0-9]{{{count}}}" for token, count in _DIGITS.items()},
    **{token: "|".join(words) for token, words in _WORDS.items()},
    **dict.fromkeys(("Z", "ZZ", "ZZZ"), "[+-][0-9]{1,2}(?::?[0-9]{2})?"),
    "z": "[a-z_]+(?:/[a-z_+-]+)*",
}
_SAME_UNIT = {"L": "M", "c": "E", "h": "H"}
_UNITS = "yMdHmsS"
_OFFSET = re.compile(r"([+-])([0-9]{1,2}?):?([0-9]{2})?")


def read_date(text: str, pattern: str, now: datetime) -> datetime | None:
    """Returns the date, or None. Units above the format's are taken from `now`, and those below are at their least."""
    if len(text) > _LONGEST or len(pattern) > _LONGEST:
        return None
    tokens: list[str] = []
    parts: list[str] = []
    for piece, is_quoted in date_pieces(pattern):
        is_token = piece in _PATTERNS and not is_quoted
        tokens += [piece] * is_token
        parts.append(f"({_PATTERNS[piece]})" if is_token else regex.escape(piece))
    try:
        found = regex.fullmatch("".join(parts), text, regex.IGNORECASE, timeout=0.05)
        return _date(dict(zip(tokens, found.groups(), strict=True)), now) if found else None
    except (ValueError, OverflowError, TimeoutError):
        return None


def zone_named(name: str) -> tzinfo:
    """The zone of an offset such as `+2` or `-05:30`, or of a name such as `Europe/Paris`. Raises ValueError."""
    if offset := _OFFSET.fullmatch(name):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-ahead if offset[1] == "-" else ahead)
    try:
        return ZoneInfo(name)
    except (KeyError, OSError) as error:
        raise ValueError(name) from error


def _date(texts: dict[str, str], now: datetime) -> datetime:
    zone = next((zone_named(text) for token, text in texts.items() if token[0] in "Zz"), None)
    stated = {
        _SAME_UNIT.get(token[0], token[0]): _number(token, text)
        for token, text in texts.items()
        if token[0] not in "Zz"
    }
    if "q" in stated:
        stated["M"] = stated["q"] * 3 - 2
    if "u" in stated:
        stated["S"] = stated["u"]
    if "a" in stated and stated.get("H", 13) <= 12:
        stated["H"] = stated["H"] % 12 + 12 * (stated["a"] - 1)
    first = next((at for at, unit in enumerate(_UNITS) if unit in stated), len(_UNITS))
    first = min(first, 3) if stated.keys() & set("kWEo") else first
    current, least = (*now.timetuple()[:6], 0), (1, 1, 1, 0, 0, 0, 0)
    units = [stated.get(unit, current[at] if at < first else least[at]) for at, unit in enumerate(_UNITS)]
    hour, minute, second, millisecond = units[3:]
    return datetime.combine(_day(stated, date(*units[:3])), time(hour, minute, second, millisecond * 1000), zone)


def _day(stated: dict[str, int], day: date) -> date:
    if stated.keys() & set("kW") or ("E" in stated and not stated.keys() & set("yMdo")):
        year, week, _ = day.isocalendar()
        week = stated.get("W", 1 if "k" in stated else week)
        if stated.keys() & set("yMdo"):
            raise ValueError("A week and a calendar date do not mix.")
        return date.fromisocalendar(stated.get("k", year), week, stated.get("E", 1))
    if "o" in stated:
        year, day = day.year, date(day.year, 1, 1) + timedelta(stated["o"] - 1)
        if day.year != year:
            raise ValueError("The year has no such day.")
    if stated.get("E", day.isoweekday()) != day.isoweekday():
        raise ValueError("That date is another day of the week.")
    return day


def _number(token: str, text: str) -> int:
    if token in _WORDS:
        return _WORDS[token].index(text.lower()) + 1
    if token[0] == "u":
        return int(text.ljust(3, "0")[:3])
    if token in ("yy", "kk") and int(text) < 100:
        return int(text) + (1900 if int(text) > _CENTURY_TURNS else 2000)
    return int(text)
