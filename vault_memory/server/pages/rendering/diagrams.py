"""Mermaid diagrams. Each is an image, over which the page lays the links to notes."""

from flask import Blueprint, Response, render_template

from vault_memory.errors import NotFound
from vault_memory.notes.drawing.mermaid import Diagram, draw_diagram
from vault_memory.notes.render.later import Later
from vault_memory.notes.render.links import LinkWriter
from vault_memory.notes.syntax.links import Target
from vault_memory.server.pages.notes.attachments import SANDBOX
from vault_memory.server.pages.rendering.drawers import Drawn, draws
from vault_memory.server.pages.rendering.drawing_cache import DrawingCache, drawing_key
from vault_memory.server.pages.rendering.site import VisitedSite
from vault_memory.server.pages.urls import url

routes = Blueprint("diagrams", __name__)

_DIAGRAMS: DrawingCache[Diagram] = DrawingCache(lambda diagram: len(diagram.svg))


@draws("mermaid")
def diagram_block(block: Later) -> Drawn:
    key = drawing_key(block.source)
    diagram = _DIAGRAMS.get_or_draw(key, lambda: draw_diagram(block.source))
    linker = LinkWriter(VisitedSite(), block.holder, on_page=False)
    targets = (node.label.partition("#") for node in diagram.links)
    links = [linker.internal(Target(path, fragment, (0, 0))) for path, _, fragment in targets]
    html = render_template("parts/diagram.html", diagram=diagram, image=url("diagrams", f"{key}.svg"), links=links)
    return Drawn(html, live=bool(links))


@routes.get("/diagrams/<key>.svg")
def image(key: str) -> Response:
    if (diagram := _DIAGRAMS.get(key)) is None:
        raise NotFound("This diagram is no longer kept. Open its note again.")
    headers = {"Content-Security-Policy": SANDBOX, "Cache-Control": "private, max-age=600"}
    return Response(diagram.svg, mimetype="image/svg+xml", headers=headers)
