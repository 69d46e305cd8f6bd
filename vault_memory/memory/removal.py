"""Deleting and restoring a note that may be a record, with what follows from that."""

from vault_memory.memory.episodes.episode_table import episodes_at
from vault_memory.memory.episodes.telling import diff_path_of, read_episode
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.supersession import targets_in
from vault_memory.vault.changes import trash
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.vault import Vault


def remove(vault: Vault, source: str, path: NotePath, warnings: list[str], *, permanent: bool = False) -> NotePath:
    """An episode's diff goes with it. A memory that holds again is named. Returns the path as the disk spelled it."""
    vault.indexer.catch_up(patience=0)
    with vault.view_lock:
        entry = vault.catalog.entry(path)
        behind = list(vault.supersession.predecessors(entry.id)) if entry else []
    diffs = [diff_path_of(vault, one, read_episode(vault, one)) for one in episodes_at(vault, [path])]
    path = _take_away(vault, source, path, warnings, permanent=permanent)
    for diff in filter(None, diffs):
        _take_away(vault, source, diff, warnings, permanent=permanent)
        warnings.append(f"The episode's diff, {diff.wire}, went with it.")
    if behind:
        vault.indexer.catch_up()
        with memory_table(vault) as table:
            valid = table.valid()
            revived = [table.cards[note].path.wire for note in behind if valid[note]]
        warnings += [f"{name}, which it superseded, holds again. If it should not, forget it." for name in revived]
    return path


def _take_away(vault: Vault, source: str, path: NotePath, warnings: list[str], *, permanent: bool) -> NotePath:
    if permanent:
        return trash.erase(vault, source, path, warnings)
    trash.trash(vault, source, path)
    return path


def bring_back(vault: Vault, source: str, path: NotePath, to: NotePath | None) -> Saved:
    """From the trash. An episode's diff comes with it."""
    saved = trash.restore(vault, source, path, to)
    vault.indexer.catch_up(patience=0)
    for episode in episodes_at(vault, [saved.path]):
        told = read_episode(vault, episode)
        if told.text("diff") and not diff_path_of(vault, episode, told):
            ending = "/" + caseless(targets_in(told.text("diff"))[0]).lstrip("./")
            diffs = (item.path for item in trash.contents(vault) if item.path.endswith(".diff"))
            if diff := next((file for file in diffs if caseless(file.wire).endswith(ending)), None):
                trash.restore(vault, source, diff, None)
                saved.warnings.append(f"The episode's diff, {diff.wire}, came back with it.")
    return saved
