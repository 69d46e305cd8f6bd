"""Temporary files and folders, from which a file appears whole or not at all."""

import os
import re
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from vault_memory.system.durability import sync_before_rename, sync_entries
from vault_memory.system.file_times import file_id_of
from vault_memory.system.files import copy_attributes, copy_owner, where_supported
from vault_memory.system.holds import patiently
from vault_memory.system.names import require_short_enough
from vault_memory.vault.disk.files import unconfirmed

_RUN = secrets.token_hex(4)
_NUMBERS = count(secrets.randbits(32))
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_STAGED = re.compile(r"\.vault-memory-([0-9a-f]{8})-[0-9a-f]{8}\.tmp")
_UNSYNCED: set[str] = set()
_LEFTOVERS: set[str] = set()


class Staged(NamedTuple):
    path: Path
    file_id: str | None
    written: float
    """The file's modification time."""


def stage(folder: Path, data: bytes, like: Path | None = None) -> Staged:
    """Writes and syncs a temporary file, with the permissions and attributes of `like`. The caller removes it."""
    temporary = folder / f".vault-memory-{_RUN}-{next(_NUMBERS) % 2**32:08x}.tmp"
    require_short_enough(temporary)
    try:
        with open(os.open(temporary, _NEW_FILE, 0o600 if like else 0o666), "wb", buffering=0) as file:
            if like:
                _inherit(file.fileno(), temporary, like)
            rest = memoryview(data)
            while rest:
                rest = rest[file.write(rest) :]
            sync_before_rename(file.fileno())
            status = os.fstat(file.fileno())
            return Staged(temporary, file_id_of(file.fileno(), status), status.st_mtime)
    except BaseException:
        remove_temporary(temporary)
        raise


@contextmanager
def staged(target: Path, data: bytes, like: Path | None = None) -> Iterator[Path]:
    """A temporary file beside `target`, as `stage` makes it, which is gone afterwards."""
    temporary = stage(target.parent, data, like).path
    try:
        yield temporary
    finally:
        remove_temporary(temporary)


def write_whole(target: Path, data: bytes) -> None:
    """Replaces a file of our own, which no other program writes. It is durable when this returns."""
    with staged(target, data) as temporary:
        patiently(lambda: temporary.replace(target))
    sync_folder(target.parent)


def _inherit(descriptor: int, temporary: Path, original: Path) -> None:
    copy_owner(status := original.stat(), descriptor)
    # Some file systems keep no modes or attributes.
    with suppress(OSError):
        copy_attributes(original, status, temporary)
    with where_supported():
        temporary.chmod(stat.S_IMODE(status.st_mode))


def is_abandoned(name: str) -> bool:
    """Whether this is a temporary file that an earlier process left behind."""
    found = _STAGED.fullmatch(name)
    return found is not None and found[1] != _RUN


def remove_abandoned(folder: Path) -> None:
    """Removes the temporary files that an earlier process left directly in this folder."""
    with suppress(OSError):
        for name in filter(is_abandoned, os.listdir(folder)):
            (folder / name).unlink(missing_ok=True)


def remove_temporary(file: Path) -> None:
    """Removes a temporary file. One that cannot be removed now is left to `remove_leftovers`."""
    try:
        file.unlink(missing_ok=True)
    except OSError:
        _LEFTOVERS.add(str(file))


def has_leftovers(root: Path) -> bool:
    return bool(_inside(root, _LEFTOVERS))


def remove_leftovers(root: Path) -> None:
    """Removes the temporary files below `root` that the disk would not let go of."""
    for file in _inside(root, _LEFTOVERS):
        Path(file).unlink(missing_ok=True)
        _LEFTOVERS.discard(file)


def sync_folder(folder: Path | str) -> None:
    """Makes the changes to a folder's entries durable. If the disk fails, `sync_again` has to make up for it."""
    try:
        # Another program may have taken the folder away.
        with suppress(FileNotFoundError, NotADirectoryError):
            sync_entries(folder)
    except OSError:
        _UNSYNCED.add(str(folder))
        raise


def confirm(file: Path) -> None:
    """Syncs the folder of a file that is in place already, so the error is not that of a refusal."""
    try:
        sync_folder(file.parent)
    except OSError as error:
        raise unconfirmed(str(file), error) from error


def sync_again(root: Path) -> None:
    """Syncs the folders below `root` for which that has failed. Until then nothing may rely on what is seen in them."""
    for folder in _inside(root, _UNSYNCED):
        sync_folder(folder)
        _UNSYNCED.discard(folder)


def _inside(root: Path, paths: set[str]) -> list[str]:
    return [path for path in paths.copy() if Path(path).is_relative_to(root)]


@contextmanager
def new_folders(folder: Path) -> Iterator[list[Path]]:
    """Makes `folder` and its parents, gives those that were not there, and takes them back if the block fails.

    They are durable before the block begins, or a power cut could take them along with a file that was moved in.
    """
    made = [path for path in (folder, *folder.parents) if not path.exists()] if not folder.exists() else []
    try:
        for path in reversed(made):
            path.mkdir(exist_ok=True)
            sync_folder(path.parent)
        yield made
    except BaseException:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        raise
