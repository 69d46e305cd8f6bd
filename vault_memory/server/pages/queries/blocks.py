"""Drawing a base, a Dataview query or an embedded search, wherever it stands."""

from dataclasses import replace

from flask import render_template
from markupsafe import Markup

from vault_memory.errors import InvalidQuery, NotFound
from vault_memory.model.days import local_now
from vault_memory.notes.inline_queries import INLINE_QUERY, NO_JAVASCRIPT
from vault_memory.notes.render.later import Later, undrawn_html
from vault_memory.server.pages.notes.finding import with_addresses
from vault_memory.server.pages.queries import arranging
from vault_memory.server.pages.queries.cells import Cells
from vault_memory.server.pages.queries.choices import Choices
from vault_memory.server.pages.rendering.drawers import Drawn, draws
from vault_memory.server.pages.rendering.site import VisitedSite
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask

_PAGE = 50
_HITS = 20
_CALENDAR_ROWS = 10_000


@draws("base", ".base", "dataview")
def draw_result(block: Later) -> Drawn:
    is_calendar = block.kind == "dataview" and block.source.lstrip().upper().startswith("CALENDAR")
    choices, size = Choices.asked(block), _CALENDAR_ROWS if is_calendar else _PAGE
    try:
        result = _run(block, choices, size)
    except NotFound:
        if not choices.view:
            raise
        result = _run(block, choices := Choices(choices.of), size)
    if choices.offset and not result["rows"]:
        choices = replace(choices, offset=max(0, result["total"] - 1) // size * size)
        result = _run(block, choices, size)
    cells = Cells(block.holder or block.source, result["options"].get("empty", ""))
    helpers = {"cells": cells, "arranging": arranging, "today": local_now().date()}
    return _drawn("queries/result.html", block, choices, result=result, size=size, **helpers)


@draws(INLINE_QUERY)
def draw_value(block: Later) -> Drawn:
    query = VisitedSite().query_in(block.source)
    if query is None or query.is_javascript:
        return draw_javascript(block)
    result = _run(replace(block, source=query.text), Choices(""), 1)
    [value] = result["rows"][0]["cells"]
    if value is None and (failures := [one for one in result.get("warnings", ()) if " failed" in one]):
        raise InvalidQuery(failures[0])
    html = Cells(block.holder, result["options"]["empty"]).html(value, inline=True)
    return Drawn(str(Markup('<span title="{}">{}</span>').format(block.source[:300], html)), live=True)


@draws("dataviewjs")
def draw_javascript(block: Later) -> Drawn:
    return Drawn(undrawn_html(block, f"{NO_JAVASCRIPT}."))


@draws("query")
def draw_search(block: Later) -> Drawn:
    """Draws an embedded search. As in Obsidian, every word must occur."""
    choices, query = Choices.asked(block), " ".join(block.source.split())
    found = ask("search", query=query, mode="keyword", highlight=True, limit=_HITS, offset=choices.offset)
    return _drawn("queries/search.html", block, choices, result=with_addresses(found), size=_HITS, query=query)


def _drawn(template: str, block: Later, choices: Choices, **values: object) -> Drawn:
    """Renders a result. Without JavaScript, its buttons lead to a page that has the result alone."""
    if block.kind == ".base":
        action, fields = url("notes", block.source), {"this": block.holder, "view": block.fragment}
    else:
        action, fields = url("query"), {"kind": block.kind, "source": block.source, "this": block.holder}
    html = render_template(template, later=block, choices=choices, action=action, fields=fields, **values)
    return Drawn(html, live=True)


def _run(block: Later, choices: Choices, size: int) -> Wire:
    source = {".base": {"path": f"/{block.source}"}, "base": {"base": block.source}}.get(block.kind)
    # A note in the editor or the trash may have no file.
    has_this = block.holder and VisitedSite().resolve(f"/{block.holder}", "") == block.holder
    return ask(
        "draw_query",
        **source or {"dql": block.source},
        view=choices.view or block.fragment or None,
        thisPath=f"/{block.holder}" if has_this else None,
        sort=abs(choices.sort) - 1 if choices.sort else None,
        descending=choices.sort < 0,
        offset=choices.offset,
        limit=size,
    )
