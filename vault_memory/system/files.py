"""What each operating system offers for files beyond Python's own calls. Each function says when it has none."""

import ctypes
import errno
import os
import signal
import stat
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import BinaryIO

from vault_memory.system.file_times import copy_creation_time

if sys.platform == "linux":
    import fcntl


_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = (-2, 4, 2) if sys.platform == "darwin" else (-100, 1, 2)
_COPYFILE_ACL_AND_XATTR = 0b101
_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM, errno.EBADF, errno.ENOTTY}

_LIBC = None if sys.platform == "win32" else ctypes.CDLL(None, use_errno=True)
_RENAMEAT2 = getattr(_LIBC, "renameatx_np" if sys.platform == "darwin" else "renameat2", None)


class where_supported(AbstractContextManager[None]):
    """Passes over the error of a file system that has no such call, but not over that of a disk that fails."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, OSError) and error.errno in _UNSUPPORTED


def _rename_with(flag: int, source: Path, target: Path) -> bool:
    """False if the system or the file system has no such rename."""
    if _RENAMEAT2 is None:
        return False
    sys.audit("os.rename", source, target, -1, -1)
    if not _RENAMEAT2(_AT_FDCWD, bytes(source), _AT_FDCWD, bytes(target), flag):
        return True
    if (number := ctypes.get_errno()) in _UNSUPPORTED:
        return False
    raise OSError(number, os.strerror(number), str(target))


def rename_unless_taken(source: Path, target: Path) -> bool:
    """Renames in one step, or raises FileExistsError. Returns False if the system cannot do that."""
    if sys.platform == "win32":
        os.rename(source, target)
        return True
    return _rename_with(_RENAME_NOREPLACE, source, target)


def swap_in(temporary: Path, target: Path) -> BinaryIO | None:
    """Renames `temporary` over `target`, and gives the displaced file, open. The caller removes `temporary`.

    Windows gives None: it refuses to replace a file that another program has open, so none can write to it late.
    """
    # An exchange displaces exactly what is there at that instant, even what an editor has only just renamed there.
    if _rename_with(_RENAME_EXCHANGE, temporary, target):
        try:
            return open(temporary, "rb", buffering=0)
        except OSError:
            # The file is replaced all the same, so this must not pass for a refusal.
            return None
    displaced = None if sys.platform == "win32" else open(target, "rb", buffering=0)  # noqa: SIM115
    try:
        temporary.replace(target)
    except OSError:
        if displaced:
            displaced.close()
        raise
    return displaced


def copy_attributes(original: Path, status: os.stat_result, new: Path) -> None:
    """Gives a new file another's extended attributes and creation date, as far as the system allows."""
    if sys.platform == "linux":
        for name in os.listxattr(original):
            with suppress(OSError):
                os.setxattr(new, name, os.getxattr(original, name))
    if sys.platform == "darwin" and _LIBC:
        _LIBC.copyfile(bytes(original), bytes(new), None, _COPYFILE_ACL_AND_XATTR)
        # The other flags describe the old file's storage: one marked as compressed would read as empty.
        if flags := status.st_flags & (stat.UF_HIDDEN | stat.UF_NODUMP):
            os.chflags(new, flags)
    copy_creation_time(status, new)


def copy_owner(status: os.stat_result, descriptor: int) -> None:
    """Gives an open file the owner and group in this status, where we may: only root may give a file away."""
    if sys.platform != "win32":
        own = os.fstat(descriptor)
        if (status.st_uid, status.st_gid) != (own.st_uid, own.st_gid):
            for owner in ((-1, status.st_gid), (status.st_uid, -1)):
                with suppress(OSError):
                    os.fchown(descriptor, *owner)


def is_closed_to_us(folder: Path, error: OSError) -> bool:
    """Whether this error in listing a folder comes from its permissions, and not from a failing disk."""
    # On Windows and macOS a folder can be closed by rules that `os.access` does not see.
    return isinstance(error, PermissionError) and not (sys.platform == "linux" and os.access(folder, os.R_OK))


def is_open_for_writing(file: BinaryIO) -> bool | None:
    """Whether any program could still write to this file, which we hold open for reading. None if that is not known."""
    if sys.platform == "linux":
        try:
            # A lease is refused while there is a writer. Breaking one sends a signal, which we make a harmless one.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except OSError as error:
            return True if error.errno == errno.EAGAIN else None
        return False
    return None


def read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    """Reads a few bytes without filling the file's buffer. Windows has no such call."""
    if sys.platform == "win32":
        file.seek(offset)
        return file.read(size)
    return os.pread(file.fileno(), size, offset)
