"""The daily note of today or of another day. Only a button makes one."""

from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import InvalidArgument, NotFound, VaultError
from vault_memory.model.days import days_named, local_now
from vault_memory.notes.tasks.fields import DAY
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import ask, notify

routes = Blueprint("daily", __name__)


class Days(NamedTuple):
    before: date
    day: date
    after: date
    today: date


@routes.get("/daily")
@routes.get("/daily/<name>")
def daily(name: str = "today") -> ResponseReturnValue:
    days = _days_around(name)
    try:
        note = ask("daily", date=str(days.day))
    except NotFound as error:
        return render_template("daily.html", days=days, wanted=error.path, details=error.details or {})
    return redirect(url("notes", note["path"], day=days.day))


@routes.post("/daily/<name>")
def create(name: str) -> ResponseReturnValue:
    day = _days_around(name).day
    note = ask("daily", date=str(day), content="")
    for warning in note.get("warnings", ()):
        notify(warning)
    return redirect(url("notes", note["path"], day=day), 303)


@routes.app_template_global()
def days_of(path: str) -> Days | None:
    """Returns the days around a daily note, or None. Its day is the request's `day`, or else the one in its name."""
    if found := DAY.fullmatch(request.args.get("day", "")) or DAY.search(path.rpartition("/")[2]):
        with suppress(VaultError):
            return _days_around(found[0]) if ask("daily", date=found[0])["path"] == path else None
    return None


def _days_around(name: str) -> Days:
    today = local_now().date()
    with suppress(ValueError, OverflowError):
        day, last = days_named(name, today)
        if day == last:
            return Days(day - timedelta(1), day, day + timedelta(1), today)
    raise InvalidArgument(f"{name[:40]} is no day. Give one such as 2031-05-04, yesterday or friday.")
