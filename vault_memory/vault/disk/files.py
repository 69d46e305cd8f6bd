"""Reading a file at one moment, and reporting what the file system refuses."""

import errno
import hashlib
import os
import stat
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vault_memory.errors import Conflict, Forbidden, InvalidArgument, InvalidPath, TooLarge, Unavailable, VaultError
from vault_memory.model.limits import FILE_BYTES
from vault_memory.system.file_times import file_id_of
from vault_memory.system.holds import may_be_held, open_without_holding, patiently
from vault_memory.system.placeholders import download, is_placeholder
from vault_memory.vault.disk.locks import holds_disk_lock

_READING_PATIENCE = 0.25
"""The seconds to wait for a held file. Few programs bar readers, and an unreadable file costs this each time."""


class NotDownloaded(Unavailable):
    """The file is there, but its bytes are not."""


@dataclass(frozen=True)
class Snapshot:
    """A file's bytes at one moment."""

    data: bytes
    stat: os.stat_result
    file_id: str | None = None
    """What the disk calls the file, under any name."""

    @cached_property
    def digest(self) -> bytes:
        return digest_of(self.data)


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def snapshot(path: Path | str, most: float = FILE_BYTES, *, with_id: bool = True) -> Snapshot | None:
    """Reads a file, or gives None if no regular file is there. Raises TooLarge past the limit, without reading.

    A file that is in the cloud only is fetched first. Raises NotDownloaded if that fails, or may not be waited for.
    """
    try:
        # Opening a named pipe would block.
        if not stat.S_ISREG((status := os.stat(path)).st_mode):
            return None
        if is_placeholder(status) and status.st_size <= most:
            fetch(path)
        with patiently(lambda: open_without_holding(path), _READING_PATIENCE) as file:
            status = os.fstat(file.fileno())
            if status.st_size > most:
                raise TooLarge(f"The file is over {FILE_BYTES // 2**20} MB, so it is left alone. Split it.")
            return Snapshot(file.read(), status, file_id_of(file.fileno(), status) if with_id else None)
    except (FileNotFoundError, NotADirectoryError):
        return None


def fetch(path: Path | str) -> None:
    """Sees to it that any file at this path is on this computer, or raises NotDownloaded."""
    if is_in_cloud(path) and not holds_disk_lock():
        download(str(path))
    if is_in_cloud(path):
        raise NotDownloaded(
            "The file is in iCloud, OneDrive or the like, and is not downloaded. Nothing was changed. Check the network"
            " or download it, then retry."
        )


def is_in_cloud(path: Path | str) -> bool:
    with suppress(OSError):
        return is_placeholder(status := os.stat(path)) and stat.S_ISREG(status.st_mode)
    return False


def is_taken(path: Path) -> bool:
    """Whether anything is at this path. Unlike `os.path.lexists`, it does not take a failing disk for a no."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def file_id_at(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with open_without_holding(path) as file:
                return file_id_of(file.fileno(), os.fstat(file.fileno()))
    return None


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidArgument(f"The file is not UTF-8 (line {line}), so it is left alone. Save it as UTF-8.") from None


def text_snapshot(path: Path) -> Snapshot | None:
    """Reads a file that history can keep: UTF-8 and within the limit. Gives None for others, and downloads nothing."""
    with suppress(VaultError):
        if not is_in_cloud(path) and (found := snapshot(path)):
            decode(found.data)
            return found
    return None


def require_writable(path: Path, status: os.stat_result) -> None:
    """Refuses a read-only file, which a rename would replace without complaint."""
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise Forbidden("The file is read-only, so it was not changed. Make it writable first.")


class reported_for(AbstractContextManager[None]):
    """Turns a failure of the file system into an error of ours, and names the path in any that lacks one.

    It is a class since a save enters it several times, and a generator costs more.
    """

    def __init__(self, wire: str) -> None:
        self._wire = wire

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, VaultError):
            error.path = error.path or self._wire
        elif isinstance(error, OSError):
            raise _error_for(self._wire, error) from error


def reason_of(error: Exception) -> str:
    """Words an error's cause, without the path that the system adds or the claim that nothing was changed."""
    words = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return words.partition(" Nothing was changed.")[0].rstrip(".")


def unconfirmed(wire: str, error: Exception) -> Unavailable:
    """The error for a change that is in the files, but that the disk has not promised to keep."""
    message = f"{wire} is changed, but the disk has not confirmed that: {reason_of(error)}. A power cut could undo it."
    return Unavailable(f"{message} Check the disk and its free space.", path=wire)


def _error_for(wire: str, error: OSError) -> VaultError:
    reason = reason_of(error)
    if isinstance(error, FileExistsError):
        return Conflict(f"{wire} already exists. Choose another path.", path=wire)
    if isinstance(error, FileNotFoundError):
        return Conflict(f"Another program moved or removed {wire} or its folder just now. Retry.", path=wire)
    if may_be_held(error):
        cause = f"Cannot use {wire}: another program has it open, or its permissions forbid that."
        return Unavailable(f"{cause} Nothing was changed. Close it there and retry.", path=wire)
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return Forbidden(f"Cannot use {wire}: {reason}. Check its permissions.", path=wire)
    if error.errno in (errno.ENAMETOOLONG, errno.ELOOP, errno.ENOTDIR, errno.EISDIR):
        return InvalidPath(f"Cannot use {wire}: {reason}. Choose another path.", path=wire)
    step = "Free some disk space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check the disk"
    return Unavailable(f"Cannot use {wire}: {reason}. Nothing was changed. {step} and retry.", path=wire)
