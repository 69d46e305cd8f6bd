"""A task's dates, priority and rule, in the Tasks plugin's emoji (`📅 2030-01-31`) or as `[due:: 2030-01-31]`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from vault_memory.notes.inline_fields import bracketed_fields

DATE_EMOJI = {
    "created": "➕",
    "start": "🛫",
    "scheduled": "⏳⌛",
    "due": "📅📆🗓",
    "cancelled": "❌",
    "completion": "✅",
}
"""The emoji of each date field, by the field's name in Dataview. The plugin writes the first of each."""
PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")

_NAMES = {emoji: name for name, all_emoji in DATE_EMOJI.items() for emoji in all_emoji}
_NAMES |= {"🔁": "repeat", "🏁": "oncompletion", "🆔": "id", "⛔": "dependson"} | dict.fromkeys(PRIORITIES, "priority")
_KEYS = {name: name for name in _NAMES.values()} | {"completed": "completion"}
_GAP = r"[\ufe0e\ufe0f]?[ \t\xa0]*+"
_EMOJI_FIELD = re.compile(
    r"`[^`\n]*+`|\[\[[^\[\]\n]*+\]\]"
    rf"|[{''.join(DATE_EMOJI.values())}]{_GAP}({DAY.pattern}|\[\[{DAY.pattern}\]\])"
    rf"|🔁{_GAP}((?:[A-Za-z0-9, !\xa0]|(?<=[0-9])-)*[A-Za-z0-9!])"
    rf"|🏁{_GAP}((?i:delete|keep))\b"
    rf"|[🆔⛔]{_GAP}([A-Za-z0-9_-]++(?: *+, *+[A-Za-z0-9_-]++)*+)(?![ \t]*+\w)"
    rf"|([{''.join(PRIORITIES)}])[\ufe0e\ufe0f]?"
)
"""Code and wikilinks match with no group, so that an emoji in them is passed over. Prose after `⛔` is no id."""


class Field(NamedTuple):
    """`name` is Dataview's in lower case, however the field is written. `start` and `end` take in its sign."""

    name: str
    value: str
    start: int
    end: int
    is_emoji: bool


@dataclass(frozen=True, slots=True)
class TaskFields:
    """A date that no calendar has is None. `priority` is one of `PRIORITIES`; `recurrence` is the rule as typed."""

    due: date | None = None
    scheduled: date | None = None
    start: date | None = None
    created: date | None = None
    completed: date | None = None
    cancelled: date | None = None
    priority: str | None = None
    recurrence: str | None = None


def fields_in(text: str) -> list[Field]:
    """The task fields anywhere in `text`, in order. Other inline fields are not among them."""
    bracketed = [
        Field(name, found.value, found.start, found.end, False)
        for found in bracketed_fields(text)
        if (name := _KEYS.get(found.key.lower()))
    ]
    fields: list[Field] = []
    for found in sorted([*bracketed, *_emoji_fields(text)], key=lambda found: found.start):
        if not fields or fields[-1].end <= found.start:
            fields.append(found)
    return fields


def task_fields(text: str) -> TaskFields:
    """What the text of a task says of it. Of a field that is given twice, the first counts."""
    values = {found.name: found.value for found in reversed(fields_in(text))}
    priority = values.get("priority", "").lower()
    days = {name: day_in(values[name]) for name in DATE_EMOJI if name in values}
    return TaskFields(
        completed=days.pop("completion", None),
        **days,
        priority=priority if priority in PRIORITIES.values() else None,
        recurrence=values.get("repeat") or None,
    )


def day_in(value: str) -> date | None:
    """The day that a field's value starts with, which may be a link to a daily note or go on with a time."""
    found = DAY.match(value.removeprefix("[["))
    try:
        return date.fromisoformat(found[0]) if found else None
    except ValueError:
        return None


def closing_dates(text: str) -> list[Field]:
    """The fields that say when the task was done or cancelled."""
    fields = fields_in(text) if "✅" in text or "❌" in text or "::" in text else []
    return [found for found in fields if found.name in ("completion", "cancelled") and day_in(found.value)]


def without_fields(text: str, fields: Iterable[Field]) -> str:
    """`text` less these fields of it, which are in order, and the spaces before each."""
    parts, done = [], 0
    for found in fields:
        parts.append(text[done : found.start].rstrip(" \t"))
        done = found.end
    return "".join(parts) + text[done:]


def written_date(name: str, day: date, *, as_emoji: bool) -> str:
    """A date field as the plugin writes it, with the spaces before it. Two keep Obsidian from seeing a link."""
    return f" {DATE_EMOJI[name][0]} {day}" if as_emoji else f"  [{name}:: {day}]"


def _emoji_fields(text: str) -> Iterator[Field]:
    for found in () if text.isascii() else _EMOJI_FIELD.finditer(text):
        if found.lastindex:
            value = found[found.lastindex]
            yield Field(_NAMES[found[0][0]], PRIORITIES.get(value, value), *found.span(), True)
