"""A JSON Canvas file as cards in reading order and the edges between them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from vault_memory.errors import TooLarge
from vault_memory.notes.canvas import canvas_items
from vault_memory.notes.canvas_layout.geometry import SIDES, Box, Curve, End, bounds_of, curve_between

_MOST_CARDS, _MOST_EDGES = 2000, 5000
_FARTHEST = 10_000_000
_SPARE_WIDTH, _SPARE_HEIGHT, _GAP = 400, 200, 40
_COLOUR = re.compile(r"[1-6]|#(?:[0-9a-fA-F]{3}){1,2}")
_KINDS = ("text", "file", "link", "group")


@dataclass(eq=False)
class Card:
    kind: str
    box: Box
    colour: str | None
    """A preset's number, or a colour in hex."""
    layer: int
    """A card of a higher layer lies over one of a lower."""
    texts: dict[str, str]
    """The card's members that are text, by their names in the file."""
    depth: int = 0
    """The number of groups that hold the card."""
    edges: list["Edge"] = field(default_factory=list)
    """The edges that start at this card."""


@dataclass(frozen=True)
class Edge:
    target: Card
    curve: Curve
    colour: str | None
    label: str
    sign: str
    """The edge's arrows as one character, such as →."""


@dataclass(frozen=True)
class Layout:
    cards: list[Card]
    """The cards row by row, each group before the cards that it holds."""
    bounds: Box
    faults: list[str]
    """What could not be drawn as the file has it."""


def lay_out(text: str) -> Layout:
    """Raises InvalidArgument if `text` is not a canvas, and TooLarge if it holds too much to draw."""
    nodes, edges = canvas_items(text)
    if len(nodes) > _MOST_CARDS or len(edges) > _MOST_EDGES:
        raise TooLarge(f"A canvas is drawn with at most {_MOST_CARDS:,} cards and {_MOST_EDGES:,} edges. Split it.")
    boxes = [_box(node) for node in nodes]
    placed = bounds_of([box for box in boxes if box])
    rows = (placed.bottom + _GAP + row * (_SPARE_HEIGHT + _GAP) for row in range(len(nodes)))
    cards = [
        _card(node, box or Box(placed.x, next(rows), _SPARE_WIDTH, _SPARE_HEIGHT), layer)
        for layer, (node, box) in enumerate(zip(nodes, boxes, strict=True))
    ]
    by_id = {str(node.get("id")): card for node, card in zip(nodes, cards, strict=True)}
    loose = 0
    for edge in edges:
        source, target = by_id.get(str(edge.get("fromNode"))), by_id.get(str(edge.get("toNode")))
        if source and target:
            source.edges.append(_edge(edge, source, target))
        else:
            loose += 1
    counts = {
        "Cards without a place or size, shown below the others": boxes.count(None),
        "Cards of an unknown type, shown by their text": sum(card.kind not in _KINDS for card in cards),
        "Edges not drawn, since a card of theirs is missing": loose,
    }
    middles = [Box(edge.curve.middle.real, edge.curve.middle.imag, 0, 0) for card in cards for edge in card.edges]
    faults = [f"{fault}: {count}." for fault, count in counts.items() if count]
    return Layout(_in_reading_order(cards), bounds_of([card.box for card in cards] + middles), faults)


def _box(node: dict[str, Any]) -> Box | None:
    numbers: list[Any] = [node.get(name) for name in Box._fields]
    if all(type(number) in (int, float) and abs(number) < _FARTHEST for number in numbers) and min(numbers[2:]) > 0:
        return Box(*numbers)
    return None


def _colour(item: dict[str, Any]) -> str | None:
    return colour if _COLOUR.fullmatch(colour := str(item.get("color"))) else None


def _card(node: dict[str, Any], box: Box, layer: int) -> Card:
    texts = {name: value for name, value in node.items() if isinstance(value, str)}
    return Card(texts.get("type", ""), box, _colour(node), layer, texts)


def _edge(edge: dict[str, Any], source: Card, target: Card) -> Edge:
    def end(name: str, box: Box, other: Box, usual: str) -> End:
        side = str(edge.get(f"{name}Side"))
        return End(box, side if side in SIDES else box.side_facing(other), edge.get(f"{name}End", usual) == "arrow")

    first, last = end("from", source.box, target.box, "none"), end("to", target.box, source.box, "arrow")
    sign = "—→←↔"[2 * first.has_arrow + last.has_arrow]
    return Edge(target, curve_between(first, last), _colour(edge), str(edge.get("label") or ""), sign)


def _in_reading_order(cards: list[Card]) -> list[Card]:
    """A card belongs to the smallest group that holds it."""
    members: dict[Card | None, list[Card]] = defaultdict(list)
    groups: list[Card] = []
    for card in sorted(cards, key=lambda card: (-card.box.width * card.box.height, card.kind != "group")):
        group = next((group for group in reversed(groups) if group.box.holds(card.box)), None)
        members[group].append(card)
        card.depth = group.depth + 1 if group else 0
        if card.kind == "group":
            groups.append(card)
    ordered, pending = [], _by_rows(members[None])[::-1]
    while pending:
        ordered.append(card := pending.pop())
        pending += _by_rows(members[card])[::-1]
    return ordered


def _by_rows(cards: list[Card]) -> list[Card]:
    """A row is the highest card left, and those that start in its upper half."""
    rows: list[list[Card]] = []
    for card in sorted(cards, key=lambda card: card.box.y):
        if not rows or card.box.y >= rows[-1][0].box.middle_of("left").imag:
            rows.append([])
        rows[-1].append(card)
    return [card for row in rows for card in sorted(row, key=lambda card: card.box.x)]
