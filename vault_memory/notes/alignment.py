"""Matching two sequences in near-linear time. `difflib` is quadratic on repeated lines."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_WINDOW = 2048
_ANCHOR_ROUNDS = 4


class Hunk(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def matching_blocks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """Runs that both share, in order, as (old index, new index, length), ending with an empty run like `difflib`."""
    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    blocks: list[tuple[int, int, int]] = []
    for i, j, size in _match(first, second, 0, 0, _ANCHOR_ROUNDS):
        if blocks and (last := blocks[-1])[0] + last[2] == i and last[1] + last[2] == j:
            blocks[-1] = (last[0], last[1], last[2] + size)
        elif size:
            blocks.append((i, j, size))
    return [*blocks, (len(old), len(new), 0)]


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The stretches in which the two sequences differ, in order."""
    found = []
    start = new_start = 0
    for i, j, size in matching_blocks(old, new):
        if i > start or j > new_start:
            found.append(Hunk(start, i, new_start, j))
        start, new_start = i + size, j + size
    return found


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    """How many leading items are equal."""
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _match(old: list[int], new: list[int], i: int, j: int, rounds: int) -> Iterator[tuple[int, int, int]]:
    """Patience matching: items found once on each side are anchors, so blank lines do not lead the alignment."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    yield i, j, head
    i, j = i + head, j + head
    if old and new and not set(old).isdisjoint(new):
        if rounds and (anchors := _anchors(old, new)):
            x = y = 0
            for a, b in [*anchors, (len(old), len(new))]:
                if a > x and b > y:
                    yield from _match(old[x:a], new[y:b], i + x, j + y, rounds - 1)
                yield i + a, j + b, int(a < len(old))
                x, y = a + 1, b + 1
        else:
            yield from ((i + a, j + b, size) for a, b, size in _by_windows(old, new))
    yield i + len(old), j + len(new), tail


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """The longest in-order chain of items that occur once on each side."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if in_new[item] == 1 == in_old[item]}
    pairs = [(index, places[item]) for index, item in enumerate(old) if item in places]
    tips: list[int] = []
    ranks = []
    for _, place in pairs:
        rank = bisect_left(tips, place)
        tips[rank : rank + 1] = [place]
        ranks.append(rank)
    chain: list[tuple[int, int]] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(tips) - 1 - len(chain):
            chain.append(pair)
    return chain[::-1]


def _by_windows(old: list[int], new: list[int]) -> Iterator[tuple[int, int, int]]:
    """The fewest edits for one window at a time, trusting the first half of each.

    Counting a substitution as one edit keeps a changed line in its place among identical neighbours.
    """
    i = j = 0
    while i < len(old) and j < len(new):
        is_last = max(len(old) - i, len(new) - j) <= _WINDOW
        reach = _WINDOW if is_last else _WINDOW // 2
        step = (0, 0)
        for block in Levenshtein.opcodes(old[i : i + _WINDOW], new[j : j + _WINDOW]).as_matching_blocks():
            if block.size and (max(block.a, block.b) < reach or step == (0, 0)):
                yield i + block.a, j + block.b, block.size
                step = (block.a + block.size, block.b + block.size)
        if is_last:
            return
        if step == (0, 0):
            step = (reach, 0) if len(old) - i > len(new) - j else (0, reach)
        i, j = i + step[0], j + step[1]
