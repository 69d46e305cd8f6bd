"""Boxes, and the curves that join their sides."""

from typing import NamedTuple

SIDES = {"top": -1j, "right": 1 + 0j, "bottom": 1j, "left": -1 + 0j}
"""The way out of each side. Points and directions are complex numbers."""
_ARROW = 14
_LEAST_BEND, _MOST_BEND = 40, 150


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def holds(self, other: "Box") -> bool:
        return self.x <= other.x and self.y <= other.y and other.right <= self.right and other.bottom <= self.bottom

    def middle_of(self, side: str) -> complex:
        out = SIDES[side]
        return complex(self.x + self.width * (1 + out.real) / 2, self.y + self.height * (1 + out.imag) / 2)

    def side_facing(self, other: "Box") -> str:
        """The side with the widest gap to the other box."""
        gaps = (self.y - other.bottom, other.x - self.right, other.y - self.bottom, self.x - other.right)
        return max(zip(gaps, SIDES, strict=True))[1]


class End(NamedTuple):
    box: Box
    side: str
    has_arrow: bool


class Curve(NamedTuple):
    path: str
    """The curve, as SVG writes a path."""
    arrows: list[str]
    """The arrowheads, each as SVG writes the points of a polygon."""
    middle: complex


def curve_between(start: End, end: End) -> Curve:
    """The curve leaves and meets each side at a right angle, and stops at the base of an arrow."""
    first, last = (one.box.middle_of(one.side) + SIDES[one.side] * _ARROW * one.has_arrow for one in (start, end))
    bend = min(max(abs(last - first) / 2, _LEAST_BEND), _MOST_BEND)
    second, third = first + SIDES[start.side] * bend, last + SIDES[end.side] * bend
    arrows = [_arrow(one) for one in (start, end) if one.has_arrow]
    middle = (first + 3 * second + 3 * third + last) / 8
    return Curve(f"M{_points(first)} C{_points(second, third, last)}", arrows, middle)


def bounds_of(boxes: list[Box]) -> Box:
    x, y = min((box.x for box in boxes), default=0), min((box.y for box in boxes), default=0)
    right, bottom = max((box.right for box in boxes), default=0), max((box.bottom for box in boxes), default=0)
    return Box(x, y, right - x, bottom - y)


def _arrow(end: End) -> str:
    tip, back = end.box.middle_of(end.side), SIDES[end.side] * _ARROW
    return _points(tip, tip + back * (1 + 0.55j), tip + back * (1 - 0.55j))


def _points(*points: complex) -> str:
    return " ".join(f"{round(point.real)},{round(point.imag)}" for point in points)
