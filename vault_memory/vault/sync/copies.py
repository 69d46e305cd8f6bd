"""Keeping each conflict copy named after its original, so that every clone can tell from a commit whose it is."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from vault_memory.errors import VaultError
from vault_memory.git.command import Git
from vault_memory.git.trees import entries
from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.conflict_copies import (
    is_attached_copy,
    is_conflict_copy,
    names_following,
    original_named_by,
)
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.originals import original_note, original_of, remember_original
from vault_memory.vault.sync.committed_notes import notes_of, observe
from vault_memory.vault.sync.guard import is_secret_note
from vault_memory.vault.sync.state import SyncState


def learn_originals(vault: WritableVault, git: Git, commit: str, arrived: Iterable[str], state: SyncState) -> None:
    """Has history remember the original of each conflict copy that has just arrived with this commit."""
    if named := {path: original_named_by(path) for path in map(NotePath, arrived) if is_attached_copy(path)}:
        wanted = {*named, *named.values()}
        notes = notes_of(vault, git, {path: one for path, one in entries(git, commit).items() if path in wanted}, state)
        for copy, original in named.items():
            if copy in notes and original in notes:
                remember_original(vault.history, notes[copy], notes[original])


def follow_originals(vault: WritableVault, writer: Writer) -> bool:
    """Renames the copies whose originals have been moved, deleted or restored, and says whether there were any."""
    vault.indexer.catch_up(patience=0)
    has_renamed = False
    for copy in filter(is_conflict_copy, map(NotePath, vault.catalog.problems())):
        observe(vault, [copy, original_named_by(copy)])
        if note := original_note(vault.history, copy):
            # Another program may have moved the original unseen, so history is asked again afterwards.
            vault.observer.look_for(note.id)
        original = original_of(vault.history, copy)
        if original != original_named_by(copy) if is_attached_copy(copy) else original:
            with suppress(VaultError):
                has_renamed |= change(vault, writer, partial(_rename, copy, original))
    return has_renamed


def _rename(copy: NotePath, original: NotePath | None, draft: Draft) -> bool:
    # The name of a secret note must not reach the team by way of its copy, which then counts as one of no note.
    if original and original.is_note and (note := draft.current(original)) and is_secret_note(original, note.file.data):
        original = None
    name = next(name for name in names_following(copy, original) if name == copy or not draft.exists(name))
    if is_due := bool(name != copy and draft.file(copy)):
        draft.move(copy, name)
    return is_due
