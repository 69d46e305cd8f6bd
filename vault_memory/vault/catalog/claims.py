"""Which memories are retired, worked out from what the notes say and from nothing else.

A newer note claims that it supersedes an older one. The older one carries a mark of that, which outlasts the newer.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Literal, NamedTuple

from vault_memory.model.times import iso
from vault_memory.vault.catalog.memory_notes import time_in

Fate = Literal["superseded", "invalidated", "conflicting"]
_MARK = re.compile(r"(from )?(\d{4}-\d\d-\d\dT\S+)(?: by (\S+))?", re.IGNORECASE)


class Mark(NamedTuple):
    """One item of a memory's `superseded` property."""

    time: float
    is_planned: bool
    """Its time is a `valid_from`. Any other counts at once, since a teammate's clock may be ahead of ours."""
    by: str = ""
    """The successor's id, if it has one."""

    def __str__(self) -> str:
        return "from " * self.is_planned + iso(self.time) + f" by {self.by}" * bool(self.by)

    def counts_at(self, moment: float, *, by_creation: bool = False) -> bool:
        return self.time <= moment or not (self.is_planned or by_creation)


def mark_in(value: object) -> Mark | None:
    """Parses a mark. Gives None for what people have typed under that property for ends of their own."""
    found = _MARK.fullmatch(str(value).strip())
    return Mark(time, bool(found[1]), found[3] or "") if found and (time := time_in(found[2])) is not None else None


class Claim(NamedTuple):
    """What one note retires, and when it is valid."""

    supersedes: list[int]
    invalidates: list[int]
    valid_from: float | None
    valid_to: float | None
    created: float
    elsewhere: list[str]
    """The targets that name nothing in this vault."""
    is_successor: bool
    """It says that it supersedes something, whether or not that is here."""
    version_of: str
    """If an update made it, the first version of the memory."""
    path: str
    folder: str | None
    """The agent's private folder, if the note may retire nothing outside that."""

    def holds_at(self, moment: float, *, by_creation: bool) -> bool:
        start = self.start if by_creation else self.valid_from
        return (start is None or start <= moment) and (self.valid_to is None or moment < self.valid_to)

    @property
    def start(self) -> float:
        return self.created if self.valid_from is None else self.valid_from


class Verdict(NamedTuple):
    """What is retired at one moment."""

    fates: dict[int, Fate]
    preferred: dict[int, int]
    """For each conflicting memory, the one that holds in its place."""


class Notes(NamedTuple):
    """All that the notes say on the matter, by the catalog's file numbers."""

    claims: dict[int, Claim]
    marks: dict[int, list[tuple[Mark, int | None]]]
    """Each memory's marks, each with the successor that it names, if that is here."""
    copies: dict[int, int]
    """The memories that are conflict copies, each with its original."""

    def without(self, notes: Collection[int]) -> "Notes":
        """Gives the claims, marks and copies as someone has them who lacks these notes."""
        return Notes(
            {note: claim for note, claim in self.claims.items() if note not in notes},
            {note: [(m, None if by in notes else by) for m, by in marks] for note, marks in self.marks.items()},
            {copy: original for copy, original in self.copies.items() if original not in notes},
        )

    def standing_marks(self, note: int) -> Iterator[Mark]:
        """A successor that is here has the last word on when it begins, and on whether it is one at all."""
        for mark, successor in self.marks.get(note, ()):
            if successor is None:
                yield mark
            elif (claim := self.claims.get(successor)) and claim.is_successor and not self._is_copied(note, successor):
                time = claim.start if claim.valid_to is None else min(claim.start, claim.valid_to)
                yield Mark(time, claim.valid_from is not None, mark.by)

    def _is_copied(self, note: int, successor: int) -> bool:
        """Whether the note has its mark only because it was copied from the one that the successor names."""
        named = self.claims[successor].supersedes
        return note not in named and any(by == successor for other in named for _, by in self.marks.get(other, ()))

    def claims_at(self, moment: float, *, by_creation: bool = False) -> Iterator[tuple[int, Claim]]:
        """The claims that are in force, newest first. A note that is retired for good makes none."""
        for note, claim in sorted(self.claims.items(), key=lambda pair: (pair[1].start, pair[1].path), reverse=True):
            if claim.holds_at(moment, by_creation=by_creation) and not self._is_marked(note, moment, by_creation):
                yield note, claim

    def _is_marked(self, note: int, moment: float, by_creation: bool) -> bool:
        return any(mark.counts_at(moment, by_creation=by_creation) for mark in self.standing_marks(note))

    def verdict(self, moment: float, *, by_creation: bool = False) -> Verdict:
        """A valid note retires the whole chain behind it. Of a circle, the newest stays."""
        fates: dict[int, Fate] = {}
        in_force = dict(self.claims_at(moment, by_creation=by_creation))
        for source, claim in in_force.items():
            for target in claim.invalidates:
                fates.setdefault(target, "invalidated")
            waiting = [] if fates.get(source) == "superseded" else list(claim.supersedes)
            while waiting:
                if (target := waiting.pop()) != source and fates.get(target) != "superseded":
                    fates[target] = "superseded"
                    waiting += self.claims[target].supersedes if target in self.claims else ()
        fates.update((note, "superseded") for note in self.marks if self._is_marked(note, moment, by_creation))
        preferred = _earlier_updates({note: claim for note, claim in in_force.items() if note not in fates})
        preferred |= {copy: original for copy, original in self.copies.items() if copy not in fates}
        fates.update((note, "conflicting") for note in preferred)
        return Verdict(fates, preferred)


def _earlier_updates(holding: Mapping[int, Claim]) -> dict[int, int]:
    """Where updates of one memory knew nothing of each other, maps each but the last to the last."""
    versions = defaultdict(list)
    for note, claim in holding.items():
        if claim.version_of:
            versions[claim.version_of].append((max(claim.created, claim.start), claim.path, note))
    preferred = {}
    for rivals in (rivals for rivals in versions.values() if len(rivals) > 1):
        later: list[int] = []
        for _, path, note in sorted(rivals, reverse=True):
            if binding := [one for one in later if not (own := holding[one].folder) or path.startswith(f"{own}/")]:
                preferred[note] = binding[0]
            else:
                later.append(note)
    return preferred
