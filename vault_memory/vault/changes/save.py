"""Giving a note a new text, or writing an attachment."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from vault_memory.errors import InvalidPath, TooLarge
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath, folders_above
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.protected import require_changeable
from vault_memory.vault.changes.reach import within_reach
from vault_memory.vault.changes.take_over import as_current, parents_note, take_from_parent
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk import files
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.sessions import is_session, session_head
from vault_memory.vault.reading.current import Current

Compute = Callable[[Current | None], str]
"""Makes a note's new text from its present state, which is None if there is no such note."""


@dataclass(frozen=True)
class Saved:
    path: NotePath
    action: Literal["created", "updated", "unchanged"]
    version: int
    previous_version: int | None = None
    warnings: list[str] = field(default_factory=list)


def save(vault: WritableVault, agent: str, path: NotePath, compute: Compute) -> Saved:
    """A change set of one `save_note`. `compute` is called again if the note changes meanwhile."""
    return change(vault, Writer(agent), lambda draft: save_note(draft, path, compute))


def save_note(
    draft: Draft, path: NotePath, compute: Compute, *, as_admin: bool = False, is_vouched: bool = False, **fields: Any
) -> Saved:
    """Drafts the text that `compute` makes. In a branch, a note that only the parent has starts from the parent's text.

    `as_admin` lets the caller change a kind of note that is protected. `is_vouched` says that the caller did not
    choose the records that the text names. `fields` are those of the `Put` step.
    """
    vault = draft.vault
    with files.reported_for(path.wire):
        if (before := draft.current(path)) is None:
            require_free(draft, path)
            before = as_current(draft, path, origin) if (origin := parents_note(draft, path)) else None
        text = compute(before)
        if not is_vouched:
            text = within_reach(draft, path, before.text if before else "", text)
        data = text.encode()
        if before and data == before.file.data:
            return Saved(path, "unchanged", before.head.version)
        if len(data) > FILE_BYTES:
            raise TooLarge(f"{path.wire} would grow past {FILE_BYTES // 2**20} MB. Start another note.")
        require_changeable(vault.whole if as_admin else vault, path, before.text if before else None, text)
        take_from_parent(draft, path)
        if is_session(path, data):
            file = draft.put(path, data, writer=None, is_versioned=False)
            file.head = session_head(path, data, draft.writer.name, time.time())
        else:
            file = draft.put(path, data, **fields)
    assert file.head
    previous = before.head.version if before else None
    saved = Saved(path, "updated" if before else "created", file.head.version, previous)
    # The indexer is asked about packages, which costs less than asking the disk.
    is_installed = not vault.indexer.packages.isdisjoint(folders_above(path))
    if file.head.id and (is_installed or vault.exclusions.matches(path) or vault.exclusions.hides(path)):
        saved.warnings.append("The note is saved, but it is excluded from search and listings.")
    return saved


def require_free(draft: Draft, path: NotePath) -> None:
    """Refuses a new file at a path that holds a folder or a special file, or that cannot be created."""
    if draft.vault.access.sees(path) and draft.exists(path):
        raise InvalidPath(f"/{path} is a folder or a special file. Choose another name.")
    draft.require_creatable(path)


def save_attachment(draft: Draft, path: NotePath, data: bytes) -> None:
    """Drafts a file that is no note, in place of any that is there."""
    with files.reported_for(path.wire):
        if not (draft.vault.access.sees(path) and draft.file(path)):
            require_free(draft, path)
        draft.put(path, data)
