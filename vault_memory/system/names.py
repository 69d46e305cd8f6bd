"""How each system treats the names of files and folders."""

import os
import stat
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

_JUNCTION = 0xA0000003

HAS_WINDOWS_NAMES = sys.platform == "win32"
"""Whether a name such as `aux.md`, `a:b` or `c.` would open something other than a file of that name."""


def is_link(status: os.stat_result) -> bool:
    """Whether this `lstat` is of a symbolic link, or of a Windows junction, which leads elsewhere just the same."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def real_path(path: Path) -> Path:
    """The path without links and spelled as the disk spells it, so that one folder has one name."""
    path = path.resolve()
    spelled = Path(path.anchor)
    for name in path.parts[1:]:
        spelled /= _stored_name(spelled, name)
    return spelled


def _stored_name(folder: Path, name: str) -> str:
    with suppress(OSError):
        status = (folder / name).lstat()
        # Only a disk that answers to a second spelling has to be listed.
        has_others = not name.isascii() or (name.swapcase() != name and os.path.lexists(folder / name.swapcase()))
        if has_others and name not in (names := os.listdir(folder)):
            alike = (other for other in names if _folded(other) == _folded(name))
            return next((other for other in alike if os.path.samestat((folder / other).lstat(), status)), name)
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
