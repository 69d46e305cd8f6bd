"""Waiting for a file that another program holds. On Windows, virus scanners, the indexer and OneDrive do so briefly."""

import os
import sys
import time
from collections.abc import Callable
from typing import BinaryIO, TypeVar

_T = TypeVar("_T")
_ACCESS_DENIED, _SHARING_VIOLATION, _LOCK_VIOLATION = 5, 32, 33
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1
_GENERIC_READ, _SHARE_ALL, _OPEN_EXISTING = 0x80000000, 0b111, 3

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    _CREATE_FILE = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _CREATE_FILE.argtypes, _CREATE_FILE.restype = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE), HANDLE

    def _open_shared(path: str, flags: int) -> int:
        handle = _CREATE_FILE(os.fspath(path), _GENERIC_READ, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
        if handle == HANDLE(-1).value:
            error = ctypes.WinError(ctypes.get_last_error())
            error.filename = path
            raise error
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

else:
    _open_shared = None


def open_without_holding(path: str | os.PathLike[str]) -> BinaryIO:
    """Opens a file for reading. Windows would otherwise let no program rename or delete it meanwhile."""
    return open(path, "rb", buffering=0, opener=_open_shared)


def may_be_held(error: BaseException) -> bool:
    """Whether another program's hold on the file can explain this error. A lack of permission may look the same."""
    if (number := getattr(error, "winerror", None)) is not None:
        return number in (_ACCESS_DENIED, _SHARING_VIOLATION, _LOCK_VIOLATION)
    # `open` goes through the C library, which drops Windows' own number.
    return sys.platform == "win32" and isinstance(error, PermissionError)


def patiently(call: Callable[[], _T], seconds: float = 2.0) -> _T:
    """Repeats a call while its file may be held, and raises the last error once these seconds have passed."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    while True:
        try:
            return call()
        except OSError as error:
            if not may_be_held(error) or time.monotonic() + pause > deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
