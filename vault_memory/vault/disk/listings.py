"""Finding where another program has put a file, without waiting for the watcher to say."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.system.file_times import inode_in
from vault_memory.system.names import is_plain_folder
from vault_memory.system.placeholders import is_placeholder
from vault_memory.vault.disk.files import file_id_at
from vault_memory.vault.disk.folder import VaultFolder

_COARSEST_CLOCK = 2
_CLOCK_TICK = 0.05


class _Listing(NamedTuple):
    changed: int | None
    """The folder's time, or None while another change could still leave the same one."""
    inodes: frozenset[int]
    names: str
    """The names of its files, with a slash after each, which takes far less memory than a list."""
    folders: list[str]


def _files_in(listings: dict[str, _Listing], but: dict[str, _Listing]) -> set[str]:
    changed = (pair for pair in listings.items() if but.get(pair[0]) is not pair[1])
    return {prefix + name for prefix, listing in changed for name in listing.names.split("/")[:-1]}


class Listings:
    """What each folder held when it was last listed, the trash included. Only changed folders are listed again."""

    def __init__(self, folder: VaultFolder) -> None:
        self._folder = folder
        self._listings: dict[str, _Listing] = {}
        self._refreshed = 0.0

    @property
    def is_new(self) -> bool:
        return not self._refreshed

    def refresh(self, since: float) -> tuple[set[str], set[str]]:
        """Takes in what happened up to this file time. Gives the files that have gone, and those that have come."""
        if self._refreshed > since + _CLOCK_TICK:
            return set(), set()
        self._refreshed, earlier, self._listings = time.time(), self._listings, {}
        waiting = [""]
        while waiting:
            with suppress(OSError):
                prefix = waiting.pop()
                self._listings[prefix] = listing = self._listed(prefix, earlier.get(prefix))
                waiting += listing.folders
        before, after = _files_in(earlier, but=self._listings), _files_in(self._listings, but=earlier)
        return before - after, after - before

    def _listed(self, prefix: str, earlier: _Listing | None) -> _Listing:
        status = os.stat(full := f"{self._folder.root}/{prefix}")
        if earlier and earlier.changed == status.st_ctime_ns + status.st_mtime_ns:
            return earlier
        if (prefix and is_placeholder(status)) or self._folder.exclusions.is_packages(prefix[:-1]):
            return _Listing(None, frozenset(), "", [])
        entries = [entry for entry in os.scandir(full) if entry.name[0] != "." or prefix + entry.name == TRASH]
        files = [entry for entry in entries if entry.is_file(follow_symlinks=False)]
        folders = (prefix + entry.name for entry in entries if is_plain_folder(entry))
        is_settled = abs(time.time() - status.st_mtime) > _COARSEST_CLOCK
        return _Listing(
            status.st_ctime_ns + status.st_mtime_ns if is_settled else None,
            frozenset(entry.inode() for entry in files),
            "".join(f"{entry.name}/" for entry in files),
            [f"{path}/" for path in folders if path == TRASH or not self._folder.exclusions.matches(path, folder=True)],
        )

    def place_of(self, file_id: str) -> NotePath | None:
        inode, root = inode_in(file_id), self._folder.root
        for prefix in (prefix for prefix, listing in self._listings.items() if inode in listing.inodes):
            with suppress(OSError):
                for path in [prefix + entry.name for entry in os.scandir(root / prefix) if entry.inode() == inode]:
                    if not has_control_characters(path) and file_id_at(root / path) == file_id:
                        return NotePath(path)
        return None
