"""Choosing paths that nothing has, on a system that ignores case or on one that does not."""

import os
import posixpath
from contextlib import suppress
from itertools import count
from pathlib import Path

from vault_memory.converters.naming import name_for_file
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import PRIVATE
from vault_memory.model.text import caseless


class FreePaths:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[str, dict[str, str | None]] = {}
        """By folder, its caseless names, each with its spelling if it is a folder's."""
        self._numbers: dict[tuple[str, str], int] = {}

    def take(self, wanted: str) -> NotePath:
        """The nearest portable path, with a number if need be. A folder that is there keeps its own spelling."""
        *folders, name = map(name_for_file, filter(None, wanted.split("/")))
        # Under any other spelling that folder would be shared.
        place = f"{folders.pop(0)}/" if folders[:1] == [PRIVATE] else ""
        for folder in folders:
            names = self._names_in(place)
            options = (folder + f" {number}" * (number > 1) for number in count(1))
            place += next(filter(None, (names.setdefault(caseless(option), option) for option in options))) + "/"
        names, (stem, extension) = self._names_in(place), posixpath.splitext(name)
        number = self._numbers.get(key := (place, caseless(name)), 1)
        while caseless(name := stem + f" {number}" * (number > 1) + extension) in names:
            number += 1
        names[caseless(name)], self._numbers[key] = None, number
        return NotePath(place + name)

    def _names_in(self, folder: str) -> dict[str, str | None]:
        if folder not in self._listings:
            names = self._listings[folder] = {}
            with suppress(OSError), os.scandir(self._root / folder) as entries:
                names |= {
                    caseless(one.name): one.name if one.is_dir(follow_symlinks=False) else None for one in entries
                }
        return self._listings[folder]
