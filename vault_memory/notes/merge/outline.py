"""A body as the tree that a union compares: sections, their blocks, and the lines, rows and items inside those."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from vault_memory.model.text import caseless, lines_of, nfc
from vault_memory.notes.structure import Structure, scan_blocks

_MARKER = re.compile(r"(?:[-*+]|[0-9]{1,9}[.)])(?:[ \t]+|$)")
_UNTITLED_CALLOUT = re.compile(r">\s*\[![^\]]*\][-+]?")


@dataclass(slots=True, eq=False)
class Piece:
    """Lines `start` to `end`, of which those before `own_end` belong to no child.

    `kind` is "section", "text" (a paragraph or quote, holding lines), "table" (holding rows), "line", "item" or
    "whole" (never split). Pieces with one `key` are the same thing. `level` is a heading's, or the indentation.
    """

    kind: str
    key: str
    start: int
    own_end: int
    end: int
    level: int = 0
    children: list["Piece"] = field(default_factory=list)
    subsections: list["Piece"] = field(default_factory=list)

    def signature(self) -> tuple[object, ...]:
        return (self.key, *map(Piece.signature, self.children))

    def sections(self) -> Iterator["Piece"]:
        """This section and all below it, in order."""
        yield self
        for section in self.subsections:
            yield from section.sections()


@dataclass(frozen=True)
class Outline:
    lines: list[str]
    root: Piece
    is_whole: bool
    """False if the body is past the parser's limits, and its end so is one piece."""


def outline(body: str) -> Outline:
    lines = lines_of(body)
    structure = scan_blocks(body)
    levels = {heading.line: heading.level for heading in structure.headings}
    root = Piece("section", "", 0, 0, 0)
    sections = [root]
    items: list[Piece] = []
    for kind, start, end in _spans(lines, structure):
        if kind == "heading":
            level = levels[start]
            while sections[-1].level >= level:
                sections.pop()
            title = lines[start].strip().lstrip("#") if end - start == 1 else "".join(lines[start : end - 1])
            section = Piece("section", f"{level} {caseless(title.strip())}", start, end, end, level)
            sections[-1].subsections.append(section)
            sections.append(section)
            items.clear()
        else:
            indent = len(indent_of(lines[start]).expandtabs(4))
            while items and items[-1].level >= indent:
                items.pop()
            siblings = (items or sections)[-1].children
            if kind == "row" and siblings and siblings[-1].kind == "table" and siblings[-1].end == start:
                siblings[-1].children.append(_line(lines, start))
                siblings[-1].end = end
            else:
                siblings.append(piece := _piece(lines, kind, start, end, indent))
                if piece.kind == "item":
                    items.append(piece)
        for parent in (*sections, *items):
            parent.end = end
    return Outline(lines, root, structure.problem is None)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _spans(lines: list[str], structure: Structure) -> Iterator[tuple[str, int, int]]:
    """Blocks without their trailing blank lines, covering every other line. A quote counts as one block."""
    kinds = {block.line: (block.kind, block.end_line) for block in structure.blocks}
    start = 0
    while start < len(lines):
        if not lines[start].strip(" \t\r\n"):
            start += 1
            continue
        kind, end = kinds.get(start, ("other", start + 1))
        if lines[start].startswith(">"):
            inside = {kind}
            while end < len(lines) and lines[end].startswith(">"):
                kind, end = kinds.get(end, ("other", end + 1))
                inside.add(kind)
            kind = "code" if inside & {"code", "math", "html"} else "paragraph"
        while not lines[end - 1].strip(" \t\r\n"):
            end -= 1
        yield kind, start, end
        start = end


def _piece(lines: list[str], kind: str, start: int, end: int, indent: int) -> Piece:
    if kind == "row":
        return Piece("table", "table " + _line(lines, start).key, start, end, end, indent)
    if kind in ("item", "paragraph"):
        text = "\n".join(nfc(line.strip()) for line in lines[start:end])
        if kind == "item" and (marker := _MARKER.match(text)):
            return Piece("item", "item " + text[marker.end() :], start, end, end, indent)
        children = [_line(lines, index) for index in range(start, end)]
        # Two callouts are not the same one just because both begin "> [!note]".
        opening = children[: 2 if _UNTITLED_CALLOUT.fullmatch(children[0].key) else 1]
        return Piece("text", "text " + "\n".join(line.key for line in opening), start, start, end, indent, children)
    margin = indent_of(lines[start])
    text = "\n".join(line.removeprefix(margin).rstrip() for line in lines[start:end])
    return Piece("whole", "whole " + text, start, end, end, indent)


def _line(lines: list[str], index: int) -> Piece:
    key = nfc(lines[index].strip())
    if key.startswith("|"):
        key = "|".join(cell.strip() for cell in key.split("|"))
    return Piece("line", key, index, index + 1, index + 1)
