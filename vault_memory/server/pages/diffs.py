"""Differences as the rows of a table, with the changed words picked out."""

import re
from dataclasses import dataclass, field
from itertools import accumulate, dropwhile, groupby, pairwise

from vault_memory.model.text import lines_of
from vault_memory.notes.alignment import hunks

_KINDS = {" ": "same", "-": "removed", "+": "added"}
_RANGES = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_WORD = re.compile(r"\w+|.")
_BRIEF, _USUAL = (10, 300), (200, 3000)
"""The most rows of a brief and of a usual excerpt, each with the most characters of a row."""


@dataclass
class Row:
    kind: str
    """`same`, `removed`, `added`, or `gap` for lines that are not shown."""
    text: str = ""
    line: int | None = None
    """The line's number: in the old text if it was removed, or else in the new."""
    spans: list[tuple[int, int]] = field(default_factory=list)

    @property
    def is_changed(self) -> bool:
        return self.kind in ("removed", "added")


def diff_rows(diff: str) -> list[Row]:
    """Turns a unified diff into rows. Its first two lines are taken to be its header."""
    return _with_words_picked_out(_plain_rows(diff))


@dataclass
class Excerpt:
    """As much of a diff as a page has room for."""

    rows: list[Row]
    left_out: int
    """How many changed lines are not among the rows."""
    is_cut: bool


def excerpt(diff: str, *, brief: bool = False, is_whole: bool = False) -> Excerpt:
    """Cuts a diff to fit. A brief excerpt has one line around each change, and of a long line only the changed part."""
    rows = _plain_rows(diff)
    if is_whole:
        return Excerpt(_with_words_picked_out(rows), 0, False)
    most, width = _BRIEF if brief else _USUAL
    changed = sum(row.is_changed for row in rows)
    if brief:
        rows = _without_header(rows)
        near = {at + step for at, row in enumerate(rows) if row.is_changed for step in (-1, 0, 1)}
        rows = [row for at, row in enumerate(rows) if at in near and (row.is_changed or row.text.strip())]
    # A long run of removed lines must leave room for those that took their place.
    runs = (list(run) for _, run in groupby(rows, lambda row: row.kind))
    share = most if len(rows) <= most else most // 2
    rows = _with_words_picked_out([row for run in runs for row in run[:share]][:most])
    left_out = changed - sum(row.is_changed for row in rows)
    is_clipped = any(row.is_changed and len(row.text) > width for row in rows)
    rows = [_clipped(row, width if row.is_changed else width // 3) for row in rows]
    return Excerpt(rows, left_out, bool(left_out) or is_clipped)


def _without_header(rows: list[Row]) -> list[Row]:
    """Drops the properties of a note that came or went whole, such as a memory, since its text says more."""
    fences = [at for at, row in enumerate(rows) if row.text == "---"]
    if fences[:1] != [0] or len(fences) < 2 or len({row.kind for row in rows}) > 1:
        return rows
    return list(dropwhile(lambda row: not row.text.strip(), rows[fences[1] + 1 :])) or rows


def _clipped(row: Row, width: int) -> Row:
    if len(row.text) <= width:
        return row
    start = max(0, row.spans[0][0] - width // 3) if row.spans else 0
    end, lead = start + width, "…" * bool(start)
    shift = len(lead) - start
    spans = [(first + shift, min(last, end) + shift) for first, last in row.spans if first < end]
    return Row(row.kind, lead + row.text[start:end] + "…" * (end < len(row.text)), row.line, spans)


def _plain_rows(diff: str) -> list[Row]:
    rows, old, new = [], 0, 0
    for line in lines_of(diff)[2:]:
        if ranges := _RANGES.match(line):
            old, new = int(ranges[1]), int(ranges[2])
            rows += [Row("gap")] if new > 1 else []
        elif kind := _KINDS.get(line[0]):
            rows.append(Row(kind, line[1:].rstrip("\r\n"), old if kind == "removed" else new))
            old, new = old + (kind != "added"), new + (kind != "removed")
    return rows


def _with_words_picked_out(rows: list[Row]) -> list[Row]:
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
    """The second text's lines, or None where the two texts are the same."""


def side_by_side(first: str, second: str) -> list[Stretch]:
    """Lines up two texts. The rows keep their line endings, so that a text can be put together from them."""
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
    """Marks the words in which two lines differ, unless they have so little in common that it would only be noise."""
    old, new = _WORD.findall(before.text), _WORD.findall(after.text)
    old_at, new_at = ([0, *accumulate(map(len, words))] for words in (old, new))
    changes = list(hunks(old, new))
    kept = len(before.text) - sum(old_at[change.end] - old_at[change.start] for change in changes)
    if 3 * kept >= min(len(before.text), len(after.text)):
        before.spans = [(old_at[c.start], old_at[c.end]) for c in changes if c.start < c.end]
        after.spans = [(new_at[c.new_start], new_at[c.new_end]) for c in changes if c.new_start < c.new_end]
