"""Three-way merging of sequences, whether of lines or of words."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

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


def merge_sequences(base: list[str], ours: list[str], theirs: list[str]) -> Iterator[list[str] | Clash]:
    """The merged sequence in order: settled stretches, and clashes left to the caller."""
    done = (0, 0, 0)
    for starts, size in _kept_by_both(base, ours, theirs):
        gap = Clash(*map(slice, done, starts))
        old, mine, other = base[gap.base], ours[gap.ours], theirs[gap.theirs]
        if other in (old, mine):
            yield mine
        elif mine == old:
            yield other
        else:
            yield from _narrow(base, ours, theirs, gap)
        yield base[starts[0] : starts[0] + size]
        done = (starts[0] + size, starts[1] + size, starts[2] + size)


def _kept_by_both(base: list[str], ours: list[str], theirs: list[str]) -> Iterator[tuple[tuple[int, int, int], int]]:
    """Each run of the base that neither side changed: where it starts in all three, and its length.

    An empty run at the ends of the three comes last.
    """
    mine, other = (deque(matching_blocks(base, side)) for side in (ours, theirs))
    while mine and other:
        (first, in_ours, first_size), (second, in_theirs, second_size) = mine[0], other[0]
        start, end = max(first, second), min(first + first_size, second + second_size)
        if start < end:
            yield (start, in_ours + start - first, in_theirs + start - second), end - start
        (mine if first + first_size == end else other).popleft()
    yield (len(base), len(ours), len(theirs)), 0


def contains(whole: list[str], part: list[str]) -> bool:
    """Whether `whole` has all of `part`, in order."""
    remaining = iter(whole)
    return all(item in remaining for item in part)


def _narrow(base: list[str], ours: list[str], theirs: list[str], wide: Clash) -> Iterator[list[str] | Clash]:
    """Merges a stretch that both sides changed. Edits that merely touch are no clash; only those that overlap are."""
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
