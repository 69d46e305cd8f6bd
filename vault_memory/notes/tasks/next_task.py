"""The task that follows a recurring one, as the Tasks plugin makes it."""

from datetime import date

from vault_memory.config.obsidian import TasksPluginSettings
from vault_memory.notes.tasks.fields import DAY, Field, closing_dates, day_in, fields_in, without_fields, written_date
from vault_memory.notes.tasks.recurrence import read_recurrence

_MOST_FIELDS = 100
_MOVING = ("due", "scheduled", "start")
"""The dates that move with a recurrence. The first that a task has is the one that its rule counts from."""


def next_text(text: str, rule: Field, today: date, settings: TasksPluginSettings) -> str | None:
    """The text of the next task, with its dates moved together, or None if its rule has ended.

    Raises ValueError, with the reason, if the next dates cannot be worked out.
    """
    if (recurrence := read_recurrence(rule.value)) is None:
        raise ValueError("it cannot be read. Write one such as 'every 2 weeks on Friday' or 'every month when done'")
    if len(fields := fields_in(text)) > _MOST_FIELDS:
        raise ValueError(f"the task has over {_MOST_FIELDS} fields")
    spent = {"id", "dependson", "created"}
    if settings.remove_scheduled_date_on_recurrence and any(found.name in ("due", "start") for found in fields):
        spent.add("scheduled")
    text = without_fields(text, sorted({*closing_dates(text), *(f for f in fields if f.name in spent)}, key=_start))
    dated = [found for found in fields_in(text) if found.name in _MOVING and DAY.search(found.value)]
    days = [_day_of(found) for found in sorted(dated, key=lambda found: _MOVING.index(found.name))]
    counted_from = days[0] if days else today
    try:
        if (following := recurrence.day_after(today if recurrence.when_done else counted_from)) is None:
            return None
        for found in dated:
            moved = DAY.sub(str(_day_of(found) + (following - counted_from)), text[found.start : found.end], count=1)
            text = text[: found.start] + moved + text[found.end :]
    except OverflowError:
        raise ValueError("no such day exists") from None
    if not settings.set_created_date:
        return text
    at = len(text[: dated[0].start if dated else None].rstrip())
    return text[:at] + written_date("created", today, as_emoji=rule.is_emoji) + text[at:]


def _start(field: Field) -> int:
    return field.start


def _day_of(field: Field) -> date:
    if (day := day_in(field.value)) is None:
        raise ValueError(f"its {field.name} date, {field.value[:40]}, is no date")
    return day
