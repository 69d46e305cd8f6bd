"""Reading JSON that may have comments and trailing commas, with the position of every part."""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from vault_memory.cli.install.text import Unusable, line_at

COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_FILLER = re.compile(rf"(?:[ \t\r\n]+|{COMMENT.pattern})*+", re.DOTALL)
_DECODER = json.JSONDecoder()

Keys = tuple[str | int, ...]


class Item(NamedTuple):
    key: str | int
    start: int
    """Where a member's name starts, or for an item of a list its value."""
    node: "Node"
    comma: int | None


class Node(NamedTuple):
    start: int
    end: int
    value: Any
    items: tuple[Item, ...] = ()

    def item(self, key: str | int) -> Item | None:
        """The member or item with this key. Of two with one name it is the last, as the clients read it."""
        return next((item for item in reversed(self.items) if item.key == key), None)


def is_empty(text: str) -> bool:
    """Whether the text holds nothing but space and comments."""
    return _skip(text, 0) == len(text)


@lru_cache(maxsize=1)
def parse(text: str) -> Node:
    """Raises Unusable. The result is shared, and must not be changed."""
    try:
        root = _value(text, _skip(text, 0))
    except RecursionError:
        raise Unusable("it is nested too deeply", 1) from None
    if (rest := _skip(text, root.end)) < len(text):
        raise _expected("the end of the file", text, rest)
    return root


def find(text: str, keys: Keys) -> Node | None:
    node = parse(text)
    for key in keys:
        if (item := node.item(key)) is None:
            return None
        node = item.node
    return node


def checked(text: str, keys: Keys, kind: type[dict[str, Any]] | type[list[Any]]) -> Any:
    """The object or list there, or an empty one if there is none. Raises Unusable if something else is there."""
    node = find(text, keys)
    if node and not isinstance(node.value, kind):
        subject = f'"{keys[-1]}"' if keys else "the whole"
        raise Unusable(f"{subject} should be {'an object' if kind is dict else 'a list'}", line_at(text, node.start))
    return node.value if node else kind()


def _skip(text: str, position: int) -> int:
    return found.end() if (found := _FILLER.match(text, position)) else position


def _expected(what: str, text: str, position: int) -> Unusable:
    return Unusable(f"it is not valid JSON (expected {what})", line_at(text, position))


def _value(text: str, start: int) -> Node:
    if text.startswith(("{", "["), start):
        return _container(text, start)
    try:
        value, end = _DECODER.raw_decode(text, start)
    except ValueError:
        raise _expected("a value", text, start) from None
    return Node(start, end, value)


def _container(text: str, start: int) -> Node:
    closer = "}" if text[start] == "{" else "]"
    items: list[Item] = []
    position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        if items and items[-1].comma is None:
            raise _expected(f"a comma or {closer}", text, position)
        key, value_start = _name(text, position) if closer == "}" else (len(items), position)
        node = _value(text, value_start)
        after = _skip(text, node.end)
        comma = after if text.startswith(",", after) else None
        items.append(Item(key, position, node, comma))
        position = after if comma is None else _skip(text, comma + 1)
    value = {item.key: item.node.value for item in items} if closer == "}" else [item.node.value for item in items]
    return Node(start, position + 1, value, tuple(items))


def _name(text: str, start: int) -> tuple[str, int]:
    """A member's name, and where its value starts."""
    if not text.startswith('"', start):
        raise _expected("a name in double quotes", text, start)
    name = _value(text, start)
    if not text.startswith(":", colon := _skip(text, name.end)):
        raise _expected("a colon", text, colon)
    return name.value, _skip(text, colon + 1)
