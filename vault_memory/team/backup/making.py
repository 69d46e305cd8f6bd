"""Writing a backup while the vault is in use.

History is copied at one moment. A note that is saved after that goes in as the copy has it, so that the archive's
notes and history agree although writers wait only for the copying.
"""

import hashlib
import io
import json
import math
import os
import stat
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import tomlkit

from vault_memory.config.places import TRASH
from vault_memory.errors import Conflict, InvalidArgument, NotFound
from vault_memory.git.command import without_credentials
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.release import VERSION
from vault_memory.model.times import iso
from vault_memory.system.durability import sync_file
from vault_memory.system.holds import patiently
from vault_memory.system.names import is_plain_folder
from vault_memory.team.backup import layout
from vault_memory.vault.disk import files
from vault_memory.vault.disk.staging import confirm, staged
from vault_memory.vault.history import history
from vault_memory.vault.history.history import EXTERNAL, History
from vault_memory.vault.vault import Vault


@dataclass
class Backup:
    files: int = 0
    versions: int = 0
    warnings: list[str] = field(default_factory=list)


def back_up(vault: Vault, target: Path) -> Backup:
    """Writes a backup of the vault. The file appears whole or not at all, and only its owner may read it."""
    _require_usable(vault, target)
    vault.folder.require_present()
    vault.indexer.catch_up_with_disk()
    with (
        files.reported_for(str(target)),
        tempfile.TemporaryDirectory(prefix="backup-", dir=vault.checkout.cache) as scratch,
        staged(target, b"") as temporary,
        vault.move_lock,
    ):
        temporary.chmod(0o600)
        commit = _shared_commit(vault)
        # No change set is half made at that moment.
        with vault.folder.path_locks.hold([""]), vault.folder.disk_lock:
            vault.history.database.copy_to(Path(scratch, history.FILE))
        with temporary.open("wb") as output:
            with tarfile.open(fileobj=output, mode="w:gz", compresslevel=3) as tar:
                backup = _Writer(vault, tar, commit).write(Path(scratch))
            output.flush()
            sync_file(output.fileno())
        patiently(lambda: temporary.replace(target))
        confirm(target)
    return backup


def _shared_commit(vault: Vault) -> str | None:
    """Returns the commit from which a restored vault can sync again.

    Without it, old notes would be taken for new ones.
    """
    home, restored_from = vault.commits.home, vault.syncer.state.restored_from
    if restored_from is not None or home is None or home.repository.prefix:
        return restored_from
    return home.repository.git.value("merge-base", "HEAD", "@{upstream}") or home.repository.last_shared()


def _require_usable(vault: Vault, target: Path) -> None:
    if target.is_relative_to(vault.root):
        raise InvalidArgument(
            f"{target} is inside the vault, where it could be shared or lost with it. Put it outside."
        )
    if not target.parent.is_dir():
        raise NotFound(f"There is no folder {target.parent}. Make it first.")
    if target.exists():
        with suppress(OSError, EOFError, tarfile.TarError):
            if target.is_file():
                with tarfile.open(target, "r:gz") as tar:
                    if (first := tar.next()) and first.name == layout.MARK:
                        return
        raise Conflict(f"{target} exists and is no backup, so it is not replaced. Give the name of a new file.")


class _Hashing:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.sum = file, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        self.sum.update(data := self._file.read(size))
        return data


class _Writer:
    def __init__(self, vault: Vault, tar: tarfile.TarFile, commit: str | None) -> None:
        self._commit = {"commit": commit} if commit else {}
        self._vault, self._tar, self._backup = vault, tar, Backup()
        self._sums: dict[str, str] = {}

    def write(self, scratch: Path) -> Backup:
        vault = self._vault
        self._add_json(
            layout.MARK, {"format": layout.FORMAT, "release": VERSION, "created": iso(time.time())} | self._commit
        )
        with closing((then := History(scratch)).database):
            self._backup.versions = then.database.value("SELECT count(*) FROM changes WHERE digest NOT NULL")
            moment = then.journal.head[0]
            for path in self._walk(""):
                self._add_from_vault(path, then, moment)
            later = vault.history.database.column("SELECT DISTINCT file FROM journal WHERE number > ?", moment)
            for path in later:
                if path and f"{layout.NOTES}/{path}" not in self._sums:
                    self._add_from_vault(path, then, moment)
        self._backup.files = len(self._sums) - 1
        self._add_file(layout.HISTORY, scratch / history.FILE)
        with suppress(FileNotFoundError):
            self._add_bytes(layout.RETRIEVALS, (vault.checkout.data / Path(layout.RETRIEVALS).name).read_bytes())
        settings = vault.settings.user.model_dump(mode="json", exclude_defaults=True)
        self._add_bytes(layout.SETTINGS, tomlkit.dumps(_without_keys(settings)).encode())
        self._add_json(layout.SUMS, dict(self._sums))
        return self._backup

    def _walk(self, folder: str) -> Iterator[str]:
        """Yields a folder's files. The trash comes last, so a file that is deleted meanwhile is not missed."""
        try:
            with os.scandir(self._vault.root / folder) as listing:
                items = sorted(listing, key=lambda item: (item.name == TRASH, item.name))
        except FileNotFoundError:
            return
        if folder and not items:
            info = tarfile.TarInfo(f"{layout.NOTES}/{folder}")
            info.type, info.mode = tarfile.DIRTYPE, 0o755
            self._tar.addfile(info)
        for item in items:
            if not layout.is_backed_up(path := f"{folder}/{item.name}".lstrip("/")):
                continue
            if is_plain_folder(item):
                yield from self._walk(path)
            elif item.is_file(follow_symlinks=False):
                yield path
            else:
                name = os.fsencode(path).decode(errors="replace")
                self._backup.warnings.append(f"/{name} is a link or a special file, so it is not in the backup.")

    def _add_from_vault(self, path: str, then: History, moment: int) -> None:
        vault, name = self._vault, f"{layout.NOTES}/{path}"
        try:
            if (status := (vault.root / path).lstat()).st_size > FILE_BYTES and stat.S_ISREG(status.st_mode):
                self._add_file(name, vault.root / path)
                return
        except FileNotFoundError:
            pass
        found, key = files.snapshot(vault.root / path, math.inf), os.fsencode(path).decode(errors="replace")
        head, since = then.head(key), []
        if not (found and head and head.state == "present" and head.digest == found.digest):
            # A save renames the file and logs it under this lock.
            with vault.folder.disk_lock:
                sql = "file = ? AND number > ? AND agent != ? AND version NOT NULL"
                since = vault.history.journal.entries(sql, key, moment, EXTERNAL, limit=1)
        if since and head and head.state == "present":
            self._add_bytes(name, then.content(head.digest), head.changed)
        elif found and not (since and since[0].action == "created"):
            self._add_bytes(name, found.data, found.stat.st_mtime, found.stat.st_mode)

    def _add_json(self, name: str, value: object) -> None:
        self._add_bytes(name, json.dumps(value).encode())

    def _add_bytes(self, name: str, data: bytes, changed: float | None = None, mode: int = 0o644) -> None:
        self._add(name, io.BytesIO(data), len(data), time.time() if changed is None else changed, mode)

    def _add_file(self, name: str, path: Path) -> None:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            self._add(name, file, status.st_size, status.st_mtime, status.st_mode)

    def _add(self, name: str, file: IO[bytes], size: int, changed: float, mode: int) -> None:
        info = tarfile.TarInfo(name)
        info.size, info.mtime, info.mode = size, changed, mode & 0o777
        self._tar.addfile(info, reader := _Hashing(file))
        self._sums[name] = reader.sum.hexdigest()


def _without_keys(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _without_keys(value)
        if isinstance(value, dict)
        else without_credentials(value).partition("?")[0]
        if name == "url"
        else value
        for name, value in settings.items()
        if name != "key"
    }
