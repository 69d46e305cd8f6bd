"""The vault's tasks, by when they are due."""

from datetime import date, timedelta
from typing import NamedTuple

from flask import Blueprint, render_template, request

from vault_memory.errors import InvalidArgument, InvalidPath, InvalidQuery, NotFound
from vault_memory.model.days import days_named, local_now
from vault_memory.notes.tasks.fields import fields_in, without_fields
from vault_memory.server.pages.queries.cells import Cells
from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("tasks", __name__)

_OF_EACH = 25
_PAGE = 100
_FILTERS = {"q": "query", "folder": "folder", "tags": "tags", "status": "status"}
_TITLES = {"overdue": "Overdue", "today": "Today", "week": "This week", "later": "Later", "undated": "Undated"}
_SHOWN_APART = ("due", "scheduled", "start", "completion", "priority", "repeat")


class Section(NamedTuple):
    name: str
    title: str
    total: int
    tasks: list[Wire]


@routes.get("/tasks")
def tasks() -> str:
    filters = {name: value for key, name in _FILTERS.items() if (value := request.args.get(key, "").strip())}
    only, today = request.args.get("due") if request.args.get("due") in _TITLES else None, local_now().date()
    page = {"filters": filters, "only": only, "today": today, "offset": offset(), "size": _PAGE}
    try:
        sections, warnings = _sections(filters, only, today)
    except (InvalidArgument, InvalidPath, InvalidQuery, NotFound) as error:
        return render_template("tasks.html", problem=error.message, **page)
    return render_template("tasks.html", sections=sections, warnings=warnings, cells=Cells(""), plain=_plain, **page)


def _sections(filters: dict[str, str], only: str | None, today: date) -> tuple[list[Section], list[str]]:
    """Returns the sections and the warnings. Undated tasks are listed last, so they start where the dated ones end."""
    day, sunday = timedelta(1), days_named("this week", today).last
    spans = {
        "overdue": (date.min, today - day),
        "today": (today, today),
        "week": (today + day, sunday),
        "later": (sunday + day, date.max),
    }
    sections: list[Section] = []
    titles = _TITLES if filters.get("status", "open") == "open" else _TITLES | {"overdue": "Earlier"}
    for name, title in titles.items():
        due = dict(zip(("dueAfter", "dueBefore"), map(str, spans[name]), strict=True)) if name in spans else {}
        skipped = 0 if due else sum(section.total for section in sections)
        start, limit = (offset(), _PAGE) if name == only else (0, 1 if only else _OF_EACH)
        found = ask("tasks", **filters, **due, offset=skipped + start, limit=limit)
        sections.append(Section(name, title, max(0, found["total"] - skipped), found["tasks"]))
    return sections, found.get("warnings", [])


def _plain(task: Wire) -> str:
    """Returns a task's text without the fields that the page shows beside it. One that could not be read stays."""
    given = {"completion": "completed", "repeat": "recurrence"}
    read = [
        one for one in fields_in(task["text"]) if one.name in _SHOWN_APART and given.get(one.name, one.name) in task
    ]
    return without_fields(task["text"], read).strip()
