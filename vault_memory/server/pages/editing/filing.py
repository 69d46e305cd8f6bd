"""Moving, deleting and restoring. All but erasing can be undone from the next page."""

import posixpath

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import Conflict, InvalidPath, Unavailable
from vault_memory.model.text import counted
from vault_memory.notes.document import parse_document
from vault_memory.server.pages.rendering.site import show
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import ask, notify, offset, require_writer, undo_address

routes = Blueprint("filing", __name__)

_PAGE = 100


@routes.route("/move/<path:path>", methods=["GET", "POST"])
def move(path: str) -> ResponseReturnValue:
    require_writer()
    is_folder = "folder" in request.args
    to = request.form.get("to", path).strip()
    page = {"path": f"/{path}", "to": to, "is_folder": is_folder}
    if request.method != "POST":
        return render_template("move.html", **page)
    try:
        moved = ask("move", path=f"/{path}{'/' * is_folder}", to=f"/{to.lstrip('/')}")
    except (Conflict, InvalidPath, Unavailable) as error:
        return render_template("move.html", **page, problem=error.message), error.status
    relinked = f" Updated the links in {counted(len(moved['updatedLinks']), 'note')}." if moved["updatedLinks"] else ""
    text = " ".join([f"Moved to {moved['path'][1:]}.{relinked}", *moved.get("warnings", ())])
    notify(text, undo_address(moved))
    return redirect(url("folders" if is_folder else "notes", moved["path"]), 303)


@routes.post("/delete/<path:path>")
def delete(path: str) -> ResponseReturnValue:
    path = (deleted := ask("delete", path=f"/{path}"))["path"]
    notify(f"Moved {posixpath.basename(path)} to the trash.", undo_address(deleted) or url("restore", path))
    return redirect(url("folders", posixpath.dirname(path)), 303)


@routes.post("/restore/<path:path>")
def restore(path: str) -> ResponseReturnValue:
    version, to = request.values.get("version"), request.form.get("to")
    try:
        restored = ask("restore", path=f"/{path}", version=version, to=to, trashedAs=request.args.get("trashedAs"))
    except (Conflict, InvalidPath) as error:
        page = {"path": f"/{path}", "to": to or f"{path} (restored)", "problem": error.message}
        return render_template("move.html", **page, version=version, is_restore=True), error.status
    what = f"version {version}" if "previousVersion" in restored else posixpath.basename(restored["path"])
    done = "It has that text already." if restored["action"] == "unchanged" else f"Restored {what}."
    notify(" ".join([done, *restored.get("warnings", ())]), undo_address(restored))
    return redirect(url("notes", restored["path"]), 303)


@routes.get("/trash")
def trash() -> str:
    listing = ask("list", trash=True, limit=_PAGE, offset=offset())
    return render_template("trash.html", listing=listing)


@routes.get("/trash/<path:path>")
def trashed(path: str) -> ResponseReturnValue:
    if not (name := request.args.get("trashedAs")):
        return redirect(url("trash"), 303)
    source = ask("source", path=f"/{path}", trashedAs=name)
    is_note = source["kind"] == "note" and "text" in source
    shown = show(parse_document(source["text"]), source["file"], tickable=False) if is_note else None
    return render_template("trashed.html", note=source["trashed"], text=source.get("text"), shown=shown)


@routes.route("/erase/<path:path>", methods=["GET", "POST"])
def erase(path: str) -> ResponseReturnValue:
    """Erases a file in the trash for good, and never the note that has taken its path."""
    require_writer()
    if not (name := request.args.get("trashedAs")):
        return redirect(url("trash"), 303)
    if request.method != "POST":
        return render_template("erase.html", note=ask("source", path=f"/{path}", trashedAs=name)["trashed"])
    ask("delete", path=f"/{path}", permanent=True, trashedAs=name)
    notify(f"Deleted {posixpath.basename(path)} for good.")
    return redirect(url("trash"), 303)
