"""Renaming a tag or a property in every note, after seeing what that would do."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import InvalidArgument, NotFound, TooLarge, Unavailable
from vault_memory.model.text import caseless, counted
from vault_memory.server.pages.confirming import preview_or_do
from vault_memory.server.pages.notes.properties import property_url
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask, notify, require_writer, undo_address

routes = Blueprint("renaming", __name__)
routes.before_request(require_writer)

_RECORDS = ("type:memory", "type:episode", "type:agent", "(file:SKILL.md [name] [description])")
"""Queries for the notes that work by the names of their properties, such as `type`, `status` and `sensitivity`."""


@routes.route("/rename-<any(tag, property):kind>", methods=["GET", "POST"])
def rename(kind: str) -> ResponseReturnValue:
    is_tag, given = kind == "tag", request.args
    old, new = (given.get(end, "").strip() for end in ("from", "to"))
    old, new = (name.removeprefix("#").rstrip("/") if is_tag else name for name in (old, new))
    if not old:
        return redirect(url("tags" if is_tag else "properties"), 303)

    def address(name: str) -> str:
        return url("tags", name) if is_tag else property_url(name)

    page: Wire = {"kind": kind, "old": old, "new": new, "back": address(old)}
    if not new:
        return render_template("rename.html", **page)
    renaming: Wire = {"renameTag" if is_tag else "renameProperty": {"from": old, "to": new}}
    try:
        folder = given.get("folder", "").strip() or None
        records = {} if is_tag else _records_with(old, folder)
        page["records"] = sum(records.values())
        query = None if "records" in given else " ".join(f"-{one}" for one in records) or None
        outcome = preview_or_do("bulk_edit", folder=folder, query=query, **renaming)
    except (InvalidArgument, NotFound, TooLarge, Unavailable) as error:
        return render_template("rename.html", problem=error.message, **page), error.status
    if not outcome.is_done:
        holders = _holders(kind, new) if caseless(old) != caseless(new) else 0
        return render_template("rename.html", preview=outcome, holders=holders, **page), outcome.status
    found = outcome.result
    left = f" {counted(len(found['skipped']), 'note')} could not be changed." if found["skipped"] else ""
    undo = undo_address(found)
    notify(f"Renamed in {counted(found['total'], 'note')}.{left}", undo)
    return redirect(address(new if undo else old), 303)


def _records_with(name: str, folder: str | None) -> dict[str, int]:
    """Counts the notes with this property that each of `_RECORDS` finds, leaving out the queries that find none."""
    within = {"properties": {name: None}, "folder": folder, "mode": "keyword", "limit": 1}
    return {query: total for query in _RECORDS if (total := ask("search", query=query, **within)["total"])}


def _holders(kind: str, name: str) -> int:
    """Counts the notes that have this tag or property already."""
    known = ask("tags")["tags"] if kind == "tag" else ask("properties", name=name, limit=1)["properties"]
    return sum(one["count"] for one in known if caseless(one["name"]) == caseless(name))
