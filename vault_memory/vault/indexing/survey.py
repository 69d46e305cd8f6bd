"""Comparing the disk with the catalog, by stat alone."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vault_memory.errors import Unavailable
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.system.file_times import stamp_of
from vault_memory.system.names import LONGEST_PATH, is_link_entry, length_fault
from vault_memory.system.placeholders import is_placeholder
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.disk.packages import may_hold_packages
from vault_memory.vault.disk.staging import is_abandoned

_COARSEST_CLOCK = 2
IN_THE_CLOUD = (
    "It is in iCloud, OneDrive or the like but not downloaded, so search has at most the text that it last saw. Set the"
    " vault's folder to stay on this computer."
)


def signature_of(status: os.stat_result, hidden: bool) -> str:
    return stamp_of(status) + (" 1" if hidden else " 0")


def lasting_signature(status: os.stat_result, read_at: float, *, hidden: bool) -> str:
    """The file's signature. It is empty, and so never matched, while another change could still leave the same stat."""
    return "" if abs(read_at - status.st_mtime) < _COARSEST_CLOCK else signature_of(status, hidden=hidden)


def _loops(link: str) -> bool:
    """Whether the link names itself, by way of other links or not, or a folder that holds it."""
    try:
        os.stat(link)
    except OSError as error:
        return error.errno == errno.ELOOP
    return Path(link).is_relative_to(os.path.realpath(link))


class Survey:
    """One walk below a folder."""

    def __init__(self, folder: VaultFolder) -> None:
        self._folder, self._root, self._exclusions = folder, folder.root, folder.exclusions
        self._unreadable: list[str] = []
        self.problems: dict[str, str] = {}
        """By path, what is wrong with the files and folders that cannot be catalogued at all."""
        self.packages: set[str] = set()
        """The folders of installed packages, which it does not enter."""

    def stale(self, known: dict[str, str], folder: str, *, exists: bool) -> list[NotePath]:
        """The files that are new or changed, then those that are gone, which the first may turn out to be.

        `known` has the catalog's signatures below the folder, and is used up.
        """
        for place in ("", *self._folder.mounts.unmounted()):
            try:
                self._folder.require_present(place)
            except Unavailable as error:
                self._unreadable.append(f"{place}/" if place else "")
                self.problems[place] = error.message
        changed = []
        for path, status in self._walk(folder, known) if exists and "" not in self._unreadable else ():
            if is_in_cloud := is_placeholder(status) and NotePath(path).kind != "file":
                self.problems[path] = IN_THE_CLOUD
            if known.pop(path, None) is None or not is_in_cloud:
                changed.append(NotePath(path))
        unreadable = tuple(self._unreadable)
        return sorted(changed) + [NotePath(path) for path in known if not path.startswith(unreadable)]

    def _walk(self, top: str, known: dict[str, str]) -> Iterator[tuple[str, os.stat_result]]:
        """Yields the files that are new or changed, and takes the others out of `known`."""
        folders, exclusions = [f"{top}/" if top else ""], self._exclusions
        hides, may_hide, has_patterns = exclusions.hides, exclusions.may_hide, exclusions.has_patterns
        while folders:
            prefix = folders.pop()
            if self._leaves_out(prefix[:-1]):
                continue
            try:
                entries = list(os.scandir(self._root / prefix))
            except OSError as error:
                if not prefix or not isinstance(error, FileNotFoundError | NotADirectoryError):
                    self._cannot_read(prefix, error)
                continue
            if self._leaves_out(prefix[:-1], [entry.name for entry in entries]):
                continue
            for entry in entries:
                path = prefix + entry.name
                try:
                    # A file with its known signature is the plain one that was admitted before.
                    if (
                        (signature := known.get(path))
                        and signature == signature_of(entry.stat(follow_symlinks=False), may_hide and hides(path))
                        and not (has_patterns and exclusions.matches(path))
                    ):
                        del known[path]
                    elif not self._admits(entry, path):
                        continue
                    elif entry.is_dir():
                        folders.append(f"{path}/")
                    elif entry.is_file():
                        yield path, entry.stat()
                except OSError as error:
                    # What vanishes during the walk is gone.
                    if not isinstance(error, FileNotFoundError):
                        self._cannot_read(prefix, error)

    def _leaves_out(self, folder: str, names: Iterable[str] = ()) -> bool:
        if is_packages := may_hold_packages(folder, names) and self._exclusions.is_packages(folder):
            self.packages.add(folder)
        return is_packages

    def _cannot_read(self, prefix: str, error: OSError) -> None:
        self._unreadable.append(prefix)
        self.problems[prefix[:-1]] = f"The folder cannot be read: {error.strerror}. Check its permissions."

    def _admits(self, entry: os.DirEntry[str], path: str) -> bool:
        if entry.name.startswith("."):
            if is_abandoned(entry.name):
                with suppress(OSError):
                    os.unlink(entry.path)
            elif (
                entry.name.endswith(".icloud")
                and NotePath(entry.name[:-7]).is_note
                and not has_control_characters(path)
            ):
                note = path.removesuffix(entry.name) + entry.name[1:].removesuffix(".icloud")
                self.problems[note] = "It is in iCloud but not downloaded, so it is not searched. Download it."
            return False
        if self._exclusions.matches(path, folder=(is_folder := entry.is_dir(follow_symlinks=False))):
            return False
        if has_control_characters(entry.name):
            # macOS keeps a folder's icon in a file named so.
            if entry.name != "Icon\r":
                shown = ascii(path)[1:-1]
                self.problems[shown] = (
                    "Its name is not UTF-8 or holds a control character, so it is left alone. Rename it."
                )
            return False
        if LONGEST_PATH and (fault := length_fault(entry.path)):
            self.problems[path] = f"It cannot be read: {fault}. Turn that on, or shorten the path."
            return False
        if is_link_entry(entry) if is_folder else entry.is_symlink():
            if not Path(os.path.realpath(entry.path)).is_relative_to(self._root):
                self.problems[path] = (
                    "It is a symbolic link out of the vault, which is not followed. Move the files in."
                )
            elif _loops(entry.path):
                self.problems[path] = "It is a symbolic link that leads back to itself, and is not followed. Remove it."
            return False
        return True
