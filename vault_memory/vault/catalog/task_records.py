"""What the catalog keeps of each task in a note."""

from typing import NamedTuple

from vault_memory.notes.document import Document
from vault_memory.notes.structure import Structure
from vault_memory.notes.tasks.fields import PRIORITIES, task_fields
from vault_memory.notes.tasks.items import ListItem, note_tasks

TASK_TAG = "task tag"
"""The facet of a tag in the properties of a note with tasks. It holds for all of them, as one in its text does not."""
_LONGEST_HEADING = 200
_URGENCY = {priority: at - (at < 3) for at, priority in enumerate(PRIORITIES.values())} | {None: 2}


class TaskRecord(NamedTuple):
    """Dates are ISO text. The status stays a character, since what it means can change with the vault's settings."""

    line: int
    status: str
    text: str
    heading: str | None
    tags: str
    """The task's tags, with a space between them."""
    due: str | None
    scheduled: str | None
    start: str | None
    completed: str | None
    priority: str | None
    urgency: int
    """The lower, the more urgent. A task without a priority comes between medium and low."""
    recurrence: str | None


def task_records_of(document: Document, structure: Structure) -> list[TaskRecord]:
    return [_record(task) for task in note_tasks(document, structure)]


def _record(task: ListItem) -> TaskRecord:
    fields = task_fields(task.text)
    due, scheduled, start, completed = (
        day.isoformat() if day else None for day in (fields.due, fields.scheduled, fields.start, fields.completed)
    )
    return TaskRecord(
        line=task.line,
        status=task.status or " ",
        text=task.text,
        heading=task.heading[:_LONGEST_HEADING] if task.heading else None,
        tags=" ".join(task.tags),
        due=due,
        scheduled=scheduled,
        start=start,
        completed=completed,
        priority=fields.priority,
        urgency=_URGENCY[fields.priority],
        recurrence=fields.recurrence,
    )
