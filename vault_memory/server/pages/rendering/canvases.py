"""A canvas as it was drawn, on its own page or embedded in a note. `web/static/js/canvas.js` places the cards."""

import posixpath
from dataclasses import dataclass, replace

from flask import render_template
from markupsafe import Markup

from vault_memory.errors import NotFound, TooLarge
from vault_memory.notes.canvas_layout.layout import Card, lay_out
from vault_memory.notes.document import parse_document
from vault_memory.notes.render import render_plain
from vault_memory.notes.render.later import Later
from vault_memory.notes.render.notes import CardWriter
from vault_memory.server.pages.notes.attachments import media_type
from vault_memory.server.pages.rendering.drawers import Drawn, draws
from vault_memory.server.pages.rendering.site import Shown, VisitedSite, show
from vault_memory.server.pages.visit import Wire, ask, context
from vault_memory.vault.disk.files import decode, reported_for, snapshot

_CANVAS = ".canvas"
_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class _Face:
    name: str
    html: Markup
    background: str | None


class _SiteInEmbed(VisitedSite):
    """A canvas in an embedded canvas is a link, so that one that holds itself has an end."""

    def draws_later(self, kind: str) -> bool:
        return kind != _CANVAS and super().draws_later(kind)


def show_canvas(source: Wire, text: str) -> Shown:
    """Draws a canvas. If it is too large for that, the reason is shown with `text`, which is its cards as Markdown."""
    try:
        return Shown(None, _canvas_html(source, VisitedSite(), is_embedded=False), [], {}, None)
    except TooLarge as error:
        plain = show(parse_document(f"\n{text}"), source["file"])
        notice = Markup('<p class="notice warning">{}</p>').format(error.message)
        return replace(plain, heading=None, body=notice + (plain.heading or "") + plain.body)


@draws(_CANVAS)
def embedded_canvas(block: Later) -> Drawn:
    return Drawn(_canvas_html(ask("source", path=f"/{block.source}"), _SiteInEmbed(), is_embedded=True), live=True)


def _canvas_html(source: Wire, site: VisitedSite, *, is_embedded: bool) -> Markup:
    layout, file = lay_out(_text_of(source)), source["file"]
    writer = CardWriter(file, site)
    faces = {card: _face(card, writer, site, file) for card in layout.cards}
    return Markup(render_template("parts/canvas.html", layout=layout, faces=faces, file=file, is_embedded=is_embedded))


def _text_of(source: Wire) -> str:
    """Returns a canvas's JSON: an earlier version's own, or else the file's, which `source` shows to be in sight."""
    if "text" in source:
        return str(source["text"])
    with reported_for(source["path"]):
        found = snapshot(context().vault.root / source["file"]) if source["kind"] == "canvas" else None
    if found is None:
        raise NotFound(f"There is no canvas at {source['path']}.")
    return decode(found.data)


def _face(card: Card, writer: CardWriter, site: VisitedSite, canvas: str) -> _Face:
    texts, background = card.texts, None
    match card.kind:
        case "file":
            name = posixpath.basename(file := texts.get("file", "")).removesuffix(".md")
            html = writer.file(file, texts.get("subpath", "").removeprefix("#")) if file else ""
        case "link":
            html = writer.link(name := texts.get("url", ""))
        case "group":
            name, html = texts.get("label", ""), ""
            image = site.resolve(texts["background"], canvas) if texts.get("background") else None
            background = site.file_url(image) if image and media_type(image).startswith("image/") else None
        case _:
            html = writer.text(text := texts.get("text", ""))
            name = render_plain(text.strip().partition("\n")[0][: 4 * _NAME_CHARACTERS]) or "A card"
    return _Face(name[:_NAME_CHARACTERS] or "Untitled", Markup(html), background)
