"""Working out what one note should be once some of its changes are taken back. It reads and changes no file."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from vault_memory.model.paths import NotePath
from vault_memory.notes.merge.files import merge_files, merge_relinked


class Irreversible(Exception):
    """A note's changes cannot be taken back. The argument says why, as the end of a sentence about the note."""


class State(NamedTuple):
    """A note or an attachment at one moment."""

    path: NotePath
    digest: bytes | None
    """None for an attachment whose bytes the journal has not seen."""
    is_present: bool = True


class Event(NamedTuple):
    """One change to a note or an attachment. `entry` is its number in the journal."""

    entry: int | None
    before: State | None
    """The state before the change, or None if history no longer has that."""
    after: State


class Goal(NamedTuple):
    path: NotePath
    is_present: bool
    data: bytes | None
    """The note's text, or None for an attachment."""


def reverse(
    events: Sequence[Event],
    undone: Collection[int],
    now: State,
    content: Callable[[bytes], bytes] | None,
    *,
    after_moves: bool,
) -> Goal:
    """Takes the `undone` entries out of a note's `events`, which are oldest first, and keeps the others' changes.

    `content` gives a text by its digest, and is None for an attachment. `after_moves` says that some of the changes may
    only have mended links.
    """
    reversal = _Reversal(now, content, after_moves)
    for run in reversed(list(_runs(events, undone))):
        reversal.take_back(run)
    return Goal(reversal.path, reversal.is_present, reversal.data)


def _replaces(event: Event) -> bool:
    """A file that comes back may have bytes that the journal had not seen when it went."""
    before = event.before
    return before is not None and before.digest != event.after.digest and (before.is_present or bool(before.digest))


def _runs(events: Sequence[Event], undone: Collection[int]) -> Iterator[list[Event]]:
    """Changes that follow each other are taken back as one, since they may cancel out."""
    return (list(run) for is_undone, run in groupby(events, lambda event: event.entry in undone) if is_undone)


class _Reversal:
    def __init__(self, now: State, content: Callable[[bytes], bytes] | None, after_moves: bool) -> None:
        self.path, self._digest, self.is_present = now
        self.data = content(now.digest) if content and now.digest else None
        self._content, self._after_moves = content, after_moves

    def take_back(self, run: list[Event]) -> None:
        before, after = run[0].before, run[-1].after
        if before is None:
            raise Irreversible("is not in history as it was before, since history.keep_days or an erase took that")
        if not before.is_present:
            self._remove(run)
            return
        if after.is_present and not self.is_present and before != after:
            raise Irreversible("has been deleted since")
        if not after.is_present:
            self.is_present = True
        self.path = _earlier_path(self.path, [before.path, *(event.after.path for event in run)])
        if self._content is None:
            if any(_replaces(event) for event in run):
                raise Irreversible("is an attachment that was replaced, and history keeps no earlier state of those")
        elif before.digest != after.digest:
            self.data = self._earlier_text([self._text(state) for state in (before, *(event.after for event in run))])

    def _text(self, state: State) -> bytes:
        assert self._content and state.digest
        return self._content(state.digest)

    def _remove(self, run: list[Event]) -> None:
        """Takes back changes that made the note or brought it back, unless it has been changed since."""
        if self.is_present and run[-1].after.is_present:
            if self._content:
                is_ours = any(self.data == self._text(event.after) for event in reversed(run))
            else:
                is_ours = any(event.after.digest in (None, self._digest) for event in run)
            if not is_ours:
                raise Irreversible("has been changed since, and would have to go")
            self.is_present = False

    def _earlier_text(self, texts: list[bytes]) -> bytes:
        assert self.data is not None
        if self.data in texts:
            return texts[0]
        # Someone may have taken back the last of them already, so that only the single steps still fit.
        for steps in ([texts[0], texts[-1]], texts):
            data: bytes | None = self.data
            for earlier, later in reversed(list(pairwise(steps))):
                data = None if data is None else self._merged(later, earlier, data)
            if data is not None:
                return data
        raise Irreversible("has been changed since in the same words")

    def _merged(self, base: bytes, earlier: bytes, now: bytes) -> bytes | None:
        if self._after_moves:
            kept, copy = merge_relinked(self.path, base, earlier, now)
        else:
            kept, copy = merge_files(self.path, base, now, earlier)
        return kept if copy is None else None


def _earlier_path(now: NotePath, paths: list[NotePath]) -> NotePath:
    """A note's folder and its name merge apart, as when one moved the folder and another renamed the note."""
    before, after = paths[0], paths[-1]
    if before == after or now in paths:
        return now if before == after else before
    old, new = before.split("/"), after.split("/")
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    if now.startswith(folder := "/".join([*new, ""])):
        return NotePath("/".join([*old, now.removeprefix(folder)]))
    parts = zip(*(posixpath.split(str(path)) for path in (before, after, now)), strict=True)
    merged = [
        first if present == second else present if first in (second, present) else None
        for first, second, present in parts
    ]
    if None in merged:
        raise Irreversible("has been moved since")
    return NotePath(posixpath.join(*map(str, merged)))
