"""How each system treats the names of files and folders."""

import errno
import os
import stat
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

_JUNCTION = 0xA0000003
LONGEST_PATH: int | None = None
"""The most characters that a full path may have. None unless this is a Windows with long paths turned off."""
if sys.platform == "win32":
    import ctypes

    if not getattr(ctypes.WinDLL("ntdll"), "RtlAreLongPathsEnabled", lambda: True)() & 0xFF:
        LONGEST_PATH = 259

HAS_WINDOWS_NAMES = sys.platform == "win32"
"""Whether a name such as `aux.md`, `a:b` or `c.` would open something other than a file of that name."""


def is_link(status: os.stat_result) -> bool:
    """Whether this `lstat` is of a symbolic link, or of a Windows junction, which leads elsewhere just the same."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def is_link_at(path: str | os.PathLike[str]) -> bool:
    """As `os.path.islink`, with junctions."""
    try:
        return is_link(os.lstat(path))
    except OSError:
        return False


def is_link_entry(entry: os.DirEntry[str]) -> bool:
    """As `entry.is_symlink`, with junctions, which a listing otherwise shows as plain folders."""
    return is_link(entry.stat(follow_symlinks=False)) if sys.platform == "win32" else entry.is_symlink()


def is_plain_folder(entry: os.DirEntry[str]) -> bool:
    """Whether a walk that follows no link may enter this."""
    return entry.is_dir(follow_symlinks=False) and not is_link_entry(entry)


def length_fault(path: str | os.PathLike[str]) -> str | None:
    """Why this full path is too long, if it is. Windows itself only says that there is no such file."""
    if LONGEST_PATH and len(os.fspath(path).encode("utf-16-le", "surrogatepass")) > 2 * LONGEST_PATH:
        return f"its full path needs over {LONGEST_PATH} characters, and Windows' setting LongPathsEnabled is off"
    return None


def require_short_enough(path: str | os.PathLike[str]) -> None:
    if fault := length_fault(path):
        raise OSError(errno.ENAMETOOLONG, fault, os.fspath(path))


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
