"""Adding content at the start or the end of a section, so that it joins a list or a table that is there."""

import re
from typing import Literal, NamedTuple

from vault_memory.errors import InvalidArgument
from vault_memory.model.text import lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.edit import is_closed, require_closed, trimmed, without_heading
from vault_memory.notes.endings import on_fresh_line, with_newline
from vault_memory.notes.properties.header import BOM, json_header_length
from vault_memory.notes.sections import locate
from vault_memory.notes.structure import scan
from vault_memory.notes.syntax.dialect import BARE
from vault_memory.notes.syntax.source import Source

Position = Literal["append", "prepend"]
_MARKER = re.compile(r"(?P<indent>[ \t>]*)(?:(?P<bullet>[-*+])|(?P<number>\d{1,9})(?P<stop>[.)]))(?=\s|$)")
_KINDS = {
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "table_open": "table",
    "heading_open": "heading",
    "hr": "rule",
    "comment_open": "unseen",
    "definition": "unseen",
    "footnote_reference_open": "unseen",
}


class _Block(NamedTuple):
    """A block that lies in no other. Its lines count from 0, and leave out blank ones at its end."""

    kind: str
    start: int
    end: int
    items: list[int]
    """The first lines of a list's items, or of a table's rows after its head."""


class _Place(NamedTuple):
    """The line that the content goes before, the content as it is to be written, and whether it joins a block."""

    line: int
    content: str
    is_joined: bool = False


def insert(text: str, section: str | None, content: str, position: Position) -> str:
    """The note `text` with `content` added under a heading, beside a `^block`, or without `section` in the body.

    Under a heading it goes above the subsections, unless it is one itself. Nothing that is there changes.
    """
    document = parse_document(text)
    lines, new = lines_of(document.body), trimmed(content.removeprefix(BOM))
    start, end, heading = locate(document, scan(document.body), section) if section else (0, len(lines), None)
    if heading:
        start, new = heading.end_line, without_heading(new, heading.text)
    elif not section and position == "prepend" and document.head in ("", BOM):
        start = len(lines_of(document.body[: json_header_length(document.body)]))
    if not new:
        return text
    blocks = _blocks(document.body)
    if section and not heading and any(one.kind == "list" and _is_part(one, start, end, lines) for one in blocks):
        place = _beside_item(lines, start, end, new, position)
    else:
        # A block's id may be on a line of its own after it.
        inside = [one for one in blocks if start <= one.start < end or (one.kind == "id" and _follows(one, end, lines))]
        place = _place(lines, _under_heading(inside, new, position) if heading else inside, start, new, position)
    above, below = on_fresh_line("".join(lines[: place.line]), document.newline), "".join(lines[place.line :])
    written = with_newline(_spaced(place, above, below, is_first=place.line == start), document.newline)
    if above and not below and not text.endswith(("\n", "\r")):
        written = written.removesuffix(document.newline)
    head = document.head if document.head == BOM else on_fresh_line(document.head, document.newline)
    if parse_document(result := head + above + written + below).head != head:
        raise InvalidArgument("At the top of the note the content would be read as properties. Give those in metadata.")
    return result


def _blocks(text: str) -> list[_Block]:
    lines, blocks = lines_of(text), list[_Block]()
    for token in BARE.blocks_of(Source(text).text, {}):
        if not token.map:
            continue
        start, end = token.map[0], min(token.map[1], len(lines))
        if not token.level:
            while end > start + 1 and not lines[end - 1].strip():
                end -= 1
            blocks.append(_Block("id" if "spent" in token.meta else _KINDS.get(token.type, "text"), start, end, []))
        elif token.type == "tr_open" and "spent" in token.meta and blocks[-1].kind == "table":
            blocks[-1:] = [blocks[-1]._replace(end=start), _Block("id", start, end, [])]
        elif (token.type, token.level) in (("list_item_open", 1), ("tr_open", 2)) and (
            token.type != "tr_open" or start > blocks[-1].start
        ):
            blocks[-1].items.append(start)
    return blocks


def _is_part(block: _Block, start: int, end: int, lines: list[str]) -> bool:
    """Whether the lines that a block id names are one item of this list, and not all of it."""
    is_whole = start == block.start and end >= block.end
    return block.start <= start < block.end and not is_whole and bool(_MARKER.match(lines[start]))


def _follows(block: _Block, end: int, lines: list[str]) -> bool:
    return block.start >= end and not "".join(lines[end : block.start]).strip()


def _under_heading(blocks: list[_Block], new: str, position: Position) -> list[_Block]:
    """The blocks of a section that the content goes before or after."""
    first = next((at for at, block in enumerate(blocks) if block.kind == "heading"), len(blocks))
    return blocks if position == "append" and _opens_with(new) == "heading" else blocks[:first]


def _opens_with(content: str) -> str:
    return next((block.kind for block in _blocks(content)), "")


def _place(lines: list[str], blocks: list[_Block], start: int, new: str, position: Position) -> _Place:
    # A heading that is prepended to a section must not take over the section's own text.
    if position == "prepend" and not (start and _opens_with(new) == "heading"):
        seen = [block for block in blocks if block.kind != "unseen"]
        joined = _joined(lines, seen[0], new, position) if seen else None
        return joined or _Place(blocks[0].start if blocks else start, new)
    seen = [block for block in blocks if block.kind not in ("unseen", "id", "rule")]
    if seen and (joined := _joined(lines, seen[-1], new, "append")):
        return joined
    # A rule at the end parts the section from the next.
    last = blocks[-2:-1] if start and blocks and blocks[-1].kind == "rule" else blocks[-1:]
    return _Place(last[0].end if last else start, new)


def _joined(lines: list[str], block: _Block, new: str, position: Position) -> _Place | None:
    """Where the content joins this list or table. None unless the content is more items or rows of it."""
    if block.kind == "table":
        return _in_table(lines, block, new, position)
    if block.kind != "list":
        return None
    is_last = position == "append"
    if is_last and new[0] in " \t":
        return _Place(block.end, new, True)
    neighbour = _MARKER.match(lines[block.items[-1 if is_last else 0]])
    if not neighbour or (items := _as_items_like(new, neighbour, is_after=is_last)) is None:
        return None
    gap = "\n" * (len(block.items) > 1 and all(not lines[item - 1].strip() for item in block.items[1:]))
    return _Place(block.end, gap + items, True) if is_last else _Place(block.start, items + gap, True)


def _as_items_like(new: str, neighbour: re.Match[str], *, is_after: bool) -> str | None:
    """The content with the list's own bullet, or its next numbers, since another mark would start another list."""
    blocks, lines = _blocks(new), new.split("\n")
    if not blocks or (block := blocks[0] if is_after else blocks[-1]).kind != "list":
        return None
    for count, line in enumerate(block.items):
        marker = _MARKER.match(lines[line])
        if not marker or bool(marker["bullet"]) != bool(neighbour["bullet"]):
            return None
        mark = neighbour["bullet"] or f"{int(neighbour['number']) + count + is_after}{neighbour['stop']}"
        lines[line] = marker["indent"] + mark + lines[line][marker.end() :]
    return "\n".join(lines)


def _in_table(lines: list[str], table: _Block, new: str, position: Position) -> _Place | None:
    """Rows may come with the table's own head, which is then left off."""
    rows = new.split("\n")
    if _opens_with(new) == "table":
        if _cells(rows[0]) != _cells(lines[table.start]):
            return None
        del rows[:2]
    is_row = [row.lstrip().startswith("|") or len(_cells(row)) == len(_cells(lines[table.start])) > 1 for row in rows]
    if not rows or not (is_row[0] if position == "append" else all(is_row)):
        return None
    return _Place(table.end if position == "append" else table.start + 2, "\n".join(rows), True)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def _beside_item(lines: list[str], start: int, end: int, new: str, position: Position) -> _Place:
    marker = _MARKER.match(lines[start])
    if not marker or (items := _as_items_like(new, marker, is_after=position == "append")) is None:
        raise InvalidArgument("That block is an item of a list, so the content must be such items too.")
    while not lines[end - 1].strip():
        end -= 1
    indented = "\n".join(marker["indent"] + line if line else line for line in items.split("\n"))
    return _Place(end if position == "append" else start, indented, True)


def _spaced(place: _Place, above: str, below: str, *, is_first: bool) -> str:
    """The content, with the blank lines that keep it and its neighbours from running together."""
    if not is_closed(above):
        raise InvalidArgument(
            "The note leaves a code fence or comment open, which would swallow the content. Close it."
        )
    if below.strip():
        require_closed(place.content)
    if place.is_joined:
        return f"{place.content}\n"
    before, after = "".join(lines_of(above)[-1:]), "".join(lines_of(below)[:1])
    is_tight = is_first and not (after and not after.strip()) and _is_heading(before)
    is_before_heading = _is_heading(after) and is_closed(place.content, gap="\n")
    opening = "\n" * bool(before.strip() and not is_tight)
    return f"{opening}{place.content}\n" + "\n" * bool(after.strip() and not is_before_heading)


def _is_heading(line: str) -> bool:
    return _opens_with(line) == "heading"
