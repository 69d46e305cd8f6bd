"""Between git's paths and those of a disk that takes several spellings for one name, as on macOS and Windows.

Another case is another path, so a change of case is a move. Another form of the same accents is the same path: git on
macOS composes them, and HFS+ decomposes them. On a disk that tells all spellings apart, nothing here changes a path.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Container
from contextlib import suppress
from functools import cache

from vault_memory.model.paths import folders_above
from vault_memory.model.text import caseless, nfc
from vault_memory.vault.disk.folder import VaultFolder


class Spellings:
    def __init__(self, folder: VaultFolder) -> None:
        self._root, self._names, self.are_folded = folder.root, folder.names, folder.ignores_case
        self._new_folders: dict[str, str] = {}

    def on_disk(self, path: str) -> str:
        """Spells a path of git's with its accents in the form that the disk has."""
        if not self.are_folded or path.isascii():
            return path
        pairs = zip(path.split("/"), self._names.stored(path).split("/"), strict=True)
        return "/".join(there if nfc(there) == nfc(name) else name for name, there in pairs)

    def to_git(self, committed: Collection[str]) -> Callable[[str], str]:
        """The reverse of `on_disk`, given the committed paths. A new path is composed, as git on macOS has it."""
        by_form = {nfc(path): path for path in committed if not path.isascii()}

        def spelled(path: str) -> str:
            if (there := self.on_disk(path)).isascii() or there in committed:
                return there
            return next(
                (one for one in (by_form.get(nfc(path)), nfc(path)) if one and self.on_disk(one) == there), path
            )

        return spelled

    def is_elsewhere(self, path: str, committed: Container[str]) -> bool:
        """Whether what the disk opens for this committed path is at another path, as git counts them."""
        there = self._names.stored(path) if self.are_folded else path
        return there != path and (nfc(there) != nfc(path) or there in committed)

    def has_own_file(self, path: str, committed: Container[str]) -> bool:
        is_file = os.path.islink(file := self._root / path) or os.path.isfile(file)
        return is_file and not self.is_elsewhere(path, committed)

    def respelled(self, committed: Collection[str]) -> dict[str, str]:
        """The committed paths that git takes for present though they are not, each with the path that it finds."""

        @cache
        def names_in(folder: str) -> set[str]:
            with suppress(OSError):
                return set(os.listdir(self._root / folder)) if not folder or is_listed(folder) else set()
            return set()

        def is_listed(path: str) -> bool:
            folder, _, name = path.rpartition("/")
            return name in names_in(folder)

        unlisted = (path for path in committed if not is_listed(path) and os.path.lexists(self._root / path))
        return {path: self._names.stored(path) for path in unlisted if self.is_elsewhere(path, committed)}

    def place_for(self, path: str) -> str:
        """Where a file of the team's goes: into the folders that are here, however the team spells them."""
        folder, slash, name = path.rpartition("/")
        return self.on_disk(self._folder_for(folder) + slash + name)

    def _folder_for(self, folder: str) -> str:
        if not folder:
            return ""
        above, slash, name = folder.rpartition("/")
        there = self._names.stored(self._folder_for(above) + slash + name)
        return there if os.path.lexists(self._root / there) else self._new_folders.setdefault(caseless(there), there)


def twins_among(paths: Collection[str]) -> list[list[str]]:
    """The groups of files that such a disk cannot hold together. One alone has the name of a folder."""
    groups = defaultdict(list)
    for path in paths:
        groups[caseless(path)].append(path)
    folders = {folder for name in {key.rpartition("/")[0] for key in groups} for folder in folders_above(f"{name}/")}
    return [group for key, group in groups.items() if len(group) > 1 or key in folders]
