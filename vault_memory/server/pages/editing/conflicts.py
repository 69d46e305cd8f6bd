"""Settling a conflict copy beside its original. What is not kept stays in history or the trash."""

import posixpath
from contextlib import suppress

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import Conflict, InvalidArgument, NotFound
from vault_memory.model.paths import NotePath
from vault_memory.server.pages.editing.choosing import Chooser
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask, notify, require_writer, visible_vault
from vault_memory.vault.disk.conflict_copies import is_conflict_copy, original_named_by
from vault_memory.vault.history.originals import original_of

routes = Blueprint("conflicts", __name__)


def _pair(path: str) -> tuple[str, Wire | None, Wire]:
    """Returns the original's path, the original if it is still there, and the conflict copy at `path`."""
    copy = ask("source", path=f"/{path}")
    if not is_conflict_copy(file := NotePath(copy["file"])):
        raise InvalidArgument(f"{copy['path']} is no conflict copy.")
    if original := original_of(visible_vault().history, file):
        with suppress(NotFound):
            return original.wire, ask("source", path=original.wire), copy
    return (original or original_named_by(file)).wire, None, copy


@routes.get("/conflicts/<path:path>")
def compare(path: str) -> str:
    wire, original, copy = _pair(path)
    page: Wire = {"path": wire, "original": original, "copy": copy}
    if not original:
        with suppress(NotFound):
            page["namesake"] = ask("source", path=wire)
    elif "text" in copy and "text" in original:
        page["chooser"] = Chooser(original["text"], copy["text"], is_note=original["kind"] == "note")
    return render_template("conflict.html", **page)


@routes.post("/conflicts/<path:path>")
def settle(path: str) -> ResponseReturnValue:
    require_writer()
    (wire, original, copy), keep = _pair(path), request.form["keep"]
    if str(copy.get("version", "")) != request.form["copyVersion"]:
        raise Conflict("The copy has changed since you compared them. Go back and reload the page.")
    if request.form.get("version") and not original:
        raise Conflict("The original has been deleted since you compared them. Go back and reload the page.")
    are_texts = original and "text" in original and "text" in copy
    if are_texts and keep != "original":
        base = ask("source", path=wire, version=request.form["version"])
        text = copy["text"] if keep == "copy" else Chooser(base["text"], copy["text"]).chosen(request.form)
        if text is None:
            raise InvalidArgument("Choose what to keep wherever they differ. Go back, and choose the rest.")
        ask("save", path=wire, text=text, baseVersion=base["version"])
    if keep == "copy" and not are_texts:
        if original:
            ask("delete", path=wire)
        ask("move", path=copy["path"], to=wire)
    else:
        ask("delete", path=copy["path"])
    notify(f"Settled {posixpath.basename(wire)}. What you did not keep is in its history or the trash.")
    return redirect(url("notes", wire) if original or keep == "copy" else url("sync"), 303)
