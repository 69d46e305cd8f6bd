"""Bringing the files from one commit to another, around whatever people are doing to them meanwhile.

Each file is replaced only if it still holds what was read, and an edit that git has not seen is merged like any other.
Doing it again after a crash changes nothing that is already done.
"""

import math
import os
import stat
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from vault_memory.errors import Conflict, VaultError
from vault_memory.git.log import touches_between
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, export
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.notes import files
from vault_memory.notes.merge.files import Merged, merge_files
from vault_memory.vault.conflict_copies import copy_names
from vault_memory.vault.history import THROUGH_GIT
from vault_memory.vault.records import VERSIONED, kind_of
from vault_memory.vault.save import current
from vault_memory.vault.sync.guard import is_hidden, is_local
from vault_memory.vault.sync.state import Step
from vault_memory.vault.trash import trash
from vault_memory.vault.vault import Vault

_TRIES = 20


def bring_files(
    vault: Vault, repository: Repository, step: Step, changes: list[Difference], scratch: Path
) -> list[str]:
    """Returns the conflict copies that it had to make."""
    changes = [shared for change in changes if (shared := _without_local(change))]
    authors = {t.difference.path: t.author for t in touches_between(repository.git, step.old, step.new, ".")}
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        # Reading a commit into an index is also where git refuses paths such as `.git/` and `../`.
        with repository.scratch_index(step.old, scratch) as git:
            export(git, [change.old_path for change in changes if change.old], old)
        with repository.scratch_index(step.new, scratch) as git:
            export(git, [change.path for change in changes if change.new], new)
        tree = _WorkingTree(vault, repository.config("user.name") or "")
        try:
            for change in sorted(changes, key=lambda change: (bool(change.new), change.old_path == change.path)):
                with files.reported_for(f"/{change.path}"):
                    source = f"{authors.get(change.path, 'a teammate')}{THROUGH_GIT}"
                    tree.apply(change, old / change.old_path, new / change.path, source)
        finally:
            for parent in {(vault.root / path).parent for path in tree.touched}:
                files.sync_folder(parent)
            vault.indexer.hint(sorted(path for path in tree.touched if not is_hidden(path)))
    return tree.copies


def _without_local(change: Difference) -> Difference | None:
    """Nothing from outside may touch `private/`, the trash or local state."""
    old = change.old if change.old and change.old.mode != "160000" and not is_local(change.old_path) else None
    new = change.new if change.new and change.new.mode != "160000" and not is_local(change.path) else None
    old_path, path = change.old_path if old else change.path, change.path if new else change.old_path
    return Difference(old_path, path, old, new) if old or new else None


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


class _WorkingTree:
    def __init__(self, vault: Vault, whose: str) -> None:
        self._vault, self._root, self._whose = vault, vault.root, whose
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
                kept, copy = merge_files(path, base or b"", data, found.data) if found and is_edited else Merged(data)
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
        name = next(n for n in copy_names(path, self._whose, folder=folder) if not os.path.lexists(self._root / n))
        os.rename(self._root / path, self._root / name)
        self.touched.add(path)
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
