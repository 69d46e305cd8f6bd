"""Pairing the two sides' changes to each file, and deciding its path in their merge."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from vault_memory.git.moves import Deletion, Moves, Restored, Statement
from vault_memory.git.trees import Difference, Files, Place, TreeEntry
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.vault.disk.conflict_copies import (
    Detachment,
    copy_names,
    is_attached_copy,
    is_conflict_copy,
    names_following,
    original_named_by,
)

Side = Literal["base", "theirs", "ours"]
PARENTS: tuple[Side, Side] = ("ours", "theirs")


class Version(NamedTuple):
    path: str
    entry: TreeEntry


@dataclass(eq=False)
class File:
    """A file that either side has changed, with its path and blob on each side that has it."""

    versions: dict[Side, Version]
    deleted_as: str | None = None
    """The blob that it had where it was deleted, on one side or before the base."""
    deleted_from: Place | None = None
    """Where it last was on the side that deleted it."""
    path: str | None = None
    """Its path in the merge, or None if the merge leaves it out."""

    @property
    def is_new(self) -> bool:
        return "base" not in self.versions and not self.deleted_as


class Placing:
    """Gives each changed file its path in the merge. In a clash the team's file keeps its name, being shared first."""

    def __init__(self, tree: Files, theirs: list[Difference], ours: list[Difference], whose: str) -> None:
        """`tree` is the team's, and the changes are those since the base."""
        self._whose = whose
        self.notices: list[str] = []
        self.copies: list[str] = []
        self.files: dict[File, None] = {}
        placed, arriving, revived = self._pair(theirs, ours)
        changed = {file.versions["theirs"].path for file in self.files if "theirs" in file.versions}
        self.untouched = [path for path in tree if path not in changed]
        self._taken: dict[str, str] = {}
        """The spelling of each file and folder, by its caseless path."""
        self._at: dict[str, File | None] = dict.fromkeys(self.untouched)
        for path in self.untouched:
            self._claim(path)
        for file in placed:
            self._put(file, file.versions["theirs"].path)
        for file in arriving:
            self._place(file, file.versions["ours"].path)
        for file, path in revived:
            self._place(file, path)
            self.notices.append(
                f"/{path} was deleted by a teammate but changed here, so it stays"
                if "ours" in file.versions
                else f"/{path} was deleted here but changed by a teammate, so it is back"
            )
            self.notices[-1] += "." if file.path == path else f", as /{file.path}."
        self._follow_originals()

    def _pair(
        self, theirs: list[Difference], ours: list[Difference]
    ) -> tuple[list[File], list[File], list[tuple[File, str]]]:
        """Gives the files that stay where the team has them, those that we place, and those that one side deleted."""
        pairs: dict[object, dict[Side, Difference]] = {}
        sides: dict[Side, list[Difference]] = {"theirs": theirs, "ours": ours}
        for side, changes in sides.items():
            for change in changes:
                key: object = change.old_path if change.old else Restored(change.deleted_as or "")
                is_known = change.old or (change.deleted_as and side not in pairs.get(key, ()))
                pairs.setdefault(key if is_known else (side, change.path), {})[side] = change
        placed, arriving, revived = [], [], []
        for pair in pairs.values():
            first = next(iter(pair.values()))
            versions: dict[Side, Version] = {side: Version(one.path, one.new) for side, one in pair.items() if one.new}
            file = File(versions, next((one.deleted_as for one in pair.values() if one.deleted_as), None))
            file.deleted_from = next((one.deleted_from for one in pair.values() if one.deleted_from), None)
            self.files[file] = None
            kept = list(versions.values())
            if first.old:
                versions["base"] = Version(first.old_path, first.old)
                versions |= {side: versions["base"] for side in sides if side not in pair}
            if len(kept) < len(pair):
                revived += [(file, version.path) for version in kept]
            elif "theirs" not in versions or (
                first.old and versions["theirs"].path == first.old_path != versions["ours"].path
            ):
                arriving.append(file)
            else:
                placed.append(file)
            if len(kept) == 2:
                self._point_out(pair["theirs"], pair["ours"])
        return placed, arriving, revived

    def _point_out(self, theirs: Difference, ours: Difference) -> None:
        if len({ours.old_path, ours.path, theirs.path}) == 3:
            self.notices.append(f"/{ours.path} is at /{theirs.path}, where a teammate moved it first.")
        for move, edit in ((ours, theirs), (theirs, ours)):
            if move.is_move and move.is_guessed and not edit.is_move:
                self.notices.append(
                    f"An edit to /{edit.path} went into /{move.path}, which seems to be that note under a new name."
                    " Check that it belongs there."
                )

    def _place(self, file: File, wanted: str) -> None:
        path, theirs = self._past_files(wanted), file.versions.get("theirs")
        rival = self._at.get(self._taken.get(caseless(path), ""))
        if caseless(path) not in self._taken:
            self._put(file, path)
        elif rival and rival.versions.keys() == {"theirs"} and not theirs and self._are_one(file, rival):
            if rival.versions["theirs"].entry != file.versions["ours"].entry and NotePath(path).is_note:
                self.notices.append(f"/{rival.path} is new both here and for a teammate, and now has both texts.")
            rival.versions |= file.versions
            del self.files[file]
            file.path = rival.path
        elif theirs and self._is_free(theirs.path):
            self.notices.append(f"/{theirs.path} stays where it was, since a teammate has another file at /{path}.")
            self._put(file, theirs.path)
        else:
            self._put(file, self.free_copy_name(path, detached="other note"))

    def _are_one(self, ours: File, theirs: File) -> bool:
        """Whether two files at one path are merged into one, as when two people start today's note."""
        path, entry = ours.versions["ours"]
        are_begun = ours.is_new and theirs.is_new and not is_conflict_copy(NotePath(path))
        return are_begun or entry == theirs.versions["theirs"].entry

    def _is_free(self, path: str) -> bool:
        return caseless(path) not in self._taken and self._file_above(path) is None

    def _file_above(self, path: str) -> str | None:
        names = path.split("/")
        folders = ("/".join(names[:depth]) for depth in range(1, len(names)))
        return next((folder for folder in folders if self._taken.get(caseless(folder)) in self._at), None)

    def _past_files(self, path: str) -> str:
        """Gives the path with a conflict copy's name for any of its folders that the team has as a file."""
        if (folder := self._file_above(path)) is None:
            return path
        free = next(name for name in copy_names(folder, self._whose, folder=True) if name not in self._at)
        self.copies.append(moved := free + path[len(folder) :])
        return moved

    def free_copy_name(self, path: str, *, detached: Detachment | None = None) -> str:
        """Gives a free name for a conflict copy of this path, and reserves that name."""
        names = copy_names(path, self._whose, detached=detached)
        self.copies.append(name := next(name for name in names if caseless(name) not in self._taken))
        self._claim(name)
        return name

    def _put(self, file: File, path: str) -> None:
        file.path, self._at[path] = path, file
        self._claim(path)

    def _claim(self, path: str) -> None:
        while path and (key := caseless(path)) not in self._taken:
            self._taken[key] = path
            path = path.rpartition("/")[0]

    def _follow_originals(self) -> None:
        """Names each conflict copy after its original's path in the merge, as each side's commit has it for its own."""
        ends = {(side, one.path): file.path for file in self.files for side, one in file.versions.items()}
        ends |= {(side, path): path for path in self.untouched for side in ("base", *PARENTS)}
        for file in self.files:
            if file.path and is_conflict_copy(copy := NotePath(file.path)):
                # A commit by hand leaves a copy's name as it was, so the side that gave the name tells most.
                base = file.versions.get("base")
                sides = sorted(file.versions, key=lambda side: side != "base" and file.versions[side] == base)
                named = ((side, NotePath(file.versions[side].path)) for side in sides)
                places = ((side, original_named_by(path)) for side, path in named if is_attached_copy(path))
                place = next((place for place in places if place in ends), None)
                if place and not (is_attached_copy(copy) and ends[place] == original_named_by(copy)):
                    names = names_following(copy, ends[place])
                    self._put(file, next(name for name in names if name == copy or self._is_free(name)))

    def moved_since(self, side: Side) -> dict[str, str]:
        """The path in the merge of each file that has another on that side."""
        paths = ((file.versions[side].path, file.path) for file in self.files if side in file.versions)
        return {old: new for old, new in paths if new and new != old}

    def paths_on(self, side: Side) -> list[str]:
        """Lists the paths that the changed files have on that side."""
        return [file.versions[side].path for file in self.files if side in file.versions]

    def statement(self, side: Side) -> Statement:
        """Gives the moves and deletions that the merge's message states for that parent."""
        had, kept = set(self.paths_on(side)), [file for file in self.files if file.path]
        moves: Moves = dict.fromkeys(
            had.intersection([*self.copies, *(file.path for file in kept if side not in file.versions)])
        )
        moves |= {
            str(file.path): Restored(file.deleted_as) for file in kept if file.deleted_as and side not in file.versions
        }
        deletions = {
            version.path: Deletion(file.deleted_from, file.deleted_as)
            for file in self.files
            if not file.path and (version := file.versions.get(side))
            if file.deleted_from and file.deleted_as and file.deleted_as != version.entry.blob
        }
        return Statement(moves | {new: old for old, new in self.moved_since(side).items()}, deletions)
