"""Dates and durations as the app has them: it counts on the wall clock, and measures a duration from now."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from vault_memory.query.values.dates import UNITS, Date, Duration
from vault_memory.query.values.numbers import number_text, round_half_up

_LETTERS = {"y": "years", "M": "months", "w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
_AMOUNT = re.compile(r"(-?[0-9]{1,15}) ?([A-Za-z]{1,7})")
_ISO_DURATION = re.compile("P{0}Y)?{0}M)?{0}W)?{0}D)?T{0}H)?{0}M)?{0}S)?".format("(?:([0-9]{1,15})"))
_COMPACT_DATE = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})(?:([0-9]{2})([0-9]{2}))?")
_WORDING = (("minutes", "a minute", 45), ("hours", "an hour", 22), ("days", "a day", 26), ("months", "a month", 11))
"""Moment's units, each with its wording for one and the count from which the next unit is used."""
_LONGEST = 200


def parse_date(text: str) -> Date | None:
    """Reads an ISO date, or one such as `20310504` or `203105040915`. February 30 is in March."""
    if found := _COMPACT_DATE.fullmatch(text):
        text = "{}-{}-{}".format(*found.groups()) + (f"T{found[4]}:{found[5]}" if found[4] else "")
    if (date := Date.parse(text)) or text[8:10] not in ("29", "30", "31"):
        return date
    first = Date.parse(f"{text[:8]}01{text[10:]}")
    return first and shifted(first, Duration(days=int(text[8:10]) - 1))


def parse_duration(text: str) -> Duration | None:
    """Reads one whole number and its unit, such as `7d` or `2 weeks`, or an ISO duration with a time part."""
    return _parse_duration(text) if len(text) < _LONGEST else None


@lru_cache(256)
def _parse_duration(text: str) -> Duration | None:
    if found := _AMOUNT.fullmatch(text):
        unit = _LETTERS.get(found[2]) or found[2].removesuffix("s") + "s"
        return Duration(**{unit: float(found[1])}) if unit in _LETTERS.values() else None
    found = _ISO_DURATION.fullmatch(text)
    return Duration(*(float(amount or 0) for amount in found.groups())) if found else None


def shifted(date: Date, duration: Duration) -> Date:
    """Adds as JavaScript's dates do, so a month after January 31 is in March."""
    when, months = date.when, duration.years * 12 + duration.months
    days = duration.weeks * 7 + duration.days + (months - int(months)) * 30
    if months:
        year, month = divmod(when.year * 12 + when.month - 1 + int(months), 12)
        when = when.replace(year, month + 1, 1) + timedelta(when.day - 1)
    clock = duration.clock_milliseconds
    return Date(when + timedelta(days, milliseconds=round(clock)), date.has_time or bool(clock or days % 1))


def between(earlier: Date, later: Date) -> Duration:
    return Duration(0, 0, 0, 0, 0, 0, 0, later.milliseconds - earlier.milliseconds)


def measured(duration: Duration, unit: str, now: Date) -> float:
    """Returns the whole length in one of `Duration`'s units."""
    if (in_months := unit in ("months", "years")) or duration.years or duration.months:
        # One that would end outside the calendar is measured in months and years of a fixed length.
        with suppress(OverflowError, ValueError):
            end = shifted(now, duration).when
            if in_months:
                return _months_between(now.when, end) / (12 if unit == "years" else 1)
            return (end - now.when) / timedelta(milliseconds=UNITS[unit])
    return duration.total_milliseconds / UNITS[unit]


def _months_between(start: datetime, end: datetime) -> float:
    if end.day < start.day:
        return -_months_between(end, start)

    def months_after_end(months: int) -> datetime:
        return Date(end).plus(Duration(months=months)).when

    whole = (start.year - end.year) * 12 + start.month - end.month
    anchor = months_after_end(whole)
    month = abs(months_after_end(whole + (1 if start >= anchor else -1)) - anchor)
    return -(whole + (start - anchor) / month)


def humanized(duration: Duration, now: Date) -> str:
    """Words a duration as Moment does: `a day`, `3 months`."""

    def count(unit: str) -> float:
        return round_half_up(abs(measured(duration, unit, now)))

    if count("seconds") < 45:
        return "a few seconds"
    unit, one = next(((unit, one) for unit, one, most in _WORDING if count(unit) < most), ("years", "a year"))
    return one if count(unit) <= 1 else f"{number_text(count(unit))} {unit}"


def relative(date: Date, now: Date) -> str:
    wording = humanized(between(now, date), now)
    return f"in {wording}" if date > now else f"{wording} ago"
