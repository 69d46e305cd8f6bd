"""The types of values, which of them are true, and the one order in which any two compare."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from vault_memory.query.dataview.luxon.durations import Elapsed, exact
from vault_memory.query.dataview.pages.fields import Fields
from vault_memory.query.dataview.pages.items import heading_name
from vault_memory.query.dataview.pages.notes import Pages
from vault_memory.query.files import Link
from vault_memory.query.values.dates import Duration
from vault_memory.query.values.kinds import KINDS, Markup, Value
from vault_memory.query.values.texts import locale_key

_TYPES = KINDS | {list: "array", Elapsed: "duration", Markup: "widget"}
_PLAINLY_EQUAL = frozenset({str, float, int, bool})
_SHORT = 200
_short_key = lru_cache(2**15)(locale_key)


def type_of(value: Value) -> str:
    return _TYPES.get(type(value), "object")


def is_truthy(value: Value) -> bool:
    """Null, false, zero, and an empty text, list, object or duration are false."""
    return bool(value.total_milliseconds if isinstance(value, Duration) else value)


def link_parts(link: Link) -> tuple[str, str | None]:
    """Returns whether a link leads to a `file`, a `header` or a `block`, and the name of that part."""
    if link.fragment.startswith("^"):
        return "block", link.fragment[1:]
    return ("header", heading_name(link.fragment)) if link.fragment else ("file", None)


def order_key(pages: Pages, value: Value) -> tuple[Any, ...]:
    """Returns a key to sort by. Null comes first, and values of different types go by their types' names."""
    match kind := type_of(value):
        case "null":
            return ("",)
        case "string":
            return kind, _text_key(value)
        case "number":
            return (kind, value) if value == value else (kind, math.inf, "NaN")
        case "boolean":
            return kind, value
        case "date":
            return kind, value.when
        case "duration":
            return kind, exact(value).total_milliseconds
        case "link":
            part, name = link_parts(value)
            return kind, _text_key(pages.path_of(value)), part, _text_key(name or "")
        case "array":
            pages.budget.check_time()
            return kind, *(order_key(pages, item) for item in value)
        case "object":
            return kind, isinstance(value, Fields), order_key(pages, _compared_parts(value))
    return kind, str(value)


def compare(pages: Pages, left: Value, right: Value) -> int:
    """Returns -1, 0 or 1 as `left` comes before `right`, ties with it or comes after it."""
    if isinstance(left, Duration) and isinstance(right, Duration) and any((*exact(left)[:2], *exact(right)[:2])):
        # Against months or years, the time between two dates is counted on the calendar.
        left, right = left.total_milliseconds, right.total_milliseconds
    first, second = order_key(pages, left), order_key(pages, right)
    return (first > second) - (first < second)


def are_equal(pages: Pages, left: Value, right: Value) -> bool:
    if type(left) is type(right) and type(left) in _PLAINLY_EQUAL:
        return bool(left == right)
    if type(left) is Link and type(right) is Link:
        return pages.path_of(left) == pages.path_of(right) and link_parts(left) == link_parts(right)
    return type_of(left) == type_of(right) and compare(pages, left, right) == 0


def _text_key(text: str) -> tuple[str, str, str]:
    return _short_key(text) if len(text) < _SHORT else locale_key(text)


def _compared_parts(value: Mapping[str, Value]) -> list[Value]:
    if isinstance(value, Fields):
        return value.identity
    names = sorted(value)
    return [names, [value[name] for name in names]]
