"""Merging our commits with the team's, in git's object store alone."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vault_memory.git.command import Git
from vault_memory.git.moves import trailers
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Files, TreeEntry, entries, read_blobs, set_entries, write_blob
from vault_memory.model.paths import NotePath
from vault_memory.notes.document import parse_document
from vault_memory.notes.links.resolve import resolver_among
from vault_memory.notes.merge.files import merge_files
from vault_memory.vault.sync.lineage import trace
from vault_memory.vault.sync.links import Relinker, relinker_onward
from vault_memory.vault.sync.placing import PARENTS, File, Placing, Side, Version


@dataclass(frozen=True)
class Merge:
    commit: str
    copies: list[str]
    notices: list[str]


def merge_commits(repository: Repository, base: str | None, ours: str, theirs: str, scratch: Path) -> Merge:
    """The team's tree with our changes applied, each to the note that it was made to."""
    git = repository.git
    before = entries(git, theirs)
    placing = Placing(before, trace(git, base, theirs), trace(git, base, ours), repository.author)
    after = _Contents(git, placing, {"ours": ours, "theirs": theirs}).merged()
    with repository.scratch_index(theirs, scratch) as index:
        left = dict.fromkeys(path for path in placing.paths_on("theirs") if path not in after)
        set_entries(index, left | {path: entry for path, entry in after.items() if before.get(path) != entry})
        tree = index.run("write-tree").text
    conflicts = "".join(f"conflict: {' '.join(copy.splitlines())}\n" for copy in placing.copies)
    stated = "\n".join([*trailers(ours, placing.statement("ours")), *trailers(theirs, placing.statement("theirs"))])
    message = "\n".join(filter(None, ["Merge the team's changes\n", conflicts, f"{stated}\n"]))
    return Merge(repository.commit(tree, [ours, theirs], message), placing.copies, placing.notices)


def _is_correction_retired(base: bytes, *sides: bytes) -> bool:
    """Whether one side has superseded a memory whose text the other has changed."""
    if b"superseded" in base or not any(b"superseded" in side for side in sides):
        return False
    old, *new = (parse_document(text.decode(errors="replace")) for text in (base, *sides))
    return any("superseded" in one.properties and other.body != old.body for one, other in (new, new[::-1]))


def _last_version(file: File) -> dict[Side, Version]:
    """For a note that stays though one side deleted it, gives that side's last text, whose edits stay too."""
    if (base := file.versions.get("base")) and file.deleted_as and NotePath(base.path).is_versioned:
        return dict.fromkeys(
            PARENTS, Version((file.deleted_from or base).path, base.entry._replace(blob=file.deleted_as))
        )
    return {}


class _Contents:
    """Each side's text has its links brought to the merge's paths first, so that they follow the other side's moves."""

    def __init__(self, git: Git, placing: Placing, tips: dict[Side, str]) -> None:
        self._git, self._placing, self._tips = git, placing, tips
        self._files = [file for file in placing.files if file.path]
        self._versions = {file: _last_version(file) | file.versions for file in self._files}
        self._after = cache(lambda: resolver_among([*placing.untouched, *(str(file.path) for file in self._files)]))
        self._relinker, self._relinker_since = cache(self._make_relinker), cache(self._make_relinker_since)

    def _make_relinker_since(self, commit: str, side: Side) -> Relinker:
        return relinker_onward(self._git, commit, self._tips[side], self._placing.moved_since(side), self._after())

    def _make_relinker(self, side: Side) -> Relinker | None:
        placing = self._placing
        if not (moved := placing.moved_since(side)):
            return None
        gone = {file.versions[side].path for file in placing.files if side in file.versions and not file.path}
        return Relinker(moved, resolver_among([*placing.untouched, *placing.paths_on(side)], gone), self._after())

    def merged(self) -> Files:
        """The changed files, and the conflict copies that they need."""
        sides = {file: self._changed_sides(file) for file in self._files}
        read = [file for file in self._files if self._is_read(file, sides[file])]
        blobs = {version.entry.blob for file in read for version in self._versions[file].values()}
        self._texts = read_blobs(self._git, blobs | {file.deleted_as for file in read if file.deleted_as})
        return {path: entry for file in self._files for path, entry in self._merged(file, sides[file]).items()}

    def _changed_sides(self, file: File) -> list[Side]:
        """Lists the sides that changed the text, the winner of a conflict last; or else the one that gave the path."""
        versions, base = self._versions[file], file.versions.get("base")
        present = sorted((side for side in PARENTS if side in versions), key=lambda side: side in file.versions)
        changed = [side for side in present if not base or versions[side].entry.blob != base.entry.blob]
        return changed or [max(present, key=lambda side: versions[side].path == file.path)]

    def _is_read(self, file: File, sides: list[Side]) -> bool:
        if not all(version.entry.is_file for version in file.versions.values()):
            return False
        is_versioned = NotePath(str(file.path)).is_versioned
        blobs = {self._versions[file][side].entry.blob for side in sides}
        return len(blobs) > 1 or (is_versioned and any(self._relinker_for(file, side) for side in sides))

    def _relinker_for(self, file: File, side: Side) -> Relinker | None:
        if side not in file.versions and file.deleted_from:
            return self._relinker_since(file.deleted_from.commit, side)
        return self._relinker(side if side in file.versions else "base")

    def _merged(self, file: File, sides: list[Side]) -> Files:
        path, versions = str(file.path), self._versions[file]
        base, ours, theirs = (
            version.entry.mode if (version := versions.get(side)) else None for side in ("base", *PARENTS)
        )
        mode, first = str(ours if theirs is None or (ours and base == theirs) else theirs), versions[sides[-1]].entry
        if not self._is_read(file, sides):
            other = versions[sides[0]].entry
            if other.blob == first.blob:
                return {path: TreeEntry(mode, first.blob)}
            return {path: first, self._placing.free_copy_name(path): other}
        kept, copy = self._text(file, sides[-1]), None
        if len(sides) > 1:
            common = self._text(file, "base") if base else self._texts.get(file.deleted_as or "", b"")
            mine = self._text(file, sides[0])
            if _is_correction_retired(common, kept, mine):
                notice = (
                    f"The memory /{path} was corrected by one person and updated by another. Only the update holds."
                )
                self._placing.notices.append(notice)
            kept, copy = merge_files(path, common, kept, mine)
        merged = {path: TreeEntry(mode, first.blob if kept == self._texts[first.blob] else write_blob(self._git, kept))}
        if copy is not None:
            merged[self._placing.free_copy_name(path)] = TreeEntry(mode, write_blob(self._git, copy))
        return merged

    def _text(self, file: File, side: Side) -> bytes:
        (path, entry), relinked = self._versions[file][side], self._relinker_for(file, side)
        return relinked(self._texts[entry.blob], path) if relinked else self._texts[entry.blob]
