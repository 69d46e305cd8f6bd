"""The steps that history is not told of, since they change no file's content or path."""

import errno
import os
import stat
from contextlib import suppress
from dataclasses import dataclass

from vault_memory.system.files import where_supported
from vault_memory.vault.changes.steps.step import (
    Step,
    place_for,
)
from vault_memory.vault.changes.work import Interference, Work


@dataclass(frozen=True, kw_only=True, eq=False)
class Link(Step):
    """Makes a symbolic link."""

    target: str

    def apply(self, work: Work) -> None:
        with place_for(self, self.path, work):
            try:
                os.symlink(self.target, work.root / self.path)
            except FileExistsError:
                raise Interference from None
        work.changed(self.path)


@dataclass(frozen=True, kw_only=True, eq=False)
class SetExecutable(Step):
    """Sets or clears a file's execute permissions, where the file system has them."""

    executable: bool

    def apply(self, work: Work) -> None:
        with suppress(FileNotFoundError), where_supported():
            mode = stat.S_IMODE((work.root / self.path).stat().st_mode)
            (work.root / self.path).chmod(mode | (mode & 0o444) >> 2 if self.executable else mode & ~0o111)
            work.unsynced.add(self.path)


@dataclass(frozen=True, kw_only=True, eq=False)
class RemoveFolder(Step):
    """Removes a folder if it is empty."""

    def apply(self, work: Work) -> None:
        work.before_removing(self.path)
        try:
            (work.root / self.path).rmdir()
        except OSError as error:
            # A later step may need the path, so only a folder that is meant to stay is left.
            if error.errno in (errno.EIO, errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                raise
        else:
            work.unsynced.add(self.path.folder)
