"""Waiting for a file that another program holds. On Windows, virus scanners, the indexer and OneDrive do so briefly."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")
_ACCESS_DENIED, _SHARING_VIOLATION, _LOCK_VIOLATION = 5, 32, 33
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1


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
