"""Which note each conflict copy was made of."""

from itertools import takewhile

from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.conflict_copies import is_attached_copy, is_conflict_copy, is_detached, original_named_by
from vault_memory.vault.history.history import Head, History
from vault_memory.vault.history.whereabouts import GOING, note_there_then


def remember_original(history: History, copy: int, original: int) -> None:
    """Records which note a conflict copy was made of, by their ids. A commit shows both, whichever came first."""
    history.remember_of(copy, "original", str(original))


def original_note(history: History, copy: NotePath) -> Head | None:
    """Gives a copy's original as remembered, or else the note that it was first named after. That may be deleted."""
    if (head := history.present(copy)) is None:
        return None
    if remembered := history.recall_of(head.id, "original"):
        return history.head_by_id(int(remembered))
    changes = list(takewhile(lambda change: is_conflict_copy(NotePath(change.file)), history.changes_of(head)))
    if changes and is_attached_copy(name := NotePath(changes[-1].file)):
        return history.head_by_id(note_there_then(history, original_named_by(name), changes[-1]))
    return None


def original_of(history: History, copy: NotePath) -> NotePath | None:
    """Where the file now is that a conflict copy was made of. None if it is deleted, or the copy is of no file."""
    if original := original_note(history, copy):
        return NotePath(original.file) if original.state == "present" else None
    if is_detached(copy):
        return None
    named = original_named_by(copy)
    return named if history.present(copy) else _attachment_from(history, named)


def _attachment_from(history: History, path: NotePath) -> NotePath:
    journal = history.journal
    for left in journal.entries("file = ?1 OR previous_file = ?1", path, limit=1, newest_first=True):
        for last in journal.entries("note = ? AND note < 0", left.note, limit=1, newest_first=True):
            if last.file and last.action not in (*GOING, "erased"):
                return NotePath(last.file)
    return path
