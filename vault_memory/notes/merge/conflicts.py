"""How a merge reports what it could not settle."""

from collections.abc import Callable
from typing import NamedTuple

from vault_memory.errors import Conflict
from vault_memory.notes.alignment import shared_start

_SHOWN = 3
_DETAIL_CHARACTERS = 1000
_MESSAGE_CHARACTERS = 120


class Disagreement(NamedTuple):
    """Three versions of a passage. `where` is a line of our file, or the name of a property."""

    where: int | str
    base: str
    ours: str
    theirs: str


Settle = Callable[[Disagreement], str | None]
"""Gives the text that should stand, or None if it cannot say. For a property, only one side's text will do."""


def conflict(disagreements: list[Disagreement]) -> Conflict:
    """The error for a merge. Its details hold `total`, and the first few `conflicts` with their texts cut short."""
    where, _, ours, theirs = _clipped(disagreements[0], _MESSAGE_CHARACTERS)
    place = f"line {where}" if isinstance(where, int) else f"the property {where!r}"
    others = f" (and {len(disagreements) - 1} more)" if len(disagreements) > 1 else ""
    shown = (_clipped(disagreement, _DETAIL_CHARACTERS) for disagreement in disagreements[:_SHOWN])
    conflicts = [
        {"line" if isinstance(at, int) else "property": at, "base": base, "current": current, "incoming": incoming}
        for at, base, current, incoming in shown
    ]
    return Conflict(
        f"Both versions changed {place}{others}: the note now has {ours.strip()!r} and the change has "
        f"{theirs.strip()!r}. Read the note again and redo the change on its current text.",
        details={"conflicts": conflicts, "total": len(disagreements)},
    )


def _clipped(disagreement: Disagreement, size: int) -> Disagreement:
    where, *texts = disagreement
    is_long = max(map(len, texts)) > size
    start = max(0, shared_start(disagreement.ours, disagreement.theirs) - size // 4) if is_long else 0
    base, ours, theirs = (
        "…" * bool(start) + text[start : start + size] + "…" * (len(text) > start + size) for text in texts
    )
    return Disagreement(where[:size] if isinstance(where, str) else where, base, ours, theirs)
