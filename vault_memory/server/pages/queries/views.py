"""A result as a page of its own, and setting a property from one of its cells."""

from flask import Blueprint, render_template, request
from markupsafe import Markup

from vault_memory.errors import Conflict, InvalidArgument, InvalidQuery, NotFound, TooLarge, VaultError
from vault_memory.notes.render.later import Later, undrawn_html
from vault_memory.server.pages.queries.blocks import draw_result, draw_search
from vault_memory.server.pages.visit import Wire, ask

routes = Blueprint("queries", __name__)

_DRAWERS = {"base": draw_result, "dataview": draw_result, "query": draw_search}


def base_page(source: Wire) -> str:
    """Shows a `.base` file. A link names a view as it would a heading, and an old version is shown as written."""
    page = {"path": source["path"], "this": request.args.get("this", "")}
    if request.args.get("version"):
        return render_template("queries/base.html", text=source["text"], version=source["version"], **page)
    view = request.args.get("view") or request.args.get("heading", "")
    try:
        drawn = draw_result(Later(".base", source["file"], view, request.args.get("this", "")))
    except (InvalidArgument, InvalidQuery, NotFound, TooLarge) as error:
        text = ask("read", path=source["path"])["content"]
        return render_template("queries/base.html", text=text, problem=error.message, has_view=bool(view), **page)
    return render_template("queries/base.html", result=Markup(drawn.html), **page)


@routes.get("/query")
def block_page() -> str:
    # A form sends its line breaks as CRLF.
    source = request.args.get("source", "").replace("\r\n", "\n")
    block = Later(request.args.get("kind", ""), source, holder=request.args.get("this", ""))
    if block.kind not in _DRAWERS:
        raise InvalidArgument(f"A query's kind is one of {', '.join(_DRAWERS)}.")
    try:
        html = _DRAWERS[block.kind](block).html
    except VaultError as error:
        html = undrawn_html(block, error.message)
    return render_template("queries/block.html", this=block.holder, result=Markup(html))


@routes.post("/property/<path:path>")
def set_property(path: str) -> Wire:
    """Sets a property from its cell. What the person can put right comes back as a `problem`, not as a failure."""
    given = {name: request.form[name] for name in ("name", "text", "type")}
    try:
        return ask("set_property", path=f"/{path}", baseVersion=request.form["base"], **given)
    except (Conflict, InvalidArgument, NotFound) as error:
        details = error.details or {}
        current = (
            {"text": details["currentText"], "version": details["currentVersion"]} if "currentText" in details else None
        )
        return {"problem": error.message, "current": current}
