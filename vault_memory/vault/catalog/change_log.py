"""Which files have changed in the catalog, for those who keep something in line with it.

Each token has followers of its own. They share one log, so a change costs no time or memory for any that is idle.
"""

from itertools import takewhile


class ChangeLog:
    """The caller holds the view lock."""

    def __init__(self) -> None:
        self.last = self._first = 0
        self._numbers: dict[int, int] = {}
        """By file, the number of its latest change, in the order of those."""

    def add(self, note: int) -> None:
        self.last += 1
        self._numbers.pop(note, None)
        self._numbers[note] = self.last

    def start_afresh(self) -> None:
        self._first = self.last = self.last + 1
        self._numbers.clear()

    def since(self, number: int) -> set[int] | None:
        """The files that changed after this change. None if the log does not go back so far."""
        if number < self._first:
            return None
        return set(takewhile(lambda note: self._numbers[note] > number, reversed(self._numbers)))


class Changes:
    """The files that have changed since one follower last looked."""

    def __init__(self, log: ChangeLog) -> None:
        self._log, self._seen = log, -1

    def take(self) -> set[int] | None:
        """Their numbers, or None if any may have: at first, and after a reset. The caller holds the view lock."""
        seen, self._seen = self._seen, self._log.last
        return set() if seen == self._seen else self._log.since(seen)

    def start_afresh(self) -> None:
        self._seen = -1
