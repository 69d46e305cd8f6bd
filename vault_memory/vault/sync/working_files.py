"""What sync does to single files. Each is a change set, made only if the file still holds what was read."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

from vault_memory.errors import Conflict
from vault_memory.model.paths import NotePath, folders_above, has_control_characters, is_hidden
from vault_memory.model.privacy import PRIVATE
from vault_memory.model.text import nfc
from vault_memory.system.names import is_link_at
from vault_memory.vault.changes.change_set import ChangeSet, present_receipt
from vault_memory.vault.changes.committer import Stale
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.steps import Erase, Link, Move, Put, RemoveFolder, SetExecutable, Step, Trash
from vault_memory.vault.changes.trash import trash
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk import files
from vault_memory.vault.disk.conflict_copies import Detachment, copy_names
from vault_memory.vault.history.history import Head, is_kept_in_history
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.sync.guard import is_worth_adding, link_above


def content_of(file: Path) -> bytes | None:
    """Gives a file's bytes, or None if there is no file. A symbolic link gives its target, as git has it."""
    if file.is_symlink():
        return os.readlink(bytes(file))
    found = files.snapshot(file, math.inf)
    return found.data if found else None


def is_same(first: bytes, second: bytes | None) -> bool:
    """Compares two files but for line endings, of which git may give a text file others than it has here."""
    if second is None or first == second:
        return first == second
    return b"\0" not in first and first.replace(b"\r\n", b"\n") == second.replace(b"\r\n", b"\n")


def being_changed(path: NotePath) -> Conflict:
    return Conflict(f"Another program keeps changing /{path}. Sync again in a moment.")


class WorkingFiles:
    writer: Writer
    """The author of the change that is being brought."""

    def __init__(
        self,
        vault: WritableVault,
        whose: str,
        is_ignored: Callable[[str], bool],
        on_set_aside: Callable[[NotePath, NotePath], None],
    ) -> None:
        self._vault, self._root, self._whose = vault, vault.root, whose
        self.is_ignored, self._on_set_aside, self._receipt = is_ignored, on_set_aside, present_receipt()
        self.notices: list[str] = []
        self.copies: list[str] = []
        self.touched: set[str] = set()
        """The notes and attachments to index."""

    def content(self, path: NotePath) -> bytes | None:
        return content_of(self._root / path)

    def sign(self, source: str) -> None:
        self.writer = Writer(source, change=self._receipt.id)

    def is_file(self, path: NotePath) -> bool:
        """Whether a file or a symbolic link is there, under this very spelling."""
        if (file := self._root / path).is_symlink():
            return self._is_reachable(path)
        return self._vault.names.exactly(path) and file.is_file()

    def _is_reachable(self, path: NotePath) -> bool:
        """Whether none of the folders above this path is a symbolic link."""
        return link_above(self._root, path) is None

    def _writer_for(self, *paths: NotePath) -> Writer | None:
        """Gives the writer, or None for what the journal omits: hidden files, links and names that are not text."""
        odd = (is_hidden(path) or has_control_characters(path) or (self._root / path).is_symlink() for path in paths)
        return None if any(odd) else self.writer

    def _commit(self, *steps: Step) -> bool:
        """Hands steps to the committer. False if a file is no longer as they expect it."""
        try:
            notices = self._vault.committer.commit(ChangeSet(steps), self.touched.update)
        except Stale:
            return False
        self._receipt.is_journalled |= any(step.writer for step in steps)
        self.notices += [notice for _, notice in notices]
        return True

    def observe(self, path: NotePath) -> Head | None:
        """Has history record the note at this path, which is about to be replaced or moved."""
        if not (path.is_versioned and self._writer_for(path)):
            return None
        with self._vault.folder.disk_lock:
            return self._vault.observer.look_at(path)

    def delete(self, path: NotePath, base: bytes | None) -> bool:
        """Moves a file to the trash unless it differs from `base`, and returns whether it went."""
        vault = self._vault
        if not self._is_reachable(path) or (found := content_of(self._root / path)) is None or not is_same(found, base):
            return False
        # An editor's settings stay, as when a team stops sharing them. They are not added again.
        if is_hidden(path) and not is_worth_adding(path):
            return False
        steps: list[Step] = [Erase(path=path, files=(path,))]
        if self._writer_for(path) and vault.names.exactly(path):
            draft = Draft(vault.whole, self.writer)
            trash(draft, path)
            steps = [replace(step, digest=files.digest_of(found)) for step in draft.steps if isinstance(step, Trash)]
        if is_gone := self._commit(*steps):
            self._prune(path)
        return is_gone

    def move(self, old: NotePath, new: NotePath) -> bool:
        self.observe(old)
        return self.move_together({old: new})

    def move_together(self, moves: Mapping[NotePath, NotePath]) -> bool:
        """Makes the moves as one change, which waits for the disk far less. History must be up to date."""
        if is_moved := self._commit(*(Move(path=a, to=b, writer=self._writer_for(a, b)) for a, b in moves.items())):
            for old in {path.folder: path for path in moves}.values():
                self._prune(old)
        return is_moved

    def is_free(self, path: NotePath) -> bool:
        """Whether nothing is at this path, and only real folders are on the way."""
        above = (self._root / folder for folder in folders_above(path))
        is_clear = all(not os.path.lexists(one) or (one.is_dir() and not is_link_at(one)) for one in above)
        return is_clear and not os.path.lexists(self._root / path)

    def rotate(self, circle: list[NotePath]) -> bool:
        """Moves each file to the next one's path, and the last to the first's, as one change."""
        folder, extension = "".join(circle[-1].rpartition("/")[:2]), os.path.splitext(circle[-1])[1]
        spares = (NotePath(f"{folder}Swapping {number}{extension}") for number in count(1))
        spare = next(name for name in spares if not os.path.lexists(self._root / name))
        pairs = [(circle[-1], spare), *reversed(list(pairwise(circle))), (spare, circle[0])]
        return self._commit(*(Move(path=old, to=new, writer=self._writer_for(*circle)) for old, new in pairs))

    def link(self, path: NotePath, target: str) -> None:
        self._commit(Link(path=path, target=target))

    def set_executable(self, path: NotePath, *, executable: bool) -> None:
        self._commit(SetExecutable(path=path, executable=executable))

    def write(self, path: NotePath, data: bytes, found: files.Snapshot | None, note: int | None = None) -> bool:
        """Replaces `found`, even if read-only, as git does. A deleted `note` comes back under its own id."""
        writer = self._writer_for(path)
        put = Put(path=path, data=data, writer=writer, is_versioned=bool(writer) and is_kept_in_history(path, data))
        return self._commit(replace(put, before=found.digest, like=path) if found else replace(put, note=note))

    def keep_copy(self, path: NotePath, data: bytes, detached: Detachment | None = None) -> NotePath | None:
        """Keeps `data` as a conflict copy of `path`. Gives the copy's name, or None if it was there already."""
        for name in copy_names(path, self._whose, detached=detached):
            is_free = not os.path.lexists(self._root / name)
            if self.write(name, data, None) if is_free else content_of(self._root / name) == data:
                self._made_copy(name)
                break
        return name if is_free else None

    def respell_folder(self, old: str, new: str) -> None:
        """Changes a folder's case, which moving its files one by one would not do on a disk that ignores case."""
        if not self.move(NotePath(old), NotePath(new)):
            raise being_changed(NotePath(old))

    def clear_way(self, path: NotePath, but: NotePath | None = None) -> None:
        """Sets aside any file or link where a folder above `path` goes, and any folder at `path` itself.

        So is a file that the disk takes for it, unless that is `but`.
        """
        if self._vault.folder.ignores_case:
            there = NotePath(self._vault.names.stored(path))
            if there != but and nfc(there) != nfc(path) and self.is_file(there):
                self.set_aside(there)
        for name in reversed(folders_above(path)):
            if is_link_at(folder := self._root / name) or (folder.exists() and not folder.is_dir()):
                self.set_aside(NotePath(name))
        if (place := self._root / path).is_dir() and not place.is_symlink():
            self._commit(RemoveFolder(path=path))
            if place.exists():
                self.set_aside(path, folder=True)

    def set_aside(self, path: NotePath, *, folder: bool = False) -> None:
        """Renames what is in the way. An unshared file goes to `private/`, as its new name would escape git's rule."""
        is_unshared = self.is_ignored(path) or not is_worth_adding(path)
        names = copy_names(
            f"{PRIVATE}/{path}" if is_unshared else path, self._whose, folder=folder, detached="other note"
        )
        name = next(name for name in names if not os.path.lexists(self._root / name))
        if not self.move(path, name):
            raise being_changed(path)
        self._on_set_aside(path, name)
        if is_unshared:
            self.notices.append(f"The team has its own /{path}. Yours, which is not shared, is now /{name}.")
        else:
            self._made_copy(name)

    def _made_copy(self, name: str) -> None:
        self.copies += [name] * (name not in self.copies)

    def _prune(self, path: NotePath) -> None:
        for folder in folders_above(path):
            self._commit(RemoveFolder(path=NotePath(folder)))
