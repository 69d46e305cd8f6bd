"""Deleting one note for good: its file, its trashed copies, its history and its index entries."""

from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from vault_memory.errors import Conflict, Forbidden
from vault_memory.model.paths import NotePath
from vault_memory.model.text import counted
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.steps import PURGE, Erase
from vault_memory.vault.changes.trash import in_trash, require_removable, settled_head, trashed_copy
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk import files
from vault_memory.vault.history.history import Head
from vault_memory.vault.history.unsaved import drop_drafts_at
from vault_memory.vault.reading.trash import Trashed, copies_of
from vault_memory.vault.store.worker import Worker

Place = Literal["vault", "trash", "history"]
"""Where a note was: live at its path, in the trash, or only in history since another program deleted it."""
_MOST_NAMED = 10


class Erasure(NamedTuple):
    """Which of the notes that have had a path is erased."""

    path: NotePath
    place: Place
    note: int | None
    version: int | None
    trashed_as: str | None


def erasures(draft: Draft) -> list[Erasure]:
    """Lists what the draft erases, in the order of its steps."""
    found: list[Erasure] = draft.helpers.setdefault(Erasure, [])
    return found


def erase(draft: Draft, path: NotePath, warnings: list[str], trashed_as: str | None = None) -> NotePath:
    """Takes the note at this path, or else the one that was deleted from it last, or the trashed file so named.

    Returns its path as the disk spelled it.
    """
    vault = draft.vault
    with files.reported_for(path.wire):
        file, item = None if trashed_as else draft.file(path), None
        if file:
            head = draft.read(file).head
            require_removable(vault, path, file.data)
        else:
            item, head = _deleted_last(draft, path, trashed_as)
            path = item.path if item else path
        note = head.id if head and head.id > 0 else None
        copies = [one for one in in_trash(draft) if one is item or (note and one.note == note)]
        for copy in copies:
            if copy.path.is_versioned:
                files.fetch(vault.root / copy.stored)
            found = files.text_snapshot(vault.root / copy.stored)
            require_removable(vault, path, found.data if found else None)
        _require_seen_throughout(vault, path, head if note else None)
    doomed = (*[path] * bool(file), *(copy.stored for copy in copies))
    step = Erase(path=path, writer=draft.writer, files=doomed, note=note, digest=file.digest if file else None)
    draft.steps.append(step if note or not (item and item.note and item.note < 0) else replace(step, note=item.note))
    if file:
        draft.remove(file)
    for copy in copies:
        in_trash(draft).remove(copy)
    place: Place = "vault" if file else "trash" if item else "history"
    version = head.version if head and head.id else None
    erasures(draft).append(Erasure(path, place, note, version, item.name if item else None))
    draft.afterwards[Erase, path, note] = partial(_forget_elsewhere, vault, path, note, is_taken=draft.exists(path))
    draft.afterwards.pop(PURGE, None)
    draft.afterwards[PURGE] = partial(purge, vault.whole)
    warnings += _what_stays(draft, path)
    return path


def _earlier_notes(draft: Draft, path: NotePath) -> list[Head]:
    erased = {one.note for one in erasures(draft)}
    return [head for head in draft.vault.history.deleted_from(path) if head.id not in erased]


def _deleted_last(draft: Draft, path: NotePath, trashed_as: str | None) -> tuple[Trashed | None, Head | None]:
    if draft.has_had(path) and not trashed_as:
        raise Conflict(f"An earlier step has moved or deleted {path.wire}. To erase it, make that the only step on it.")
    with draft.vault.folder.disk_lock:
        draft.vault.observer.look_at(path)
    item, last = trashed_copy(draft, path, trashed_as), next(iter(_earlier_notes(draft, path)), None)
    if item:
        head = settled_head(draft, item)
        if trashed_as or head is None or last is None or last.sequence <= head.sequence:
            return item, head
    if last is None:
        raise draft.missing(path)
    return None, last


def _what_stays(draft: Draft, path: NotePath) -> list[str]:
    """Tells of other notes that had this path. The advice must never lead to erasing the live note there."""
    is_taken = draft.file(path) is not None
    if others := copies_of(in_trash(draft), path):
        names = ", ".join(f'"{item.name}"' for item in others[:_MOST_NAMED]) + ", …" * (len(others) > _MOST_NAMED)
        kept = f"The trash keeps {counted(len(others), 'file')} that had this path: {names}."
        danger = f" Without it, the live note at {path.wire} is erased." * is_taken
        return [f"{kept} To erase one, give that name as trashedAs (--trashed-as).{danger}"]
    if earlier := _earlier_notes(draft, path):
        step = (
            f"To erase those, first move the live note away from {path.wire}, or it is erased in their place."
            if is_taken
            else f"While no note is at {path.wire}, erasing that path takes the one that was deleted last."
        )
        return [f"History keeps {counted(len(earlier), 'earlier note')} of this path. {step}"]
    return []


def _require_seen_throughout(vault: WritableVault, path: NotePath, head: Head | None) -> None:
    """Erasing takes every version, also those from where the caller may not look."""
    if head and not all(vault.access.sees(change.file) for change in vault.whole.history.changes_of(head)):
        raise Forbidden(f"{path.wire} has versions that this token cannot see. Move it to the trash, or ask an admin.")


def _forget_elsewhere(vault: WritableVault, path: NotePath, note: int | None, *, is_taken: bool) -> None:
    """Neither a late write nor a change that a failing disk held up may bring the text back."""
    vault.displaced.forget(lambda origin: origin.note == note if note else origin.path == path and not is_taken)
    if not is_taken:
        vault.committer.plans.drop_writes_to(path)
        drop_drafts_at(vault.whole.history.database, path)


def purge(vault: WritableVault) -> None:
    """Rids every store of erased text. Unless it is seen to end, the next start does it again."""
    vault.history.database.scrub()
    vault.indexer.catch_up()
    vault.documents.keep_only(vault.catalog.document_digests())
    vault.meaning.purge()
    vault.indexer.purge()
    if not vault.indexer.purging:
        vault.history.remember(PURGE, None)


def resumed_purge(vault: WritableVault) -> Worker:
    """The worker that ends a purge which an earlier owner did not."""
    is_wanted = bool(vault.history.recall(PURGE))

    def step() -> float | None:
        if is_wanted and vault.indexer.building:
            return 0.1
        if is_wanted and vault.history.recall(PURGE):
            purge(vault)
        return None

    return Worker("purge", step)
