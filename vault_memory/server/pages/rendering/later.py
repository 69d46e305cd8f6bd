"""Drawing the blocks that a page has left for later. `web/static/js/later.js` asks for them."""

import time

from flask import Blueprint, request
from markupsafe import Markup
from pydantic import TypeAdapter, ValidationError

from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.notes.drawing.engine import SECONDS
from vault_memory.notes.drawing.mathjax import Formula, Typeset, typeset
from vault_memory.notes.render.later import DISPLAYED_FORMULA, Later, placeholders_in, undrawn_html
from vault_memory.server.pages.rendering.drawers import DRAWERS, Drawn
from vault_memory.server.pages.rendering.drawing_cache import DrawingCache, drawing_key

routes = Blueprint("later", __name__)

_BLOCKS = TypeAdapter(list[Later])
_FORMULAS: DrawingCache[Typeset] = DrawingCache(
    lambda page: len(page.glyphs) + sum(len(text) for result in page.results for text in result.values())
)


@routes.post("/draw")
def draw() -> list[dict[str, object]]:
    """Draws the one block, or all the formulas of a page, that the page's script has sent."""
    try:
        blocks = _BLOCKS.validate_json(request.form["blocks"])
    except ValidationError:
        raise InvalidArgument("These are no blocks to draw. Reload the page.") from None
    if len(blocks) > 1 and not all(block.is_formula for block in blocks):
        raise InvalidArgument("Only formulas are drawn together. Send one block at a time.")
    return [drawn._asdict() for drawn in _draw_all(blocks)]


@routes.app_template_filter("drawn")
def drawn_at_once(html: Markup) -> Markup:
    """Draws the blocks of a rendered note at once, for a browser without JavaScript."""
    found, text = placeholders_in(html), str(html)
    pieces, done = [], 0
    for (_, (start, end)), drawn in zip(found, _draw_all([block for block, _ in found]), strict=True):
        pieces += [text[done:start], drawn.html]
        done = end
    return Markup("".join(pieces) + text[done:])


def _draw_all(blocks: list[Later]) -> list[Drawn]:
    formulas = iter(_draw_formulas([block for block in blocks if block.is_formula]))
    deadline = time.monotonic() + SECONDS
    return [next(formulas) if block.is_formula else _draw_block(block, deadline) for block in blocks]


def _draw_block(block: Later, deadline: float) -> Drawn:
    if time.monotonic() > deadline:
        return Drawn(undrawn_html(block, "The blocks before it took too long. Reload the page to go on."))
    if block.kind not in DRAWERS:
        return Drawn(undrawn_html(block, "There is no drawing of this kind."))
    try:
        return DRAWERS[block.kind](block)
    except VaultError as error:
        return Drawn(undrawn_html(block, error.message), live=True)


def _draw_formulas(blocks: list[Later]) -> list[Drawn]:
    if not blocks:
        return []
    formulas = [Formula(block.source, block.kind == DISPLAYED_FORMULA) for block in blocks]
    try:
        page = _FORMULAS.get_or_draw(drawing_key(formulas), lambda: typeset(formulas))
    except VaultError as error:
        return [Drawn(undrawn_html(block, error.message), live=True) for block in blocks]
    pairs = zip(blocks, page.results, strict=True)
    first, *others = (result.get("svg") or undrawn_html(block, result["reason"]) for block, result in pairs)
    return [Drawn(html) for html in (first + page.glyphs, *others)]
