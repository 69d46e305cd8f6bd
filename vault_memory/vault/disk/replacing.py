"""Renaming and replacing files so that no crash or other writer leaves one torn or overwritten."""

import errno
import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from vault_memory.system.files import rename_unless_taken, swap_in
from vault_memory.system.holds import patiently
from vault_memory.system.names import require_short_enough
from vault_memory.vault.disk.files import is_taken, snapshot
from vault_memory.vault.disk.staging import sync_folder

_NO_HARD_LINKS = {errno.EPERM, errno.ENOTSUP, errno.EINVAL, errno.ENOSYS, errno.EMLINK}


def rename_new(source: Path, target: Path, *, is_temporary: bool = False) -> None:
    """Renames a file or folder, or raises FileExistsError: `os.rename` would overwrite.

    A crash or a failing disk can leave a file under both names, and the caller then removes the old one.
    """
    require_short_enough(target)
    patiently(lambda: _rename_new(source, target, is_temporary))


def _rename_new(source: Path, target: Path, is_temporary: bool) -> None:
    with suppress(FileExistsError):
        if rename_unless_taken(source, target) or _rename_by_linking(source, target, is_temporary):
            return
    # A change of case alone finds the file itself at the target, where names ignore case.
    if is_taken(target) and (target.name in os.listdir(target.parent) or not is_one_file(source, target)):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
    os.rename(source, target)


def is_one_file(first: Path, second: Path) -> bool:
    return os.path.samestat(first.lstat(), second.lstat())


def _rename_by_linking(source: Path, target: Path, is_temporary: bool) -> bool:
    """Renames by a hard link and a removal, which never overwrites. Returns False for what cannot be linked."""
    if source.is_dir() or source.is_symlink():
        return False
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno in _NO_HARD_LINKS:
            return False
        raise
    try:
        # A power cut must not keep the removal of the old name and lose the new one.
        if not is_temporary:
            sync_folder(target.parent)
        source.unlink()
    except OSError:
        try:
            target.unlink()
        except OSError:
            return True
        raise
    return True


def put_in_place(
    temporary: Path, target: Path, expected: bytes | None, keep: Callable[[BinaryIO, bytes], None] | None = None
) -> bool:
    """Renames a staged file over `target`, unless that no longer has the digest `expected`. None expects no file.

    The caller removes `temporary`. `keep` takes over the displaced file, to which another program may still write, and
    is told what it held.
    """
    if expected is None:
        try:
            rename_new(temporary, target, is_temporary=True)
        except FileExistsError:
            return False
        return True
    # The program that holds the file may be saving it, so each try compares it afresh.
    return patiently(lambda: _replace(temporary, target, expected, keep))


def _replace(temporary: Path, target: Path, expected: bytes, keep: Callable[[BinaryIO, bytes], None] | None) -> bool:
    found = snapshot(target, math.inf, with_id=False)
    if found is None or found.digest != expected:
        return False
    # Reading took time in which another program may have saved.
    before, now = found.stat, target.stat()
    if (before.st_ino, before.st_size, before.st_mtime_ns) != (now.st_ino, now.st_size, now.st_mtime_ns):
        return False
    if keep is None:
        temporary.replace(target)
    elif displaced := swap_in(temporary, target):
        keep(displaced, found.data)
    return True
