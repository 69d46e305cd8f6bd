"""The Dataview queries that are written in a note, in code blocks and within its lines."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from vault_memory.notes.code_blocks import code_blocks, code_spans
from vault_memory.notes.document import Document
from vault_memory.notes.inline_queries import DATAVIEW_SETTINGS, NO_JAVASCRIPT, inline_query
from vault_memory.query.dataview.parser import parse_query
from vault_memory.query.dataview.query import Query
from vault_memory.query.failures import invalid_query
from vault_memory.query.files import Files


class WrittenQuery(NamedTuple):
    line: int
    """The file line, from 1, where the text starts."""
    text: str
    is_inline: bool
    is_javascript: bool

    def parsed(self) -> Query:
        if self.is_javascript:
            raise invalid_query(self.text, 0, NO_JAVASCRIPT, first_line=self.line)
        return parse_query(self.text, first_line=self.line)


def queries_in(document: Document, files: Files) -> list[WrittenQuery]:
    """Returns the note's Dataview queries, both blocks and inline ones, in the order of their lines."""
    blocks = (
        WrittenQuery(block.line, block.text, False, block.language == "dataviewjs")
        for block in code_blocks(document)
        if block.language in ("dataview", "dataviewjs")
    )
    return sorted([*blocks, *_inline(document, files.settings(DATAVIEW_SETTINGS))], key=lambda query: query.line)


def _inline(document: Document, settings: Mapping[str, Any]) -> Iterator[WrittenQuery]:
    for span in code_spans(document):
        if query := inline_query(span.text, settings):
            yield WrittenQuery(span.line, query.text, True, query.is_javascript)
