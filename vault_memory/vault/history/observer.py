"""Recording in history what other programs have done to the files."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from vault_memory.config.places import TRASH
from vault_memory.errors import VaultError
from vault_memory.model.paths import NotePath, has_control_characters, is_hidden
from vault_memory.system.file_times import change_time
from vault_memory.vault.disk.files import Snapshot, text_snapshot
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.disk.listings import Listings
from vault_memory.vault.history.history import EXTERNAL, Head, History
from vault_memory.vault.history.identity import Absence, Arrival, Candidate, recognise
from vault_memory.vault.history.journal import Writer, new_change_id
from vault_memory.vault.history.outside_moves import shared_changes
from vault_memory.vault.history.sessions import is_session

_SAVE_GAP, _LATELY = 2, 30
"""Seconds within which a file that comes back was only being saved, and one that turns up alike was renamed."""
_MOST_COMPARED, _MOST_TWINS, _NEIGHBOURS = 200, 8, 4
_FIRST_SCAN = "first scan"
"""History remembers under this name when it had first seen every file."""
_COARSEST_CLOCK = 2

Sightings = dict[NotePath, Snapshot | None]
"""What is at each path. None is a file that is known not to be there."""


def outside_writer() -> Writer:
    return Writer(EXTERNAL, change=new_change_id())


class _Unsettled:
    """Paths on which history and the disk may differ."""

    def __init__(self) -> None:
        self._by_name: defaultdict[str, set[NotePath]] = defaultdict(set)
        self._count = 0

    def add(self, path: NotePath) -> None:
        self._count += path not in self._by_name[path.name]
        self._by_name[path.name].add(path)

    def discard(self, path: NotePath) -> None:
        if path in (paths := self._by_name.get(path.name, set())):
            paths.remove(path)
            self._count -= 1
            if not paths:
                del self._by_name[path.name]

    def to_compare(self, others: Iterable[NotePath]) -> list[NotePath]:
        """Gives all the paths, or, if comparing those would take long, only those named like one of `others`."""
        names = list(self._by_name) if self._count <= _MOST_COMPARED else {path.name for path in others}
        return list(islice((path for name in names for path in self._by_name.get(name, ())), _MOST_COMPARED))


class Observer:
    """Brings history up to date with what is on the disk. Its callers hold the disk lock, unless a method says not."""

    def __init__(self, folder: VaultFolder, history: History) -> None:
        self._folder, self.history, self._listings = folder, history, Listings(folder)
        self._vanished, self._appeared = _Unsettled(), _Unsettled()
        """The notes that history has and the listings lack, and the other way round."""
        self.record_our_own: Callable[[], None] = lambda: None
        """The committer's way to tell history what it still owes, so that this is not taken for another program's."""

    def observe(self, path: NotePath, found: Snapshot | None) -> Head | None:
        """Brings history up to date with one path, and gives the note that is there."""
        return self.observe_all({path: found})[path]

    def look_at(self, path: NotePath) -> Head | None:
        """As `observe`, but it reads the file itself. What cannot be read stays as history has it."""
        return self.observe(path, seen[path]) if (seen := self._read(path)) else self.history.present(path)

    def look_for(self, note: int | None) -> Head | None:
        """Gives a note as the disk has it now, whether another program has moved or deleted it. It takes the lock."""
        with self._folder.disk_lock:
            if head := self.history.head_by_id(note):
                self.look_at(NotePath(head.file))
            return head and self.history.head_by_id(note)

    def observe_all(self, sightings: Mapping[NotePath, Snapshot | None]) -> dict[NotePath, Head | None]:
        """As `observe`, for several paths together, and any others that their files have come from or gone to."""
        heads = {path: self.history.present(path) for path in sightings}
        if changed := {path: found for path, found in sightings.items() if not _is_current(heads[path], found)}:
            self.record_our_own()
            self._record(dict(changed))
            heads |= {path: self.history.present(path) for path in changed}
        return heads

    def _record(self, seen: Sightings) -> None:
        history = self.history
        with history.database.transaction():
            candidates = self._candidates(seen)
            files = {path: found for path, found in seen.items() if found}
            arrivals = {path: Arrival(found.data, found.digest, found.file_id) for path, found in files.items()}
            notes = recognise(arrivals, candidates, lambda head: history.content(head.digest), self._neighbours)
            found_again = {head.id for head in notes.values()}
            for head, absence in candidates:
                if head.state == "present" and head.id not in found_again and head.file in seen:
                    history.remove(head, outside_writer(), "trashed" if absence == "trashed" else "gone")
            moves = {path: head for path, head in notes.items() if head.file != path}
            shared = shared_changes(history, moves, self._is_gone)
            for path, found in files.items():
                if (note := notes.get(path)) and note.id in shared:
                    # An edit that came with such a move is a change of its own.
                    mover = Writer(EXTERNAL, change=shared[note.id])
                    note = history.place(note._replace(file_id=found.file_id), path, mover)
                # Finding what was already there is no change, so it has no id by which to undo it.
                by = Writer(EXTERNAL) if note is None and self._was_always_there(path, found) else outside_writer()
                at = min(found.stat.st_mtime, time.time())
                history.record(note, path, found.data, by, file_id=found.file_id, at=at)
        for file in (*seen, *(head.file for head in notes.values())):
            self._vanished.discard(NotePath(file))
            self._appeared.discard(NotePath(file))

    def _is_gone(self, folder: str) -> bool:
        with suppress(OSError, VaultError):
            return self._folder.kind_at(folder) is None
        return False

    def end_first_scan(self) -> None:
        """Has history know that every file has been seen once. This alone needs no lock."""
        with suppress(sqlite3.Error):
            if self.history.recall(_FIRST_SCAN) is None:
                self.history.remember(_FIRST_SCAN, str(time.time()))

    def _was_always_there(self, path: NotePath, found: Snapshot) -> bool:
        """An older file may turn up after the first scan too, as when its folder was excluded or could not be read."""
        ended = self.history.recall(_FIRST_SCAN)
        return ended is None or self._changed(path, found) < float(ended) - _COARSEST_CLOCK

    def _changed(self, path: NotePath, found: Snapshot) -> float:
        return change_time(f"{self._folder.root}/{path}", found.stat)

    def _read(self, path: NotePath) -> Sightings:
        """Gives what is at one path, or nothing if the file cannot be read or history does not keep its kind."""
        with suppress(OSError, VaultError):
            if self._folder.kind_at(path) != "file":
                return {path: None}
            if path.is_versioned and (found := text_snapshot(self._folder.root / path)):
                return {} if is_session(path, found.data) else {path: found}
        return {}

    def _candidates(self, seen: Sightings) -> list[Candidate]:
        """The notes that the files may be. It adds to `seen` the other paths that have to be settled with them."""
        known: dict[int, Candidate] = {}
        waiting, listed = list(seen), False
        while waiting:
            found = seen[path := waiting.pop()]
            others = list(self._suspects(path, found)) if found else []
            holder = self.history.present(path)
            absence: Absence | None = None
            is_elsewhere = holder and holder.file_id and holder.file_id not in _file_ids(seen)
            if holder and holder.file_id and is_elsewhere:
                self._refresh(self._changed(path, found) if found else 0 if listed else time.time())
                listed |= not found
                place = self._listings.place_of(holder.file_id)
                if place and place.startswith(f"{TRASH}/"):
                    absence = "trashed"
                elif place and not self._folder.exclusions.ignores(place):
                    waiting += self._add(seen, place)
                else:
                    waiting += self._add_newcomers(seen, path)
            elif holder and not holder.file_id and not (found and found.digest == holder.digest):
                self._refresh(self._changed(path, found) if found else time.time())
                waiting += self._add_newcomers(seen, path)
            if holder:
                known[holder.id] = Candidate(holder, absence or ("replaced" if found else "missing"))
            for head in others:
                if head.state == "present":
                    waiting += self._add(seen, NotePath(head.file))
                else:
                    known[head.id] = Candidate(head, _absence_of(head))
        return [*known.values(), *(one for one in self._lately_gone(seen, known.values()) if one.head.id not in known)]

    def _add(self, seen: Sightings, path: NotePath) -> list[NotePath]:
        """Gives the path if it is new to `seen`, and history is out of date about it."""
        for found in self._read(path).values() if path not in seen else ():
            if not _is_current(self.history.present(path), found):
                seen[path] = found
                return [path]
        return []

    def _add_newcomers(self, seen: Sightings, path: NotePath) -> list[NotePath]:
        """As `_add`, for the new files of which one may be the note that was at `path`, renamed and rewritten."""
        added = []
        for other in self._appeared.to_compare([path]):
            self._appeared.discard(other)
            # An empty one may be about to be filled.
            if other not in seen and (found := self._read(other).get(other)) and found.data:
                added += self._add(seen, other)
        return added

    def _suspects(self, path: NotePath, found: Snapshot) -> Iterator[Head]:
        """The notes that had this very file, these bytes or this path."""
        history = self.history
        if same := history.head_by_file_id(found.file_id):
            yield same
            if same.file == path:
                return
        yield from history.heads("digest = ? AND state = 'gone' LIMIT ?", found.digest, _MOST_COMPARED)
        yield from history.heads("digest = ? AND state = 'present' LIMIT ?", found.digest, _MOST_TWINS)
        yield from history.deleted_from(path)[:_MOST_TWINS]

    def _lately_gone(self, seen: Sightings, known: Iterable[Candidate]) -> Iterator[Candidate]:
        """Finds the notes that may have been renamed and rewritten at once, for files that nothing else explains."""
        accounted = {mark for one in known for mark in (one.head.file_id, one.head.digest) if mark}
        strangers = {
            p: found for p, found in seen.items() if found and accounted.isdisjoint((found.file_id, found.digest))
        }
        if not strangers:
            return
        self._refresh(max(self._changed(path, found) for path, found in strangers.items()))
        for file in self._vanished.to_compare(strangers):
            if (head := self.history.present(file)) and self._read(file) == {file: None}:
                yield Candidate(head, "missing")
            else:
                self._vanished.discard(file)
        lately = "state = 'gone' AND changed > ? ORDER BY changed DESC LIMIT ?"
        for head in self.history.heads(lately, time.time() - _LATELY, _MOST_COMPARED):
            yield Candidate(head, _absence_of(head))

    def _refresh(self, since: float) -> None:
        is_first, (gone, come) = self._listings.is_new, self._listings.refresh(since)
        gone, come = ({f for f in files if _may_be_note(NotePath(f))} for files in (gone, come))
        known = set(self.history.present_files()) if is_first else set(filter(self.history.present, gone | come))
        for file in known - come if is_first else known & gone:
            self._vanished.add(NotePath(file))
        for file in (new := come - known) - self._folder.exclusions.ignored_among(new):
            self._appeared.add(NotePath(file))

    def _neighbours(self, head: Head) -> list[bytes]:
        """Gives the texts of the notes next to this one by name, which most likely come from the same template."""
        nearest = "state = 'present' AND file {} ? AND digest != ? ORDER BY file {} LIMIT ?"
        sides = (nearest.format(*side) for side in (("<", "DESC"), (">", "ASC")))
        heads = (one for side in sides for one in self.history.heads(side, head.file, head.digest, _NEIGHBOURS))
        return [self.history.content(one.digest) for one in heads]


def _may_be_note(path: NotePath) -> bool:
    return path.is_versioned and not is_hidden(path) and not has_control_characters(path)


def _is_current(head: Head | None, found: Snapshot | None) -> bool:
    if head is None or found is None:
        return head is None and found is None
    return (head.digest, head.file_id) == (found.digest, found.file_id)


def _file_ids(seen: Sightings) -> set[str | None]:
    return {found.file_id for found in seen.values() if found}


def _absence_of(head: Head) -> Absence:
    if head.state == "trashed":
        return "trashed"
    age = abs(time.time() - head.changed)
    return "missing" if age < _SAVE_GAP else "lately" if age < _LATELY else "earlier"
