"""Showing a note's history as one list."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

_Row = dict[str, Any]


def interleaved(versions: Iterable[_Row], events: Iterable[_Row]) -> Iterator[_Row]:
    """Puts each move, deletion or return just above the version that it happened to. All three lists are newest first.

    Times would not do, since a rename and an edit that are seen together have the same one. Only a teammate's commit,
    whose number is negative, goes by its time.
    """
    waiting = deque(events)
    for version in versions:
        order = "version" if version["version"] > 0 else "at"
        while waiting and waiting[0][order] >= version[order]:
            yield waiting.popleft()
        yield version
    yield from waiting
