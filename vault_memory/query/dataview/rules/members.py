"""What `value.name` and `value[key]` give."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from vault_memory.query import limits
from vault_memory.query.dataview.luxon.durations import counted_in
from vault_memory.query.dataview.pages.notes import Pages
from vault_memory.query.dataview.rules.ordering import type_of
from vault_memory.query.failures import EvaluationError
from vault_memory.query.values.dates import UNITS
from vault_memory.query.values.kinds import Value
from vault_memory.query.values.texts import sliced

_OF_DATES: dict[str, Callable[[datetime], int]] = {
    "year": lambda when: when.year,
    "month": lambda when: when.month,
    "weekyear": lambda when: when.isocalendar().week,
    "week": lambda when: when.day // 7 + 1,
    "weekday": lambda when: when.isoweekday(),
    "day": lambda when: when.day,
    "hour": lambda when: when.hour,
    "minute": lambda when: when.minute,
    "second": lambda when: when.second,
    "millisecond": lambda when: when.microsecond // 1000,
}


def member(pages: Pages, name: str, value: Value) -> Value:
    """A link has the fields of its note, and a list gives the member of each of its items."""
    match type_of(value):
        case "object":
            return value.get(name)
        case "link":
            return page.get(name) if (page := pages.linked(value)) else None
        case "array":
            return _of_each(pages, name, value)
        case "date":
            return part(value.when) if (part := _OF_DATES.get(name)) else None
        case "duration":
            unit = f"{name.removesuffix('s')}s"
            return counted_in(value, unit) if unit in UNITS else None
        case "string":
            raise EvaluationError(f"a string has no field {name[:40]}")
    return None


def index(pages: Pages, value: Value, key: Value) -> Value:
    if key is None:
        return None
    if isinstance(key, str):
        return member(pages, key, value)
    kind = type_of(value)
    if type_of(key) != "number" or kind in ("object", "link", "date", "duration"):
        raise EvaluationError(f"{kind}[{type_of(key)}] has no meaning")
    if kind not in ("array", "string") or not 0 <= key < limits.VALUE_SIZE or key % 1:
        return None
    place = int(key)
    return sliced(value, place, place + 1) or None if kind == "string" else next(iter(value[place : place + 1]), None)


def _of_each(pages: Pages, name: str, items: list[Value]) -> list[Value]:
    """Returns the member of each item. Each step along links can multiply a list, so its growing size is counted."""
    values, size = [], 0
    for item in items:
        pages.budget.check_time()
        with suppress(EvaluationError):
            values.append(value := member(pages, name, item))
            limits.require_size(size := size + limits.ITEM_SIZE + limits.size_of(value))
    return values
