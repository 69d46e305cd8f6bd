"""A note's text, split into frontmatter and body without losing a byte."""

from dataclasses import dataclass
from typing import Any

from vault_memory.model.text import lines_of
from vault_memory.notes.properties.header import BOM, find_header


@dataclass(frozen=True)
class Document:
    """A parsed note.

    `head` is the byte-order mark and the header with its fences, so `head + body == text`. `body_line` is the
    file line, from 1, where the body starts. If the header is broken or too large, `problem` names the line and
    the fix, and `properties` is empty. `newline` is the line ending that most lines have.
    """

    text: str
    head: str
    body: str
    body_line: int
    properties: dict[str, Any]
    problem: str | None
    newline: str


def parse_document(text: str) -> Document:
    """Parse a note as decoded from its file, byte-order mark and line endings included. Never raises."""
    header = find_header(text)
    fenced = header.text if header else ""
    head = (BOM if text.startswith(BOM) else "") + fenced
    return Document(
        text=text,
        head=head,
        body=text[len(head) :],
        body_line=len(lines_of(fenced)) + 1,
        properties=header.root.value if header and header.root else {},
        problem=header.error.message if header and header.error else None,
        newline=newline_of(text),
    )


def newline_of(text: str) -> str:
    """The commonest line ending in `text`, LF if there is none."""
    if "\r" not in text:
        return "\n"
    pairs = text.count("\r\n")
    counts = {"\r\n": pairs, "\n": text.count("\n") - pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)
