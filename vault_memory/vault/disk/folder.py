"""The vault's folder, with its settings, and whether it is really there."""

import errno
import os
import stat
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from vault_memory.config.places import VAULT_FOLDER, Places
from vault_memory.config.settings import Settings, load_settings, settings_stamp
from vault_memory.errors import Unavailable
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.system.files import is_closed_to_us
from vault_memory.system.names import is_link, is_plain_folder, require_short_enough
from vault_memory.vault.disk.checkout import MARK, claim_checkout, mark_in
from vault_memory.vault.disk.exclusions import Exclusions
from vault_memory.vault.disk.files import reason_of
from vault_memory.vault.disk.locks import DiskLock, PathLocks
from vault_memory.vault.disk.mounts import Mounts
from vault_memory.vault.disk.names import Names

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


Kind = Literal["file", "folder", "other"]


class VaultFolder:
    """The vault's folder with its names, settings and locks. `path_locks` are taken before `disk_lock`."""

    def __init__(self, root: Path, places: Places, environment: Mapping[str, str]) -> None:
        self.root, self.places, self._environment = root, places, environment
        self.checkout = claim_checkout(root, places)
        self.names, self.mounts = Names(root), Mounts(root, places)
        self.ignores_case = any(_answers_to_capitals(root / name) for name in (VAULT_FOLDER, ".git", ".obsidian"))
        self.path_locks = PathLocks()
        self.disk_lock = DiskLock()
        """Held while a file changes or is looked at for history, so that history follows the files in order."""
        self.being_changed: dict[int, Container[str]] = {}
        """What each change set under way has changed so far. It reports those paths itself when it ends."""
        self._mark, self._status = str(root / MARK), root.stat()
        self._mark_status = os.lstat(self._mark) if mark_in(root) == self.checkout.id else None
        self._settings_stamp: object = None
        self.mounts.remember(root, self._status.st_dev)
        self.reload_settings()

    def reload_settings(self) -> bool:
        """Reads the settings again if their files have changed, and returns whether they had."""
        if (stamp := settings_stamp(self.root, self.places)) == self._settings_stamp:
            return False
        previous, self._settings_stamp = self.settings if self._settings_stamp else None, stamp
        self.settings: Settings = load_settings(self.root, self.places, self._environment, previous)
        self.exclusions = Exclusions(self.root, self.settings, ignores_case=self.ignores_case)
        return True

    def require_present(self, path: str = "") -> None:
        """Raises Unavailable if the vault was moved or unmounted, or the drive that holds `path` in it was."""
        if not self._is_here():
            raise Unavailable(
                f"The vault's folder {self.root} is gone, or its drive is not mounted. Put it back, or run"
                " `vault-memory stop` and open the vault where it is now."
            )
        self.mounts.require_mounted(path)

    def _is_here(self) -> bool:
        with suppress(OSError):
            if self._mark_status and os.path.samestat(os.lstat(self._mark), self._mark_status):
                return True
        try:
            if mark_in(self.root) == self.checkout.id:
                self._status, self._mark_status = self.root.stat(), os.lstat(self._mark)
                return True
            # `git clean` removes the mark, but leaves the same folder with something in it.
            is_same = os.path.samestat(self.root.stat(), self._status)
            return is_same and (self._mark_status is None or bool(os.listdir(self.root)))
        except OSError as error:
            if error.errno in _ABSENT:
                return False
            cause = f"The vault's folder {self.root} cannot be read: {reason_of(error)}."
            raise Unavailable(f"{cause} Check its permissions, and that its drive is mounted and works.") from error

    def kind_at(self, path: str) -> Kind | None:
        """What is at this very path, if anything. Raises OSError or Unavailable where that cannot be known."""
        try:
            status = os.lstat(f"{self.root}/{path}")
        except OSError as error:
            self.require_present(path)
            require_short_enough(f"{self.root}/{path}")
            if error.errno in _ABSENT:
                return None
            raise
        if is_link(status):
            return "other"
        if not self.names.exactly(path):
            return None
        return "file" if stat.S_ISREG(status.st_mode) else "folder" if stat.S_ISDIR(status.st_mode) else "other"


def _answers_to_capitals(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.lstat(), path.with_name(path.name.upper()).lstat())
    return False


def files_below(root: Path, folder: str, skips: Callable[[str], bool] = lambda _: False) -> Iterator[NotePath]:
    """The ordinary files in a folder and its subfolders, excluded ones too. It follows no symbolic link.

    A folder that is not there, that we may not read or that it `skips` counts as empty. A failing disk raises OSError.
    """
    try:
        entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
    except OSError as error:
        if error.errno in _ABSENT or is_closed_to_us(root / folder, error):
            return
        raise
    for entry in entries:
        path = f"{folder}/{entry.name}" if folder else entry.name
        if entry.name.startswith(".") or has_control_characters(entry.name):
            continue
        if is_plain_folder(entry):
            yield from () if skips(path) else files_below(root, path, skips)
        elif entry.is_file(follow_symlinks=False):
            yield NotePath(path)
