"""Deleting and restoring a note that may be a record, with what follows from that."""

from functools import partial

from vault_memory.memory.episodes.episode_table import episodes_at
from vault_memory.memory.episodes.note import TYPE as EPISODE
from vault_memory.memory.episodes.telling import Told, diff_path_of, read_episode
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.retiring import keep_retired
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.vault.catalog.memory_notes import is_memory
from vault_memory.vault.catalog.supersession import targets_in
from vault_memory.vault.changes.change_set import present_receipt
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.erase import erase
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.changes.trash import in_trash, restore, trash
from vault_memory.vault.reading.trash import Trashed
from vault_memory.vault.vault import Vault


def remove(vault: Vault, draft: Draft, path: NotePath, warnings: list[str], *, permanent: bool = False) -> NotePath:
    """Deletes a note with what belongs to it, and returns its path as the disk spelled it.

    An episode's diff goes with it. What a memory has replaced stays retired, and a memory that holds again is named.
    """
    vault.indexer.catch_up(patience=0)
    known = file.origin if (file := draft.file(path)) and file.origin else path
    with vault.view_lock:
        entry = vault.catalog.entry(known)
        behind = list(vault.supersession.predecessors(entry.id)) if entry else []
    if entry and is_memory(entry.type) and file:
        with memory_table(vault) as table:
            card = table.cards.get(entry.id)
        warnings += keep_retired(vault, draft, card) if card else []
    diffs = [diff_path_of(vault, one, read_episode(vault, one)) for one in episodes_at(vault, [known])]
    path = _take_away(draft, path, warnings, permanent=permanent)
    for diff in (draft.from_disk(diff) for diff in diffs if diff):
        if not diff.is_gone:
            _take_away(draft, diff.path, warnings, permanent=permanent)
            warnings.append(f"The episode's diff, {diff.path.wire}, went with it.")
    if behind:
        draft.afterwards[remove, path] = partial(_name_revived, vault, behind)
    return path


def _take_away(draft: Draft, path: NotePath, warnings: list[str], *, permanent: bool) -> NotePath:
    if permanent:
        return erase(draft, path, warnings)
    trash(draft, path)
    return path


def _name_revived(vault: Vault, superseded: list[int]) -> None:
    vault.indexer.catch_up()
    with memory_table(vault) as table:
        valid = table.valid()
        revived = [table.cards[note].path.wire for note in superseded if valid[note]]
    warnings = present_receipt().warnings
    warnings += [f"{name}, which it superseded, holds again. If it should not, forget it." for name in revived]


def bring_back(draft: Draft, item: Trashed, to: NotePath) -> Saved:
    """Restores a file from the trash. An episode's diff comes with it."""
    saved = restore(draft, item, to)
    text = data.decode() if to.is_note and (file := draft.file(to)) and (data := file.data) else ""
    if caseless(type_of(parse_document(text))) == EPISODE and (link := Told(text).text("diff")):
        ending = "/" + caseless(targets_in(link)[0]).lstrip("./")
        diffs = (
            one for one in in_trash(draft) if one.path.endswith(".diff") and caseless(one.path.wire).endswith(ending)
        )
        if (diff := next(diffs, None)) and not draft.exists(diff.path):
            restore(draft, diff, diff.path)
            saved.warnings.append(f"The episode's diff, {diff.path.wire}, came back with it.")
    return saved
