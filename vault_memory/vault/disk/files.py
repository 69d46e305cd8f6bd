"""Reading and replacing files so that no crash, full disk or other writer leaves one torn."""

import errno
import hashlib
import math
import os
import re
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from vault_memory.errors import Conflict, Forbidden, InvalidArgument, InvalidPath, TooLarge, Unavailable, VaultError
from vault_memory.model.limits import FILE_BYTES
from vault_memory.vault.disk.system import swap_in

_RUN = secrets.token_hex(4)
_STAGED = re.compile(r"\.vault-memory-([0-9a-f]{8})-[0-9a-f]{8}\.tmp")
_NO_HARD_LINKS = {errno.EPERM, errno.ENOTSUP, errno.EINVAL, errno.ENOSYS, errno.EMLINK}


@dataclass(frozen=True)
class Snapshot:
    """A file's bytes at one moment."""

    data: bytes
    stat: os.stat_result

    @cached_property
    def digest(self) -> bytes:
        return digest_of(self.data)


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def snapshot(path: Path, most: float = FILE_BYTES) -> Snapshot | None:
    """None if no regular file is there. Raises TooLarge past the limit, without reading."""
    try:
        # Opening a named pipe would block.
        if not stat.S_ISREG(os.stat(path).st_mode):
            return None
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size > most:
                raise TooLarge(f"The file is over {FILE_BYTES // 2**20} MB, so it is left alone. Split it.")
            return Snapshot(file.read(), status)
    except (FileNotFoundError, NotADirectoryError):
        return None


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidArgument(f"The file is not UTF-8 (line {line}), so it is left alone. Save it as UTF-8.") from None


def text_snapshot(path: Path) -> Snapshot | None:
    """None unless the file is UTF-8 and within the limit, so that history can keep it."""
    with suppress(VaultError):
        if found := snapshot(path):
            decode(found.data)
            return found
    return None


def require_writable(path: Path, status: os.stat_result) -> None:
    """A rename would replace a read-only file without complaint."""
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise Forbidden("The file is read-only, so it was not changed. Make it writable first.")


@contextmanager
def staged(target: Path, data: bytes, like: os.stat_result | None) -> Iterator[Path]:
    """A durable temporary file beside `target`, with the permissions of the file it replaces. Gone afterwards."""
    temporary = target.with_name(f".vault-memory-{_RUN}-{secrets.token_hex(4)}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if like else 0o666)) as file:
            if like:
                _inherit(temporary, target, like)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(target: Path, data: bytes) -> None:
    """For a file of our own, which no other program writes."""
    with staged(target, data, None) as temporary:
        temporary.replace(target)


def _inherit(temporary: Path, target: Path, like: os.stat_result) -> None:
    # Only root may give a file away, and some file systems keep no owners or modes.
    if hasattr(os, "chown"):
        for owner in ((-1, like.st_gid), (like.st_uid, -1)):
            with suppress(OSError):
                os.chown(temporary, *owner)
    with suppress(OSError):
        shutil.copystat(target, temporary)
    os.utime(temporary)


def is_abandoned(name: str) -> bool:
    """Whether this is a temporary file that an earlier process left behind."""
    found = _STAGED.fullmatch(name)
    return found is not None and found[1] != _RUN


def remove_abandoned(folder: Path) -> None:
    """Those directly in this folder."""
    with suppress(OSError):
        for name in filter(is_abandoned, os.listdir(folder)):
            (folder / name).unlink(missing_ok=True)


def rename_new(source: Path, target: Path) -> None:
    """Renames a file or folder, or raises FileExistsError: `os.rename` would overwrite."""
    if not source.is_dir() and not (os.path.lexists(target) and source.samefile(target)):
        try:
            os.link(source, target)
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
        else:
            try:
                source.unlink()
            except OSError:
                target.unlink()
                raise
            return
    # A change of case alone finds the file itself at the target, where names ignore case.
    if os.path.lexists(target) and target.name in os.listdir(target.parent):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
    os.rename(source, target)


def put_in_place(
    temporary: Path, target: Path, expected: bytes | None, keep: Callable[[BinaryIO, bytes], None] | None = None
) -> bool:
    """Renames a staged file over `target`, unless that no longer holds `expected`. None expects no file.

    `keep` takes over the displaced file, to which another program may still write.
    """
    if expected is None:
        try:
            rename_new(temporary, target)
        except FileExistsError:
            return False
        return True
    found = snapshot(target, math.inf)
    if found is None or found.data != expected:
        return False
    # Reading took time in which another program may have saved.
    before, now = found.stat, target.stat()
    if (before.st_ino, before.st_size, before.st_mtime_ns) != (now.st_ino, now.st_size, now.st_mtime_ns):
        return False
    if keep is None:
        temporary.replace(target)
    elif displaced := swap_in(temporary, target):
        keep(displaced, expected)
    return True


def sync_folder(folder: Path) -> None:
    """Makes a rename durable. Windows and some network file systems offer no way to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def new_folders(folder: Path) -> Iterator[None]:
    """Makes `folder` and its parents, and takes them back if the block fails."""
    made = [path for path in (folder, *folder.parents) if not path.exists()] if not folder.exists() else []
    try:
        if made:
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        raise
    for path in made:
        sync_folder(path.parent)


@contextmanager
def reported_for(wire: str) -> Iterator[None]:
    """Turns a failure of the file system into an error of ours, and names the path in any that lacks one."""
    try:
        yield
    except VaultError as error:
        error.path = error.path or wire
        raise
    except FileExistsError as error:
        raise Conflict(f"{wire} already exists. Choose another path.", path=wire) from error
    except FileNotFoundError as error:
        raise Conflict(f"Another program moved or removed {wire} or its folder just now. Retry.", path=wire) from error
    except OSError as error:
        reason = error.strerror or str(error)
        if isinstance(error, PermissionError) or error.errno == errno.EROFS:
            raise Forbidden(f"Cannot use {wire}: {reason}. Check its permissions.", path=wire) from error
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP, errno.ENOTDIR, errno.EISDIR):
            raise InvalidPath(f"Cannot use {wire}: {reason}. Choose another path.", path=wire) from error
        step = "Free some disk space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check the disk"
        raise Unavailable(f"Cannot use {wire}: {reason}. Nothing was changed. {step} and retry.", path=wire) from error
