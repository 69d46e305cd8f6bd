"""Deciding which known note each file is, when another program has changed the files. It reads and changes nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.files import digest_of
from vault_memory.vault.history.history import EXTERNAL, Head

_RECORD_ID = re.compile(rb"^id: ((?:mem|episode):\S+)", re.MULTILINE)
_WORD = re.compile(r"\w+")
_COMPARED_BYTES = 20_000
_ALIKE, _MUCH_ALIKE = 0.5, 0.7
"""A note whose path still holds a file must be much like another to be taken for that, since few such have moved."""
_STUB = 20
"""A note with fewer words and pairs of words may well be filled with another's text."""
_MOST_PAIRS = 200**2
"""Past this many pairs of files, only files of one name are compared."""
_EMPTY = digest_of(b"")

Absence = Literal["replaced", "missing", "lately", "earlier", "trashed"]
"""Another file is at the note's path; its file went at once or unnoticed; it went lately; earlier; or to the trash."""


class Arrival(NamedTuple):
    """A file that history does not have as it now is."""

    data: bytes
    digest: bytes
    file_id: str | None = None


class Candidate(NamedTuple):
    """A note that is not as history last saw it."""

    head: Head
    absence: Absence


def recognise(
    arrivals: Mapping[NotePath, Arrival],
    candidates: Sequence[Candidate],
    text_of: Callable[[Head], bytes],
    neighbours_of: Callable[[Head], Iterable[bytes]] = lambda _: (),
) -> dict[NotePath, Head]:
    """The note that each file is. A file that is left out is a new note.

    The evidence counts in this order: the file's identity on the disk, its bytes, the likeness of its text, its path.
    `neighbours_of` gives the texts of other notes in a note's folder. What they share with it is a template's.
    """
    matching = _Matching(arrivals, candidates, text_of, neighbours_of)
    matching.at_own_path(lambda arrival, one: bool(arrival.file_id) and arrival.file_id == one.head.file_id)
    matching.by_file_id()
    matching.at_own_path(lambda arrival, one: arrival.digest == one.head.digest != _EMPTY)
    matching.by_bytes()
    matching.at_own_path(matching.is_edit_of)
    matching.by_likeness()
    # Editors save by renaming a new file over the old one, and git removes a file before it writes it.
    matching.at_own_path(lambda _, one: one.absence in ("replaced", "missing"))
    return matching.found


def _is_alike(old: bytes, new: bytes) -> bool:
    """Whether the new text can be taken for an edit of the old."""
    return _likeness(_features(old), _features(new)) >= _ALIKE


def _record_id(data: bytes) -> bytes | None:
    """Two versions of a memory are much alike, and only their ids tell that they are two notes."""
    found = _RECORD_ID.search(data, 0, _COMPARED_BYTES)
    return found[1] if found else None


def _features(data: bytes) -> frozenset[int]:
    return _features_of_start(data[:_COMPARED_BYTES])


@lru_cache(64)
def _features_of_start(data: bytes) -> frozenset[int]:
    """Gives a text's words and pairs of words. Two long texts in one language do not share pairs by chance."""
    words = _WORD.findall(data.decode(errors="replace").casefold())
    return frozenset(map(hash, (*words, *pairwise(words))))


def _likeness(old: frozenset[int], new: frozenset[int]) -> float:
    """What was taken out counts more than what was added, since notes mostly grow."""
    kept = len(old & new)
    return kept / (kept + 0.6 * (len(old) - kept) + 0.2 * (len(new) - kept) or 1)


class _Matching:
    def __init__(
        self,
        arrivals: Mapping[NotePath, Arrival],
        candidates: Sequence[Candidate],
        text_of: Callable[[Head], bytes],
        neighbours_of: Callable[[Head], Iterable[bytes]],
    ) -> None:
        self._own_features = cache(
            lambda head: _features(text_of(head)).difference(*map(_features, neighbours_of(head)))
        )
        self._arrivals, self._text_of = dict(arrivals), text_of
        self._open = {one.head.id: one for one in sorted(candidates, key=lambda one: -one.head.sequence)}
        self._replaced = {one.head.file: one.head for one in candidates if one.absence == "replaced"}
        self.found: dict[NotePath, Head] = {}

    def _match(self, path: NotePath, one: Candidate) -> None:
        self.found[path] = one.head
        del self._arrivals[path], self._open[one.head.id]

    def _holder(self, path: str) -> Head | None:
        """The note that had this path until now, unless it has been found elsewhere."""
        return head if (head := self._replaced.get(path)) and head.id in self._open else None

    def by_file_id(self) -> None:
        known = {one.head.file_id: one for one in reversed(self._open.values()) if one.head.file_id}
        on_disk = {arrival.file_id for arrival in self._arrivals.values() if arrival.file_id}
        for path, arrival in list(self._arrivals.items()):
            if arrival.file_id and (one := known.pop(arrival.file_id, None)):
                holder = self._holder(path)
                if holder is None or holder.file_id in on_disk or not self._was_temporary(one.head, holder, arrival):
                    self._match(path, one)
                else:
                    del self._open[one.head.id]

    def _was_temporary(self, note: Head, holder: Head, arrival: Arrival) -> bool:
        """Whether `note` was only a temporary file that we saw in passing, as in `convert a > new; mv new a`."""
        is_new = note.version <= 2 and note.first_seen >= holder.changed and note.source == EXTERNAL
        return is_new and _is_alike(self._text_of(holder), arrival.data)

    def at_own_path(self, fits: Callable[[Arrival, Candidate], bool]) -> None:
        for one in sorted(self._open.values(), key=lambda one: one.absence != "replaced"):
            path = NotePath(one.head.file)
            if path in self._arrivals and self._holder(path) in (None, one.head) and fits(self._arrivals[path], one):
                self._match(path, one)

    def is_edit_of(self, arrival: Arrival, one: Candidate) -> bool:
        """Whether the file at a note's own path is like enough to be an edit of that note."""
        if one.absence == "trashed" or not _is_alike(self._text_of(one.head), arrival.data):
            return False
        return one.absence in ("replaced", "missing") or self._has_own_words_of(one.head, _features(arrival.data))

    def _has_own_words_of(self, head: Head, features: frozenset[int]) -> bool:
        """Whether these features have at least half of the note's own, which are those of no template."""
        return 2 * len(self._own_features(head) & features) >= len(self._own_features(head))

    def by_bytes(self) -> None:
        holding = defaultdict(list)
        for one in self._open.values():
            holding[one.head.digest].append(one)
            holding[one.head.digest + NotePath(one.head.file).name.encode(errors="replace")].append(one)
        for path, arrival in list(self._arrivals.items()):
            twins = chain(holding[arrival.digest + path.name.encode(errors="replace")], holding[arrival.digest])
            if twin := next((one for one in twins if one.head.id in self._open and self._may_be(one, path)), None):
                self._match(path, twin)

    def _may_be(self, one: Candidate, path: NotePath) -> bool:
        """Whether a note with the same bytes may have been moved to this path."""
        if one.head.digest == _EMPTY:
            # Any two empty files are alike, so only one that went just now can be this one.
            return one.absence == "missing" and self._holder(path) is None
        if one.absence == "replaced":
            there = self._arrivals.get(NotePath(one.head.file))
            is_swapped = there and (holder := self._holder(path)) and there.digest == holder.digest
            return bool(is_swapped) or there is None or not _is_alike(self._text_of(one.head), there.data)
        return one.absence == "missing" or (one.absence != "trashed" and self._holder(path) is None)

    def _may_take(self, one: Candidate, path: NotePath, features: frozenset[int], likeness: float) -> bool:
        """Text that was moved into another note, from one that was then deleted, does not make it that one."""
        if one.absence == "replaced" or (holder := self._holder(path)) is None:
            return True
        is_stub = len(self._own_features(holder)) < _STUB
        return likeness >= _MUCH_ALIKE and not (is_stub or self._has_own_words_of(holder, features))

    def by_likeness(self) -> None:
        candidates = [one for one in self._open.values() if one.absence in ("replaced", "missing", "lately")]
        if not (candidates and self._arrivals):
            return
        old = {one.head.id: _features(self._text_of(one.head)) for one in candidates}
        new = {path: _features(arrival.data) for path, arrival in self._arrivals.items()}
        named = defaultdict(list)
        for path in new:
            named[path.name].append(path)
        ids = {one.head.id: _record_id(self._text_of(one.head)) for one in candidates}
        new_ids = {path: _record_id(arrival.data) for path, arrival in self._arrivals.items()}
        pairs = (
            (likeness, NotePath(one.head.file).name == path.name, one.head.id, path)
            for one in candidates
            for path in (new if len(old) * len(new) <= _MOST_PAIRS else named[NotePath(one.head.file).name])
            if path.is_note == NotePath(one.head.file).is_note
            and ids[one.head.id] == new_ids[path]
            and (likeness := _likeness(old[one.head.id], new[path]))
            >= (_MUCH_ALIKE if one.absence == "replaced" else _ALIKE)
        )
        for likeness, has_its_name, note, path in sorted(pairs, reverse=True):
            if (
                note in self._open
                and path in self._arrivals
                and self._may_take(self._open[note], path, new[path], likeness)
            ):
                head = self._open[note].head
                if self._has_own_words_of(head, new[path]) and (self._own_features(head) or has_its_name):
                    self._match(path, self._open[note])
