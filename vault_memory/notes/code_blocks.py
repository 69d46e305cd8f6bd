"""A note's fenced code blocks and code spans, such as those that hold a query."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_memory.notes.document import Document
from vault_memory.notes.syntax.dialect import BARE
from vault_memory.notes.syntax.source import Source


class CodeBlock(NamedTuple):
    language: str
    text: str
    line: int
    """The file line, from 1, where the text starts."""


def code_blocks(document: Document) -> list[CodeBlock]:
    """Returns the note's fenced code blocks, also those in quotes, callouts and lists."""
    return [
        CodeBlock("".join(token.info.lower().split()[:1]), token.content, document.body_line + token.map[0] + 1)
        for token in BARE.blocks_of(Source(document.body).text, {})
        if token.type == "fence" and token.map
    ]


def code_spans(document: Document) -> Iterator[CodeBlock]:
    """Yields the code between backticks within a line, which has no language."""
    source, line, counted = Source(document.body).text, document.body_line, 0
    env: dict[str, Any] = {}
    for block in BARE.blocks_of(source, env):
        if block.type != "inline" or "`" not in block.content:
            continue
        joined, end = block.content.replace("\n", " "), 0
        for token in BARE.inlines_of(block.content, env):
            if token.type == "code_inline":
                start = max(end, joined.find(token.content, joined.find(token.markup, end)))
                line += source.count("\n", counted, counted := block.meta["at"] + start)
                end = start + len(token.content) + len(token.markup)
                yield CodeBlock("", token.content, line)
