"""Merging our commits with the team's, in git's object store alone."""

from dataclasses import dataclass
from pathlib import Path

from vault_memory.git.log import traced_differences
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, TreeEntry, entries, read_blobs, set_entries, write_blob
from vault_memory.model.text import caseless
from vault_memory.notes.merge.files import merge_files
from vault_memory.vault.disk.conflict_copies import copy_names


@dataclass(frozen=True)
class Merge:
    commit: str
    copies: list[str]
    notices: list[str]


def merge_commits(repository: Repository, base: str | None, ours: str, theirs: str, scratch: Path) -> Merge:
    """The team's tree with our changes applied. In a conflict theirs keeps the name, since it was shared first."""
    git = repository.git
    tree = _Tree(repository, entries(git, theirs), traced_differences(git, base, theirs))
    arrivals = [arrival for change in traced_differences(git, base, ours) if (arrival := tree.take(change))]
    tree.place_all(arrivals)
    with repository.scratch_index(theirs, scratch) as index:
        set_entries(index, tree.changes)
        merged = index.run("write-tree").text
    details = "".join(f"\nconflict: {copy}" for copy in tree.copies)
    message = "Merge the team's changes\n" + (details and f"{details}\n")
    return Merge(repository.commit(merged, [ours, theirs], message), tree.copies, tree.notices)


@dataclass(frozen=True)
class _Arrival:
    path: str
    entry: TreeEntry
    is_new: bool = False
    copy: TreeEntry | None = None


class _Tree:
    def __init__(self, repository: Repository, files: dict[str, TreeEntry], theirs: list[Difference]) -> None:
        self._repository, self._files = repository, files
        self._theirs = {change.old_path: change for change in theirs if change.old}
        self._added = {change.path for change in theirs if not change.old}
        self._taken: dict[str, str] = {}
        """The spelling of each file and folder, by its caseless path."""
        self._whose = repository.author
        self.changes: dict[str, TreeEntry | None] = {}
        self.copies: list[str] = []
        self.notices: list[str] = []

    def take(self, ours: Difference) -> _Arrival | None:
        """Removes what our change does away with, and gives what it puts in."""
        if ours.old is None:
            return ours.new and _Arrival(ours.path, ours.new, is_new=True)
        theirs = self._theirs.get(ours.old_path)
        if ours.new is None:
            if theirs is None:
                self._remove(ours.old_path)
            elif theirs.new:
                self.notices.append(f"/{theirs.path} was deleted here but changed by a teammate, so it is back.")
            return None
        if theirs is None:
            self._remove(ours.old_path)
            return _Arrival(ours.path, ours.new)
        if theirs.new is None:
            self.notices.append(f"/{ours.path} was deleted by a teammate but changed here, so it stays.")
            return _Arrival(ours.path, ours.new)
        if len({ours.old_path, ours.path, theirs.path}) == 3:
            self.notices.append(f"/{ours.path} is at /{theirs.path}, where a teammate moved it first.")
        for move, edit in ((ours, theirs), (theirs, ours)):
            if move.path != edit.path == ours.old_path and move.new != ours.old:
                self.notices.append(
                    f"An edit to /{edit.path} went into /{move.path}, which seems to be that note under a new name."
                    " Check that it belongs there."
                )
        self._remove(theirs.path)
        path = ours.path if theirs.path == ours.old_path else theirs.path
        return self._merged(path, ours.old, theirs.new, ours.new)

    def _remove(self, path: str) -> None:
        del self._files[path]
        self.changes[path] = None

    def _merged(self, path: str, base: TreeEntry | None, theirs: TreeEntry, ours: TreeEntry) -> _Arrival:
        mode = ours.mode if base and base.mode == theirs.mode else theirs.mode
        if len(blobs := {entry.blob for entry in (base, theirs, ours) if entry}) < 2 + bool(base):
            return _Arrival(path, TreeEntry(mode, ours.blob if base and base.blob == theirs.blob else theirs.blob))
        if not all(entry.is_file for entry in (base, theirs, ours) if entry):
            return _Arrival(path, theirs, copy=ours)
        git = self._repository.git
        data = read_blobs(git, blobs)
        kept, copy = merge_files(path, data[base.blob] if base else b"", data[theirs.blob], data[ours.blob])
        other = None if copy is None else TreeEntry(mode, write_blob(git, copy))
        return _Arrival(path, TreeEntry(mode, write_blob(git, kept)), copy=other)

    def place_all(self, arrivals: list[_Arrival]) -> None:
        """Files that keep their place go first, so that no newcomer takes their names."""
        staying = [arrival for arrival in arrivals if arrival.path in self.changes]
        moving = [arrival for arrival in arrivals if arrival.path not in self.changes]
        for arrival in staying:
            self._files[arrival.path] = arrival.entry
        for path in self._files:
            self._claim(path)
        for arrival in staying:
            self._put(arrival.path, arrival.entry)
        settled = staying + [self._place(arrival) for arrival in moving]
        for arrival in settled:
            if arrival.copy:
                self._put_copy(arrival.path, arrival.copy)

    def _place(self, arrival: _Arrival) -> _Arrival:
        path = self._past_files(arrival.path)
        rival = self._taken.get(caseless(path))
        if rival is None:
            self._put(path, arrival.entry)
            return _Arrival(path, arrival.entry, copy=arrival.copy)
        if rival in self._added and rival in self._files and arrival.is_new:
            # Two people made the same note, such as today's.
            both = self._merged(rival, None, self._files[rival], arrival.entry)
            self._put(rival, both.entry)
            return both
        if self._files.get(rival) != arrival.entry:
            self._put_copy(path, arrival.entry)
        return arrival

    def _past_files(self, path: str) -> str:
        """With another name for any of its folders that the team has as a file."""
        names = path.split("/")
        for depth in range(1, len(names)):
            folder = "/".join(names[:depth])
            if self._taken.get(caseless(folder)) in self._files:
                free = (n for n in copy_names(folder, self._whose, folder=True) if n not in self._files)
                self.copies.append(moved := "/".join([next(free), *names[depth:]]))
                return moved
        return path

    def _put_copy(self, path: str, entry: TreeEntry) -> None:
        self.copies.append(name := next(n for n in copy_names(path, self._whose) if caseless(n) not in self._taken))
        self._put(name, entry)

    def _put(self, path: str, entry: TreeEntry) -> None:
        self._files[path] = self.changes[path] = entry
        self._claim(path)

    def _claim(self, path: str) -> None:
        while path and (key := caseless(path)) not in self._taken:
            self._taken[key] = path
            path = path.rpartition("/")[0]
