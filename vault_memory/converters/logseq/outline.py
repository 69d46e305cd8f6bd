"""A Logseq page as its properties and its blocks."""

import re
from dataclasses import dataclass, field
from typing import Any

from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import with_newline

_BULLET = re.compile(r"([ \t]*)-(?: (.*)|$)")
_PROPERTY = re.compile(r"\s*+([^\s:`]+)::(?:\s++(.*))?")
_OPENING = re.compile(r"\s*(?:(`{3,})[^`]*|(~{3,}).*|#\+BEGIN_(SRC|QUERY|EXAMPLE|EXPORT)\b.*)", re.IGNORECASE)
_HEADING = re.compile(r"#{1,6} ")


@dataclass
class Block:
    depth: int | None
    """How deep the block is nested, or None for text that is in no list."""
    lines: list[tuple[str, bool]] = field(default_factory=list)
    """Each line without the block's indentation, and whether it is code."""
    properties: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    properties: dict[str, Any]
    blocks: list[Block]


def parse_page(text: str) -> Page:
    document = parse_document(with_newline(text))
    blocks, widths, indent, closing = [Block(None)], list[int](), "", ""
    for raw in (document.text.removeprefix("\ufeff") if document.problem else document.body).rstrip().split("\n"):
        line = raw[len(indent) :] if raw.startswith(indent) else raw.lstrip()
        # A code block ends with its block, whether or not it was closed.
        if (bullet := _BULLET.match(raw)) and not (closing and raw.startswith(indent)):
            width, indent, line, closing = len(bullet[1].expandtabs(4)), f"{bullet[1]}  ", bullet[2] or "", ""
            widths = [*(other for other in widths if other < width), width]
            blocks.append(Block(len(widths) - 1))
        elif not closing and _HEADING.match(raw):
            widths, indent = [], ""
            blocks.append(Block(None))
        if closing:
            blocks[-1].lines.append((line, True))
            closing = "" if line.strip().upper().startswith(closing) else closing
        elif opening := _OPENING.fullmatch(line):
            blocks[-1].lines.append((line, True))
            closing = opening[1] or opening[2] or f"#+END_{opening[3].upper()}"
        elif stated := _PROPERTY.fullmatch(line):
            blocks[-1].properties[stated[1].lower()] = (stated[2] or "").rstrip()
        else:
            blocks[-1].lines.append((line, False))
    blocks = blocks[not (blocks[0].properties or _has_text(blocks[0])) :]
    properties = {name.lower(): value for name, value in document.properties.items()}
    if blocks and blocks[0].properties and (not _has_text(blocks[0]) or "title" in blocks[0].properties):
        properties |= blocks[0].properties
        blocks[0].properties = {}
        blocks = blocks[not _has_text(blocks[0]) :]
    return Page(properties, blocks)


def _has_text(block: Block) -> bool:
    return any(line.strip() for line, _ in block.lines)
