"""What queries know of a note's list items, in plain values that the catalog can store."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vault_memory.model.text import first_lines
from vault_memory.notes.document import Document
from vault_memory.notes.structure import Structure
from vault_memory.notes.tasks.items import list_items

_MARKER = re.compile(r"[-+*]|[0-9]{1,9}[.)]")
_LONGEST_HEADING = 200


class ListEntry(NamedTuple):
    """A `ListItem` with its marker and that marker's column. A link is its target, fragment and whether it embeds."""

    line: int
    line_count: int
    symbol: str
    column: int
    text: str
    status: str | None
    parent: int | None
    list_line: int
    heading: str
    block_id: str | None
    tags: Sequence[str]
    links: Sequence[tuple[str, str, bool]]


def list_entries(document: Document, structure: Structure) -> list[ListEntry]:
    lines = first_lines(document.text, document.body_line + structure.items[-1].line) if structure.items else []
    return [
        ListEntry(
            line=item.line,
            line_count=item.line_count,
            symbol=marker[0] if (marker := _MARKER.search(lines[item.line - 1])) else "-",
            column=marker.start() if marker else 0,
            text=item.text,
            status=item.status,
            parent=item.parent,
            list_line=item.list_line,
            heading=(item.heading or "")[:_LONGEST_HEADING],
            block_id=item.block_id,
            tags=item.tags,
            links=[(link.target, link.fragment, link.embed) for link in item.links],
        )
        for item in list_items(document, structure)
    ]
