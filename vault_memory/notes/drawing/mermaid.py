"""A Mermaid diagram as an SVG file. It must be shown as an image, in which a browser runs and loads nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree import ElementTree

from vault_memory.errors import InvalidArgument
from vault_memory.notes.drawing.engine import be_program, run_program

_LONGEST = 50_000
"""Mermaid's own limit, past which it draws a complaint in place of the diagram."""
_LARGEST_SVG = 4_000_000
_SETTINGS = {"securityLevel": "strict", "gantt": {"useWidth": 720}}
_SHIFT = re.compile(r"translate\(\s*([-+.\de]+)[,\s]+([-+.\de]+)\s*\)")
# The padding of a node round its label.
_PADDING = 12


class LinkedNode(NamedTuple):
    """A node of the class `internal-link`, with the box round its label, from the diagram's top left corner."""

    label: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Diagram:
    svg: str
    width: float
    height: float
    words: str
    """The diagram's title and labels, for a reader who cannot see it."""
    links: list[LinkedNode]
    omits_images: bool


def draw_diagram(source: str) -> Diagram:
    """Raises InvalidArgument, with Mermaid's reason, if the diagram cannot be drawn."""
    if len(source) > _LONGEST:
        raise InvalidArgument(f"It has over {_LONGEST:,} characters. Split it.")
    answer = run_program(__name__, source)
    if "reason" in answer:
        raise InvalidArgument(answer["reason"])
    return Diagram(**answer | {"links": [LinkedNode(*link) for link in answer["links"]]})


def _answer(source: str) -> dict[str, Any]:
    import mermaidx

    try:
        svg = mermaidx.render(source, config=_SETTINGS).svg()
    except RuntimeError as error:
        # Mermaid waits in vain for such an image to load.
        if "no output" in str(error) and re.search(r"<img|\bimg:", source):
            return {"reason": "It holds an image, and a diagram loads nothing."}
        reason = re.split(r"\n\s+at ", str(error))[0].removeprefix("Mermaid rendering failed: ")
        return {"reason": reason.removeprefix("Error: ").strip()[:500]}
    if len(svg) > _LARGEST_SVG:
        return {"reason": "The picture is too large. Split it."}
    # Mermaid writes HTML, whose one named character that XML lacks is this.
    root = ElementTree.fromstring(svg := svg.replace("&nbsp;", "&#160;"))
    left, top, width, height = map(float, root.attrib["viewBox"].split())
    images = (node.get("src") or node.get("href") or "" for node in root.iter() if _name(node) in ("img", "image"))
    return {
        "svg": svg,
        "width": width,
        "height": height,
        "words": ", ".join(dict.fromkeys(filter(None, _labels(root))))[:1000],
        "links": list(_linked_nodes(root, -left, -top)),
        "omits_images": any(address and not address.startswith("data:") for address in images),
    }


def _name(node: ElementTree.Element) -> str:
    return node.tag.rpartition("}")[2]


def _words(node: ElementTree.Element) -> str:
    return " ".join("".join(node.itertext()).split())


def _labels(root: ElementTree.Element) -> Iterator[str]:
    return (_words(node) for node in root.iter() if _name(node) in ("title", "desc", "text", "foreignObject"))


def _linked_nodes(node: ElementTree.Element, x: float, y: float, *, is_linked: bool = False) -> Iterator[LinkedNode]:
    if shift := _SHIFT.match(node.get("transform", "")):
        x, y = x + float(shift[1]), y + float(shift[2])
    is_linked = is_linked or "internal-link" in node.get("class", "").split()
    if is_linked and _name(node) == "foreignObject" and (label := _words(node)):
        width, height = (float(node.get(side, 0)) + 2 * _PADDING for side in ("width", "height"))
        yield LinkedNode(label, x - _PADDING, y - _PADDING, width, height)
    for child in node:
        yield from _linked_nodes(child, x, y, is_linked=is_linked)


if __name__ == "__main__":
    be_program(_answer)
