"""Ticking a task."""

from vault_memory.errors import InvalidArgument
from vault_memory.notes.document import parse_document
from vault_memory.notes.syntax.dialect import BARE
from vault_memory.notes.syntax.source import Source


def toggle_task(text: str, line: int, done: bool) -> str:
    """The note `text` with the task on `line` (from 1 in the file) done or open. Only the box's character changes.

    Any character but a space means done, so `[-]` stays as it is if `done`. Raises `InvalidArgument` if the line
    has no task.
    """
    document = parse_document(text)
    source = Source(document.body)
    tokens = BARE.blocks_of(source.text, {})
    for index, token in enumerate(tokens):
        if "task" in token.meta and (lines := tokens[index + 1].map) and document.body_line + lines[0] == line:
            mark, offset = token.meta["task"]
            if (mark != " ") == done:
                return text
            at = len(document.head) + source.saved_offset(offset)
            return f"{text[:at]}{'x' if done else ' '}{text[at + 1 :]}"
    raise InvalidArgument(f"Line {line} is not a task. Read the note again: it may have changed.")
