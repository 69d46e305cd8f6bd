"""Differences as the rows of a table, with the changed words picked out."""

import re
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise

from vault_memory.model.text import lines_of
from vault_memory.notes.alignment import hunks

_KINDS = {" ": "same", "-": "removed", "+": "added"}
_RANGES = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_WORD = re.compile(r"\w+|.")


@dataclass
class Row:
    kind: str
    """`same`, `removed`, `added`, or `gap` for lines that are not shown."""
    text: str = ""
    line: int | None = None
    """In the old text if it was removed, else in the new."""
    spans: list[tuple[int, int]] = field(default_factory=list)


def diff_rows(diff: str) -> list[Row]:
    rows, old, new = [], 0, 0
    for line in lines_of(diff)[2:]:
        if ranges := _RANGES.match(line):
            old, new = int(ranges[1]), int(ranges[2])
            rows += [Row("gap")] if new > 1 else []
        elif kind := _KINDS.get(line[0]):
            rows.append(Row(kind, line[1:].rstrip("\r\n"), old if kind == "removed" else new))
            old, new = old + (kind != "added"), new + (kind != "removed")
    runs = [list(run) for _, run in groupby(rows, lambda row: row.kind)]
    for removed, added in pairwise(runs):
        if (removed[0].kind, added[0].kind) == ("removed", "added"):
            for before, after in zip(removed, added, strict=False):
                _pick_out_words(before, after)
    return rows


@dataclass
class Stretch:
    """Lines of two texts that are the same, or that stand in each other's place."""

    first: list[Row]
    second: list[Row] | None = None
    """None if they are the same."""


def side_by_side(first: str, second: str) -> list[Stretch]:
    """The rows keep their line endings, so that a text can be put together from them."""
    old, new = lines_of(first), lines_of(second)
    stretches, done = [], 0

    def rows(kind: str, lines: list[str], start: int, end: int) -> list[Row]:
        return [Row(kind, lines[at], at + 1) for at in range(start, end)]

    for hunk in hunks(old, new):
        removed, added = rows("removed", old, hunk.start, hunk.end), rows("added", new, hunk.new_start, hunk.new_end)
        for before, after in zip(removed, added, strict=False):
            _pick_out_words(before, after)
        stretches += [Stretch(rows("same", old, done, hunk.start)), Stretch(removed, added)]
        done = hunk.end
    stretches.append(Stretch(rows("same", old, done, len(old))))
    return [stretch for stretch in stretches if stretch.first or stretch.second]


def _pick_out_words(before: Row, after: Row) -> None:
    """Unless the two lines have so little in common that it would only be noise."""
    old, new = _WORD.findall(before.text), _WORD.findall(after.text)
    old_at, new_at = ([0, *accumulate(map(len, words))] for words in (old, new))
    changes = list(hunks(old, new))
    kept = len(before.text) - sum(old_at[change.end] - old_at[change.start] for change in changes)
    if 3 * kept >= min(len(before.text), len(after.text)):
        before.spans = [(old_at[c.start], old_at[c.end]) for c in changes if c.start < c.end]
        after.spans = [(new_at[c.new_start], new_at[c.new_end]) for c in changes if c.new_start < c.new_end]
