"""Reviewing what was changed: by change set with diffs, one change set whole, and by note."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import InvalidArgument, InvalidPath, NotFound
from vault_memory.model.limits import FILE_BYTES
from vault_memory.server.pages.display import writer_named
from vault_memory.server.pages.reader_time import as_moment
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask, notify, offset, run

routes = Blueprint("activity", __name__)

_CHANGES, _FILES, _NOTES = 25, 50, 100
_COMPARED_BYTES = 500_000
_MENDABLE = (InvalidArgument, InvalidPath, NotFound)


def _filters() -> Wire:
    given = request.args
    return {
        "agent": writer_named(given.get("agent", "").strip()) or None,
        "path": given.get("path", "").strip() or None,
        "since": as_moment(given.get("since")),
        "until": as_moment(given.get("until"), end_of_day=True),
    }


def writers() -> list[str]:
    """Gives the names that the journal has for who made a change."""
    names: list[str] = run("journal_changes", limit=0)["agents"]
    return names


@routes.get("/activity")
def journal() -> str:
    filters = _filters()
    try:
        found = run("journal_changes", limit=_CHANGES, fromIndex=request.args.get("from") or None, **filters)
    except _MENDABLE as error:
        return render_template("activity.html", filters=filters, agents=writers(), problem=error.message)
    return render_template("activity.html", filters=filters, agents=found["agents"], found=found)


@routes.get("/activity/<key>")
def change_set(key: str) -> str:
    """Shows one change set. With `whole`, it shows only the file at the offset, and all of its diff."""
    filters, is_whole = _filters(), "whole" in request.args
    size, compared = (1, FILE_BYTES) if is_whole else (_FILES, _COMPARED_BYTES)
    found = run("journal_changes", key=key, fileOffset=offset(), fileLimit=size, diffBytes=compared, **filters)
    change = found["changes"][0]
    return render_template("change.html", change=change, paging=(offset(), size, sum(change["counts"].values())))


@routes.get("/changes")
def by_note() -> str:
    filters = _filters() | {"path": None, "until": None}
    page: Wire = {"filters": filters, "agents": writers()}
    try:
        found = ask("changes", limit=_NOTES, offset=offset(), agent=filters["agent"], since=filters["since"])
    except _MENDABLE as error:
        return render_template("changes.html", problem=error.message, **page)
    return render_template("changes.html", found=found, paging=(offset(), _NOTES, found.get("total", 0)), **page)


@routes.post("/activity")
def verify() -> ResponseReturnValue:
    if (found := run("journal_verify"))["ok"]:
        notify(f"The journal is intact, up to entry {found['entryCount']:,}.")
        return redirect(url("activity"), 303)
    return render_template("activity.html", filters=_filters(), agents=writers(), faults=found["faults"])
