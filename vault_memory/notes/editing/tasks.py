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
    tasks = (token.meta["task"] for token in BARE.blocks_of(source.text, {}) if "task" in token.meta)
    for mark, offset, task_line in tasks:
        if document.body_line + task_line == line:
            if (mark != " ") == done:
                return text
            at = len(document.head) + source.saved_offset(offset)
            return f"{text[:at]}{'x' if done else ' '}{text[at + 1 :]}"
    raise InvalidArgument(f"Line {line} is not a task. Read the note again: it may have changed.")
