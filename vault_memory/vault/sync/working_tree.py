"""Putting the team's changes on disk, around whatever people are doing to the files meanwhile.

A change goes to its note, wherever that now is, and an edit that git has not seen is merged like any other. Doing it
again after a crash changes nothing that is already done.
"""

import math
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from pathlib import Path

from vault_memory.git.trees import Difference
from vault_memory.model.paths import NotePath, folders_above
from vault_memory.model.text import nfc
from vault_memory.notes.merge.files import Merged, merge_files
from vault_memory.vault.changes.returning_links import mark_links_as_current
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.files import digest_of, reported_for, snapshot
from vault_memory.vault.history.history import THROUGH_GIT
from vault_memory.vault.sync.committed_notes import is_followed, present_head
from vault_memory.vault.sync.guard import is_local, is_secret_note, is_worth_adding
from vault_memory.vault.sync.spellings import Spellings
from vault_memory.vault.sync.working_files import WorkingFiles, being_changed, content_of, is_same

_TRIES, _AT_ONCE = 20, 200


def _merged(path: str, base: bytes, theirs: bytes, mine: bytes) -> Merged:
    """Merges two texts, unless that would put words of a secret note into one that is not secret."""
    merged = merge_files(path, base, theirs, mine)
    if is_secret_note(path, mine) and not all(is_secret_note(path, text) for text in merged if text):
        return Merged(mine, theirs)
    return merged


@dataclass(eq=False)
class Incoming:
    """One of the team's changes."""

    change: Difference
    old: Path
    new: Path
    """The scratch files `old` and `new` hold the file as the two commits have it."""
    author: str
    note: int | None = None
    """The id of its note here, if history knows that. For a new file, that of the deleted note which it brings back."""
    last_text: bytes | None = None
    """The last text of a note that the team changed before deleting it."""
    trashed_text: bytes | None = None
    """The `last_text`, with its links as they are after the team's moves."""

    @property
    def path(self) -> NotePath:
        return NotePath(self.change.path)

    @property
    def base(self) -> bytes | None:
        return content_of(self.old) if self.change.old else None

    @property
    def data(self) -> bytes | None:
        return content_of(self.new) if self.change.new else None


def _is_among(found: bytes | None, *known: bytes | None) -> bool:
    return found is not None and any(is_same(found, one) for one in known)


def _folders_of(paths: Iterable[str]) -> set[str]:
    return {nfc(folder) for path in paths for folder in folders_above(path)}


class WorkingTree:
    def __init__(self, vault: WritableVault, whose: str, is_ignored: Callable[[str], bool]) -> None:
        self._vault = vault
        self.files = WorkingFiles(vault, whose, is_ignored, self._follow_aside)
        self.moved: dict[str, str] = {}
        """Where the team's moves have taken files."""
        self.apart: dict[str, tuple[str, int]] = {}
        """Additions to `SyncState.apart`, for the changes that met an edit or a move that git has not seen."""
        self._places: dict[Incoming, NotePath] = {}
        """The present path of each changed file that history does not follow."""
        self._shared: dict[Incoming, str] = {}
        """Each change's path as git spells it."""
        self._spared: set[str] = set()
        """The files that the team has deleted, and that stay since they have been edited."""

    def apply(self, changes: list[Incoming], tree: Collection[str]) -> None:
        """Makes the changes. Deletions and moves come first, which frees the paths that other files take.

        `tree` has the paths of the new commit, if the disk ignores case.
        """
        self._shared = {one: one.change.path for one in changes}
        if self._vault.folder.ignores_case:
            self._fit_to_disk(changes, tree)
        targets = {one.path for one in changes if one.change.new}
        self._places = {one: self._first_place(one, targets) for one in changes if one.change.old and not one.note}
        for one in (one for one in changes if not one.change.new):
            with self._working_on(one):
                self._delete(one)
        moves = [one for one in changes if one.change.is_move]
        self._move_unhindered(moves)
        self._move_all(moves)
        for one in sorted((one for one in changes if one.change.new), key=lambda one: not one.change.old):
            with self._working_on(one):
                self._link(one) if one.new.is_symlink() else self._write(one)
        for one in changes:
            if one.note and one.trashed_text:
                mark_links_as_current(self._vault.history, one.note, digest_of(one.trashed_text))

    def _fit_to_disk(self, changes: list[Incoming], tree: Collection[str]) -> None:
        """Renames the folders whose case the team has changed, then spells each change's paths as the disk will."""
        spellings, stored = Spellings(self._vault.folder), self._vault.names.stored
        given_up = _folders_of(one.change.old_path for one in changes if one.change.old) - _folders_of(tree)
        for one in (one for one in changes if one.change.new and given_up):
            for folder in reversed(folders_above(one.path)):
                if nfc(there := stored(folder)) in given_up:
                    above, slash, name = there.rpartition("/")
                    if nfc(name) != nfc(wanted := folder.rpartition("/")[2]):
                        with self._working_on(one):
                            self.files.respell_folder(there, above + slash + wanted)
        for one in changes:
            old_path, path = map(spellings.place_for, (one.change.old_path, one.change.path))
            one.change = one.change._replace(old_path=old_path, path=path)

    @contextmanager
    def _working_on(self, one: Incoming) -> Iterator[None]:
        self._vault.folder.require_present()
        self.files.sign(f"{one.author}{THROUGH_GIT}")
        with reported_for(f"/{one.path}"):
            yield

    def _first_place(self, one: Incoming, targets: set[NotePath]) -> NotePath:
        """Gives the changed file's old path, or its new one if the bytes show that it was moved before a crash."""
        origin = NotePath(one.change.old_path)
        with self._working_on(one):
            if not one.change.is_move or _is_among(here := self.files.content(origin), one.base):
                return origin
            has_left = here is None or origin in targets
            return one.path if has_left and _is_among(self.files.content(one.path), one.base, one.data) else origin

    def _place_of(self, one: Incoming) -> NotePath | None:
        """Where this change's file is. None if it is new, deleted, or has been put where nothing is shared."""
        place = self._places.get(one)
        if one.note and one.change.old and (head := present_head(self._vault, one.note)):
            place = NotePath(head.file)
            if place != one.change.old_path and (is_local(place) or self.files.is_ignored(place)):
                return None
        return place if place and self.files.is_file(place) else None

    def _follow_aside(self, old: NotePath, new: NotePath) -> None:
        for one, place in self._places.items():
            if f"{place}/".startswith(f"{old}/") and place != one.path:
                self._places[one] = NotePath(new + place[len(old) :])

    def _delete(self, one: Incoming) -> None:
        """Moves a file that the team deleted to the trash, with the text that the team had last."""
        if (place := self._place_of(one)) is None:
            return
        texts = [text for text, _ in groupby((one.base, one.last_text or one.base, one.trashed_text or one.base))]
        for before, text in pairwise(texts):
            found = snapshot(self._vault.root / place, math.inf)
            if found and text and is_same(found.data, before) and self.files.observe(place):
                self.files.write(place, text, found)
        if not any(self.files.delete(place, text) for text in texts):
            self._spared.add(place)

    def _move_unhindered(self, moves: list[Incoming]) -> None:
        """Makes the moves whose new paths are free, many at a time, as when a folder has been renamed."""
        for _, same_author in groupby(sorted(moves, key=lambda one: one.author), lambda one: one.author):
            while some := list(islice(same_author, _AT_ONCE)):
                with self._working_on(some[0]):
                    free = {
                        place: one for one in some if self.files.is_free(one.path) and (place := self._place_of(one))
                    }
                    if self.files.move_together({place: one.path for place, one in free.items()}):
                        for place, one in free.items():
                            self._arrived(one, place)

    def _move_all(self, moves: list[Incoming]) -> None:
        """Moves each file after the one that has its new path. Files that form a circle move as one change."""
        arrived = set(self.moved.values())
        rest = (one for one in moves if one.path not in arrived)
        waiting = {place: one for one in rest if (place := self._place_of(one)) and place != one.path}
        for start in list(waiting):
            chain, place = {}, start
            while place in waiting:
                chain[place] = waiting.pop(place)
                place = chain[place].path
            if chain and place == start:
                self._rotate(chain)
            else:
                for one in reversed(chain.values()):
                    with self._working_on(one):
                        self._move(one)

    def _rotate(self, circle: dict[NotePath, Incoming]) -> None:
        first = next(iter(circle.values()))
        with self._working_on(first), self._vault.folder.path_locks.hold(circle):
            if any(self._place_of(one) != place for place, one in circle.items()) or not self.files.rotate([*circle]):
                raise being_changed(first.path)
        for place, one in circle.items():
            self._arrived(one, place)

    def _move(self, one: Incoming) -> None:
        for _ in range(_TRIES):
            self.files.clear_way(one.path, but=self._place_of(one))
            if (place := self._place_of(one)) is None or place == one.path:
                return
            if self.files.is_file(one.path):
                self._make_way(one, place)
            elif self.files.move(place, one.path):
                self._arrived(one, place)
                return
        raise being_changed(one.path)

    def _arrived(self, one: Incoming, origin: NotePath) -> None:
        self.moved[origin] = one.path
        if one in self._places:
            self._places[one] = one.path

    def _make_way(self, one: Incoming, place: NotePath) -> None:
        """A file is where the team has moved this one. If the two are one note, the older in history stays."""
        files = self.files
        if _is_among(found := files.content(one.path), one.base, one.data, files.content(place)):
            mine, other = files.observe(place), files.observe(one.path)
            if mine and other and other.id < mine.id and files.delete(place, one.base):
                one.note, self._places[one] = None, one.path
                return
            if files.delete(one.path, found):
                return
        files.set_aside(one.path)

    def _room_for(self, one: Incoming) -> NotePath:
        """The path for a file that is not here. What is there is set aside, unless it is the same note, begun twice."""
        files, path = self.files, one.path
        files.clear_way(path)
        if (found := files.content(path)) is not None and not is_same(found, one.data):
            past = self._vault.history.changes_of(head) if (head := files.observe(path)) else []
            are_new = not (one.change.old or one.change.deleted_as or any(change.previous_file for change in past))
            if not are_new or path in self._spared or files.is_ignored(path) or not is_worth_adding(path):
                files.set_aside(path)
        return path

    def _link(self, one: Incoming) -> None:
        files = self.files
        if place := self._place_of(one):
            files.delete(place, one.base)
        files.clear_way(one.path)
        if files.content(one.path) not in (None, one.data):
            files.set_aside(one.path)
        if not files.is_file(one.path):
            files.link(one.path, os.readlink(one.new))

    def _write(self, one: Incoming) -> None:
        change = one.change
        for _ in range(_TRIES):
            path = self._place_of(one) or self._room_for(one)
            if self._try_writing(one, path):
                if change.new and (change.old.mode if change.old else "100644") != change.new.mode:
                    self.files.set_executable(path, executable=change.new.mode.endswith("755"))
                head = self._vault.history.present(path) if is_followed(self._vault, path) else None
                if change.new and head and (path, head.digest) != (one.path, digest_of(one.data or b"")):
                    self.apart[self._shared[one]] = change.new.blob, head.id
                return
        raise being_changed(one.path)

    def _try_writing(self, one: Incoming, path: NotePath) -> bool:
        """Merges the team's text with what is there. False if the file has changed meanwhile, or was in the way."""
        files, file, base, data = self.files, self._vault.root / path, one.base, one.data or b""
        is_unshared = files.is_ignored(path) and files.is_file(path) and not _is_among(files.content(path), base, data)
        if is_unshared or file.is_symlink():
            if not files.delete(path, base):
                files.set_aside(path)
            return False
        with self._vault.folder.path_locks.hold([path]):
            found = snapshot(file, math.inf)
            files.observe(path)
            if self._place_of(one) not in (None, path):
                return False
            if found is None:
                return files.write(path, data, None, one.note)
            if is_same(found.data, data) and found.data != base:
                return True
            kept, copy = Merged(data) if is_same(found.data, base) else _merged(path, base or b"", data, found.data)
            if copy is not None:
                files.keep_copy(path, copy)
            return kept == found.data or files.write(path, kept, found)
