"""The editor's addresses: opening it, following the note while it is open, saving and the preview."""

from contextlib import suppress

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.model.paths import note_file
from vault_memory.notes.document import parse_document
from vault_memory.server.pages.editing.editor import (
    Editor,
    draft_named,
    editor_page,
    opened_draft,
    opened_new,
    opened_note,
    started_from,
)
from vault_memory.server.pages.editing.saving import for_script, save_posted
from vault_memory.server.pages.rendering.site import show
from vault_memory.server.pages.visit import Wire, from_script, require_writer, run

routes = Blueprint("editing", __name__)
routes.before_request(require_writer)


@routes.get("/new")
def new() -> str:
    return editor_page(opened_new("note"))


@routes.get("/edit/<path:path>")
def edit(path: str) -> ResponseReturnValue:
    """Opens the draft that the address names, or else the note's last draft, or else the note."""
    if from_script():
        return _followed(f"/{path}", request.args["base"])
    if draft := draft_named(request.args.get("draft")):
        return _with_draft(draft)
    try:
        note = opened_note(f"/{path}")
    except NotFound:
        if draft := _last_draft(f"/{path}"):
            return _with_draft(draft)
        raise
    draft = _last_draft(note.path)
    return _with_draft(draft) if draft else editor_page(note)


def _last_draft(path: str) -> Wire | None:
    return next((draft_named(one["id"]) for one in run("draft_list", path=path)["drafts"]), None)


def _with_draft(draft: Wire) -> str:
    editor, note = opened_draft(draft), None
    if draft["state"] == "present":
        with suppress(NotFound, InvalidArgument):
            note = opened_note(editor.path)
    if note and note.text == editor.text:
        editor.discard_draft()
        return editor_page(note)
    return editor_page(editor, is_gone=not (note or editor.is_new), is_stale=note and note.base != editor.base)


def _followed(origin: str, base: str) -> Wire:
    """Returns the present state of an open editor's note, or nothing if it is deleted or superseded."""
    with suppress(NotFound, InvalidArgument):
        if (start := started_from(Editor("", origin, origin, base))) and not start.get("earlierNote"):
            return {} if (note := opened_note(start["path"])).is_superseded else for_script(note)
    return {}


@routes.post("/new")
@routes.post("/edit/<path:path>")
def save(path: str | None = None) -> ResponseReturnValue:
    return save_posted(path and f"/{path}")


@routes.post("/preview")
def preview() -> str:
    file = note_file(request.form["path"].strip("/"))
    return render_template("parts/preview.html", shown=show(parse_document(request.form["text"]), file))
