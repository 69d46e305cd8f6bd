"""Search, and the suggestions that appear while typing."""

import re
from collections.abc import Callable

from flask import Blueprint, render_template, request

from vault_memory.errors import InvalidArgument, InvalidPath, InvalidQuery
from vault_memory.index.analysis import fold
from vault_memory.index.query import Text, leaves, parse_query
from vault_memory.model.text import caseless
from vault_memory.notes.render.elements import heading_anchor
from vault_memory.server.pages.rendering.landing import MOST_MARKS
from vault_memory.server.pages.urls import anchored, url
from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("finding", __name__)

_PAGE = 20
_SUGGESTED = 8
_FEW_WORDS = 3
_LAST_WORD = re.compile(r"(?<!\w)\w{2,}\Z")
_FILTERS = ("mode", "folder", "tags", "type", "sort", "since")


def _outcome(find: Callable[[], Wire]) -> Wire:
    """Runs a search, and gives the templates what was `found` or the `problem` with the query."""
    try:
        return {"found": find()}
    except (InvalidQuery, InvalidArgument, InvalidPath) as error:
        return {"problem": error.message}


def _search(query: str, **options: object) -> Wire:
    found = ask("search", query=query, highlight=True, **options)
    if options.get("mode") in (None, "keyword") and (word := _unfinished_word(query)):
        is_found = found["mode"] == "keyword" and found["total"]
        # After an OR, the other side may have found them all.
        if not is_found or ("OR" in query.split() and not ask("search", query=word, mode="keyword", limit=1)["total"]):
            begun = ask("search", query=f"{query}*", highlight=True, **options)
            found = begun if begun["total"] else found
    return with_addresses(found)


def with_addresses(found: Wire) -> Wire:
    """Adds to each hit of a search the `section` to name and the `url` of its passage."""
    for hit in found["results"]:
        heading = hit.get("heading", "")
        hit["section"] = heading if caseless(heading) != caseless(hit["title"]) else ""
        hit["url"] = _address_of(hit, by_meaning=found["mode"] != "keyword")
    return found


def _unfinished_word(text: str) -> str | None:
    """Returns the word that the query ends in, if it may be half typed. A question is taken as it stands."""
    query = parse_query(text)
    if not (query.wanted and _LAST_WORD.search(text)) or (len(query.wanted) > _FEW_WORDS and not query.strict):
        return None
    last, is_negated = list(leaves(query.root))[-1]
    return last.text if isinstance(last, Text) and last.kind == "word" and not is_negated else None


def _address_of(hit: Wire, *, by_meaning: bool) -> str:
    """A note that was found by its name or by filters opens at its top, and any other at the passage."""
    marks = list(dict.fromkeys(hit["snippet"][start:end] for start, end in hit["highlights"]["snippet"]))
    # A snippet leaves out its heading, which may be all that matched. Filters alone give no score.
    may_be_there = hit["score"] and (by_meaning or hit["section"]) and not hit["highlights"]["title"]
    if not (marks or may_be_there):
        return url("notes", hit["path"])
    address = url("notes", hit["path"], line=hit["line"], mark=marks[:MOST_MARKS])
    return anchored(address, hit["section"] and heading_anchor(hit["section"]))


def _filtered(filters: dict[str, str]) -> Wire:
    """Lists the notes that pass the filters, in the shape of a search's results."""
    given = {"sort": "-updated"} | {name: value for name, value in filters.items() if name != "mode"}
    listing = ask("list", recursive=True, limit=_PAGE, offset=offset(), **given)
    return listing | {"results": [note | {"url": url("notes", note["path"])} for note in listing["documents"]]}


@routes.get("/search")
def search() -> str:
    filters = {name: value for name in _FILTERS if (value := request.args.get(name, "").strip())}
    outcome = {}
    if (query := request.args.get("q", "")).strip():
        outcome = _outcome(lambda: _search(query, limit=_PAGE, offset=offset(), explain=True, **filters))
    elif filters.keys() - {"mode", "sort"}:
        outcome = _outcome(lambda: _filtered(filters))
    return render_template("search.html", filters=filters, offset=offset(), size=_PAGE, **outcome)


@routes.get("/suggest/hits")
def hits() -> str:
    query = request.args.get("q", "")
    outcome = _outcome(lambda: _search(query, limit=_SUGGESTED)) if query.strip() else {}
    return render_template("parts/suggested_hits.html", **outcome)


@routes.get("/suggest/notes")
def notes() -> str:
    text = request.args.get("q", "")[:200]
    found = ask("complete", text=text, fromPath=request.args.get("source"), limit=_SUGGESTED)["notes"]
    return render_template("parts/suggested_notes.html", notes=found, text=text.strip())


@routes.get("/suggest/tags")
def tags() -> str:
    typed = fold(request.args.get("q", ""))
    fitting = [tag for tag in ask("tags")["tags"] if typed in fold(tag["name"])]
    fitting.sort(key=lambda tag: not fold(tag["name"]).startswith(typed))
    return render_template("parts/suggested_tags.html", tags=fitting[:_SUGGESTED])
