"""Replacing a file while keeping hold of the one that it displaces."""

import ctypes
import os
import sys
from pathlib import Path
from typing import BinaryIO

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_RENAMEAT2 = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None


def swap_in(temporary: Path, target: Path) -> BinaryIO | None:
    """Renames `temporary` over `target`, and gives the displaced file, open. The caller removes `temporary`.

    Windows gives None: it refuses to replace a file that another program has open, so none can write to it late.
    """
    # An exchange displaces exactly what is there at that instant, even what an editor has only just renamed there.
    if _RENAMEAT2 and not _RENAMEAT2(_AT_FDCWD, bytes(temporary), _AT_FDCWD, bytes(target), _RENAME_EXCHANGE):
        return open(temporary, "rb", buffering=0)
    displaced = None if os.name == "nt" else open(target, "rb", buffering=0)  # noqa: SIM115
    try:
        temporary.replace(target)
    except OSError:
        if displaced:
            displaced.close()
        raise
    return displaced
