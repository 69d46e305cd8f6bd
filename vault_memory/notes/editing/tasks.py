"""Ticking a task, or clearing its box."""

import re
from dataclasses import dataclass, field
from datetime import date

from vault_memory.config.obsidian import TasksPluginSettings
from vault_memory.errors import Conflict, InvalidArgument
from vault_memory.model.text import lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import on_fresh_line
from vault_memory.notes.structure import Item, scan_blocks
from vault_memory.notes.tasks.fields import (
    TaskFields,
    closing_dates,
    fields_in,
    task_fields,
    without_fields,
    written_date,
)
from vault_memory.notes.tasks.following import same_task
from vault_memory.notes.tasks.statuses import Statuses

_MARKER = re.compile(r"[-+*.)][ \t]+\[\Z")


@dataclass(frozen=True)
class Ticked:
    """The note's new text. `line` is the task's in it, and `next_line` that of the next one, if it recurs."""

    text: str
    line: int
    next_line: int | None = None
    next_text: str | None = None
    warnings: list[str] = field(default_factory=list)


def tick_task(text: str, base: str, line: int, done: bool, today: date, settings: TasksPluginSettings) -> Ticked:
    """The note `text`, with the task done or cleared that was on `line` (from 1) in `base`, an earlier text of it.

    A task that has the plugin's fields gains or loses its done date, and a recurring one is followed by the next,
    unless it lacks the plugin's global filter. No other line changes. Raises `InvalidArgument` if the line had no task,
    and `Conflict` if that is no longer found.
    """
    document, task = parse_document(text), _task_at(base, line, text)
    assert task.box
    status, column = task.box
    line = document.body_line + task.line
    if Statuses(settings).is_done(status) if done else status == " ":
        return Ticked(text, line)
    lines = lines_of(document.body)
    above, below = document.head + "".join(lines[: task.line]), "".join(lines[task.end_line :])
    whole = "".join(lines[task.line : task.end_line])
    opening, (said, rest) = whole[:column], _split(whole[column + 2 :], task.block_id)
    if settings.global_filter not in task.text:
        return Ticked(f"{above}{opening}{'x' if done else ' '}]{said}{rest}{below}", line)
    undated = without_fields(said, closing_dates(said))
    if not done:
        return Ticked(f"{above}{opening} ]{undated}{rest}{below}", line)
    own = f"{opening}x]{_dated(undated, today) if settings.set_done_date and _has_fields(said) else said}{rest}"
    following, warnings = _following(opening, said, today, settings)
    if following is None:
        return Ticked(above + own + below, line, warnings=warnings)
    new, shown = f"{opening} ]{following}", " ".join(following.split())
    height = len(lines_of(new))
    # The next task is there already if this one was ticked, cleared and ticked again.
    if settings.recurrence_on_next_line:
        own, after = on_fresh_line(own, document.newline), new + document.newline * own.endswith(("\n", "\r"))
        if "".join(lines_of(below)[:height]).rstrip() == new:
            after = ""
        return Ticked(above + own + after + below, line, line + len(lines_of(own)), shown)
    if "".join(lines[max(task.line - height, 0) : task.line]).rstrip() == new:
        return Ticked(above + own + below, line, line - height, shown)
    return Ticked(above + new + document.newline + own + below, line + height, line, shown)


def _task_at(base: str, line: int, text: str) -> Item:
    """Finds, in `text`, the task that was on this line of `base`, an earlier text of the note."""
    document = parse_document(base)
    structure = scan_blocks(document.body)
    task = next((item for item in structure.items if item.box and document.body_line + item.line == line), None)
    if task is None:
        raise InvalidArgument(f"Line {line} is not a task. Read the note again: it may have changed.")
    if text == base:
        return task
    now = parse_document(text)
    if found := same_task(task, (document, structure), (now, scan_blocks(now.body))):
        return found
    raise Conflict(
        f"The task that was on line {line} has been changed or removed, or others are now just like it, so nothing was"
        " ticked. List the tasks or read the note again."
    )


def _split(text: str, block_id: str | None) -> tuple[str, str]:
    """A task's text up to the end of the last line with a field, less its block id, and then all the rest."""
    last = max((found.end for found in fields_in(text)), default=0)
    said = (text[:last] + "".join(lines_of(text[last:])[:1])).rstrip()
    said = said.removesuffix(f"^{block_id}").rstrip() if block_id else said
    return said, text[len(said) :]


def _has_fields(text: str) -> bool:
    return task_fields(text) != TaskFields() or any(found.is_emoji for found in fields_in(text))


def _dated(text: str, today: date) -> str:
    fields = fields_in(text)
    return text + written_date("completion", today, as_emoji=not fields or any(found.is_emoji for found in fields))


def _following(opening: str, text: str, today: date, settings: TasksPluginSettings) -> tuple[str | None, list[str]]:
    """The text of the next task, if there is one, and any warning."""
    if (rule := next((found for found in fields_in(text) if found.name == "repeat"), None)) is None:
        return None, []
    # Its date arithmetic takes a while to import.
    from vault_memory.notes.tasks.next_task import next_text

    try:
        if not _MARKER.search(opening[-80:]):
            raise ValueError("its box is not on the line of its list marker")
        return next_text(text, rule, today, settings), []
    except ValueError as error:
        return None, [f"The task is ticked, but no next one was made by the rule {rule.value[:80]!r}: {error}."]
