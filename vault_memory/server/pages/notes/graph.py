"""A note's neighbourhood, listed and drawn."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from flask import Blueprint, render_template

from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("graph", __name__)

_A_SIDE = 16
_ROW = 30
_PAGE = 100


class Node(NamedTuple):
    path: str
    kind: str
    """`incoming`, `outgoing`, `mutual` or `related`."""
    x: float
    y: float


class Drawing(NamedTuple):
    """The graph around a note, which is itself at the origin."""

    nodes: list[Node]
    height: int
    left_out: int


def draw(links: Wire) -> Drawing:
    """Places the notes in rows on two arcs, so that labels never overlap. Backlinks come first, from the top left."""
    incoming, outgoing, related = (
        dict.fromkeys(link["path"] for link in links[name] if link["path"] != links["path"])
        for name in ("backlinks", "outgoing", "related")
    )
    groups = {
        "incoming": [path for path in incoming if path not in outgoing],
        "mutual": [path for path in incoming if path in outgoing],
        "outgoing": [path for path in outgoing if path not in incoming],
        "related": [path for path in related if path not in incoming and path not in outgoing],
    }
    share = 2 * _A_SIDE
    while sum(min(share, len(paths)) for paths in groups.values()) > 2 * _A_SIDE:
        share -= 1
    chosen = [(path, kind) for kind, paths in groups.items() for path in paths[:share]]
    rows = math.ceil(len(chosen) / 2)
    height = max(rows + 1, 6) * _ROW
    nodes = [*_arc(chosen[:rows], -1, height), *_arc(chosen[rows:], 1, height)]
    return Drawing(nodes, height, sum(map(len, groups.values())) - len(chosen))


def _arc(notes: list[tuple[str, str]], side: int, height: int) -> Iterator[Node]:
    for row, (path, kind) in enumerate(notes, 1):
        level = 2 * row / (len(notes) + 1) - 1
        yield Node(path, kind, round(side * 190 * math.sqrt(1 - 0.8 * level**2), 1), round(level * height / 2, 1))


def _neighbours(path: str) -> Wire:
    links = ask("links", path=f"/{path}")
    backlinks = [(source, list(mentions)) for source, mentions in groupby(links["backlinks"], lambda b: b["path"])]
    return {"path": links["path"], "links": links, "backlinks": backlinks, "drawing": draw(links)}


@routes.get("/graph/<path:path>")
def graph(path: str) -> str:
    return render_template("graph.html", **_neighbours(path), offset=offset(), size=_PAGE)


@routes.get("/neighbours/<path:path>")
def panel(path: str) -> str:
    """Draws the panel beside a note. It is loaded after the note, since related notes can wait for the model."""
    return render_template("parts/neighbours.html", **_neighbours(path))
