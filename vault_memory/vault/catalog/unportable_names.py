"""The names that Windows refuses, or that only case tells apart. After a change, only the new ones are looked at."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_memory.model.paths import NotePath, folders_above, windows_fault
from vault_memory.model.text import caseless
from vault_memory.notes.links.resolve import link_name
from vault_memory.vault.catalog.catalog import Catalog, under

_ANY_BELOW = "SELECT 1 FROM files WHERE file > ? AND file < ? LIMIT 1"


class Unportable(NamedTuple):
    refused: list[tuple[NotePath, str]]
    """Each file or folder, with why Windows refuses its name."""
    alike: list[list[NotePath]]
    """The groups of files or folders in one folder whose names differ only by case."""


def _spelling(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder, caseless(name)


def unportable_among(paths: Iterable[str]) -> Unportable:
    refused, spellings = [], defaultdict(list)
    for path in map(NotePath, sorted(paths)):
        spellings[_spelling(path)].append(path)
        if fault := windows_fault(path.rpartition("/")[2]):
            refused.append((path, fault))
    return Unportable(refused, [alike for alike in spellings.values() if len(alike) > 1])


class UnportableNames:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._changes = catalog, catalog.follow()
        self._suspects: set[str] = set()
        self._folders: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        """The folders that have been seen, by their parents and caseless names. Some may be gone."""

    def now(self) -> Unportable:
        with self._catalog.database.lock:
            if (changed := self._changes.take()) is None:
                paths = (files := self._catalog.files()) | self._folders_of(files)
            else:
                files = {entry.path for entry in self._catalog.entries(changed)}
                rivals = (rival for path in files | self._folders_of(files) for rival in self._spelled_like(path))
                paths = set(filter(self._exists, self._suspects.union(rivals)))
            found = unportable_among(paths)
            self._suspects = {path for path, _ in found.refused}.union(*found.alike)
        return found

    def _folders_of(self, files: set[str]) -> set[str]:
        homes = {file.rpartition("/")[0] for file in files}
        folders = {folder for home in homes for folder in folders_above(f"{home}/")}
        for folder in folders:
            self._folders[_spelling(folder)].add(folder)
        return folders

    def _spelled_like(self, path: str) -> Iterator[str]:
        spelling = _spelling(path)
        yield from self._folders.get(spelling, ())
        yield from (file for file in self._catalog.named(link_name(path)) if _spelling(file) == spelling)

    def _exists(self, path: str) -> bool:
        return bool(self._catalog.entry(path) or self._catalog.database.row(_ANY_BELOW, *under(path)))
