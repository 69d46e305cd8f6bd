"""The Tasks plugin's rules in words, such as `every 2 weeks on Friday`, and the next day that one gives."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Literal

from dateutil import parser, rrule
from dateutil.relativedelta import relativedelta

from vault_memory.model.moment_format import MONTHS, WEEKDAYS

_LONGEST = 300
_RULE = re.compile(
    r"every (?:(?P<interval>[1-9][0-9]{0,3}|other) )?(?:(?P<unit>day|week|month|year)s?\b)?(?P<days>.*?)"
    r"(?: until (?P<until>.+?))?(?P<when_done> when done)?"
)
_FREQUENCIES: dict[str, Literal[0, 1, 2, 3]] = {
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
_NUMBER = re.compile(r"([1-9]|[12][0-9]|3[01])(?:st|nd|rd|th)?")
_FILLERS = ("on", "the", "in", "of")
_SEPARATORS = (",", "and")


@dataclass
class Recurrence:
    """A rule as read. With `when_done`, it counts from the day of the tick and not from the task's own date."""

    unit: str
    interval: int
    when_done: bool
    until: date | None
    months: list[int] = field(default_factory=list)
    month_days: list[int] = field(default_factory=list)
    weekdays: list[rrule.weekday] = field(default_factory=list)
    position: int | None = None
    """Which of the days that the other fields give is meant, as in `on the last weekday`."""

    def day_after(self, day: date) -> date | None:
        """The next occurrence, or None once the rule has ended. Raises ValueError if it names no day that exists."""
        if self.months or self.month_days or self.weekdays:
            start = datetime.combine(day, time())
            found = rrule.rrule(
                _FREQUENCIES[self.unit],
                start,
                self.interval,
                rrule.MO,
                bymonth=self.months or None,
                bymonthday=self.month_days or None,
                byweekday=self.weekdays or None,
                bysetpos=self.position,
            ).after(start)
            if found is None:
                raise ValueError("no such day exists")
            following = found.date()
        else:
            # A rule would skip the months that lack this day. The plugin takes their last day instead.
            units = {name: self.interval * (name == self.unit) for name in _FREQUENCIES}
            following = day + relativedelta(
                years=units["year"], months=units["month"], weeks=units["week"], days=units["day"]
            )
        return None if self.until and following > self.until else following


def read_recurrence(text: str) -> Recurrence | None:
    """None if `text` is no rule, or has a word that a rule cannot have: a guess would set a wrong date."""
    if len(text) > _LONGEST or not (found := _RULE.fullmatch(" ".join(text.lower().rstrip(" ,!").split()))):
        return None
    interval = 2 if found["interval"] == "other" else int(found["interval"] or 1)
    words = [word for word in found["days"].replace(",", " , ").split() if word not in _FILLERS]
    try:
        until = parser.parse(found["until"], ignoretz=True).date() if found["until"] else None
    except (ValueError, OverflowError):
        return None
    rule = Recurrence(found["unit"] or "", interval, bool(found["when_done"]), until)
    if not _took_days(rule, words):
        return None
    # In `on the 1st and 3rd Monday`, both numbers count Mondays.
    if rule.month_days and any(weekday.n for weekday in rule.weekdays):
        rule.weekdays += (rrule.weekday(rule.weekdays[0].weekday, day) for day in rule.month_days if abs(day) <= 5)
        rule.month_days = [day for day in rule.month_days if abs(day) > 5]
    rule.unit = rule.unit or ("year" if rule.months else "week" if rule.weekdays else "")
    is_counted = rule.position or any(weekday.n for weekday in rule.weekdays)
    fits = {
        "day": not words,
        "week": not (rule.months or is_counted) and bool(rule.weekdays or not rule.month_days),
        "month": True,
        "year": True,
    }
    return rule if fits.get(rule.unit) else None


def _took_days(rule: Recurrence, words: list[str]) -> bool:
    """Adds the months and days that the words name to the rule. Returns whether every word was understood."""
    rest = words[::-1]
    while rest:
        if (word := rest.pop()) in _SEPARATORS:
            continue
        number = _ordinal(word)
        if number and rest and rest[-1] == "last":
            number = -number
            rest.pop()
        if number and rest and (rest[-1] == "weekday" or _index_of(rest[-1], WEEKDAYS) is not None):
            word = rest.pop()
        elif number:
            rule.month_days.append(number)
            if rest and rest[-1] == "day":
                rest.pop()
            continue
        if (weekday := _index_of(word, WEEKDAYS)) is not None and abs(number or 0) <= 5:
            rule.weekdays.append(rrule.weekday(weekday, number))
        elif word in ("weekday", "weekdays"):
            rule.weekdays += rrule.weekdays[:5]
            rule.position = number
        elif (month := _index_of(word, MONTHS)) is not None:
            rule.months.append(month + 1)
        else:
            return False
    return True


def _ordinal(word: str) -> int | None:
    found = _NUMBER.fullmatch(word)
    return int(found[1]) if found else -1 if word == "last" else _ORDINALS.get(word)


def _index_of(word: str, names: tuple[str, ...]) -> int | None:
    """A name may be cut short, as `tue` and `sept` are, or be a plural."""
    stem = word.removesuffix("s") if len(word) > 3 else word
    return next((at for at, name in enumerate(names) if len(stem) > 2 and name.lower().startswith(stem)), None)
