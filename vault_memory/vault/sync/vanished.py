"""Telling a share that is not mounted, or a slip of the hand, from deletions that the team should get."""

import posixpath
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath, folders_above, has_control_characters
from vault_memory.model.privacy import PRIVATE
from vault_memory.model.text import counted
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.folder import files_below
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.history.journal import Entry, Journal
from vault_memory.vault.sync.guard import Hold, mark_of
from vault_memory.vault.sync.selection import Selection

ONCE = "once "
"""It starts the mark of something that is allowed for the next commit alone."""
_MANY, _FEW = 20, 3
"""Deletions are held back from `_MANY` files on, and from `_FEW` on if they are most of the vault."""


class Vanished(NamedTuple):
    files: list[str]
    places: set[str]
    """The files, and the folders that have lost every file."""
    folder: str
    """The innermost folder that holds all the files."""
    hold: Hold


def vanished(
    vault: WritableVault, selection: Selection, deleted: list[str], allowed: Collection[str]
) -> Vanished | None:
    """Picks the deleted files that nobody trashed or erased, if there are too many of them to share unasked."""
    files = sorted(path for path in deleted if _has_vanished(vault, path, selection.notes.get(path)))
    if len(files) >= _FEW:
        # History does not see another program put an attachment away.
        put_away = {one.name for folder in (PRIVATE, TRASH) for one in files_below(vault.root, folder)}
        files = [path for path in files if path in selection.notes or NotePath(path).name not in put_away]
    drives = tuple(f"{folder}/" for folder in vault.folder.mounts.unmounted())
    is_most = len(files) >= _FEW and 2 * len(files) > len(selection.all_committed)
    if not (len(files) >= _MANY or is_most or any(path.startswith(drives) for path in files)):
        return None
    if (mark := ONCE + mark_of(repr(files))) in allowed:
        return None
    lost, had = (
        Counter(one for path in paths for one in folders_above(path)) for paths in (files, selection.all_committed)
    )
    reason = (
        f"{counted(len(files), 'file')} in it went missing, such as /{files[0]}, and the team still has them. If a"
        " drive is not mounted, mount it."
    )
    folder = posixpath.commonpath([posixpath.dirname(path) for path in files])
    return Vanished(files, {*files, *(one for one in lost if lost[one] == had[one])}, folder, Hold(reason, (mark,)))


def _has_vanished(vault: WritableVault, path: str, note: int | None) -> bool:
    if note:
        return (head := vault.history.head_by_id(note)) is not None and head.state == "gone"
    return (entry := departure_from(vault.history.journal, path)) is None or entry.agent == EXTERNAL


def departure_from(journal: Journal, path: str) -> Entry | None:
    """Gives the journal's last entry about this path, if it says that the file was moved away or deleted."""
    last = (
        []
        if has_control_characters(path)
        else journal.entries("file = ?1 OR previous_file = ?1", path, limit=1, newest_first=True)
    )
    return next(
        (entry for entry in last if entry.file != path or entry.action in ("trashed", "deleted", "erased")), None
    )
