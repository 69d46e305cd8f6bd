"""Counts a duration in other units, and words it.

Luxon takes four weeks for a month, so that 29 days become 31. Here only what is given in months is counted in them.
"""

import math
from collections.abc import Collection
from datetime import timedelta

from vault_memory.query.dataview.luxon.formats import pieces_of
from vault_memory.query.values.dates import UNITS, Date, Duration

_LETTERS = dict(zip("yMwdhmsS", UNITS, strict=True))


class Elapsed(Duration):
    """The time between two dates in the calendar's years, months and days, which still knows how many days that is."""

    exact: Duration


def elapsed(start: Date, end: Date) -> Elapsed:
    sign = -1 if end < start else 1
    start, end = sorted((start, end))
    months = (end.when.year - start.when.year) * 12 + end.when.month - start.when.month
    months -= start.plus(Duration(months=months)) > end
    days = (end.when - start.when) // timedelta(1)
    rest = end.milliseconds - start.plus(Duration(days=days)).milliseconds
    in_months = (start.plus(Duration(months=months)).when - start.when).days
    found = Elapsed(*normalized(Duration(months=months, days=days - in_months, milliseconds=rest)).times(sign))
    found.exact = Duration(days=days, milliseconds=rest).times(sign)
    return found


def exact(duration: Duration) -> Duration:
    """Returns the time between two dates in days, and any other duration as it is."""
    return duration.exact if isinstance(duration, Elapsed) else duration


def counted_in(duration: Duration, unit: str) -> float:
    """Returns the whole duration in one unit, with its fraction."""
    if unit not in ("years", "months"):
        return exact(duration).total_milliseconds / UNITS[unit]
    months, rest = _months_and_rest(duration)
    return months / (12 if unit == "years" else 1) + rest / UNITS[unit]


def normalized(duration: Duration) -> Duration:
    """Carries each unit into the next: 90 minutes are an hour and 30 minutes."""
    months, rest = _months_and_rest(duration)
    whole = math.trunc(months)
    rest += (months - whole) * UNITS["months"]
    if whole * rest < 0:
        whole, rest = _divided(whole * UNITS["months"] + rest, UNITS["months"])
    return Duration(*_divided(whole, 12), **_spread(rest, Duration._fields[2:]))


def duration_text(duration: Duration) -> str:
    """Words a duration as `1 hour, 30 minutes`."""
    amounts = ((round(amount, 3), unit) for amount, unit in zip(normalized(duration), UNITS, strict=True))
    words = (
        f"{f'{amount:,.3f}'.rstrip('0').rstrip('.')} {unit[:-1] if abs(amount) == 1 else unit}"
        for amount, unit in amounts
        if amount
    )
    return ", ".join(words) or "0 seconds"


def format_duration(duration: Duration, pattern: str) -> str:
    """Writes a duration in the units that the pattern's letters name, each padded to as many digits as it has."""
    pieces = [(text, None if is_quoted else _LETTERS.get(text[0])) for text, is_quoted in pieces_of(pattern)]
    amounts = _in_units(duration, {unit for _, unit in pieces if unit})
    return "".join(_padded(amounts[unit], len(text)) if unit else text for text, unit in pieces)


def _in_units(duration: Duration, units: Collection[str]) -> dict[str, float]:
    if "years" not in units and "months" not in units:
        return _spread(exact(duration).total_milliseconds, units)
    months, rest = _months_and_rest(normalized(duration))
    if not months and not isinstance(duration, Elapsed):
        return _spread(rest, units)
    years, months = _divided(months, 12) if "years" in units else (0, months)
    if "months" not in units:
        rest += months * UNITS["months"]
    return _spread(rest, {*units} - {"years", "months"}) | {"years": years, "months": months}


def _months_and_rest(duration: Duration) -> tuple[float, float]:
    return duration.years * 12 + duration.months, Duration(0, 0, *duration[2:]).total_milliseconds


def _spread(milliseconds: float, units: Collection[str]) -> dict[str, float]:
    amounts: dict[str, float] = {}
    milliseconds = round(milliseconds, 3)
    for unit, length in UNITS.items():
        if unit in units:
            amounts[unit], milliseconds = (milliseconds, 0) if length == 1 else _divided(milliseconds, length)
    return amounts


def _divided(amount: float, size: float) -> tuple[int, float]:
    """Returns the quotient and the remainder, which both have the sign of `amount`."""
    whole = math.trunc(amount / size)
    return whole, amount - whole * size


def _padded(amount: float, digits: int) -> str:
    return "-" * (amount <= -1) + str(abs(math.trunc(amount))).zfill(digits)
