"""Keeping each conflict copy beside its original, so that every clone can tell by its name what it belongs to."""

from contextlib import suppress
from functools import partial

from vault_memory.errors import VaultError
from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.conflict_copies import is_conflict_copy, names_following, original_named_by
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.whereabouts import original_of
from vault_memory.vault.sync.committed_notes import observe
from vault_memory.vault.sync.guard import is_secret_note


def follow_originals(vault: WritableVault, writer: Writer) -> None:
    """Renames the copies whose originals have been moved."""
    vault.indexer.catch_up(patience=0)
    for copy in filter(is_conflict_copy, map(NotePath, vault.catalog.problems())):
        observe(vault, [copy, original_named_by(copy), original_of(vault.history, copy)])
        original = original_of(vault.history, copy)
        if original != original_named_by(copy) and not is_conflict_copy(original):
            with suppress(VaultError):
                change(vault, writer, partial(_rename, copy, original))


def _rename(copy: NotePath, original: NotePath, draft: Draft) -> None:
    # The name of a secret note must not reach the team by way of its copy.
    note = draft.current(original) if original.is_note else None
    if draft.file(copy) and not (note and is_secret_note(original, note.file.data)):
        draft.move(copy, next(name for name in names_following(copy, original) if not draft.exists(name)))
