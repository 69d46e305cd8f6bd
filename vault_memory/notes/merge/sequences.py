"""Three-way merging of sequences, whether of lines or of words."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from merge3 import Merge3

from vault_memory.notes.alignment import hunks, matching_blocks


class Clash(NamedTuple):
    """A stretch of the base that both sides changed, as a slice of each sequence."""

    base: slice
    ours: slice
    theirs: slice


class _Edit(NamedTuple):
    start: int
    end: int
    is_theirs: bool
    items: list[str]


class _Matcher:
    def __init__(
        self,
        isjunk: Callable[[str], bool] | None = None,
        a: Sequence[str] = "",
        b: Sequence[str] = "",
        autojunk: bool = True,
    ) -> None:
        self._sides = a, b

    def get_matching_blocks(self) -> list[tuple[int, int, int]]:
        return matching_blocks(*self._sides)


def merge_sequences(base: list[str], ours: list[str], theirs: list[str]) -> Iterator[list[str] | Clash]:
    """The merged sequence in order: settled stretches, and clashes left to the caller."""
    for region in Merge3(base, ours, theirs, sequence_matcher=_Matcher).merge_regions():
        if region[0] == "conflict":
            yield from _narrow(base, ours, theirs, Clash(slice(*region[1:3]), slice(*region[3:5]), slice(*region[5:7])))
        else:
            side = base if region[0] == "unchanged" else theirs if region[0] == "b" else ours
            yield side[region[1] : region[2]]


def contains(whole: list[str], part: list[str]) -> bool:
    """Whether `whole` has all of `part`, in order."""
    remaining = iter(whole)
    return all(item in remaining for item in part)


def _narrow(base: list[str], ours: list[str], theirs: list[str], wide: Clash) -> Iterator[list[str] | Clash]:
    """merge3 calls edits a conflict when they merely touch. Keep as clashes only those that overlap."""
    old = base[wide.base]
    edits = sorted(
        _Edit(hunk.start, hunk.end, is_theirs, new[hunk.new_start : hunk.new_end])
        for is_theirs, new in ((False, ours[wide.ours]), (True, theirs[wide.theirs]))
        for hunk in hunks(old, new)
    )
    groups = _overlapping(edits)
    shifts = [wide.ours.start, wide.theirs.start]
    done = 0
    for index, group in enumerate(groups):
        start, end = group[0].start, max(edit.end for edit in group)
        yield old[done:start]
        done = end
        starts = [start + shift for shift in shifts]
        for edit in group:
            shifts[edit.is_theirs] += len(edit.items) - (edit.end - edit.start)
        mine, other = (slice(first, end + shift) for first, shift in zip(starts, shifts, strict=True))
        if len(group) == 1:
            if not _is_echo(group[0], groups[max(0, index - 1) : index + 2]):
                yield group[0].items
        elif ours[mine] == theirs[other]:
            yield ours[mine]
        elif any(edit.items for edit in group):
            yield Clash(slice(wide.base.start + start, wide.base.start + end), mine, other)
    yield old[done:]


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    groups: list[list[_Edit]] = []
    end = -1
    for edit in edits:
        if edit.start < end or (groups and groups[-1][-1].start == edit.end):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _is_echo(edit: _Edit, nearby: list[list[_Edit]]) -> bool:
    """Whether `edit` only inserts what the other side put at the same spot as part of a larger change."""
    size = len(edit.items)
    return edit.start == edit.end and any(
        other.is_theirs != edit.is_theirs
        and (
            (other.end == edit.start and other.items[-size:] == edit.items)
            or (other.start == edit.start and other.items[:size] == edit.items)
        )
        for group in nearby
        for other in group
    )
