"""Days as people name them: `2031-05-04`, `tomorrow`, `friday`, `in 3 days`, `this week`."""

import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

from vault_memory.model.moment_format import WEEKDAYS

_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_STEPS = {"last": -1, "this": 0, "next": 1}
_PERIOD = re.compile(r"(last|this|next) (week|month|year)")
_DISTANCE = re.compile(r"(?P<ahead>in |\+)?(?P<minus>-)?([0-9]{1,4}) ?(d|w|days?|weeks?)(?P<ago> ago)?")


class Days(NamedTuple):
    """The first and last day of a period. They are the same for one day."""

    first: date
    last: date


def local_now() -> datetime:
    """The time on this computer's clock, which is what daily notes and tasks go by."""
    return datetime.now().astimezone()


def days_named(text: str, today: date) -> Days:
    """Returns the day or period that a text names, or raises ValueError.

    Weeks start on Monday, and a weekday's name means the next such day from today on.
    """
    words = " ".join(text.lower().replace("_", " ").split())
    if period := _PERIOD.fullmatch(words):
        return _period(period[2], _STEPS[period[1]], today)
    if words in _DAYS:
        day = today + timedelta(_DAYS[words])
    elif words.title() in WEEKDAYS:
        day = today + timedelta((WEEKDAYS.index(words.title()) - today.weekday()) % 7)
    elif (found := _DISTANCE.fullmatch(words)) and sum(map(bool, found.group("ahead", "minus", "ago"))) == 1:
        day = today + timedelta(int(found[3]) * (7 if found[4][0] == "w" else 1) * (1 if found["ahead"] else -1))
    else:
        day = datetime.fromisoformat(text.strip()).date()
    return Days(day, day)


def _period(unit: str, step: int, today: date) -> Days:
    if unit == "week":
        monday = today + timedelta(7 * step - today.weekday())
        return Days(monday, monday + timedelta(6))
    if unit == "year":
        return Days(date(today.year + step, 1, 1), date(today.year + step, 12, 31))
    month = 12 * today.year + today.month - 1 + step
    first, following = (date(at // 12, at % 12 + 1, 1) for at in (month, month + 1))
    return Days(first, following - timedelta(1))
