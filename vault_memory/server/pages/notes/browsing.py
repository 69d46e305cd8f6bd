"""Folders and tags."""

import re
from collections.abc import Iterable

from flask import Blueprint, render_template, request

from vault_memory.model.collation import natural_key
from vault_memory.model.text import caseless, nfc
from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("browsing", __name__)

_PAGE = 100
_TAG_PAGE = 500
_MOST_OPEN = 50
_MOST_TREE_PAGES = 20
_PAGES_OF = re.compile(r"([1-9][0-9]{0,3})(/.*)")


def _listing(**filters: object) -> Wire:
    return ask("list", limit=_PAGE, offset=offset(), sort=request.args.get("sort") or "title", **filters)


@routes.get("/folders")
@routes.get("/folders/<path:path>")
def folder(path: str = "") -> str:
    path = f"/{path.strip('/')}"
    listing, branches = _listing(folder=path), ask("folders")["folders"]
    for name in filter(None, nfc(path).split("/")):
        branches = next((branch["children"] for branch in branches if nfc(branch["path"]).endswith(f"/{name}")), [])
    files = ask("attachments", folder=path, limit=_PAGE, offset=offset())
    counts = {branch["path"]: branch["documentCount"] for branch in branches}
    branches = [{"path": one, "documentCount": counts.get(one, 0)} for one in _by_name([*counts, *files["folders"]])]
    return render_template("folder.html", folder=path, branches=branches, listing=listing, files=files)


def _by_name(folders: Iterable[str]) -> list[str]:
    return sorted(set(folders), key=lambda path: (natural_key(path), path))


@routes.get("/tree")
def tree() -> str:
    """Lists a folder and each `open` folder in it: one page of entries, or three with `pages=3/Folder`."""
    opened = set(request.args.getlist("open")[-_MOST_OPEN:])
    asked = filter(None, map(_PAGES_OF.fullmatch, request.args.getlist("pages")))
    pages = {found[2]: min(int(found[1]), _MOST_TREE_PAGES) for found in asked}

    def level(folder: str) -> Wire:
        count = pages.get(folder, 1)
        notes = _first_pages("list", folder, count)
        attachments = _first_pages("attachments", folder, count)
        files = [note["path"] for page in notes for note in page["documents"]]
        files = [*files, *(file for page in attachments for file in page["files"])][: count * _PAGE]
        folders = _by_name(notes[0]["folders"] + attachments[0]["folders"])
        return {
            "path": folder,
            "folders": {path: level(path) if path in opened else None for path in folders},
            "files": files,
            "left": notes[0]["total"] + attachments[0]["total"] - len(files),
            "next_pages": count + 1 if count < _MOST_TREE_PAGES else None,
        }

    top = level(request.args.get("folder", "/"))
    return render_template("parts/tree.html", top=top, current=request.args.get("current", ""))


def _first_pages(operation: str, folder: str, count: int) -> list[Wire]:
    pages = [ask(operation, folder=folder, limit=_PAGE)]
    while len(pages) < count and "nextOffset" in pages[-1]:
        pages.append(ask(operation, folder=folder, limit=_PAGE, offset=pages[-1]["nextOffset"]))
    return pages


@routes.get("/tags")
def tags() -> str:
    found = ask("tags")["tags"]
    return render_template("tags.html", tags=found[offset() :][:_TAG_PAGE], paging=(offset(), _TAG_PAGE, len(found)))


@routes.get("/tags/<path:name>")
def tag(name: str) -> str:
    nested = [tag for tag in ask("tags")["tags"] if caseless(tag["name"]).startswith(f"{caseless(name)}/")]
    return render_template("tag.html", tag=name, nested=nested[:_PAGE], listing=_listing(tags=[name], recursive=True))
