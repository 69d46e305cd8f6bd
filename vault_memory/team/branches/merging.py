"""Folding a branch into its parent, by the rules of sync. The parent's owner makes every change there.

A file leaves the branch, for its trash, only once the parent has it. So a merge that was cut short can be run again.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from vault_memory.errors import Conflict, InvalidArgument, Unavailable, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.notes.merge.files import merge_files
from vault_memory.team.branches.origin import Note, Origin
from vault_memory.vault.changes import trash
from vault_memory.vault.changes.change import change
from vault_memory.vault.disk import files
from vault_memory.vault.disk.conflict_copies import copy_names
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.history.inheritance import drop_heirloom, heirlooms
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.sessions import is_session
from vault_memory.vault.reading.family import Family
from vault_memory.vault.reading.parents import origin_of
from vault_memory.vault.vault import Vault


@dataclass
class Report:
    parent: str
    changes: list[tuple[NotePath, str]] = field(default_factory=list)
    """Each changed file, with what happened to it in the parent."""
    conflicts: list[tuple[NotePath, NotePath]] = field(default_factory=list)
    """Each file that is in conflict, with the path of its conflict copy."""
    left: list[NotePath] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Taken:
    """A note that the branch took over, with its present path on each side. None means that the side has deleted it."""

    path: NotePath
    base: bytes
    ours: NotePath | None
    theirs: NotePath | None
    is_untouched: bool
    """Whether the parent's note was unchanged when the merge began."""


def merge_branch(vault: Vault, caller: Caller) -> Report:
    with vault.kept(Report, threading.Lock), vault.move_lock:
        if (parent := origin_of(vault, caller)) is None:
            raise InvalidArgument("This vault is no branch. Give the branch's folder; `branch list` shows them.")
        # It looks at every file, so that what an editor has just moved there is known.
        parent.ask("memory_doctor", {})
        if not vault.indexer.catch_up_with_disk():
            raise Unavailable("The branch is still being indexed, so nothing was merged. Retry then.")
        report = _Merge(vault, caller, Origin(parent), Family.load(vault.checkout.data).branched or 0).run()
        if not report.left:
            with Family.changing(vault.checkout.data) as family:
                family.branched = time.time()
        return report


class _Merge:
    def __init__(self, vault: Vault, caller: Caller, origin: Origin, since: float) -> None:
        self._vault, self._caller, self._origin, self._since = vault, caller, origin, since
        self._report = Report(origin.name)

    def run(self) -> Report:
        """Merges the branch.

        Deletions come first, since they free paths for moves. Texts go in last, since their links expect the notes at
        their new paths.
        """
        taken = [self._located(*one) for one in heirlooms(self._vault.history)]
        for one in taken:
            if one.ours is None:
                self._delete(one)
        self._move([one for one in taken if one.theirs == one.path and one.ours not in (None, one.path)])
        for one in taken:
            if one.ours:
                self._settle(one, one.ours)
        settled, vacated = {one.ours for one in taken}, {one.path for one in taken}
        for path in map(NotePath, sorted(self._vault.catalog.signatures("").keys() - settled)):
            with self._folding(path) as ours:
                if ours is not None and path.is_note:
                    theirs = self._origin.note(path)
                    base = self._ancestor(path, ours) if theirs and path not in vacated else None
                    self._fold_note(path, path, base, theirs, ours)
                elif ours is not None:
                    self._fold_other(path, ours)
        return self._report

    def _ancestor(self, path: NotePath, ours: bytes) -> bytes | None:
        """Returns the merge base of a note that was not taken over.

        It has one only if it can be a person's copy of the parent's note.
        """
        if not ours.strip() or (theirs := self._origin.text_as_of(path, self._since)) is None:
            return None
        history = self._vault.history
        changes = history.changes_of(head) if (head := history.head(path)) else []
        arrival = next((change for change in changes if change.action in ("created", "moved", "inherited")), None)
        is_own = arrival and arrival.action != "inherited" and (arrival.action, arrival.source) != ("created", EXTERNAL)
        # However it came to this path, a note that once had the parent's very text descends from it.
        return theirs if not is_own or files.digest_of(theirs) in {change.digest for change in changes} else None

    def _located(self, path: NotePath, note: int | None, version: int, base: bytes) -> _Taken:
        head = self._vault.history.head_by_id(note)
        ours = NotePath(head.file) if head and head.state == "present" else None
        theirs = self._origin.place_of(path, version, base)
        now = self._origin.note(theirs) if theirs else None
        return _Taken(path, base, ours, theirs, now is not None and now.data == base)

    def _move(self, waiting: list[_Taken]) -> None:
        """Makes the branch's moves in the parent, in rounds, since one move may free the path for another."""
        while arrived := [one for one in waiting if one.ours and self._origin.move(one.path, one.ours)]:
            for one in arrived:
                one.theirs = one.ours
                waiting.remove(one)
                self._report.changes.append((NotePath(one.ours or ""), "moved"))

    def _delete(self, one: _Taken) -> None:
        with self._attempt(one.path):
            if one.theirs and self._origin.delete(one.theirs, one.base):
                self._report.changes.append((one.theirs, "deleted"))
            elif one.theirs:
                self._report.warnings.append(f"{one.theirs.wire} was deleted here but changed there, so it stays.")
            drop_heirloom(self._vault.history, one.path)

    def _settle(self, one: _Taken, path: NotePath) -> None:
        warnings = self._report.warnings
        with self._folding(path, one.path) as ours:
            if ours is not None and one.theirs:
                theirs = self._origin.note(one.theirs)
                self._fold_note(path, one.theirs, one.base, theirs, ours, is_untouched=one.is_untouched)
                if one.theirs != path:
                    cause = "the parent moved it" if one.theirs != one.path else "the parent cannot give it that path"
                    warnings.append(f"{path.wire} went into {one.theirs.wire}, since {cause}.")
            elif ours is not None and (ours, path) != (one.base, one.path):
                self._add(path, ours)
                warnings.append(f"{one.path.wire} was deleted in the parent but changed here, so it is back.")

    @contextmanager
    def _attempt(self, path: NotePath) -> Iterator[None]:
        try:
            with files.reported_for(path.wire):
                yield
        except VaultError as error:
            self._report.left.append(path)
            self._report.warnings.append(f"{path.wire} was left in the branch. {error.message}")

    @contextmanager
    def _folding(self, path: NotePath, taken_at: NotePath | None = None) -> Iterator[bytes | None]:
        """Gives the file's bytes, or None if it stays. Unless the block fails, the file then leaves the branch."""
        vault, ours = self._vault, None
        with self._attempt(path):
            found = files.snapshot(vault.root / path)
            ours = found.data if found and not is_session(path, found.data) else None
        with self._attempt(path):
            yield ours
            with vault.folder.path_locks.hold([path]):
                if ours is None:
                    return
                if (now := files.snapshot(vault.root / path)) and now.data != ours:
                    raise Conflict("It was changed during the merge. Merge again.")
                # Killed in between, the branch has a plain copy. The other way round it would seem to have deleted it.
                if taken_at:
                    drop_heirloom(vault.history, taken_at)
                change(vault, Writer(self._caller.agent), lambda draft: trash.trash(draft, path))

    def _fold_note(
        self,
        path: NotePath,
        place: NotePath,
        base: bytes | None,
        theirs: Note | None,
        ours: bytes,
        *,
        is_untouched: bool = False,
    ) -> None:
        """Merges the branch's note into `theirs`, the parent's note at `place`."""
        files.decode(ours)
        if theirs is None:
            self._add(path, ours)
            return
        kept, copy = merge_files(place, base or b"", theirs.data, ours)
        if copy is not None and is_untouched:
            # All that the parent changed is the links that this merge's own moves rewrote.
            kept = copy
        elif copy is not None:
            self._add_copy(place, copy)
        if kept != theirs.data:
            self._origin.save(place, kept, theirs.version)
            self._report.changes.append((place, "updated"))

    def _add(self, path: NotePath, ours: bytes) -> None:
        if (other := self._origin.note(path)) is None:
            self._origin.save(path, ours, 0)
            self._report.changes.append((path, "created"))
        elif other.data != ours:
            self._add_copy(path, ours)

    def _add_copy(self, path: NotePath, data: bytes) -> None:
        name = next(name for name in copy_names(path, self._vault.root.name) if self._origin.note(name) is None)
        self._origin.save(name, data, 0)
        self._report.conflicts.append((path, name))

    def _fold_other(self, path: NotePath, ours: bytes) -> None:
        """Gives the parent a file that is no note.

        A branch inherits no such file, so one that differs is a conflict.
        """
        if (theirs := self._origin.file(path)) is None:
            self._report.changes.append((self._origin.attach(path, ours), "created"))
        elif theirs != ours:
            copy = self._origin.attach(next(copy_names(path, self._vault.root.name)), ours)
            self._report.conflicts.append((path, copy))
