"""Showing what a draft would change, for a dry run."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from vault_memory.errors import Conflict
from vault_memory.model.paths import NotePath, is_hidden
from vault_memory.notes.editing.diff import unified_diff
from vault_memory.operations.fitting import Room
from vault_memory.operations.wire import Shape
from vault_memory.vault.changes.draft import Draft, File
from vault_memory.vault.changes.steps import Move

_NOTHING = "/dev/null"
PreviewId = Annotated[
    str | None, Field(max_length=100, description="From a dry run: change nothing unless it would be just as shown")
]


class Diff(Shape):
    path: str
    diff: str


class FileOutcome(Shape):
    path: str
    action: Literal["trashed", "restored", "moved", "edited"]
    previous_path: str | None = None
    edited: bool | None = None
    """Whether a file that is moved gets another text too."""


def undo_outcome(file: File) -> FileOutcome:
    """Says what an undo does to one of its changed files. It never erases a file, and makes no new one."""
    before, after = _before(file), _after(file)
    if before is None or after is None:
        return FileOutcome(path=file.path.wire, action="restored" if after else "trashed")
    if before[0] == after[0]:
        return FileOutcome(path=file.path.wire, action="edited")
    is_edited = before[1] != after[1]
    return FileOutcome(path=file.path.wire, action="moved", previous_path=before[0].wire, edited=is_edited or None)


def folder_outcome(step: Move) -> FileOutcome:
    """Says that an undo moves a folder back, where the folder has no file that would show it."""
    return FileOutcome(path=f"/{step.to}", action="moved", previous_path=f"/{step.path}")


def changed_files(draft: Draft) -> list[File]:
    """Returns the files in sight that end up otherwise than they began, in the order of the steps."""
    files = (file for file in dict.fromkeys(draft.touched) if draft.vault.access.sees(file.path))
    return [file for file in files if _before(file) != _after(file)]


def _before(file: File) -> tuple[NotePath, bytes | None] | None:
    return (
        (file.origin, file.found.data if file.found else None) if file.origin and not is_hidden(file.origin) else None
    )


def _after(file: File) -> tuple[NotePath, bytes | None] | None:
    return None if file.is_gone else (file.path, file.data)


def preview_id_of(draft: Draft, *more: str | None) -> str:
    """Gives a digest of all that a dry run shows, which differs if any file would begin or end otherwise."""
    files = sorted(
        repr((file.origin, file.found and file.found.digest, not file.is_gone and (file.path, file.digest)))
        for file in changed_files(draft)
    )
    folders = [] if files else [(step.path, step.to) for step in draft.steps if isinstance(step, Move)]
    return hashlib.sha256(repr((files, folders, more)).encode()).hexdigest()[:32]


def require_as_previewed(draft: Draft, preview_id: str | None, *more: str | None) -> None:
    if preview_id is not None and preview_id != preview_id_of(draft, *more):
        raise Conflict(
            "Nothing was changed: it would no longer be as the dry run showed, since notes have changed. Look again.",
            details={"previewId": preview_id},
        )


def diffs_of(draft: Draft, room: Room) -> list[Diff]:
    """Returns a diff for each changed file. That of a mere move, or of a file that is not text, is only its header."""

    def each() -> Iterator[Diff]:
        for file in changed_files(draft):
            sides = (_before(file), _after(file))
            old, new = (side[0].wire if side else _NOTHING for side in sides)
            before, after = ((side[1] or b"").decode() if side and file.head else "" for side in sides)
            yield Diff(path=file.path.wire, diff=unified_diff(before, after, old, new) or f"--- {old}\n+++ {new}\n")

    return room.take(each())
