"""Which note in history each file of a commit is."""

from collections.abc import Iterable, Mapping
from functools import cache, partial

from vault_memory.git.command import Git
from vault_memory.git.trees import Files, blob_names, blob_sizes, checked_out_forms, read_blobs
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath, has_control_characters, is_hidden
from vault_memory.model.text import normalized
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.files import digest_of
from vault_memory.vault.history.history import Head, History
from vault_memory.vault.history.whereabouts import GOING, note_that_held, notes_that_had
from vault_memory.vault.sync.guard import is_local
from vault_memory.vault.sync.spellings import Spellings
from vault_memory.vault.sync.state import SyncState

_AT_ONCE, _MOST_VERSIONS = 50, 20


def is_followed(vault: WritableVault, path: str) -> bool:
    """Whether history follows a file at this path when other programs change it."""
    is_plain = not (is_hidden(path) or has_control_characters(path))
    return is_plain and NotePath(path).is_versioned and not vault.exclusions.ignores(path)


def observe(vault: WritableVault, paths: Iterable[str]) -> None:
    """Brings history up to date with these files, without waiting for the watcher."""
    on_disk = Spellings(vault.folder).on_disk
    followed = [NotePath(on_disk(path)) for path in paths if is_followed(vault, path)]
    for start in range(0, len(followed), _AT_ONCE):
        with vault.folder.disk_lock, vault.history.database.transaction():
            for path in followed[start : start + _AT_ONCE]:
                vault.observer.look_at(path)


def present_head(vault: WritableVault, note: int) -> Head | None:
    """Gives the note with this id as the disk has it now, or None if it has been deleted."""
    head = vault.observer.look_for(note)
    return head if head and head.state == "present" else None


def notes_of(vault: WritableVault, git: Git, files: Files, state: SyncState) -> dict[str, int]:
    """The id of each of these files of the last commit that history knows."""
    files = {path: entry for path, entry in files.items() if entry.is_file and is_followed(vault, path)}
    digests = cache(partial(digests_of, git, {entry.blob for entry in files.values()}))

    def digests_at(path: str) -> list[bytes]:
        return digests().get(files[path].blob, [])

    def note_at(path: str) -> int | None:
        blob, note = state.apart.get(path, ("", 0))
        if blob == files[path].blob:
            return note
        # History has the disk's spelling, and the file may no longer be there to ask.
        others = (normalized("NFD", path), normalized("NFC", path)) if vault.folder.ignores_case else ()
        forms, texts = dict.fromkeys((path, *others)), partial(digests_at, path)
        return next(filter(None, (note_that_held(vault.history, one, texts, state.matched_at) for one in forms)), None)

    return {path: note for path in files if (note := note_at(path))}


def digests_of(git: Git, blobs: set[str]) -> dict[str, list[bytes]]:
    """Gives the digests that history may have for each blob, with either kind of line ending."""
    small = [blob for blob, size in blob_sizes(git, blobs).items() if size <= FILE_BYTES]
    return {
        blob: list(dict.fromkeys(map(digest_of, checked_out_forms(data))))
        for start in range(0, len(small), 10 * _AT_ONCE)
        for blob, data in read_blobs(git, small[start : start + 10 * _AT_ONCE]).items()
    }


def deleted_note(vault: WritableVault, digests: list[bytes], path: str) -> int | None:
    """The deleted note that once had a text with one of these digests. One that was at this path comes first."""
    heads = [head for head in notes_that_had(vault.history, digests) if head.state != "present"]
    return min(heads, key=lambda head: head.file != path).id if heads else None


def remember_last_blobs(vault: WritableVault, blobs: Mapping[int | None, str | None]) -> None:
    """Takes the blob that git last had of each note that a commit deletes, by the note's id."""
    with vault.history.database.transaction():
        for note, blob in blobs.items():
            if note and blob:
                vault.history.remember_of(note, "last blob", blob)


def blobs_when_deleted(vault: WritableVault, git: Git, files: Files) -> dict[str, str]:
    """Gives the blob that git last had of each new file that is a deleted note which has come back."""
    history, options, on_disk = vault.history, {}, Spellings(vault.folder).on_disk
    for path, entry in files.items():
        if is_followed(vault, path) and (head := history.present(on_disk(path))):
            last = history.recall_of(head.id, "last blob")
            options[path] = [last] if last else _earlier_blobs(history, head, entry.blob)
    known = blob_sizes(git, {blob for blobs in options.values() for blob in blobs})
    return {path: blob for path, blobs in options.items() for blob in reversed(blobs) if blob in known}


def _earlier_blobs(history: History, note: Head, like: str) -> list[str]:
    """Lists the blobs that git may have had of a note that a commit by hand deleted, the latest first."""
    changes = history.changes_of(note)
    left = next((c.sequence for c in changes if c.action in GOING or is_local(c.file)), 0)
    versions = [c.digest for c in changes if c.digest and c.sequence < left and not is_local(c.file)]
    return [
        blob
        for text in filter(None, map(history.content, versions[:_MOST_VERSIONS]))
        for blob in blob_names(text, like)
    ]
