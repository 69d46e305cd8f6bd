"""Putting one of the team's changes on disk, around whatever people are doing to the file meanwhile.

Each file is replaced only if it still holds what was read, and an edit that git has not seen is merged like any other.
Doing it again after a crash changes nothing that is already done.
"""

import math
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from vault_memory.errors import Conflict, VaultError
from vault_memory.git.trees import Difference
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.model.privacy import PRIVATE
from vault_memory.notes.merge.files import Merged, merge_files
from vault_memory.vault.catalog.records import VERSIONED, kind_of
from vault_memory.vault.changes.save import current, prepare_place
from vault_memory.vault.changes.trash import trash
from vault_memory.vault.disk import files
from vault_memory.vault.disk.conflict_copies import copy_names
from vault_memory.vault.sync.guard import is_hidden, is_secret_note, is_worth_adding
from vault_memory.vault.vault import Vault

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
    def __init__(self, vault: Vault, whose: str, is_ignored: Callable[[str], bool]) -> None:
        self._vault, self._root, self._whose, self._is_ignored = vault, vault.root, whose, is_ignored
        self.notices: list[str] = []
        self.touched: set[str] = set()
        self.copies: list[str] = []

    def apply(self, change: Difference, old: Path, new: Path, source: str) -> None:
        """`old` and `new` hold the file as the two commits have it."""
        self._vault.require_root()
        base = _content(old) if change.old else None
        origin, path = NotePath(change.old_path), NotePath(change.path)
        self.touched |= {origin, path}
        if change.new is None:
            self._delete(path, base, source)
            return
        self._clear_way(path)
        if self._is_in_the_way(change, base, _content(new)):
            self._set_aside(path)
        if origin != path and not self._rename(origin, path, source):
            self._delete(origin, base, source)
        if new.is_symlink() or (self._root / path).is_symlink():
            self._delete(path, base, source)
            if _content(self._root / path) not in (None, _content(new)):
                self._set_aside(path)
        if not new.is_symlink():
            self._write(path, base, new.read_bytes(), source)
            if (change.old.mode if change.old else "100644") != change.new.mode:
                self._set_executable(path, change.new.mode.endswith("755"))
        elif not os.path.lexists(self._root / path):
            os.symlink(os.readlink(new), self._root / path)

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

    def _is_versioned(self, path: NotePath) -> bool:
        ordinary = not (is_hidden(path) or has_control_characters(path) or (self._root / path).is_symlink())
        return ordinary and kind_of(path) in VERSIONED

    def _observe(self, path: NotePath) -> None:
        """So that history has what is about to be replaced."""
        with suppress(VaultError):
            if self._is_versioned(path):
                current(self._vault, path)

    def _delete(self, path: NotePath, base: bytes | None, source: str) -> None:
        """Into the trash, unless it has been edited."""
        vault, file = self._vault, self._root / path
        with vault.note_lock(path), vault.disk_lock:
            if not self._is_reachable(path) or (found := _content(file)) is None or not _alike(found, base):
                return
            # An editor's settings stay, as when a team stops sharing them. They are not added again.
            if is_hidden(path) and not is_worth_adding(path):
                return
            if is_hidden(path) or file.is_symlink() or not vault.names.exactly(path):
                file.unlink()
            else:
                if self._is_versioned(path) and os.name != "nt":
                    vault.stragglers.watch(path, file.open("rb", buffering=0), found)
                trash(vault, source, path)
        self._prune(path)

    def _rename(self, old: NotePath, new: NotePath, source: str) -> bool:
        vault = self._vault
        with vault.note_lock(old), vault.disk_lock:
            if not (self._is_reachable(old) and vault.names.exactly(old) and (self._root / old).is_file()):
                return False
            self._observe(old)
            try:
                files.rename_new(self._root / old, self._root / new)
            except FileExistsError:
                return False
            if self._is_versioned(new) and (head := vault.history.head(old)) and head.state == "present":
                vault.history.moved(head, new, source)
        self._prune(old)
        return True

    def _write(self, path: NotePath, base: bytes | None, data: bytes, source: str) -> None:
        vault, file = self._vault, self._root / path
        with vault.note_lock(path):
            for _ in range(_TRIES):
                self._observe(path)
                found = files.snapshot(file, math.inf)
                if found and _alike(found.data, data) and found.data != base:
                    return
                is_edited = found and not _alike(found.data, base)
                kept, copy = _merged(path, base or b"", data, found.data) if found and is_edited else Merged(data)
                if copy is not None:
                    self._keep_copy(path, copy, source)
                if (found and kept == found.data) or self._replace(path, kept, found, source):
                    return
        raise Conflict(f"Another program keeps changing /{path}. Sync again in a moment.")

    def _replace(self, path: NotePath, data: bytes, found: files.Snapshot | None, source: str) -> bool:
        vault, file, is_versioned = self._vault, self._root / path, self._is_versioned(path)
        keep = partial(vault.stragglers.watch, path) if is_versioned else None
        file.parent.mkdir(parents=True, exist_ok=True)
        with vault.names.writing(path), files.staged(file, data, found.stat if found else None) as new, vault.disk_lock:
            if not files.put_in_place(new, file, found.data if found else None, keep):
                return False
            with suppress(VaultError):
                if is_versioned and len(data) <= FILE_BYTES:
                    files.decode(data)
                    vault.history.record(path, data, source)
        return True

    def _keep_copy(self, path: NotePath, data: bytes, source: str) -> None:
        for name in copy_names(path, self._whose):
            is_free = not os.path.lexists(self._root / name)
            if self._replace(name, data, None, source) if is_free else _content(self._root / name) == data:
                self._made_copy(name)
                return

    def _clear_way(self, path: NotePath) -> None:
        """Makes its folders. A file or link where one of them goes is moved aside, as is a folder in its place."""
        names = path.split("/")
        for depth in range(1, len(names)):
            folder = self._root.joinpath(*names[:depth])
            if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
                self._set_aside(NotePath("/".join(names[:depth])))
            folder.mkdir(exist_ok=True)
        if (place := self._root / path).is_dir() and not place.is_symlink():
            with suppress(OSError):
                place.rmdir()
            if place.exists():
                self._set_aside(path, folder=True)

    def _set_aside(self, path: NotePath, *, folder: bool = False) -> None:
        """What was never shared goes into `private/`, since its new name would escape the rule that kept it here."""
        is_unshared = self._is_ignored(path) or not is_worth_adding(path)
        place = f"{PRIVATE}/{path}" if is_unshared else path
        name = next(n for n in copy_names(place, self._whose, folder=folder) if not os.path.lexists(self._root / n))
        prepare_place(self._vault, name)
        (self._root / name).parent.mkdir(parents=True, exist_ok=True)
        os.rename(self._root / path, self._root / name)
        self.touched |= {path, name}
        if is_unshared:
            self.notices.append(f"The team has its own /{path}. Yours, which is not shared, is now /{name}.")
        else:
            self._made_copy(name)

    def _made_copy(self, name: str) -> None:
        self.touched.add(name)
        self.copies += [name] * (name not in self.copies)

    def _set_executable(self, path: NotePath, executable: bool) -> None:
        with suppress(OSError):
            mode = stat.S_IMODE((self._root / path).stat().st_mode)
            (self._root / path).chmod(mode | (mode & 0o444) >> 2 if executable else mode & ~0o111)

    def _prune(self, path: NotePath) -> None:
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self._root / folder).rmdir()
