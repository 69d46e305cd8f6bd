"""Bringing the files from one commit to another."""

import tempfile
from collections.abc import Callable, Collection, Container
from functools import cache
from pathlib import Path

from vault_memory.errors import Conflict, VaultError
from vault_memory.git.ignoring import ignored_places, is_within
from vault_memory.git.log import changes_between
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, entries, read_blobs, sides_of
from vault_memory.model.paths import NotePath
from vault_memory.model.text import counted
from vault_memory.notes.links.resolve import resolver_among
from vault_memory.vault.changes.relinking import targets_of
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.history.history import THROUGH_GIT
from vault_memory.vault.sync.committed_notes import (
    deleted_note,
    digests_of,
    is_followed,
    notes_of,
    observe,
    remember_last_blobs,
)
from vault_memory.vault.sync.exports import export_files
from vault_memory.vault.sync.guard import is_local, link_above
from vault_memory.vault.sync.ignored import OnceIgnored
from vault_memory.vault.sync.links import relinker_onward
from vault_memory.vault.sync.spellings import Spellings
from vault_memory.vault.sync.state import Step, SyncState
from vault_memory.vault.sync.twins import without_room
from vault_memory.vault.sync.working_tree import Incoming, WorkingTree


def bring_files(
    vault: WritableVault,
    repository: Repository,
    step: Step,
    changes: list[Difference],
    scratch: Path,
    begin: Callable[[], None],
    state: SyncState | None,
) -> WorkingTree:
    """Makes the team's changes to the files. It calls `begin` once nothing is in the way, before the first.

    `state` tells which note each file of the old commit is. Without it they go by path, and `step` may name trees.
    """
    paths: Collection[str] = ()
    left_out: set[str] = set()
    if vault.folder.ignores_case:
        paths, spellings = entries(repository.git, step.new), Spellings(vault.folder)
        left_out = without_room(spellings, paths)
        left_out |= without_room(spellings, entries(repository.git, step.old)) - {*paths} if step.old else set()
    changes = [shared for change in changes if (shared := _receivable(change, left_out))]
    _require_real_folders(vault.root, changes)
    commits = changes_between(repository.git, step.old, step.new, ".") if state else ()
    authors = {path: commit.author for commit in commits for change in commit.changes for path in change[:2]}
    before, after = sides_of(changes)
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        if before:
            export_files(repository, step.old, list(before), old)
        export_files(repository, step.new, list(after), new)
        tree = WorkingTree(
            vault,
            repository.config("user.name") or "",
            _unshared_in(vault.root, repository, state or SyncState(), before),
        )
        incoming = [
            Incoming(c, old / c.old_path, new / c.path, authors.get(c.path) or authors.get(c.old_path, "a teammate"))
            for c in changes
        ]
        deletions = [one for one in incoming if not one.change.new and is_followed(vault, one.path)]
        _add_last_texts(repository, deletions, step.new)
        if state:
            observe(vault, before)
            later = vault.history.changes_after(state.matched_at)
            # What an interrupted sync has added may have been edited or moved since.
            added = {one.file for one in later if one.action == "created" and one.source.endswith(THROUGH_GIT)}
            incoming = [one for one in incoming if one.change.old or one.path not in added]
            _identify(vault, repository, incoming, state)
            remember_last_blobs(vault, {one.note: one.change.deleted_as for one in deletions})
        begin()
        try:
            tree.apply(incoming, paths)
        except VaultError as error:
            raise _partly_received(error, len(tree.files.touched)) from error
        finally:
            vault.indexer.hint(sorted(tree.files.touched))
    return tree


def _unshared_in(
    root: Path, repository: Repository, state: SyncState, tracked: Container[str]
) -> Callable[[str], bool]:
    """Tells whether git ignores a file, or did until lately."""
    ignored, once = ignored_places(repository), OnceIgnored(root, state.ignored, state.allowed)
    return lambda path: is_within(ignored, path) or (path not in tracked and bool(once.hold_on(path)))


def _add_last_texts(repository: Repository, deletions: list[Incoming], tip: str) -> None:
    blobs = {
        one: blob
        for one in deletions
        if (blob := one.change.deleted_as) and one.change.old and blob != one.change.old.blob
    }
    texts = read_blobs(repository.git, set(blobs.values()))
    after = cache(lambda: resolver_among(entries(repository.git, tip)))
    relinker = cache(lambda commit: relinker_onward(repository.git, commit, tip, {}, after()))
    for one, blob in blobs.items():
        one.last_text = one.trashed_text = texts.get(blob)
        if one.last_text and (place := one.change.deleted_from) and targets_of(NotePath(place.path), one.last_text):
            one.trashed_text = relinker(place.commit)(one.last_text, place.path, one.path)


def _identify(vault: WritableVault, repository: Repository, incoming: list[Incoming], state: SyncState) -> None:
    notes = notes_of(vault, repository.git, sides_of(one.change for one in incoming)[0], state)
    back = {
        one: one.change.deleted_as or new.blob
        for one in incoming
        if not one.change.old and (new := one.change.new) and is_followed(vault, one.path)
        if one.change.deleted_as or vault.history.deleted_from(one.path)
    }
    digests = digests_of(repository.git, set(back.values()))
    for one in incoming:
        if one.change.old:
            one.note = notes.get(one.change.old_path)
        elif one in back:
            one.note = deleted_note(vault, digests.get(back[one], []), one.path)


def _partly_received(error: VaultError, arrived: int) -> VaultError:
    said = (
        f"{counted(arrived, 'file')} of the team's changed here before that" if arrived else "No file has changed here"
    )
    message = error.message.replace(" Nothing was changed.", "")
    return type(error)(f"{message} {said}, and the next sync brings the rest.", path=error.path, details=error.details)


def _require_real_folders(root: Path, changes: list[Difference]) -> None:
    going = {change.old_path for change in changes if change.old}
    for change in changes:
        if change.new and (link := link_above(root, change.path)) and link not in going:
            raise Conflict(
                f"/{link} is a symbolic link here, and the team has changed /{change.path}. Sync writes through no"
                " link. Put a real folder in its place, then sync again."
            )


def _receivable(change: Difference, left_out: Container[str]) -> Difference | None:
    """Nothing from outside may touch `private/`, the trash or local state, nor the paths that are `left_out`."""
    sides = ((change.old, change.old_path), (change.new, change.path))
    old, new = (e if e and e.mode != "160000" and not (is_local(p) or p in left_out) else None for e, p in sides)
    old_path, path = change.old_path if old else change.path, change.path if new else change.old_path
    return change._replace(old_path=old_path, path=path, old=old, new=new) if old or new else None
