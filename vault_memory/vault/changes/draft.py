"""Working out a change set. A draft shows the vault as its steps so far would leave it, and changes no file."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from vault_memory.errors import InvalidArgument, InvalidPath, NotFound, TooLarge, VaultError
from vault_memory.model.caller import token_source
from vault_memory.model.limits import CHANGE_SET_BYTES
from vault_memory.model.paths import NotePath, folders_above, is_hidden
from vault_memory.model.text import caseless
from vault_memory.vault.changes.change_set import ChangeSet, Expected
from vault_memory.vault.changes.steps import Move, Put, RemoveFolder, Step
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk import files
from vault_memory.vault.disk.folder import Kind, files_below
from vault_memory.vault.history.history import Head, is_kept_in_history
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.numbering import VersionNumbers
from vault_memory.vault.history.sessions import is_session
from vault_memory.vault.reading.current import Current, current
from vault_memory.vault.reading.lookup import missing
from vault_memory.vault.reading.versions import past_version

_NO_STAT = os.stat_result(10 * [0])


@dataclass(eq=False)
class File:
    """One file, followed through a draft's steps."""

    path: NotePath
    origin: NotePath | None
    """Where it is on the disk, if it is there yet."""
    found: files.Snapshot | None = None
    """What the disk has, once that has been read."""
    now: files.Snapshot | None = None
    """What it will hold, if that has been read or written."""
    head: Head | None = None
    """What history will say of it. A note that is new in this draft has a negative id."""
    fault: VaultError | None = None
    """Why it cannot be read as text."""
    is_read: bool = False
    is_gone: bool = False

    @property
    def is_rewritten(self) -> bool:
        return self.now is not self.found

    @property
    def digest(self) -> bytes | None:
        return self.now.digest if self.now else None

    @property
    def data(self) -> bytes | None:
        return self.now.data if self.now else None


def unrecorded_if_transient(path: NotePath, data: bytes) -> dict[str, Any]:
    """The fields of a `put` that keep a session or a hidden file out of history."""
    return {"writer": None, "is_versioned": False} if is_hidden(path) or is_session(path, data) else {}


class _Numbers(VersionNumbers):
    """History's version numbers, with those that the draft has given out."""

    def __init__(self, numbers: VersionNumbers) -> None:
        super().__init__(numbers.database)
        self.given: defaultdict[str, defaultdict[int, set[int]]] = defaultdict(lambda: defaultdict(set))

    def stored_highest(self, path: str, but: int = 0) -> int:
        # A save must succeed though history is broken.
        with suppress(sqlite3.Error):
            return super().highest(path, max(but, 0))
        return 0

    def highest(self, path: str, but: int = 0) -> int:
        given = (max(versions) for note, versions in self.given[path].items() if note != but)
        return max([self.stored_highest(path, but), *given])

    def had(self, note: int, version: int, path: str) -> bool:
        return version in self.given[path].get(note, ()) or super().had(note, version, path)


class Draft:
    """The vault as the steps so far leave it. It checks no caller's rights: the functions that fill it do that."""

    def __init__(self, vault: WritableVault, writer: Writer, kept: dict[Any, Any] | None = None) -> None:
        self.vault = vault
        self.writer = self._named(writer)
        self.kept = {} if kept is None else kept
        """Features keep here what is to last from one try at a change to the next."""
        self.helpers: dict[Any, Any] = {}
        """Features keep here what lasts as long as this draft."""
        self.afterwards: dict[Any, Callable[[], None]] = {}
        """Features put here what to call once the change set has been carried out."""
        self.steps: list[Step] = []
        self.touched: list[File] = []
        """The files that steps have changed, in order, some more than once."""
        self.numbers = _Numbers(vault.whole.history.numbers)
        self._files: dict[NotePath, File | None] = {}
        self._by_origin: dict[NotePath, File] = {}
        self._expected: dict[NotePath, Expected] = {}
        self._kinds: dict[str, Kind | None] = {}
        self._vacated: set[NotePath] = set()
        self._left_folders: set[str] = set()
        self._new_names: defaultdict[str, set[str]] = defaultdict(set)
        """The files and folders that steps have made, by their caseless paths."""
        self._texts: dict[tuple[int, int], bytes | None] = {}
        self._new_ids, self._bytes = count(-1, -1), 0

    def _named(self, writer: Writer) -> Writer:
        """A token's changes never pass for those of a built-in source."""
        if self.vault.access.is_whole:
            return writer
        return writer._replace(agent=token_source(writer.agent), source=writer.source and token_source(writer.source))

    def change_set(self) -> ChangeSet:
        """Gives the steps with what they expect. A file that was only read may change meanwhile."""
        only_read = self._by_origin.keys() - {file.origin for file in self.touched}
        return ChangeSet(self.steps, {path: state for path, state in self._expected.items() if path not in only_read})

    def path_named(self, text: str) -> NotePath:
        """As `Names.file`, which does not know the attachments that the draft has moved."""
        path = self.vault.names.file(text)
        other = NotePath(path.removesuffix(".md"))
        return other if self._files.get(other) and not text.lower().endswith(".md") and not self.exists(path) else path

    def missing(self, path: NotePath) -> NotFound:
        """The error for a note that is not there."""
        if self.has_had(path):
            return NotFound(
                f"There is no note at {path.wire}: an earlier step has moved or deleted it.", path=path.wire
            )
        return missing(self.vault, path)

    def has_had(self, path: NotePath) -> bool:
        """Whether a file has been at this path, on the disk or in the draft."""
        return bool(self.file(path)) or path in self._vacated

    def file(self, path: NotePath) -> File | None:
        """The regular file at this path, not yet read."""
        if path not in self._files:
            self._files[path] = self.from_disk(path) if self._on_disk(path) == "file" else None
        return self._files[path]

    def from_disk(self, origin: NotePath) -> File:
        """The file that the disk has at this path, wherever it is in the draft."""
        if origin not in self._by_origin:
            self._by_origin[origin] = file = File(origin, origin)
            # It may have come only after a step took its path. The committer then refuses the change set.
            self._files[origin] = self._files.get(origin) or file
        return self._by_origin[origin]

    def followed(self, origin: str) -> File | None:
        """As `from_disk`, but None if the draft has not come upon it."""
        return self._by_origin.get(NotePath(origin))

    def read(self, file: File) -> File:
        """Fills in the bytes and the head of a note or a canvas. The committer then expects that state."""
        if file.is_read or file.origin is None:
            return file
        file.is_read, expected = True, Expected(True)
        try:
            if file.origin.is_versioned and (
                note := current(self.vault.whole, file.origin, is_file=self._kinds.get(file.origin) == "file")
            ):
                file.found, file.now, file.head = note.file, note.file, note.head
                expected = Expected(True, note.file.digest, note.head.id, note.head.version if note.head.id else None)
        except (TooLarge, InvalidArgument) as error:
            file.fault, file.head = error, self.vault.whole.history.present(file.origin)
        self._expected[file.origin] = expected
        return file

    def current(self, path: NotePath) -> Current | None:
        """The note at this path. Raises the reason if it cannot be read as text."""
        if not self.vault.access.sees(path) or (file := self.file(path)) is None:
            return None
        if self.read(file).fault:
            assert file.fault
            raise file.fault
        return Current(path, file.now.data.decode(), file.now, file.head) if file.now and file.head else None

    def text_at(self, note: Current, version: int) -> str:
        """One of a note's versions, which may be one that an earlier step has made."""
        if version == note.head.version:
            return note.text
        data = self._texts.get((note.head.id, version))
        return past_version(self.vault, note.head, version)[1] if data is None else data.decode()

    def _on_disk(self, path: str) -> Kind | None:
        """What was there when the draft first looked, unless its folder has left. The committer meets later changes."""
        if self._is_under_left_folder(path):
            return None
        if path not in self._kinds:
            with files.reported_for(NotePath(path).wire):
                self._kinds[path] = self.vault.folder.kind_at(path)
        return self._kinds[path]

    def exists(self, path: str) -> bool:
        """Whether a file, a folder or anything else is at this path."""
        if self._files.get(NotePath(path)) or self._is_new_folder(path):
            return True
        return path not in self._by_origin and self._on_disk(path) is not None

    def _still_exists(self, path: str) -> bool:
        """As `exists`, for a path at which the disk has something."""
        return not (self._by_origin or self._left_folders) or self.exists(path)

    def is_folder(self, path: str) -> bool:
        return self._is_new_folder(path) or self._on_disk(path) == "folder"

    def _is_new_folder(self, path: str) -> bool:
        return f"{path}/" in self._new_names.get(caseless(path), ())

    def files_in(self, folder: str) -> list[File]:
        """Lists the files that the draft has in this folder and below it."""
        for path in files_below(self.vault.root, folder) if self._on_disk(folder) else ():
            if path not in self._files and not self._is_under_left_folder(path):
                self.from_disk(path)
        return [file for path, file in self._files.items() if file and path.startswith(f"{folder}/")]

    def require_creatable(self, path: NotePath, *, renaming: str = "", portable: bool = True) -> None:
        """As `Names.require_creatable`, for the files as the draft has them."""
        self.vault.names.require_creatable(
            path, portable=portable, is_gone=lambda other: other == renaming or not self._still_exists(other)
        )
        for name in (path, *folders_above(path)):
            for other in self._new_names.get(caseless(name), ()):
                if other == name != path:
                    raise InvalidPath(f"Cannot create {path.wire}: /{name} is a file. Choose another folder.")
                if other.removesuffix("/") not in (name, renaming):
                    message = (
                        f"Cannot create {path.wire}: /{other.rstrip('/')} differs only by case. Use that spelling."
                    )
                    raise InvalidPath(message, path=path.wire)

    def put(self, path: NotePath, data: bytes, *, kind: type[Put] = Put, at_least: int = 0, **fields: Any) -> File:
        """Writes a file. `fields` are those of the step, and `at_least` is the lowest version that it may get."""
        self._bytes += len(data)
        if self._bytes > CHANGE_SET_BYTES:
            raise TooLarge(f"The change would write over {CHANGE_SET_BYTES // 2**20} MB. Make it in several parts.")
        if file := self.file(path):
            self.content(file)
            self.require_writable(file)
            fields |= {"before": file.digest, "like": file.origin}
        else:
            file = self.add(
                File(
                    path, None, head=self.vault.whole.history.head_by_id(note) if (note := fields.get("note")) else None
                )
            )
        usual: dict[str, Any] = {"writer": self.writer, "is_versioned": is_kept_in_history(path, data)}
        if fields.get("writer") and kind is Put:
            fields["writer"] = self._named(fields["writer"])
        step = kind(path=path, data=data, **usual | fields)
        self.steps.append(step)
        self.touched.append(file)
        file.now, file.fault = files.Snapshot(data, file.found.stat if file.found else _NO_STAT), None
        if step.is_versioned:
            self.give_version(file, at_least)
        return file

    def content(self, file: File) -> bytes | None:
        """As `read`, for a file of any kind within the size limit."""
        if self.read(file).data is None and file.origin:
            with files.reported_for(file.path.wire):
                if found := files.snapshot(self.vault.root / file.origin):
                    file.found = file.now = found
                    self._expected[file.origin] = self._expected[file.origin]._replace(digest=found.digest)
        return file.data

    def require_writable(self, file: File) -> None:
        if file.found and file.origin:
            with files.reported_for(file.path.wire):
                files.require_writable(self.vault.root / file.origin, file.found.stat)

    def give_version(self, file: File, at_least: int = 0) -> None:
        """Works out what history will make of the file's new bytes, as `History.record` does."""
        digest, head = file.digest or b"", file.head
        if head is None or not head.id:
            head = Head(next(self._new_ids), file.path, "present", 0, b"", self.writer.name, 0, 0)
        elif head.file != file.path or (head.state != "present" and head.digest == digest):
            head = self._arrive(file)
        if head.digest != digest:
            version = max(at_least, self.numbers.next(head.id, head.version, file.path))
            head = head._replace(version=version, digest=digest, state="present")
        self._give(file, head)

    def _give(self, file: File, head: Head) -> None:
        file.head = head
        self.numbers.given[file.path][head.id].add(head.version)
        if head.digest == file.digest:
            self._texts[head.id, head.version] = file.data

    def _arrive(self, file: File) -> Head:
        assert file.head
        if (head := file.head).id:
            version = self.numbers.on_arrival(head.id, head.version, file.path)
            self._give(file, head._replace(file=file.path, state="present", version=version))
        return file.head

    def add(self, file: File) -> File:
        """Has a file appear at its path, which must be free. The caller adds the step."""
        self._claim(file.path)
        self._files[file.path], file.is_gone = file, False
        if file.origin:
            self._by_origin[file.origin] = file
            self._expected.setdefault(file.origin, Expected(True, file.digest))
        self.touched.append(file)
        return file

    def _claim(self, path: NotePath, mark: str = "") -> None:
        if path not in self._expected and not self._is_under_left_folder(path):
            version = None
            if path.is_versioned:
                # A note that has only just left the path is given up for gone, or found where it is now.
                with suppress(sqlite3.Error):
                    if self.vault.whole.history.present(path):
                        current(self.vault.whole, path)
                version = self.numbers.stored_highest(path)
            self._expected[path] = Expected(False, version=version)
        for name in (path + mark, *(f"{folder}/" for folder in folders_above(path))):
            self._new_names[caseless(name.removesuffix("/"))].add(name)

    def _is_under_left_folder(self, path: str) -> bool:
        return bool(self._left_folders) and not self._left_folders.isdisjoint((path, *folders_above(path)))

    def remove(self, file: File) -> None:
        """Has a file leave its path. The caller adds the step."""
        self._leave(self.read(file))

    def is_installed(self, file: File) -> bool:
        """Whether the file is a package's that history does not know, and so moves with its folder unread."""
        vault, origin = self.vault.whole, file.origin
        return bool(origin and vault.exclusions.packages_around(origin) and not vault.history.present(origin))

    def _leave(self, file: File) -> None:
        self._files[file.path], file.is_gone = None, True
        self._vacated.add(file.path)
        self._new_names[caseless(file.path)].discard(file.path)
        self.touched.append(file)

    def move(self, path: NotePath, to: NotePath, **fields: Any) -> list[File]:
        """Moves a file or a folder to a free path. Gives the files that went."""
        file = self.file(path)
        moving = [file] if file else self.files_in(path)
        origin = file.origin if file else path if self._on_disk(path) else None
        inode = (self.vault.root / origin).lstat().st_ino if origin and not (file and file.is_rewritten) else None
        if file is None:
            self._move_folder(path, to)
        for one in moving:
            self._leave(one if file is None and self.is_installed(one) else self.read(one))
        for one in moving:
            one.path = NotePath(to + one.path[len(path) :])
            self.add(one)
            if one.head:
                self._arrive(one)
        self.steps.append(Move(path=path, to=to, inode=inode, **{"writer": self.writer} | fields))
        return moving

    def remove_empty_folder(self, path: NotePath) -> None:
        """Removes a folder if the steps so far leave nothing in it, which frees its path."""
        self.steps.append(RemoveFolder(path=path))
        with suppress(OSError):
            if self._on_disk(path) and not self._is_new_folder(path):
                inside = (f"{path}/{name}" for name in os.listdir(self.vault.root / path))
                if all(one in self._vacated or one in self._left_folders for one in inside):
                    self._left_folders.add(path)

    def _move_folder(self, path: NotePath, to: NotePath) -> None:
        if self._on_disk(path):
            self._expected.setdefault(path, Expected(True))
        self._claim(to, "/")
        inside = [name for names in self._new_names.values() for name in names if name.startswith(f"{path}/")]
        for name in inside:
            self._new_names[caseless(name.removesuffix("/"))].discard(name)
        self._left_folders.add(path)
