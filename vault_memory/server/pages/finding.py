"""Search, and the suggestions that appear while typing."""

import re

from flask import Blueprint, render_template, request

from vault_memory.errors import InvalidArgument, InvalidPath, InvalidQuery
from vault_memory.model.text import caseless
from vault_memory.notes.render.elements import heading_anchor
from vault_memory.server.pages.urls import anchored, url
from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("finding", __name__)

_PAGE = 20
_SUGGESTED = 8
_FEW_WORDS = re.compile(r"(\w+ +){0,2}\w{2,}")
_FILTERS = ("mode", "folder", "tags", "type", "sort", "since")


def _search(**options: object) -> Wire:
    """For the templates: what was `found`, or the `problem` with the query, or nothing if there is none."""
    if not (query := request.args.get("q", "")).strip():
        return {}
    try:
        found = ask("search", query=query, highlight=True, **options)
        if (
            "mode" not in options
            and _FEW_WORDS.fullmatch(query)
            and not (found["mode"] == "keyword" and found["total"])
        ):
            # No note has these words, so the last may be half typed.
            begun = ask("search", query=f"{query}*", highlight=True, **options)
            found = begun if begun["total"] else found
    except (InvalidQuery, InvalidArgument, InvalidPath) as error:
        return {"problem": error.message}
    for hit in found["results"]:
        heading = hit.get("heading", "")
        hit["section"] = heading if caseless(heading) != caseless(hit["title"]) else ""
        hit["url"] = anchored(url("notes", hit["path"]), hit["section"] and heading_anchor(heading))
    return {"found": found}


@routes.get("/search")
def search() -> str:
    filters = {name: value for name in _FILTERS if (value := request.args.get(name, "").strip())}
    outcome = _search(limit=_PAGE, offset=offset(), explain=True, **filters)
    return render_template("search.html", filters=filters, offset=offset(), size=_PAGE, **outcome)


@routes.get("/suggest/hits")
def hits() -> str:
    return render_template("parts/suggested_hits.html", **_search(limit=_SUGGESTED))


@routes.get("/suggest/notes")
def notes() -> str:
    text = request.args.get("q", "")[:200]
    found = ask("complete", text=text, fromPath=request.args.get("source"), limit=_SUGGESTED)["notes"]
    return render_template("parts/suggested_notes.html", notes=found, text=text.strip())


@routes.get("/suggest/tags")
def tags() -> str:
    typed = caseless(request.args.get("q", ""))
    fitting = [tag for tag in ask("tags")["tags"] if typed in caseless(tag["name"])]
    fitting.sort(key=lambda tag: not caseless(tag["name"]).startswith(typed))
    return render_template("parts/suggested_tags.html", tags=fitting[:_SUGGESTED])
