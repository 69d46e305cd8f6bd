"""Dates in local time, durations, and the arithmetic between them."""

import calendar
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

_ISO = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
    r"(?P<time>[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9})?)?(?:Z|[-+][0-9]{2}(?::?[0-9]{2})?)?)?"
)
SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000


class Duration(NamedTuple):
    """A length of time in the units that it was given in, since months and days differ in length."""

    years: float = 0
    months: float = 0
    weeks: float = 0
    days: float = 0
    hours: float = 0
    minutes: float = 0
    seconds: float = 0
    milliseconds: float = 0

    @property
    def clock_milliseconds(self) -> float:
        """The length of the units that are shorter than a day."""
        return self.hours * HOUR + self.minutes * MINUTE + self.seconds * SECOND + self.milliseconds

    @property
    def total_milliseconds(self) -> float:
        """The whole length, with a year of 365 days and a month of 30."""
        return (self.years * 365 + self.months * 30 + self.weeks * 7 + self.days) * DAY + self.clock_milliseconds

    def plus(self, other: "Duration") -> "Duration":
        return Duration(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def times(self, factor: float) -> "Duration":
        return Duration(*(amount * float(factor) for amount in self))


UNITS = {unit: Duration(**{unit: 1}).total_milliseconds for unit in Duration._fields}
"""The length of each unit in milliseconds, longest first."""


@dataclass(frozen=True, slots=True, order=True)
class Date:
    """A day or an instant. `when` is local time with no zone, and a day equals its own midnight."""

    when: datetime
    has_time: bool = field(default=True, compare=False)

    @classmethod
    def at(cls, seconds: float) -> "Date":
        """Makes the date of a Unix time, to the millisecond."""
        whole, milliseconds = divmod(round(seconds * 1000), 1000)
        return cls(datetime.fromtimestamp(whole).replace(microsecond=milliseconds * 1000))  # noqa: DTZ006

    @classmethod
    def parse(cls, text: str) -> "Date | None":
        """Reads an ISO day, with or without a time and a zone. Anything else gives None."""
        if not (found := _ISO.fullmatch(text)):
            return None
        try:
            when = datetime.fromisoformat(text)
            when = when.astimezone().replace(tzinfo=None) if when.tzinfo else when
        except (ValueError, OverflowError, OSError):
            return None
        return cls(when.replace(microsecond=when.microsecond // 1000 * 1000), bool(found["time"]))

    @property
    def milliseconds(self) -> float:
        """The time since the Unix epoch."""
        return _since_epoch(self.when)

    @property
    def day(self) -> "Date":
        return Date(self.when.replace(hour=0, minute=0, second=0, microsecond=0), has_time=False)

    def plus(self, duration: Duration) -> "Date":
        """Adds months and days on the calendar, and the rest on the clock. A day that a month lacks is its last."""
        months, part_of_month = _split(duration.years * 12 + duration.months)
        days, part_of_day = _split(duration.weeks * 7 + duration.days + part_of_month * 30)
        when = self.when
        if months:
            year, month = divmod(when.year * 12 + when.month - 1 + months, 12)
            when = when.replace(year, month + 1, min(when.day, calendar.monthrange(year, month + 1)[1]))
        when += timedelta(days)
        if clock := duration.clock_milliseconds + part_of_day * DAY:
            return Date.at(when.timestamp() + clock / 1000)
        return Date(when, self.has_time)

    def __str__(self) -> str:
        if not self.has_time:
            return self.when.date().isoformat()
        return self.when.isoformat(timespec="milliseconds" if self.when.microsecond else "seconds")


@lru_cache(2**16)
def _since_epoch(when: datetime) -> float:
    return float(round(when.timestamp() * 1000))


def _split(amount: float) -> tuple[int, float]:
    return int(amount), amount - int(amount)
