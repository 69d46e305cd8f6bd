"""Telling which of another program's moves are one change: those of one folder, and those of one swap."""

from collections.abc import Callable, Iterator, Mapping

from vault_memory.model.paths import NotePath, folders_above
from vault_memory.vault.history.folders import folders_of, record_folder
from vault_memory.vault.history.history import EXTERNAL, Head, History
from vault_memory.vault.history.journal import new_change_id

_Folders = tuple[str, str]
"""A folder's old path and its new one."""


def shared_changes(history: History, moves: Mapping[NotePath, Head], is_gone: Callable[[str], bool]) -> dict[int, str]:
    """Gives a change id for each note whose move belongs with others. `moves` has the notes by their new paths.

    The folders that a folder's move has made are recorded, so that its undo does not leave them empty.
    """
    changes: dict[int, str] = {}
    for swapped in _swaps(moves):
        changes |= dict.fromkeys((head.id for head in swapped), new_change_id())
    by_folders: dict[_Folders, list[NotePath]] = {}
    for path, head in moves.items():
        if head.id not in changes and (folders := _moved_folder(head.file, path, is_gone)):
            by_folders.setdefault(folders, []).append(path)
    for (old, new), paths in by_folders.items():
        change = _change_under_way(history, old, new, moves[paths[0]]) or new_change_id()
        changes |= dict.fromkeys((moves[path].id for path in paths), change)
        made = {folder for path in paths for folder in folders_above(path) if f"{folder}/".startswith(f"{new}/")}
        for folder in sorted(made.difference(folder for folder, _ in folders_of(history, change))):
            record_folder(history, change, folder)
    return changes


def _swaps(moves: Mapping[NotePath, Head]) -> Iterator[list[Head]]:
    """Finds the rings of notes in which each took the path of the next, so that none can go back alone."""
    waiting = dict(moves)
    for start in moves:
        ring, path = [], start
        while head := waiting.pop(path, None):
            ring.append(head)
            path = NotePath(head.file)
        if ring and path == start:
            yield ring


def _moved_folder(old: str, new: str, is_gone: Callable[[str], bool]) -> _Folders | None:
    """Finds the outermost folder that has gone from above a file, and below which the file's path is as it was."""
    found = None
    while True:
        (old, _, old_name), (new, _, new_name) = old.rpartition("/"), new.rpartition("/")
        if not (old and new and old_name == new_name and is_gone(old)):
            return found
        found = old, new


def _change_under_way(history: History, old: str, new: str, note: Head) -> str | None:
    """A large folder's files are seen a few at a time, so its move may be in the journal already, in part."""
    below = ("previous_file > ? AND previous_file < ?", f"{old}/", f"{old}0")
    for last in history.journal.entries(*below, limit=1, newest_first=True):
        is_same = last.agent == EXTERNAL and last.file == new + (last.previous_file or "").removeprefix(old)
        # A note that has come to the old folder since is part of a second move.
        since = any((one.entry or 0) >= last.number and one.action != "deleted" for one in history.changes_of(note))
        if is_same and not since and last.change and (new, None) in folders_of(history, last.change):
            return last.change
    return None
