"""Listing the vault's tasks, and ticking one."""

from datetime import date
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from vault_memory.config.obsidian import TasksPluginSettings
from vault_memory.index.postings import Ints, Mask
from vault_memory.index.query import All, Filter, Query, parse_query
from vault_memory.model.caller import Caller
from vault_memory.model.days import days_named, local_now
from vault_memory.model.text import counted
from vault_memory.notes.editing.tasks import tick_task
from vault_memory.notes.embedded_data import without_data
from vault_memory.notes.tasks.statuses import State
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.find.filters import folder_warning
from vault_memory.operations.notes.read.source import base_text
from vault_memory.operations.notes.write.writing import NextTask, WriteResult, note_path, written
from vault_memory.operations.wire import Count, Day, Ordinal, Request, Result, Shape, Texts
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.catalog.tasks import day_number, task_records, tasks_without
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import save_note
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.parents import settings_of, without_parents
from vault_memory.vault.reading.templates import template_notes
from vault_memory.vault.reading.versions import require_same_note
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.search.tasks import TaskSearch
from vault_memory.vault.vault import Vault


class TasksRequest(Request):
    status: Literal["open", "done", "all"] = Field("open", description="Cancelled counts as done")
    due_before: Day | None = Field(
        None, description="Due on or before: 2031-05-04, today, friday, in 3 days, this week, next month"
    )
    due_after: Day | None = Field(None, description="Due on or after; as dueBefore")
    query: str | None = Field(None, description="Words in the task, with search's operators")
    folder: str | None = Field(None, description="Only in this folder")
    tags: Texts | None = Field(None, description="All of these, on the task or in its note's properties")
    limit: int = Field(50, ge=1, le=1000, description="How many tasks")
    offset: Count = Field(0, description="How many to skip")


class Task(Shape):
    path: str
    line: int
    version: int
    """Of its note, in which it is on that line."""
    text: str
    status: str
    """The character in its box."""
    state: State
    done: bool
    heading: str | None = None
    due: str | None = None
    scheduled: str | None = None
    start: str | None = None
    completed: str | None = None
    priority: str | None = None
    recurrence: str | None = None
    tags: list[str]


class TasksResult(Result):
    tasks: list[Task]
    total: int
    today: str
    """The day that words such as `tomorrow` count from."""
    next_offset: int | None = None


def list_tasks(vault: Vault, caller: Caller, request: TasksRequest) -> TasksResult:
    """List the tasks (- [ ]) of all notes, those due first at the top."""
    scope, today = Scope(vault.names.folder(request.folder or ""), archived=False), local_now().date()
    words = [parse_query(request.query).root] if request.query and request.query.strip() else []
    query = Query(All((*words, *(Filter("tag", tag) for tag in request.tags or ()))), strict=True)
    warnings, room = unfinished_warning(vault) + folder_warning(vault, scope), Room(caller)
    with vault.view_lock:
        search, notes = TaskSearch(vault, query), in_scope(vault, scope)
        notes[template_notes(vault, but=scope.folder)] = False
        table = search.table
        passing = notes[table.notes] & _with_status(search, request.status) & _due(table.due, request, today)
        passing &= search.tasks(query.root)
        plain = passing & np.isin(table.rows, tasks_without(vault.catalog, search.settings.global_filter))
        chosen = np.flatnonzero(passing & ~plain)
        page = chosen[request.offset : request.offset + request.limit]
        entries, rows = vault.catalog.entries(table.notes[page].tolist()), table.rows[page].tolist()
        records = task_records(vault.catalog, rows)
    warnings += without_parents(vault, caller, "listed") + _filter_warning(int(plain.sum()), search.settings)
    versions = {entry.id: catalogued_version(vault, entry) for entry in {entry.id: entry for entry in entries}.values()}
    tasks = room.take(
        Task(
            **{name: value for name, value in record._asdict().items() if name not in ("tags", "urgency")},
            state=search.statuses.state(record.status),
            done=search.statuses.is_done(record.status),
            path=entry.path.wire,
            version=versions[entry.id],
            tags=record.tags.split(),
        )
        for entry, record in zip(entries, records, strict=True)
    )
    return TasksResult(
        tasks=tasks,
        total=len(chosen),
        today=today.isoformat(),
        next_offset=next_offset(request.offset, len(tasks), len(chosen)),
        warnings=[*warnings, *filter(None, [search.settings.fault])] or None,
        truncated=room.cut,
    )


def _filter_warning(left_out: int, settings: TasksPluginSettings) -> list[str]:
    named = f"{counted(left_out, 'item')} without the Tasks plugin's global filter, {settings.global_filter[:80]}"
    return [f"Left out: {named}. A search with task: finds every box."] if left_out else []


def _with_status(search: TaskSearch, status: str) -> Mask:
    done = search.with_status(search.statuses.having("done", "cancelled"))
    tasks = ~search.with_status(search.statuses.having("non_task"))
    return {"open": tasks & ~done, "done": done, "all": tasks}[status]


def _due(due: Ints, request: TasksRequest, today: date) -> Mask:
    if not (request.due_after or request.due_before):
        return np.ones(len(due), bool)
    first = days_named(request.due_after, today).first if request.due_after else date.min
    last = days_named(request.due_before, today).last if request.due_before else date.max
    return (due >= day_number(first)) & (due <= day_number(last))


def catalogued_version(vault: Vault, entry: CatalogEntry) -> int:
    """Returns the version of the catalog's text, though the file may be newer, or else 0, which no tick takes."""
    if (head := vault.history.present(entry.path)) is None:
        return 0
    if head.digest == entry.digest:
        return head.version
    return next((past.version for past in vault.history.changes_of(head) if past.digest == entry.digest), 0)


class TickRequest(Request):
    path: str = Field(description="The task's note")
    line: Ordinal = Field(description="The task's line in baseVersion")
    done: bool = Field(True, description="False clears the box")
    base_version: Ordinal = Field(description="The version that was listed or read")


def tick(vault: Vault, caller: Caller, request: TickRequest) -> WriteResult:
    """Tick or clear a task, wherever it has moved since baseVersion. It may gain a done date, or recur."""
    settings = settings_of(vault, TasksPluginSettings)
    return change(vault, Writer(caller.agent), partial(_draft_tick, request, settings))


def _draft_tick(request: TickRequest, settings: TasksPluginSettings, draft: Draft) -> WriteResult:
    path, outcomes = note_path(draft, request.path), []

    def compute(note: Current | None) -> str:
        if note is None:
            raise draft.missing(path)
        require_same_note(draft.numbers, note, request.base_version)
        base = base_text(draft, note, request.base_version)
        outcomes.append(tick_task(note.text, base, request.line, request.done, local_now().date(), settings))
        return outcomes[-1].text

    saved, ticked = save_note(draft, path, compute), outcomes[-1]
    saved.warnings.extend([*ticked.warnings, *filter(None, [settings.fault])])
    following = NextTask(line=ticked.next_line, text=without_data(ticked.next_text or "")) if ticked.next_line else None
    return written(saved).model_copy(update={"line": ticked.line, "next": following})
