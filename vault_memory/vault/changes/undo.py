"""Taking changes back. An undo is a new change set, drafted from the journal and history, so it can be undone too."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count

from vault_memory.errors import Conflict, InvalidPath
from vault_memory.model.paths import NotePath
from vault_memory.model.text import counted
from vault_memory.model.times import iso
from vault_memory.vault.changes.draft import Draft, File
from vault_memory.vault.changes.heading_links import follow_headings, renamed_headings
from vault_memory.vault.changes.move import movable_files
from vault_memory.vault.changes.protected import require_changeable
from vault_memory.vault.changes.relinking import links_of
from vault_memory.vault.changes.returning_links import follow_missed_moves
from vault_memory.vault.changes.reversal import Event, Goal, Irreversible, State, reverse
from vault_memory.vault.changes.timelines import attachment_events, note_events
from vault_memory.vault.changes.trash import in_trash, restore, trash
from vault_memory.vault.changes.undo_links import UndoLinks
from vault_memory.vault.disk import files
from vault_memory.vault.history.folders import folders_of
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.history.journal import Entry

_MOST_NAMED, _MOST_LISTED = 5, 100


@dataclass(eq=False)
class _Subject:
    """A note or an attachment that is to change."""

    id: int
    now: State
    file: File | None
    goal: Goal

    @property
    def differs(self) -> bool:
        now, goal = self.now, self.goal
        if not (now.is_present and goal.is_present):
            return now.is_present != goal.is_present
        return now.path != goal.path or (goal.data is not None and files.digest_of(goal.data) != now.digest)


def undo(draft: Draft, entries: Sequence[Entry], is_left: Callable[[str], bool], warnings: list[str]) -> None:
    """Drafts the steps that take back these entries of the journal, which are oldest first, and keep all others.

    Files at paths for which `is_left` holds stay as they are. The caller holds the vault's move lock.
    """
    _Undo(draft, entries, is_left, warnings).run()


class _Undo:
    def __init__(
        self, draft: Draft, entries: Sequence[Entry], is_left: Callable[[str], bool], warnings: list[str]
    ) -> None:
        self._draft, self._vault, self._history = draft, draft.vault, draft.vault.whole.history
        self._entries, self._is_left, self._warnings = entries, is_left, warnings
        self._has_moves = any(entry.action == "moved" for entry in entries)
        self._conflicts: dict[NotePath, str] = {}
        self._conflicting_notes: dict[NotePath, int] = {}
        self._left: dict[int, NotePath] = {}
        """Where each file is that stays as it is."""
        self._changes = dict.fromkeys(entry.change for entry in reversed(entries) if entry.change)
        self._folders = [folder for change in self._changes for folder in folders_of(self._history, change)]

    def run(self) -> None:
        if self._has_moves:
            # The links must be known before any file moves.
            links_of(self._draft)
        by_note: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            if entry.note:
                by_note[entry.note].append(entry)
        subjects = list(filter(None, (self._subject(note, own) for note, own in by_note.items())))
        for one in subjects:
            if one.file and not one.goal.is_present:
                trash(self._draft, one.file.path)
        staying = [one for one in subjects if one.goal.is_present]
        self._move_folders_back(subjects)
        self._move_back({one.file: one.goal.path for one in staying if one.file})
        for one in (returning := [one for one in staying if not one.file]):
            one.file = self._bring_back(one)
        self._require_no_conflicts(subjects)
        texts = {one.file: one.goal.data for one in staying if one.file and one.goal.data is not None}
        undone_texts = {file: file.data for file in texts if file.path.is_note}
        links = UndoLinks(self._draft, self._entries, self._left) if self._has_moves else None
        for file, data in (texts | (links.mended(texts, self._is_left, self._warnings) if links else {})).items():
            if data != file.data:
                if file in texts:
                    require_changeable(self._vault, file.path, (file.data or b"").decode(), data.decode())
                with files.reported_for(file.path.wire):
                    self._draft.put(file.path, data, mends_links=file not in texts)
        self._follow_headings(undone_texts, texts)
        # Where files move back, their links have been seen to.
        for one in () if links else returning:
            if one.file and one.file.digest == one.now.digest and (head := self._history.head_by_id(one.id)):
                follow_missed_moves(self._draft, one.file, head, self._warnings)
        made = [folder for folder, previous in self._folders if previous is None and self._vault.access.sees(folder)]
        for change in self._changes:
            # What a failing disk has held up of it must not follow later.
            self._draft.afterwards[change] = partial(self._vault.committer.plans.drop_change, change)
        if self._draft.steps:
            for folder in sorted(set(made), reverse=True):
                self._draft.remove_empty_folder(NotePath(folder))

    def _follow_headings(self, undone_texts: dict[File, bytes | None], texts: Collection[File]) -> None:
        """A heading that gets its name back takes along the links that the caller cannot see, and those typed since."""

        def may_follow(file: File) -> bool:
            last = self._history.changes_of(file.head)[:1] if file.head else []
            is_later = any((change.entry or 0) >= self._entries[0].number for change in last)
            return is_later and file not in texts and not self._is_left(file.path)

        for file, undone in undone_texts.items():
            if undone and file.data and (change := renamed_headings(undone, file.data)):
                follow_headings(self._draft, file, change, self._warnings, may_follow)

    def _subject(self, note: int, own: list[Entry]) -> _Subject | None:
        paths = [NotePath(path) for entry in own for path in (entry.previous_file, entry.file) if path]
        try:
            events, now, file = self._note(note) if note > 0 else self._attachment(note)
            paths += [now.path] if now and self._vault.access.sees(now.path) else []
            if list(filter(self._is_left, paths)):
                self._left[note] = paths[-1]
                return None
            undone = {entry.number for entry in own}
            if now is None:
                if own[0].action == "created":
                    return None
                raise Irreversible("has been erased, with its history")
            self._require_known(events, undone, now)
            content = cache(self._history.content) if note > 0 else None
            return _Subject(note, now, file, reverse(events, undone, now, content, after_moves=self._has_moves))
        except Irreversible as reason:
            if self._is_left(paths[-1]):
                self._left[note] = paths[-1]
            else:
                self._conflicts[paths[-1]], self._conflicting_notes[paths[-1]] = str(reason), note
            return None

    def _note(self, note: int) -> tuple[list[Event], State | None, File | None]:
        history = self._history
        if (head := self._vault.observer.look_for(note)) is None:
            return [], None, None
        path, file = NotePath(head.file), None
        if head.state == "present" and self._vault.access.sees(path):
            file = self._draft.file(path)
            if file is None or self._draft.read(file).fault or file.head is None or file.head.id != note:
                raise Irreversible("cannot be read as it is now")
            head = file.head
        return note_events(history, head), State(path, head.digest, head.state == "present"), file

    def _attachment(self, note: int) -> tuple[list[Event], State | None, File | None]:
        if not (events := attachment_events(self._history.journal, note)):
            return [], None, None
        now = events[-1].after
        file = self._draft.file(now.path) if now.is_present and self._vault.access.sees(now.path) else None
        # Another program's changes to an attachment are not in the journal.
        if file is None or self._history.journal.attachment_at(now.path) != note:
            return events, now._replace(is_present=False), None
        found = files.snapshot(self._vault.root / now.path, math.inf) if now.digest else None
        return events, now._replace(digest=found.digest if found else None), file

    def _require_known(self, events: list[Event], undone: Collection[int], now: State) -> None:
        """Raises Irreversible if history lacks a state that the undo needs, or the caller may not see it."""
        own = [event for event in events if event.entry in undone]
        states = [now, *(state for event in own for state in (event.before, event.after) if state)]
        if len(own) < len(undone):
            raise Irreversible("is not in history as it was before, since history.keep_days or an erase took that")
        if not all(self._vault.access.sees(state.path) for state in states):
            raise Irreversible("has been where this token cannot see it")

    def _move_folders_back(self, subjects: list[_Subject]) -> None:
        """A folder goes back whole, with its hidden files and with what others have added to it."""
        draft, sees = self._draft, self._vault.access.sees
        wanted = {previous for _, previous in self._folders}
        for folder, previous in self._folders:
            if previous is None and folder in wanted and sees(folder):
                draft.remove_empty_folder(NotePath(folder))
            if previous is None or not (sees(folder) and sees(previous)):
                continue
            if draft.is_folder(folder) and not draft.exists(previous) and self._may_go_whole(folder, subjects):
                movable_files(draft, NotePath(folder))
                draft.require_creatable(NotePath(previous), renaming=folder, portable=False)
                draft.move(NotePath(folder), NotePath(previous))

    def _may_go_whole(self, folder: str, subjects: list[_Subject]) -> bool:
        """Whether a folder can move back whole: nothing in it is to stay, and no other folder has taken its name."""
        inside = self._draft.files_in(folder)
        is_same = not inside or any(one.file and one.file.path.startswith(f"{folder}/") for one in subjects)
        is_left = any(path.startswith(f"{folder}/") for path in self._left.values())
        return is_same and not is_left and not any(self._is_left(file.path) for file in inside)

    def _move_back(self, goals: dict[File, NotePath]) -> None:
        draft = self._draft
        waiting = {file: path for file, path in goals.items() if file.path != path}
        for first in list(waiting):
            chain = [first] if first in waiting else []
            while chain and (holder := draft.file(waiting[chain[-1]])) in waiting:
                assert holder
                if holder in chain:
                    # Notes that were swapped stand in each other's way.
                    stem, extension = posixpath.splitext(holder.path)
                    names = (NotePath(f"{stem} (undoing {number}){extension}") for number in count(1))
                    draft.move(holder.path, next(name for name in names if not draft.exists(name)))
                    break
                chain.append(holder)
            for file in reversed(chain):
                if self._is_free(path := waiting.pop(file), renaming=file.path):
                    movable_files(draft, file.path)
                    draft.move(file.path, path)

    def _is_free(self, path: NotePath, renaming: str = "") -> bool:
        try:
            if not self._draft.exists(path):
                self._draft.require_creatable(path, renaming=renaming, portable=False)
                return True
        except InvalidPath:
            pass
        self._conflicts[path] = "is taken by another file now"
        return False

    def _bring_back(self, one: _Subject) -> File | None:
        draft, path = self._draft, one.goal.path
        if not self._is_free(path):
            return None
        if item := next((item for item in in_trash(draft) if item.note == one.id), None):
            restore(draft, item, path)
            # What was typed into it in the trash stays.
            if (file := draft.file(path)) and file.digest != one.now.digest:
                one.goal = one.goal._replace(data=None)
            return file
        if one.goal.data is None:
            self._conflicts[path] = "is no longer in the trash"
            return None
        require_changeable(self._vault, path, None, one.goal.data.decode())
        return draft.put(path, one.goal.data, note=one.id, action="restored")

    def _require_no_conflicts(self, subjects: list[_Subject]) -> None:
        if not (total := len(self._conflicts)):
            return
        listed, named = [], []
        for path, reason in sorted(self._conflicts.items())[:_MOST_LISTED]:
            listed.append({"path": path.wire, "reason": f"It {reason}."})
            named.append(f"{path.wire} {reason}")
            if last := self._later_change(path):
                listed[-1] |= {"changedBy": last.agent, "changedAt": (at := iso(last.at / 1000))}
                named[-1] += f" (last by {'another program' if last.agent == EXTERNAL else last.agent}, at {at[:19]}Z)"
        named[_MOST_NAMED:] = [f"and so on, in {counted(total, 'note')}"] * (total > _MOST_NAMED)
        rest = sum(one.differs and one.goal.path not in self._conflicts for one in subjects)
        step = "To undo the rest, leave that out with exclude." if rest else "There is nothing else to undo."
        raise Conflict(
            f"Nothing was undone: {'; '.join(named)}. {step}",
            path=listed[0]["path"],
            details={"conflicts": listed, "total": total, "rest": rest},
        )

    def _later_change(self, path: NotePath) -> Entry | None:
        """Finds the last change that the caller can see to the file in conflict, unless it is one of those undone."""
        condition = "file = ?1 AND number > ?2 AND (?3 IS NULL OR note = ?3)"
        values = (path, self._entries[0].number, self._conflicting_notes.get(path))
        found = self._vault.history.journal.entries(condition, *values, limit=1, newest_first=True)
        return next((entry for entry in found if entry.change not in self._changes), None)
