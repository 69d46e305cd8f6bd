"""The smallest change to YAML source that gives it a new value."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from itertools import accumulate
from typing import Any

from vault_memory.model.text import lines_of
from vault_memory.notes.properties.yaml_reader import Node, same_value, value_key
from vault_memory.notes.properties.yaml_writer import (
    block_lines,
    flow_pair,
    inline,
    is_block,
    item_lines,
    literal_lines,
)

_DASH = re.compile(r" *-[ \t]*")
_COLON = re.compile(r"[ \t]*:")
_COMMA = re.compile(r"\A((?:\s|#[^\r\n]*+)*+),")
_QUOTES = ('"', "'")


class YamlEditor:
    """Rewrites parts of one header's source. Exotic YAML can defeat it, so the caller must read the result back."""

    def __init__(self, source: str, newline: str) -> None:
        self._source = source
        self._newline = newline
        self._line_starts = [0, *accumulate(map(len, lines_of(source)))]

    def rewrite(self, root: Node | None, wanted: dict[str, Any]) -> str:
        """The whole source, changed to hold `wanted`."""
        source = self._source
        if root is None:
            end = self._line_end(len(source.rstrip()))
            return source[:end] + self._lines(block_lines(wanted, "")) + source[end:]
        if root.style == "flow":
            return source[: root.start] + self._flow(root, wanted) + source[root.end :]
        # New properties go below a closing comment, which belongs to the property above it.
        last = max(self._line_end(root.end), self._line_end(len(source.rstrip().removesuffix("\n...").rstrip())))
        return self._block_mapping(root, wanted, 0, last) + source[last:]

    def _block_mapping(self, node: Node, wanted: dict[str, Any], start: int, end: int) -> str:
        parts, done = [], start
        for key, value in node.pairs():
            if key.value in wanted and same_value(value.value, wanted[key.value]):
                continue
            parts.append(self._source[done : self._line_start(key.start)])
            done = self._line_end(value.end)
            if key.value in wanted:
                parts.append(self._entry(key, value, wanted[key.value]))
        added = {name: value for name, value in wanted.items() if name not in node.value}
        indent = self._indent(node.children[0].start)
        return "".join([*parts, self._source[done:end], self._lines(block_lines(added, indent))])

    def _entry(self, key: Node, old: Node, new: Any) -> str:
        source, indent = self._source, self._indent(key.start)
        start, end = self._line_start(key.start), self._line_end(old.end)
        if (colon := _COLON.match(source, key.end)) is None:
            return self._lines(block_lines({key.value: new}, indent))
        label, below = source[start : colon.end()], self._line_end(colon.end())
        if old.style == "block" and is_block(new):
            if isinstance(old.value, dict) and isinstance(new, dict):
                return source[start:below] + self._block_mapping(old, new, below, end)
            if isinstance(old.value, list) and isinstance(new, list) and self._has_item_lines(old):
                return source[start:below] + self._block_list(old, new, below)
        if old.style == "flow" and isinstance(new, dict | list):
            return source[start : old.start] + self._flow(old, new) + source[old.end : end]
        on_own_lines = old.style in ("block", "|", ">")
        rest = source[colon.end() : below] if on_own_lines else source[old.end : end]
        comment = found[0] if (found := re.search(r"(?<![ \t])[ \t]+#[^\r\n]*", rest)) else ""
        if is_block(new):
            return self._lines([label + comment, *block_lines(new, indent + "  ")])
        if old.style in ("|", ">") and isinstance(new, str) and (lines := literal_lines(new, self._inner(old, key))):
            return self._lines([f"{label} {lines[0]}{comment}", *lines[1:]])
        if new is None:
            return self._lines([label + comment])
        if on_own_lines or old.start == old.end:
            return self._lines([f"{label} {inline(new)}{comment}"])
        return source[start : old.start] + inline(new, old.style) + source[old.end : end]

    def _block_list(self, node: Node, wanted: list[Any], start: int) -> str:
        """Items that stay keep their lines, and every comment between items stays."""
        gaps, texts = [], []
        for item in node.children:
            gaps.append(self._source[start : self._line_start(item.start)])
            start = self._line_end(item.end)
            texts.append(self._source[self._line_start(item.start) : start])
        indent, quote = self._indent(node.children[0].start), _shared_quote(node.children)
        origins = _origins(node.children, wanted)
        kept = set(origins)
        carried = ""
        for index, gap in enumerate(gaps):
            carried += gap
            if index in kept:
                texts[index], carried = carried + texts[index], ""
        items = (
            self._lines(item_lines(value, indent, quote)) if origin is None else texts[origin]
            for value, origin in zip(wanted, origins, strict=True)
        )
        return "".join(items) + carried

    def _flow(self, node: Node, wanted: dict[str, Any] | list[Any]) -> str:
        source = self._source
        if type(node.value) is not type(wanted) or source[node.end - 1] not in "]}":
            return inline(wanted)
        items: list[tuple[int | None, str]] = []
        if isinstance(wanted, dict):
            spans = [(key.start, self._flow_end(value)) for key, value in node.pairs()]
            quote = _shared_quote(node.children[::2])
            for index, (key, value) in enumerate(node.pairs()):
                if key.value in wanted:
                    items.append((index, self._flow_entry(key, value, wanted[key.value], quote)))
            items += [(None, flow_pair(name, new, quote)) for name, new in wanted.items() if name not in node.value]
        else:
            spans = [(item.start, item.end) for item in node.children]
            quote = _shared_quote(node.children)
            for new, origin in zip(wanted, _origins(node.children, wanted), strict=True):
                text = inline(new, quote, in_flow=True) if origin is None else source[slice(*spans[origin])]
                items.append((origin, text))
        return self._join_flow(node, spans, items)

    def _flow_entry(self, key: Node, old: Node, new: Any, quote: str) -> str:
        if same_value(old.value, new):
            return self._source[key.start : self._flow_end(old)]
        if old.start == old.end:
            return flow_pair(key.value, new, quote)
        if old.style == "flow" and isinstance(new, dict | list):
            return self._source[key.start : old.start] + self._flow(old, new)
        return self._source[key.start : old.start] + inline(new, quote or old.style, in_flow=True)

    def _join_flow(self, node: Node, spans: list[tuple[int, int]], items: list[tuple[int | None, str]]) -> str:
        """Lay out `items` (each with the index of its old span, if any) with the collection's own spacing."""
        source = self._source
        if not spans:
            inside = source.index("{" if isinstance(node.value, dict) else "[", node.start) + 1
            return source[node.start : inside] + ", ".join(text for _, text in items) + source[inside : node.end]
        gaps = {index: source[spans[index - 1][1] : spans[index][0]] for index in range(1, len(spans))}
        before_last = source[self._line_start(spans[-1][0]) : spans[-1][0]]
        separator = ", " if before_last.strip() else "," + self._newline + before_last
        parts = [source[node.start : spans[0][0]]]
        for position, (origin, text) in enumerate(items):
            parts += [gaps.pop(origin or 0, separator), text] if position else [text]
        comments = "".join(_COMMA.sub(r"\1", gap) for gap in gaps.values() if "#" in gap)
        closing = source[spans[-1][1] : node.end]
        return "".join([*parts, comments, closing if items else _COMMA.sub(r"\1", closing)])

    def _has_item_lines(self, node: Node) -> bool:
        return all(_DASH.fullmatch(self._source, self._line_start(item.start), item.start) for item in node.children)

    def _inner(self, scalar: Node, key: Node) -> str:
        """The indentation of a block scalar's text."""
        found = re.compile(r"[\r\n]( +)\S").search(self._source, scalar.start, scalar.end)
        return found[1] if found else self._indent(key.start) + "  "

    def _flow_end(self, value: Node) -> int:
        """Where a value in braces ends. An empty one takes in the space that its colon needs before a comma."""
        end = value.end
        while value.start == value.end and self._source[end].isspace():
            end += 1
        return end

    def _line_start(self, index: int) -> int:
        return self._line_starts[bisect_right(self._line_starts, index) - 1]

    def _line_end(self, index: int) -> int:
        """The end of the line holding the character before `index`."""
        return self._line_starts[bisect_left(self._line_starts, index)]

    def _indent(self, index: int) -> str:
        before = self._source[self._line_start(index) : index]
        return " " * (len(before) - len(before.lstrip(" ")))

    def _lines(self, lines: list[str]) -> str:
        return "".join(line + self._newline for line in lines)


def _origins(old: list[Node], wanted: list[Any]) -> list[int | None]:
    """For each wanted item, the index of an old one with that value, each used at most once."""
    unused: defaultdict[Any, deque[int]] = defaultdict(deque)
    for index, item in enumerate(old):
        unused[value_key(item.value)].append(index)
    return [indexes.popleft() if (indexes := unused[value_key(value)]) else None for value in wanted]


def _shared_quote(nodes: list[Node]) -> str:
    styles = {node.style for node in nodes if isinstance(node.value, str)}
    return styles.pop() if len(styles) == 1 and styles <= set(_QUOTES) else ""
