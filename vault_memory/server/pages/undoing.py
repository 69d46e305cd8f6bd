"""Taking a change back, after seeing what that would do."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import Conflict
from vault_memory.model.text import counted
from vault_memory.server.pages.diffs import diff_rows
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import ask, notify, require_writer

routes = Blueprint("undoing", __name__)
routes.before_request(require_writer)

_MOST_SHOWN = 50


@routes.route("/undo/<change>", methods=["GET", "POST"])
def undo(change: str) -> ResponseReturnValue:
    left, is_preview = request.args.getlist("exclude"), request.method != "POST"
    try:
        found = ask("undo", changeId=change, exclude=left, dryRun=is_preview)
    except Conflict as error:
        if not (conflicts := (error.details or {}).get("conflicts")):
            raise
        return render_template("undo.html", conflicts=conflicts, left=left), error.status
    if is_preview:
        shown = [
            (one["path"], *one["diff"].split("\n", 2)[:2], diff_rows(one["diff"]))
            for one in found["diffs"][:_MOST_SHOWN]
        ]
        return render_template("undo.html", found=found, shown=shown, left=left)
    if "changeId" in found:
        notify(f"Undone in {counted(len(found['paths']), 'file')}.", url("undo", found["changeId"]))
    else:
        notify(" ".join(found["warnings"]))
    return redirect("/activity", 303)
