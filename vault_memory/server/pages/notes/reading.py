"""A note, canvas, document or attachment as a page."""

import re

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import InvalidArgument, NotFound, TooLarge
from vault_memory.notes.document import parse_document
from vault_memory.server.pages.notes.attachments import media_type
from vault_memory.server.pages.queries.views import base_page
from vault_memory.server.pages.rendering.canvases import show_canvas
from vault_memory.server.pages.rendering.landing import heading_address, passage_asked
from vault_memory.server.pages.rendering.site import show
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask, may_write

routes = Blueprint("reading", __name__)

_PDF_PAGE = re.compile(r"^## Page (\d+)$", re.MULTILINE)


@routes.get("/notes/<path:path>")
def note(path: str) -> ResponseReturnValue:
    version = request.args.get("version")
    try:
        source = ask("source", path=f"/{path}", version=version)
    except NotFound as error:
        details = error.details or {}
        if "movedTo" in details:
            return redirect(url("notes", details["movedTo"], version=version))
        if version:
            raise
        return render_template("missing.html", path=error.path or f"/{path}", details=details), 404
    if source["kind"] == "base":
        return base_page(source)
    if address := heading_address(source.get("text", "")):
        return redirect(address)
    if source["kind"] == "file":
        return render_template("file.html", path=source["path"], type=media_type(source["file"]))
    try:
        facts = ask("read", path=source["path"], version=version, includeMetadata=False)
    except (InvalidArgument, TooLarge) as error:
        return render_template("file.html", path=source["path"], type=media_type(source["file"]), problem=error.message)
    g.passage = passage_asked(source.get("text") or facts["content"])
    if source["kind"] == "pdf":
        parts = _PDF_PAGE.split(facts["content"])
        pages = [(number, text.strip()) for number, text in zip(parts[1::2], parts[2::2], strict=True)]
        return render_template("file.html", path=source["path"], type="application/pdf", pages=pages)
    if source["kind"] in ("word", "html"):
        # Only the extracted Markdown is shown, as a note's would be. The file itself is a download.
        shown = show(parse_document(f"\n{facts['content']}"), source["file"])
        return render_template("file.html", path=source["path"], type=media_type(source["file"]), shown=shown)
    if source["kind"] == "canvas":
        shown = show_canvas(source, facts["content"])
    else:
        shown = show(parse_document(source["text"]), source["file"], tickable=may_write() and not version)
    return render_template(
        "note.html", path=source["path"], source=source, facts=facts, shown=shown, is_past=bool(version)
    )


@routes.post("/tick/<path:path>")
def tick(path: str) -> Wire:
    form = request.form
    return ask("tick", path=f"/{path}", line=form["line"], done=form["done"], baseVersion=form["base"])
