"""The files that an import is given, whether in a folder, in a zip or alone. They are only ever read."""

import os
import re
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from vault_memory.converters.archives import MOST_FILES, open_zip
from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath, folders_above, is_hidden
from vault_memory.vault.disk.packages import holds_packages

_AGENTS_FOLDERS = (".cursor", ".claude")
_FOR_AGENTS = re.compile(r"(?:[^./][^/]*/)*(?:\.cursorrules|\.(?:cursor|claude)(?:/CLAUDE\.md|/rules(?:/[^.].*)?)?)")
_HIDDEN = "It is hidden."
_PACKAGES = "It holds installed packages."
_NAMED_IN_UTF8 = 0x800


class Source:
    """The files to import. A file's name is its path from the top, with `/`."""

    def __init__(self, place: Path, title: str) -> None:
        self.place, self.title = place, title
        """The folder or the zip, and what that is called."""
        self.sizes: dict[NotePath, int] = {}
        self.passed_over: dict[str, str] = {}
        """Why each file or folder is not among `sizes`."""

    def has(self, name: str) -> bool:
        return name in self.sizes

    def _open(self, name: str) -> IO[bytes]:
        return (self.place / name).open("rb")

    @contextmanager
    def opened(self, name: str) -> Iterator[IO[bytes]]:
        """Opens a file.

        Any error of reading in the block becomes an InvalidArgument about it, so use no other file there.
        """
        try:
            with self._open(name) as stream:
                yield stream
        except (OSError, BadZipFile, EOFError, zlib.error) as error:
            raise InvalidArgument(f"It cannot be read ({getattr(error, 'strerror', None) or error}).") from None

    def head(self, name: str) -> bytes:
        with self.opened(name) as stream:
            return stream.read(4096)

    def read(self, name: str, most: int = FILE_BYTES) -> bytes:
        with self.opened(name) as stream:
            if self.sizes.get(NotePath(name), 0) > most or len(data := stream.read(most + 1)) > most:
                raise TooLarge(f"It is over {most // 2**20} MB.")
        return data

    def text(self, name: str, most: int = FILE_BYTES) -> str:
        """Returns a file's text, with its byte-order mark if it has one."""
        try:
            return self.read(name, most).decode()
        except UnicodeDecodeError as error:
            raise InvalidArgument(f"It is not UTF-8 (at byte {error.start}). Convert it first.") from None

    @contextmanager
    def zip_at(self, name: str) -> Iterator["Source"]:
        with self._open(name) as stream, open_zip(stream) as archive:
            yield ZipSource(self.place / name, archive)


class FileSource(Source):
    def __init__(self, file: Path) -> None:
        super().__init__(file.parent, "")
        self.sizes[NotePath(file.name)] = file.stat().st_size

    def has(self, name: str) -> bool:
        """Whether the file exists.

        Files beside and below the given one count, since a saved page has its pictures there.
        """
        with suppress(OSError, ValueError):
            real = (self.place / name).resolve()
            return not is_hidden(name) and real.is_relative_to(self.place) and real.is_file()
        return False


class FolderSource(Source):
    def __init__(self, folder: Path, vault: Path) -> None:
        super().__init__(folder, folder.name)
        waiting, top = [""], f"{folder.name}/" * (folder.name in _AGENTS_FOLDERS)
        while waiting:
            try:
                with os.scandir(folder / (above := waiting.pop())) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
            except OSError as error:
                self.passed_over[above or "."] = f"It cannot be read ({error.strerror})."
                continue
            for entry in entries:
                name, is_folder = above + entry.name, os.path.isdir(entry.path)
                if reason := _HIDDEN if _is_unseen(top + name) else self._fault(Path(entry.path), is_folder, vault):
                    self.passed_over[name + "/" * is_folder] = reason
                elif is_folder:
                    waiting.append(f"{name}/")
                else:
                    self.sizes[NotePath(name)] = entry.stat().st_size
            if len(self.sizes) + len(waiting) > MOST_FILES:
                raise TooLarge(f"It holds over {MOST_FILES:,} files. Import a part at a time.")
        self.sizes = dict(sorted(self.sizes.items()))

    def _fault(self, path: Path, is_folder: bool, vault: Path) -> str | None:
        if not (is_folder or os.path.isfile(path)):
            return "It is no regular file."
        if (real := Path(os.path.realpath(path))) != path and (is_folder or not real.is_relative_to(self.place)):
            return "It is a symbolic link, which is not followed."
        if path == vault:
            return "It is this vault."
        return _PACKAGES if is_folder and holds_packages(path.as_posix()) else None


class ZipSource(Source):
    def __init__(self, file: Path, archive: ZipFile) -> None:
        super().__init__(file, file.stem)
        self._archive, self._entries = archive, dict[str, ZipInfo]()
        listed = [(_name_of(entry), entry) for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
        tops = {"".join(name.partition("/")[:2]) for name, _ in listed} - {"__MACOSX/"}
        top = only if len(tops) == 1 and (only := tops.pop()).endswith("/") and not is_hidden(only) else ""
        self.title = top[:-1] or self.title
        for name, entry in sorted(((name.removeprefix(top), entry) for name, entry in listed), key=lambda one: one[0]):
            places = (*reversed(folders_above(name)), name)
            if unseen := next((one for one in places if _is_unseen(one) or one == "__MACOSX"), None):
                self.passed_over[unseen + "/" * (unseen != name)] = _HIDDEN
            elif packages := next((one for one in places[:-1] if f"/{one}".endswith("/node_modules")), None):
                self.passed_over[f"{packages}/"] = _PACKAGES
            elif stat.S_ISLNK(entry.external_attr >> 16):
                self.passed_over[name] = "It is a symbolic link, which is not followed."
            elif name in self._entries:
                self.passed_over[name] = "The zip has it twice, and only the first is read."
            else:
                self._entries[name], self.sizes[NotePath(name)] = entry, entry.file_size

    def _open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._entries[name])

    @contextmanager
    def zip_at(self, name: str) -> Iterator[Source]:
        """Opens a zip within this one.

        It is copied out first, since reading it from its end would unpack it again and again.
        """
        with tempfile.TemporaryFile() as copy:
            with self.opened(name) as stream:
                shutil.copyfileobj(stream, copy)
            with open_zip(copy, self._entries[name].compress_size) as archive:
                yield ZipSource(self.place / name, archive)


def _is_unseen(name: str) -> bool:
    """Whether a file is hidden and holds no agent's rules, or is the `~$` file that Word keeps for an open one."""
    return (is_hidden(name) and not _FOR_AGENTS.fullmatch(name)) or "/~$" in f"/{name}"


def _name_of(entry: ZipInfo) -> str:
    """Returns an entry's path. macOS writes names in UTF-8 without saying so, and PowerShell writes backslashes."""
    name = entry.filename
    with suppress(UnicodeError):
        name = name if entry.flag_bits & _NAMED_IN_UTF8 else name.encode("cp437").decode()
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))
