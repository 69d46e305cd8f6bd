"""Keeping a result within the size that its caller can take."""

import json
from collections.abc import Iterable
from copy import copy
from typing import Any, TypeVar

from vault_memory.model.caller import Caller
from vault_memory.operations.wire import Shape

ENVELOPE = 1500
"""The bytes that are kept free for a result's counts and warnings."""
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
T = TypeVar("T", bound=Shape | str)


def to_json(value: Any) -> str:
    return _ENCODER.encode(value)


def size_of(value: Any) -> int:
    return len(to_json(value.to_wire() if isinstance(value, Shape) else value).encode(errors="replace"))


class Room:
    """The bytes left in one result."""

    def __init__(self, caller: Caller) -> None:
        self._left = None if caller.result_bytes is None else caller.result_bytes - ENVELOPE
        self.cut: bool | None = None
        """True once something has not fitted."""

    def take(self, items: Iterable[T], share: float = 1) -> list[T]:
        """Takes as many items as fit in this share of what is left, and always the first, so that paging advances."""
        if self._left is None:
            return list(items)
        taken: list[T] = []
        reserve = self._left * (1 - share)
        for item in items:
            if (left := self._left - size_of(item) - 1) < reserve and taken:
                self.cut = True
                break
            taken.append(item)
            self._left = left
        return taken

    def part(self, share: float, less: int) -> "Room":
        """A room for what goes inside one item, with this share of what is left. It uses up nothing of this one."""
        part = copy(self)
        part._left = None if self._left is None else int(self._left * share) - less
        return part

    def take_text(self, text: str) -> str:
        if self._left is not None:
            fitting = head_of(text, self._left)
            self.cut = self.cut or len(fitting) < len(text) or None
            self._left -= size_of(text := fitting)
        return text


def head_of(text: str, size: int) -> str:
    """Returns a start of `text` that takes at most `size` bytes as JSON."""
    text = text[: max(size, 0)]
    while text and (actual := size_of(text)) > size:
        text = text[: len(text) * size // actual]
    return text


def next_offset(offset: int, taken: int, total: int) -> int | None:
    return offset + taken if offset + taken < total else None


def clipped(result: dict[str, Any], size: int) -> dict[str, Any]:
    """Shortens every long text and list of a result. It is the last resort, for one outsized title or message."""
    most, fitted = size, result
    while most > 8 and size_of(fitted) > size:
        most //= 2
        fitted = {**_clip(result, most), "truncated": True}
    return fitted


def _clip(value: Any, most: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= most else value[:most] + "…"
    if isinstance(value, list):
        return [_clip(item, most) for item in value[: max(most // 16, 1)]]
    if isinstance(value, dict):
        return {name: _clip(item, most) for name, item in list(value.items())[: max(most // 16, 16)]}
    return value
