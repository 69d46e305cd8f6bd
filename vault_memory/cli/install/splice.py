"""Changing one value of JSON with comments, in the style of its neighbours. Every other byte stays."""

import json
import re
from typing import Any

from vault_memory.cli.install.jsonc import COMMENT, Item, Keys, Node, find, is_empty, parse
from vault_memory.cli.install.text import NEWLINE, newline_of, with_paragraph
from vault_memory.client.agent_entries import laid_out

_INDENT = re.compile(r"[ \t]*")


def with_root(text: str) -> str:
    """A text with no value yet gets an empty object."""
    return with_paragraph(text, "{}") if is_empty(text) else text


def put(text: str, keys: Keys, value: Any) -> str:
    """Makes `value` hold at `keys`, whose parents are made if need be. An index past the end appends.

    An object that is there keeps its other members, and a list its layout and comments.
    """
    node = find(text, keys)
    if node is None:
        key = keys[-1]
        if parent := find(text, keys[:-1]):
            return _insert(text, parent, key, value)
        return put(text, keys[:-1], {key: value} if isinstance(key, str) else [value])
    if isinstance(value, dict) and isinstance(node.value, dict):
        for name, item in value.items():
            text = put(text, (*keys, name), item)
    elif isinstance(value, list) and isinstance(node.value, list):
        for index, item in enumerate(value):
            text = put(text, (*keys, index), item)
        for index in reversed(range(len(value), len(node.value))):
            text = remove(text, (*keys, index))
    elif node.value != value:
        text = text[: node.start] + json.dumps(value, ensure_ascii=False) + text[node.end :]
    return text


def remove(text: str, keys: Keys) -> str:
    """Undoes the `put` that added this, but for the line break that it gave to empty brackets. Comments beside stay."""
    parent = find(text, keys[:-1])
    if parent is None or (item := parent.item(keys[-1])) is None:
        return text
    index = parent.items.index(item)
    previous = parent.items[index - 1] if index else None
    rest = text[item.node.end :] if item.comma is None else text[item.node.end : item.comma] + text[item.comma + 1 :]
    filled, in_comment = _filled_to(text, _end_of(previous) if previous else parent.start + 1, item.start)
    head = text[:filled] + text[filled : item.start].rstrip(" \t")
    # Joined to a line that ends in a comment, what follows would become part of it.
    if not in_comment or NEWLINE.match(rest.lstrip(" \t")):
        head = head.removesuffix("\n").removesuffix("\r")
    if item.comma is None and previous and previous.comma is not None:
        head = head[: previous.comma] + head[previous.comma + 1 :]
    return head + rest


def _insert(text: str, parent: Node, key: str | int, value: Any) -> str:
    last, closer = parent.items[-1] if parent.items else None, parent.end - 1
    filled, in_comment = _filled_to(text, _end_of(last) if last else parent.start + 1, closer)
    line_end = NEWLINE.search(text, filled, closer)
    root, newline, outer = parse(text), newline_of(text), _indent_at(text, parent.start)
    unit = (root.items and _starts_line(text, root.items[0].start) and _indent_at(text, root.items[0].start)) or "  "
    name = f"{laid_out(key)}: " if isinstance(key, str) else ""
    comma = "," if last and last.comma is not None else ""
    opens = filled == parent.start + 1 and (not root.items or bool(NEWLINE.search(text, root.start, root.end)))
    listed = last is not None and _starts_line(text, last.start)
    if listed or in_comment or opens or (line_end and not last):
        indent = _indent_at(text, last.start) if last and listed else outer + unit
        added = f"\n{name}{laid_out(value, unit)}{comma}".replace("\n", newline + indent)
        added += newline + outer if opens and not line_end else ""
        position = line_end.start() if line_end else filled
    else:
        added = f"{' ' if last else ''}{name}{json.dumps(value, ensure_ascii=False)}{comma}"
        position = filled
    text = text[:position] + added + text[position:]
    return f"{text[: last.node.end]},{text[last.node.end :]}" if last and last.comma is None else text


def _end_of(item: Item) -> int:
    return item.node.end if item.comma is None else item.comma + 1


def _filled_to(text: str, start: int, end: int) -> tuple[int, bool]:
    """Where the comments between two values end, and whether the last runs to the end of its line."""
    comments = list(COMMENT.finditer(text, start, end))
    return (comments[-1].end(), comments[-1][0].startswith("//")) if comments else (start, False)


def _line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1


def _indent_at(text: str, position: int) -> str:
    return found[0] if (found := _INDENT.match(text, _line_start(text, position))) else ""


def _starts_line(text: str, position: int) -> bool:
    return not text[_line_start(text, position) : position].strip()
