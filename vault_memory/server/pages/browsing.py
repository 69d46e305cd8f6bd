"""Folders and tags."""

from flask import Blueprint, render_template, request

from vault_memory.model.text import caseless, nfc
from vault_memory.server.pages.display import trail
from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("browsing", __name__)

_PAGE = 100
_TAG_PAGE = 500
_MOST_OPEN = 50


def _listing(**filters: object) -> Wire:
    return ask("list", limit=_PAGE, offset=offset(), sort=request.args.get("sort") or "title", **filters)


@routes.get("/folders")
@routes.get("/folders/<path:path>")
def folder(path: str = "") -> str:
    path, branches = f"/{path.strip('/')}", ask("folders")["folders"]
    for step in trail(nfc(path)):
        branches = next((branch["children"] for branch in branches if nfc(branch["path"]) == step), [])
    return render_template("folder.html", folder=path, branches=branches, listing=_listing(folder=path))


@routes.get("/tree")
def tree() -> str:
    """A page of one folder's entries, and the first page of each `open` folder in it."""
    opened = set(request.args.getlist("open")[-_MOST_OPEN:])

    def level(folder: str, start: int = 0) -> Wire:
        listing = ask("list", folder=folder, limit=_PAGE, offset=start)
        folders = [] if start else listing["folders"]
        return listing | {
            "path": folder,
            "folders": {path: level(path) if path in opened else None for path in folders},
        }

    top = level(request.args.get("folder", "/"), offset())
    return render_template("parts/tree.html", top=top, current=request.args.get("current", ""))


@routes.get("/tags")
def tags() -> str:
    found = ask("tags")["tags"]
    return render_template("tags.html", tags=found[offset() :][:_TAG_PAGE], paging=(offset(), _TAG_PAGE, len(found)))


@routes.get("/tags/<path:name>")
def tag(name: str) -> str:
    nested = [tag for tag in ask("tags")["tags"] if caseless(tag["name"]).startswith(f"{caseless(name)}/")]
    return render_template("tag.html", tag=name, nested=nested[:_PAGE], listing=_listing(tags=[name], recursive=True))
