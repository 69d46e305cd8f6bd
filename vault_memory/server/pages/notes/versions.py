"""A note's history."""

from itertools import pairwise

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import NotFound
from vault_memory.model.timeline import interleaved
from vault_memory.server.pages.diffs import diff_rows
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("versions", __name__)

_PAGE = 50


@routes.get("/history/<path:path>")
def history(path: str) -> ResponseReturnValue:
    try:
        past = ask("history", path=f"/{path}")
    except NotFound as error:
        if not (moved := (error.details or {}).get("movedTo")):
            raise
        return redirect(url("history", moved, **request.args))
    latest = past["versions"][0]["version"]
    numbers = [version["version"] for version in past["versions"]]
    if (new := request.args.get("version", latest, type=int)) not in numbers and "earlierNotes" in past:
        return redirect(url("notes", past["path"], version=new))
    old = request.args.get("from", dict(pairwise(numbers)).get(new, 0), type=int)
    diff = ask("history", path=past["path"], diffFrom=old, diffTo=new)["diff"]
    events = [event | {"is_event": True} for event in past.get("events", ())]
    entries = list(interleaved(past["versions"], events))
    return render_template(
        "history.html",
        path=past["path"],
        entries=entries[offset() :][:_PAGE],
        paging=(offset(), _PAGE, len(entries)),
        numbers=numbers,
        earlier=past.get("earlierNotes"),
        names={version["version"]: _name(version) for version in past["versions"]},
        is_gone=entries[0]["action"] in ("trashed", "deleted"),
        old=old,
        new=new,
        rows=diff_rows(diff),
    )


def _name(version: Wire) -> str:
    return f"version {version['version']}" if version["version"] > 0 else f"commit {version['commit'][:7]}"
