"""Remembering what git has ignored. It was meant to stay here, so it is held back if a rule stops covering it."""

import os
import posixpath
import stat
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vault_memory.model.paths import folders_above, has_control_characters
from vault_memory.vault.sync.guard import Hold, is_local, is_worth_adding, mark_of


def _identity(root: Path, place: str) -> str:
    """Names a file or folder by its inode. A file's name counts too, since inodes of deleted files are reused."""
    with suppress(OSError):
        status = os.lstat(root / place)
        return f"{status.st_ino}/{'' if stat.S_ISDIR(status.st_mode) else posixpath.basename(place)}"
    return ""


class OnceIgnored:
    def __init__(self, root: Path, places: dict[str, str], allowed: Collection[str]) -> None:
        """`places` has the `_identity` of each file and whole folder that git ignored, by its path."""
        self._root, self._allowed, self._places = root, allowed, places
        self._holding: set[str] = set()

    @cached_property
    def _identities(self) -> set[str]:
        return {one for place, one in self._places.items() if one and one != _identity(self._root, place)}

    def hold_on(self, path: str) -> Hold | None:
        """Holds back a file that git neither tracks nor ignores now, if git ignored it or its folder before."""
        for place in (path, *folders_above(path)) if self._places else ():
            was_ignored = place in self._places or (
                self._identities and _identity(self._root, place) in self._identities
            )
            if was_ignored and (mark := mark_of(f"ignored {place}")) not in self._allowed:
                self._holding.add(place)
                return Hold(f"git no longer ignores /{place}. To keep it here, move it to private/.", (mark,))
        return None

    def release_below(self, folder: str) -> None:
        """Forgets what git ignored in this folder, since the user has changed the folder's rules."""
        self._places = {
            place: one for place, one in self._places.items() if not place.startswith(f"{folder}/".lstrip("/"))
        }

    def to_remember(self, ignored: Collection[str]) -> dict[str, str]:
        """Gives the `places` for the next sync: those that git ignores now, and those that are held back."""
        places = (one for one in {*ignored, *self._holding} if is_worth_adding(one) and not is_local(one))
        return {place: _identity(self._root, place) for place in places if not has_control_characters(place)}
