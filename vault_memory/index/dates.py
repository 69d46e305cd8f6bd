"""Dates as people write them, in a query or in a note's name."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from vault_memory.index.postings import Floats, Ints

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_DATE = re.compile(
    rf"""(?<!\d)(?P<y>[12]\d{{3}})[-_./](?P<m>\d\d?)(?:[-_./](?P<d>\d\d?))?(?!\d)
    | \b(?:(?P<before>{_DAY})(?:st|nd|rd|th|\.)?\ (?:of\ )?)?(?P<month>{"|".join(_MONTH_NUMBERS)})\b\.?
      (?:\ (?P<after>{_DAY})(?:st|nd|rd|th)?\b)?(?:,?\ ?(?P<year>[12]\d{{3}})\b)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_MOST = 8
_FADE_DAYS = 7
_EARLY_PENALTY = 3
"""Things are written down after they happen, so a note from before the date fades faster."""
_EPOCH = date(1970, 1, 1).toordinal()


class Mention(NamedTuple):
    year: int | None
    month: int
    day: int | None

    def days(self, year: int) -> tuple[int, int]:
        """The mention's first and last day in this year, as ordinals. Raises ValueError if there is no such date."""
        last = self.day or calendar.monthrange(year, self.month)[1]
        return date(year, self.month, self.day or 1).toordinal(), date(year, self.month, last).toordinal()


def mentions(text: str) -> Iterator[Mention]:
    for found in _DATE.finditer(text):
        year, day = found["y"] or found["year"], found["d"] or found["before"] or found["after"]
        name = (found["month"] or "").lower()
        # Alone, "may", "march" and "jan" are more often something else.
        if year or day or (name in MONTHS and name not in ("may", "march")) or found["month"] == "March":
            month = _MONTH_NUMBERS[name] if name else int(found["m"])
            yield Mention(int(year) if year else None, month, int(day) if day else None)


def day_named(text: str) -> int | None:
    """The ordinal of the first whole date in the text."""
    for mention in mentions(text):
        with suppress(ValueError):
            if mention.year and mention.day:
                return mention.days(mention.year)[0]
    return None


def closeness(wanted: list[Mention], days: Ints) -> Floats:
    """For each day: 1 within a mentioned date, fading to 0 away from it. A date with no year is in any."""
    best = np.zeros(len(days))
    years = (np.unique((days - _EPOCH).astype("datetime64[D]").astype("datetime64[Y]")).astype(int) + 1970).tolist()
    for mention in wanted[:_MOST]:
        for year in [mention.year] if mention.year else years:
            with suppress(ValueError):
                first, last = mention.days(year)
                gap = np.maximum(np.maximum(days - last, (first - days) * _EARLY_PENALTY), 0)
                best = np.maximum(best, np.exp(-gap / _FADE_DAYS))
    return best
