"""When a file was made and last changed, and what tells it from other files."""

import ctypes
import os
import struct
import sys

if sys.platform != "win32":
    import fcntl
else:
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE

    _KERNEL = ctypes.WinDLL("kernel32")
    _KERNEL.CreateFileW.restype = HANDLE

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _AT_EMPTY_PATH = -100, 0x100, 0x1000
_STATX_BTIME, _STATX_BTIME_AT = 0x800, 80
_StatxAnswer = ctypes.c_char * 256
_FS_IOC_GETVERSION = 0x80087601
_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FILE_BASIC_INFO = 0x80, 0b111, 3, 0
_TICKS_BEFORE_1970 = 11_644_473_600 * 10**7
"""Windows counts tenths of a microsecond from 1601."""

_STATX = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None
_WITHOUT_GENERATIONS: set[int] = set()
"""The devices whose file systems do not number the uses of an inode."""


def stamp_of(status: os.stat_result) -> str:
    """Text that differs once a file has changed, and is the same from a listing, a path and an open file."""
    if sys.platform == "win32":
        # A listing has no inode numbers there, and `st_ctime` is the creation or the last change, by who is asked.
        return f"{status.st_size} {status.st_mtime_ns} {_birth_time(status)} 0"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def change_time(path: str | os.PathLike[str], status: os.stat_result) -> float:
    """When the file with this path and status was last written, renamed or moved, in Unix seconds."""
    if sys.platform == "win32":
        opening = (DWORD(_READ_ATTRIBUTES), DWORD(_SHARE_ALL), None, DWORD(_OPEN_EXISTING), DWORD(0), None)
        handle, times = HANDLE(_KERNEL.CreateFileW(os.fspath(path), *opening)), (ctypes.c_int64 * 5)()
        if handle.value != HANDLE(-1).value:
            _KERNEL.GetFileInformationByHandleEx(handle, _FILE_BASIC_INFO, times, DWORD(ctypes.sizeof(times)))
            _KERNEL.CloseHandle(handle)
        # FAT keeps no such time.
        return float(times[3] - _TICKS_BEFORE_1970) / 10**7 if times[3] else max(status.st_mtime, status.st_ctime)
    return status.st_ctime


def copy_creation_time(status: os.stat_result, new: str | os.PathLike[str]) -> None:
    """Gives a new file the creation date that is in another's status. Linux lets no program set that date."""
    if sys.platform == "win32":
        ticks = ctypes.c_uint64(getattr(status, "st_birthtime_ns", status.st_ctime_ns) // 100 + _TICKS_BEFORE_1970)
        with open(new, "r+b") as file:
            _KERNEL.SetFileTime(HANDLE(msvcrt.get_osfhandle(file.fileno())), ctypes.byref(ticks), None, None)
    elif (born := _birth_time(status)) is not None:
        # macOS and the BSDs move the creation date back to any earlier modification time that is set.
        os.utime(new, (born, born))
        os.utime(new)


def file_id_of(descriptor: int, status: os.stat_result) -> str | None:
    """A name for an open file that lasts through renames and edits in place. It starts with the inode's number.

    That number alone will not do, since the next new file often gets a deleted one's. None if the system has no more.
    """
    if sys.platform == "linux":
        if status.st_dev not in _WITHOUT_GENERATIONS:
            try:
                if generation := struct.unpack_from("I", fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8)))[0]:
                    return f"{status.st_ino} {generation}"
            except OSError:
                _WITHOUT_GENERATIONS.add(status.st_dev)
        birth = _statx_birth(descriptor, b"", _AT_EMPTY_PATH)
        return f"{status.st_ino} {birth[0]}.{birth[1]}" if birth else None
    born = _birth_time(status)
    return f"{status.st_ino} {born!r}" if status.st_ino and born else None


def creation_time(path: str) -> float | None:
    """When a file was made, in Unix seconds. None if the system does not keep that, or the file is gone."""
    if sys.platform == "linux":
        birth = _statx_birth(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW)
        return birth[0] + birth[1] / 1e9 if birth else None
    try:
        return _birth_time(os.lstat(path))
    except OSError:
        return None


def _statx_birth(descriptor: int, path: bytes, flags: int) -> tuple[int, ...] | None:
    """The seconds and nanoseconds of a file's creation on Linux."""
    answer = _StatxAnswer()
    if _STATX is None or _STATX(descriptor, path, flags, _STATX_BTIME, answer):
        return None
    is_known = struct.unpack_from("I", answer)[0] & _STATX_BTIME
    return struct.unpack_from("qI", answer, _STATX_BTIME_AT) if is_known else None


def inode_in(file_id: str) -> int:
    return int(file_id.partition(" ")[0])


def _birth_time(status: os.stat_result) -> float | None:
    return getattr(status, "st_birthtime", status.st_ctime if sys.platform == "win32" else None)
