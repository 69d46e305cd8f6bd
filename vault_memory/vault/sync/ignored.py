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
    """What a rename leaves as it is. A file's name counts, since a new file often gets a deleted one's inode."""
    with suppress(OSError):
        status = os.lstat(root / place)
        return f"{status.st_ino}/{'' if stat.S_ISDIR(status.st_mode) else posixpath.basename(place)}"
    return ""


class OnceIgnored:
    def __init__(self, root: Path, places: dict[str, str], allowed: Collection[str]) -> None:
        """`places` are the files and whole folders that were ignored, each with what tells it under another path."""
        self._root, self._allowed, self._places = root, allowed, places
        self._holding: set[str] = set()

    @cached_property
    def _identities(self) -> set[str]:
        return {one for place, one in self._places.items() if one and one != _identity(self._root, place)}

    def hold_on(self, path: str) -> Hold | None:
        """Of a file that git does not track, nor ignore."""
        for place in (path, *folders_above(path)) if self._places else ():
            was_ignored = place in self._places or (
                self._identities and _identity(self._root, place) in self._identities
            )
            if was_ignored and (mark := mark_of(f"ignored {place}")) not in self._allowed:
                self._holding.add(place)
                return Hold(f"git no longer ignores /{place}. To keep it here, move it to private/.", (mark,))
        return None

    def release_below(self, folder: str) -> None:
        """The user has changed that folder's rules."""
        self._places = {
            place: one for place, one in self._places.items() if not place.startswith(f"{folder}/".lstrip("/"))
        }

    def to_remember(self, ignored: Collection[str]) -> dict[str, str]:
        """Given what is ignored now."""
        places = (one for one in {*ignored, *self._holding} if is_worth_adding(one) and not is_local(one))
        return {place: _identity(self._root, place) for place in places if not has_control_characters(place)}
