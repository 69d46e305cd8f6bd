"""Writes a date and time by a Moment.js format such as `dddd, MMMM Do YYYY`, as Obsidian does in English."""

import calendar
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

# The standard library's names follow the process's locale.
MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
"""The names are in the order of `date.weekday()`."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SHORTHANDS = {
    "LT": "h:mm A",
    "LTS": "h:mm:ss A",
    "L": "MM/DD/YYYY",
    "l": "M/D/YYYY",
    "LL": "MMMM D, YYYY",
    "ll": "MMM D, YYYY",
    "LLL": "MMMM D, YYYY h:mm A",
    "lll": "MMM D, YYYY h:mm A",
    "LLLL": "dddd, MMMM D, YYYY h:mm A",
    "llll": "ddd, MMM D, YYYY h:mm A",
}

_Number = Callable[[datetime], int]
_Writer = Callable[[datetime], str]


def format_moment(when: datetime, pattern: str) -> str:
    """`when` as `pattern` writes it. Text in square brackets, and a token after a backslash, stand for themselves.

    A time without a zone is this computer's local time. An empty pattern gives ISO 8601 with the offset.
    """

    def written(found: re.Match[str]) -> str:
        if found["token"] and not found["escaped"]:
            return _TOKENS[found["token"]](when)
        return found["token"] or found["bracketed"] or ""

    return _PIECE.sub(written, pattern or "YYYY-MM-DDTHH:mm:ssZ")


def _day_of_year(when: datetime) -> int:
    return when.timetuple().tm_yday


def _days_since_sunday(when: datetime) -> int:
    return when.isoweekday() % 7


def _locale_week(when: datetime) -> tuple[int, int]:
    """The week's year and number. Weeks start on Sunday and the first holds January 1, so its Saturday decides."""
    saturday = _day_of_year(when) + 6 - _days_since_sunday(when)
    if saturday > 365 + calendar.isleap(when.year):
        return when.year + 1, 1
    return when.year, (saturday + 6) // 7


def _zoned(when: datetime) -> datetime:
    return when if when.tzinfo else when.astimezone()


def _offset(when: datetime, separator: str) -> str:
    minutes = round((_zoned(when).utcoffset() or timedelta()) / timedelta(minutes=1))
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}{separator}{abs(minutes) % 60:02}"


def _padded(number: _Number, width: int) -> _Writer:
    return lambda when: str(number(when)).zfill(width)


def _ordinal(number: _Number) -> _Writer:
    def write(when: datetime) -> str:
        value = number(when)
        suffix = "th" if value % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
        return f"{value}{suffix}"

    return write


def _counted(token: str, number: _Number) -> dict[str, _Writer]:
    """Returns the three tokens that write a number: bare, in two digits and as an ordinal."""
    return {token: _padded(number, 1), token * 2: _padded(number, 2), f"{token}o": _ordinal(number)}


def _clock(token: str, number: _Number) -> dict[str, _Writer]:
    return {token: _padded(number, 1), token * 2: _padded(number, 2)}


def _years(token: str, year: _Number) -> dict[str, _Writer]:
    return {
        token * 2: _padded(lambda when: year(when) % 100, 2),
        token * 4: _padded(year, 4),
        token * 5: _padded(year, 5),
    }


def _fraction(digits: int) -> _Writer:
    """Moment keeps milliseconds, so further digits are zeros."""
    return lambda when: f"{when.microsecond // 1000:03}".ljust(digits, "0")[:digits]


def _shorthand(pattern: str) -> _Writer:
    return lambda when: format_moment(when, pattern)


_TOKENS: dict[str, _Writer] = {
    "Y": _padded(lambda when: when.year, 4),
    **_years("Y", lambda when: when.year),
    "YYYYYY": lambda when: f"+{when.year:06}",
    **{"y" * width: _padded(lambda when: when.year, width) for width in range(1, 5)},
    "yo": _ordinal(lambda when: when.year),
    **dict.fromkeys(("N", "NN", "NNN", "NNNNN"), lambda _: "AD"),
    "NNNN": lambda _: "Anno Domini",
    "Q": lambda when: str((when.month + 2) // 3),
    "Qo": _ordinal(lambda when: (when.month + 2) // 3),
    **_counted("M", lambda when: when.month),
    "MMM": lambda when: MONTHS[when.month - 1][:3],
    "MMMM": lambda when: MONTHS[when.month - 1],
    **_counted("w", lambda when: _locale_week(when)[1]),
    **_years("g", lambda when: _locale_week(when)[0]),
    **_counted("W", lambda when: when.isocalendar().week),
    **_years("G", lambda when: when.isocalendar().year),
    **_counted("D", lambda when: when.day),
    "DDD": _padded(_day_of_year, 1),
    "DDDD": _padded(_day_of_year, 3),
    "DDDo": _ordinal(_day_of_year),
    **dict.fromkeys(("d", "e"), _padded(_days_since_sunday, 1)),
    "do": _ordinal(_days_since_sunday),
    "dd": lambda when: WEEKDAYS[when.weekday()][:2],
    "ddd": lambda when: WEEKDAYS[when.weekday()][:3],
    "dddd": lambda when: WEEKDAYS[when.weekday()],
    "E": lambda when: str(when.isoweekday()),
    "A": lambda when: "AM" if when.hour < 12 else "PM",
    "a": lambda when: "am" if when.hour < 12 else "pm",
    **_clock("H", lambda when: when.hour),
    **_clock("h", lambda when: when.hour % 12 or 12),
    **_clock("k", lambda when: when.hour or 24),
    **_clock("m", lambda when: when.minute),
    **_clock("s", lambda when: when.second),
    **{"S" * digits: _fraction(digits) for digits in range(1, 10)},
    # Without its time zone plugin, Moment has no name for the local zone.
    **dict.fromkeys(("z", "zz"), lambda _: ""),
    "Z": lambda when: _offset(when, ":"),
    "ZZ": lambda when: _offset(when, ""),
    "X": lambda when: str((_zoned(when) - _EPOCH) // timedelta(seconds=1)),
    "x": lambda when: str((_zoned(when) - _EPOCH) // timedelta(milliseconds=1)),
    **{token: _shorthand(pattern) for token, pattern in _SHORTHANDS.items()},
}
_PIECE = re.compile(
    rf"\[(?P<bracketed>[^\[]*)\]|(?P<escaped>\\)?(?P<token>{'|'.join(sorted(_TOKENS, key=len, reverse=True))})|\\"
)
