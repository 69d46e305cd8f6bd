"""Drafts: keeping one as it is typed, listing them, and showing what one holds before it is thrown away."""

from contextlib import suppress

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import NotFound, VaultError
from vault_memory.notes.editing.diff import unified_diff
from vault_memory.operations.notes.write.drafts import author_of
from vault_memory.server.pages.diffs import diff_rows
from vault_memory.server.pages.editing.editor import NEW, Editor, as_typed, draft_named, opened_draft, started_from
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, may_write, notify, offset, require_writer, run

routes = Blueprint("drafts", __name__)
routes.before_request(require_writer)

_PAGE = 100


@routes.app_template_global()
def my_drafts(path: str | None = None) -> list[Wire]:
    """Returns the visitor's drafts: all, or those of the notes that are at this path or were deleted from it."""
    if "drafts" not in g:
        g.drafts = []
        # An error's page must still be shown if history is what has failed.
        with suppress(VaultError):
            g.drafts = run("draft_list")["drafts"] if may_write() else []
    return [one for one in g.drafts if path is None or (one["path"] == path and one["state"] != "new")]


@routes.app_template_global()
def draft_author() -> str:
    return author_of(g.caller)


@routes.app_template_global()
def draft_address(draft: Wire) -> str:
    if draft["state"] == "new":
        return url("edit-skill" if draft["kind"] == "skill" else "new", draft=draft["id"])
    return url("edit", draft["path"], draft=draft["id"])


@routes.get("/drafts")
def listing() -> str:
    drafts = my_drafts()
    return render_template("drafts.html", drafts=drafts[offset() :][:_PAGE], paging=(offset(), _PAGE, len(drafts)))


@routes.post("/drafts")
def keep() -> Wire:
    """The editor's script sends its form here as it is typed in, and with `clean` once it has nothing unsaved."""
    editor = Editor.posted(request.form, None if request.form["base"] == NEW else request.form["path"])
    try:
        editor.discard_draft() if "clean" in request.form else editor.keep_draft()
    except NotFound as error:
        if not (error.details or {}).get("erased"):
            raise
        return {"erased": True}
    return {}


@routes.get("/drafts/<draft_id>")
def show_draft(draft_id: str) -> ResponseReturnValue:
    if not (draft := draft_named(draft_id)):
        return redirect(url("drafts"), 303)
    start = None if draft["state"] == "new" else started_from(opened_draft(draft))
    rows = diff_rows(unified_diff(as_typed(start["text"]) if start else "", draft["text"], "", ""))
    return render_template("draft.html", draft=draft, rows=rows)


@routes.post("/drafts/<draft_id>")
def discard(draft_id: str) -> ResponseReturnValue:
    draft = draft_named(draft_id)
    run("draft_discard", id=draft_id, revision=request.form["revision"])
    if draft_named(draft_id):
        notify("The draft has been typed in since you saw it, so it is kept.")
        return redirect(url("drafts", draft_id), 303)
    notify("The draft is discarded.")
    return redirect(url("notes", draft["path"]) if draft and draft["state"] == "present" else url("drafts"), 303)
