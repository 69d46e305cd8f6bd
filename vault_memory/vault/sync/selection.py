"""Choosing which changes go into a commit, and finding in history where each changed note has gone."""

import os
import stat
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from pathlib import Path

from vault_memory.git.command import Git
from vault_memory.git.ignoring import ignored_places, is_within
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, Files, TreeEntry, entries, read_blobs, sides_of
from vault_memory.model.paths import folders_above
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.history.whereabouts import places_since
from vault_memory.vault.sync.committed_notes import notes_of, observe
from vault_memory.vault.sync.guard import (
    Hold,
    hold_on,
    is_local,
    is_worth_adding,
    link_above,
)
from vault_memory.vault.sync.ignored import OnceIgnored
from vault_memory.vault.sync.spellings import Spellings
from vault_memory.vault.sync.state import SyncState

_NO_NOTE = -1
"""The id for a file that is known to have been deleted."""


def _look(file: Path) -> object:
    try:
        status = os.lstat(file)
    except OSError:
        return None
    return (
        None
        if stat.S_ISDIR(status.st_mode)
        else (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    )


class Selection:
    """The changes to commit, by paths from the vault's root. A move goes whole or not at all, lest a note be lost."""

    def __init__(
        self,
        vault: WritableVault,
        repository: Repository,
        index: Git,
        base: str | None,
        state: SyncState,
        redone: list[Difference],
        busy: Collection[str],
    ) -> None:
        """`index` holds the commit `base`. `redone` are the changes of the commits after it that the new one replaces.

        The `busy` files are left for the next commit.
        """
        self._vault, self._repository, self._index, self._base, self._state = vault, repository, index, base, state
        self._redone = {change.old_path: change for change in redone if change.old}
        self._ignored = {place.removeprefix(repository.prefix) for place in ignored_places(repository)}
        self._once_ignored = OnceIgnored(vault.root, state.ignored, state.allowed)
        self._others: dict[str, str | None] = {}
        """Where operations have taken the committed files that history does not follow."""
        self.held: dict[str, Hold] = {}
        self.committed: Files = {}
        """What `base` has at the paths that were looked at."""
        self.looks: dict[str, object] = {}
        """What `look` gave for each file that goes into the commit."""
        self.notes: dict[str, int] = {}
        """The id of each committed file that history knows."""
        self.places: dict[str, str | None] = {}
        """The path of each committed file in the new commit, or None if that leaves it out."""
        self.vacated: list[str] = []
        """The paths that the new commit frees, though a file that is held back is there now."""
        self.apart: dict[str, tuple[str, int]] = {}
        """The next `SyncState.apart`, which has the files that stay as they were committed."""
        self._spellings = Spellings(vault.folder)
        self._to_git = self._spellings.to_git(self.all_committed) if self._spellings.are_folded else str
        self._follow(self._changed_paths())
        self._hold_back(busy)
        self.ignored = self._once_ignored.to_remember(self._ignored)
        """The next `SyncState.ignored`."""
        vault.folder.require_present()

    @cached_property
    def all_committed(self) -> Files:
        found = entries(self._index, self._repository.tree_of(self._base), self._repository.pathspec)
        return {path.removeprefix(self._repository.prefix): entry for path, entry in found.items()}

    def look(self, path: str) -> object:
        """Gives a value that differs once the file is changed or moved, or None if no file has this spelling."""
        is_elsewhere = self._spellings.are_folded and self._spellings.is_elsewhere(path, self.all_committed)
        return None if is_elsewhere else _look(self._vault.root / path)

    def _changed_paths(self) -> list[str]:
        options = ("--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
        new, deleted, prefix = [], [], self._repository.prefix
        for item in self._index.run("status", *options, "--", self._repository.pathspec).items:
            if item[0] == "?":
                new.append(item[2:].removeprefix(prefix))
            elif item[0] == "1" and item[3] != ".":
                *_, mode, _, _, blob, path = item.split(" ", 8)
                self.committed[path := path.removeprefix(prefix)] = TreeEntry(mode, blob)
                deleted += [path] * (item[3] == "D")
        if self._spellings.are_folded:
            # To git, a file that has only changed its case is unchanged.
            respelled = self._spellings.respelled(self.all_committed)
            self.committed |= {path: self.all_committed[path] for path in respelled}
            new = [path for path in map(self._to_git, (*new, *respelled.values())) if path not in self.all_committed]
        links = {link for path in deleted if (link := link_above(self._vault.root, path))}
        self.held |= dict.fromkeys(
            links, Hold("It is a symbolic link, where the team has a folder. Put a real one back.")
        )
        # A folder that only case tells from `private` is held back too, but that would surprise if left unsaid.
        unsaid = {path for path in (*new, *deleted) if is_local(path) and path.partition("/")[0].islower()}
        paths = [path for path in (*self.committed, *filter(is_worth_adding, new)) if path not in unsaid]
        return [path for path in paths if not links or links.isdisjoint((path, *folders_above(path)))]

    def _follow(self, paths: list[str]) -> None:
        """Looks at these paths, and at those that their notes have come from or gone to, seen by git or not."""
        vault, history = self._vault, self._vault.history
        while True:
            self.looks |= {path: self.look(path) for path in paths}
            # Nothing can have moved before a first commit, and a first index would only be slowed.
            observe(vault, paths if self._base or not vault.indexer.building else ())
            self._identify([path for path in paths if path in self.committed])
            heads = {path: history.head_by_id(note) for path, note in self.notes.items()}
            places = self._others | {
                p: head.file if head and head.state == "present" else None for p, head in heads.items()
            }
            places = {p: place and self._to_git(place) for p, place in places.items()}
            self.places = {
                p: place if place and (place == p or self._may_go(place)) else None for p, place in places.items()
            }
            others = {place for place in self.places.values() if place} - self.looks.keys()
            if unseen := self._origins_of_moves() - self.looks.keys():
                others |= unseen & self.all_committed.keys()
            if not (paths := sorted(path for path in others if not is_local(path))):
                break
            self.committed |= {path: self.all_committed[path] for path in paths if path in self.all_committed}
        # Where history takes two files for one note, as it may a copy, the one that has stayed is that note.
        owners = {place: path for path, place in sorted(self.places.items(), key=lambda pair: pair[0] == pair[1])}
        self.places = {path: place for path, place in self.places.items() if place is None or owners[place] == path}

    def _identify(self, paths: list[str]) -> None:
        unchanged = {path: Difference(path, path, self.committed[path], self.committed[path]) for path in paths}
        changes = [self._redone.get(path, change) for path, change in unchanged.items()]
        notes = notes_of(self._vault, self._index, sides_of(changes)[1], self._state)
        for change in changes:
            if note := notes.get(change.path) if change.new else _NO_NOTE:
                self.notes[change.old_path] = note
            elif change.is_move or change.path in self._journalled:
                place = self._journalled.get(change.path, change.path)
                # Another program may have moved it on, which only its content can tell.
                if place is None or self.look(place):
                    self._others[change.old_path] = place

    @cached_property
    def _journalled(self) -> dict[str, str | None]:
        since = self._state.journalled_at
        return {} if since is None else places_since(self._vault.history.journal, since)

    def _origins_of_moves(self) -> set[str]:
        changes = self._vault.history.changes_after(self._state.matched_at) if self._base else []
        origins = {change.path: change.old_path for change in self._redone.values() if change.is_move}
        return {*origins.values(), *(origins.get(c.previous_file, c.previous_file) for c in changes if c.previous_file)}

    def _may_go(self, path: str) -> bool:
        if is_local(path):
            return False
        return path in self.looks or (is_worth_adding(path) and not is_within(self._ignored, path))

    def _hold_back(self, busy: Collection[str]) -> None:
        origins = {place: path for path, place in self.places.items() if place and place != path}
        for rules in (path for path in self.looks if path.rpartition("/")[2] == ".gitignore"):
            self._once_ignored.release_below(rules.rpartition("/")[0])
        for path in self.looks:
            if hold := self._hold_on(path, origins.get(path, path)):
                self.held[path] = hold
        staying = list({*self.held, *busy} & self.looks.keys())
        blocked, kept = set(staying), set[str]()
        for path in staying:
            if origin := origins.get(path):
                kept.add(origin)
                staying += [origin] * (origin not in blocked)
                blocked.add(origin)
                if path in self.held:
                    self.held.setdefault(
                        origin, Hold(f"It has moved to /{path}, which is held back. The team keeps it here until then.")
                    )
        self.places |= {path: path for path in kept}
        self.apart = {path: (self.committed[path].blob, self.notes[path]) for path in blocked if path in self.notes}
        self.vacated = [path for path in blocked if self.places.get(path, path) != path]
        self.looks = {path: seen for path, seen in self.looks.items() if path not in blocked}

    def _hold_on(self, path: str, origin: str) -> Hold | None:
        state = self._state
        if path in self.committed and self.looks[path] and is_within(self._ignored, path):
            return Hold("You took it out of git's index, and it is ignored. Commit that, or add it again.")
        if hold := hold_on(self._vault.root, path, state.allowed, partial(self._shared_texts, path, origin)):
            return hold
        return None if path in self.committed else self._once_ignored.hold_on(path)

    def _shared_texts(self, *paths: str) -> Iterator[bytes]:
        yield from self._texts([path for path in paths if path in self.committed])
        yield from self._deleted_texts

    @cached_property
    def _deleted_texts(self) -> list[bytes]:
        return self._texts([path for path in self.committed if path in self.looks and not self.looks[path]])

    def _texts(self, paths: list[str]) -> list[bytes]:
        blobs = {entry.blob for path in paths if (entry := self.committed[path]).is_file}
        return list(read_blobs(self._index, blobs).values())
