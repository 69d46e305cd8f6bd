"""Putting one of the team's changes on disk, around whatever people are doing to the file meanwhile.

Each file is replaced only if it still holds what was read, and an edit that git has not seen is merged like any other.
Doing it again after a crash changes nothing that is already done.
"""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from vault_memory.errors import Conflict
from vault_memory.git.trees import Difference
from vault_memory.model.paths import NotePath, folders_above, has_control_characters, is_hidden
from vault_memory.model.privacy import PRIVATE
from vault_memory.notes.merge.files import Merged, merge_files
from vault_memory.vault.changes.change_set import ChangeSet, present_receipt
from vault_memory.vault.changes.committer import Stale
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.steps import Erase, Link, Move, Put, RemoveFolder, SetExecutable, Step, Trash
from vault_memory.vault.changes.trash import trash
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk import files
from vault_memory.vault.disk.conflict_copies import copy_names
from vault_memory.vault.history.history import is_kept_in_history
from vault_memory.vault.history.identity import is_alike
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.sync.guard import is_secret_note, is_worth_adding

_TRIES = 20


def _content(file: Path) -> bytes | None:
    """Of a symbolic link, where it points, as git has it."""
    if file.is_symlink():
        return os.readlink(bytes(file))
    found = files.snapshot(file, math.inf)
    return found.data if found else None


def _alike(first: bytes, second: bytes | None) -> bool:
    """Git may give a text file other line endings than it has here."""
    if second is None or first == second:
        return first == second
    return b"\0" not in first and first.replace(b"\r\n", b"\n") == second.replace(b"\r\n", b"\n")


def _merged(path: str, base: bytes, theirs: bytes, mine: bytes) -> Merged:
    """No word of a secret note may end up in one that is not secret."""
    merged = merge_files(path, base, theirs, mine)
    if is_secret_note(path, mine) and not all(is_secret_note(path, text) for text in merged if text):
        return Merged(mine, theirs)
    return merged


class WorkingTree:
    def __init__(self, vault: WritableVault, whose: str, is_ignored: Callable[[str], bool]) -> None:
        self._vault, self._root, self._whose, self._is_ignored = vault, vault.root, whose, is_ignored
        self.notices: list[str] = []
        self.touched: set[str] = set()
        """The notes and attachments to index."""
        self._receipt = present_receipt()
        self.copies: list[str] = []

    def apply(self, change: Difference, old: Path, new: Path, source: str) -> None:
        """`old` and `new` hold the file as the two commits have it."""
        self._vault.folder.require_present()
        base = _content(old) if change.old else None
        origin, path = NotePath(change.old_path), NotePath(change.path)
        self._writer = Writer(source, change=self._receipt.id)
        if change.new is None:
            self._delete(path, base)
            return
        self._clear_way(path)
        if self._is_in_the_way(change, base, _content(new)):
            self._set_aside(path)
        if origin != path and not self._rename(origin, path):
            self._delete(origin, base)
        if new.is_symlink() or (self._root / path).is_symlink():
            self._delete(path, base)
            if _content(self._root / path) not in (None, _content(new)):
                self._set_aside(path)
        if not new.is_symlink():
            self._write(path, base, new.read_bytes())
            if (change.old.mode if change.old else "100644") != change.new.mode:
                self._commit(SetExecutable(path=path, executable=change.new.mode.endswith("755")))
        elif not os.path.lexists(self._root / path):
            self._commit(Link(path=path, target=os.readlink(new)))

    def _is_in_the_way(self, change: Difference, base: bytes | None, new: bytes | None) -> bool:
        """Whether the file at its path is another one, or must not be merged into one that is shared."""
        path, origin = change.path, self._root / change.old_path
        is_new_here = change.old is None or change.old_path != path
        is_unshared = self._is_ignored(path) or (is_new_here and not is_worth_adding(path))
        is_another = change.old_path != path and origin.is_file()
        if not (is_unshared or is_another) or (found := _content(self._root / path)) is None:
            return False
        return not any(_alike(found, known) for known in (base, new, _content(origin) if is_another else None))

    def _is_reachable(self, path: NotePath) -> bool:
        """No symbolic link on the way leads elsewhere."""
        return (parent := (self._root / path).parent).resolve() == parent

    def _writer_for(self, *paths: NotePath) -> Writer | None:
        """None for what the journal does not follow: hidden files, symbolic links and names that are not text."""
        odd = (is_hidden(path) or has_control_characters(path) or (self._root / path).is_symlink() for path in paths)
        return None if any(odd) else self._writer

    def _commit(self, *steps: Step) -> bool:
        """Hands steps to the committer. False if a file is no longer as they expect it."""
        try:
            notices = self._vault.committer.commit(ChangeSet(steps), self.touched.update)
        except Stale:
            return False
        self._receipt.is_journalled |= any(step.writer for step in steps)
        self.notices += [notice for _, notice in notices]
        return True

    def _observe(self, path: NotePath) -> None:
        """So that history has what is about to be replaced."""
        if path.is_versioned and self._writer_for(path):
            with self._vault.folder.disk_lock:
                self._vault.observer.look_at(path)

    def _delete(self, path: NotePath, base: bytes | None) -> None:
        """Into the trash, unless it has been edited."""
        vault = self._vault
        if not self._is_reachable(path) or (found := _content(self._root / path)) is None or not _alike(found, base):
            return
        # An editor's settings stay, as when a team stops sharing them. They are not added again.
        if is_hidden(path) and not is_worth_adding(path):
            return
        if self._writer_for(path) and vault.names.exactly(path):
            draft = Draft(vault.whole, self._writer)
            trash(draft, path)
            self._commit(
                *(replace(step, digest=files.digest_of(found)) for step in draft.steps if isinstance(step, Trash))
            )
        else:
            self._commit(Erase(path=path, files=(path,)))
        self._prune(path)

    def _rename(self, old: NotePath, new: NotePath) -> bool:
        if not (self._is_reachable(old) and self._vault.names.exactly(old) and (self._root / old).is_file()):
            return False
        if is_moved := self._move(old, new):
            self._prune(old)
        return is_moved

    def _move(self, old: NotePath, new: NotePath) -> bool:
        self._observe(old)
        return self._commit(Move(path=old, to=new, writer=self._writer_for(old, new)))

    def _write(self, path: NotePath, base: bytes | None, data: bytes) -> None:
        with self._vault.folder.path_locks.hold([path]):
            for _ in range(_TRIES):
                self._observe(path)
                found = files.snapshot(self._root / path, math.inf)
                if found and _alike(found.data, data) and found.data != base:
                    return
                is_edited = found and not _alike(found.data, base)
                kept, copy = _merged(path, base or b"", data, found.data) if found and is_edited else Merged(data)
                if copy is not None:
                    self._keep_copy(path, copy)
                if (found and kept == found.data) or self._replace(path, kept, found):
                    return
        raise Conflict(f"Another program keeps changing /{path}. Sync again in a moment.")

    def _replace(self, path: NotePath, data: bytes, found: files.Snapshot | None) -> bool:
        """As in git, a read-only file is replaced too, and stays read-only."""
        writer = self._writer_for(path)
        put = Put(path=path, data=data, writer=writer, is_versioned=bool(writer) and is_kept_in_history(path, data))
        if found:
            return self._commit(replace(put, before=found.digest, like=path))
        history = self._vault.whole.history
        # A note that was deleted here, and changed by a teammate, comes back as itself.
        deleted = history.deleted_from(path)[:1] if put.is_versioned else []
        same = (head.id for head in deleted if is_alike(history.content(head.digest), data))
        return self._commit(replace(put, note=next(same, None)))

    def _keep_copy(self, path: NotePath, data: bytes) -> None:
        for name in copy_names(path, self._whose):
            is_free = not os.path.lexists(self._root / name)
            if self._replace(name, data, None) if is_free else _content(self._root / name) == data:
                self._made_copy(name)
                return

    def _clear_way(self, path: NotePath) -> None:
        """A file or link where one of its folders goes is moved aside, as is a folder in its own place."""
        for name in reversed(folders_above(path)):
            if (folder := self._root / name).is_symlink() or (folder.exists() and not folder.is_dir()):
                self._set_aside(NotePath(name))
        if (place := self._root / path).is_dir() and not place.is_symlink():
            self._commit(RemoveFolder(path=path))
            if place.exists():
                self._set_aside(path, folder=True)

    def _set_aside(self, path: NotePath, *, folder: bool = False) -> None:
        """What was never shared goes into `private/`, since its new name would escape the rule that kept it here."""
        is_unshared = self._is_ignored(path) or not is_worth_adding(path)
        place = f"{PRIVATE}/{path}" if is_unshared else path
        name = next(n for n in copy_names(place, self._whose, folder=folder) if not os.path.lexists(self._root / n))
        if not self._move(path, name):
            raise Conflict(f"Another program is changing /{path}. Sync again in a moment.")
        if is_unshared:
            self.notices.append(f"The team has its own /{path}. Yours, which is not shared, is now /{name}.")
        else:
            self._made_copy(name)

    def _made_copy(self, name: str) -> None:
        self.copies += [name] * (name not in self.copies)

    def _prune(self, path: NotePath) -> None:
        for folder in folders_above(path):
            self._commit(RemoveFolder(path=NotePath(folder)))
