"""Cutting a note into passages along its headings and blocks."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

from vault_memory.model.passage import BELOW, Passage
from vault_memory.notes.document import Document
from vault_memory.notes.embedded_data import without_data
from vault_memory.notes.excalidraw import is_drawing, written_text
from vault_memory.notes.structure import Heading, Structure, scan
from vault_memory.notes.syntax.effort import MOST_LINES

TARGET = 350
"""A passage is closed before the block that would take its visible characters past this."""
SMALLEST = 175
"""A heading starts a new passage once the current one has this many: stubs say too little to embed."""
_MOST_HIDDEN = 8000
LONGEST_HEADING = 500
"""Every passage under a heading has a copy of it."""
_LONGEST_OUTER = 60
_LONG_BODY, _STRIDE = 2**20, 60
"""In a body so long, breaks are sought this far apart: weighing millions of words one by one takes a minute."""
_LINE_END = re.compile(r"\r\n?|\n")
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r"[.!?]\s+|[。！？]", r"\s+")]


class _Spans:
    """Sorted spans that do not overlap."""

    def __init__(self, spans: list[tuple[int, int]]) -> None:
        self._spans = spans
        self._starts = [start for start, _ in spans]
        self._ends = [end for _, end in spans]
        self._totals = [0, *accumulate(end - start for start, end in spans)]

    def outside(self, offset: int) -> int:
        """How many characters before `offset` lie in no span."""
        count = bisect_left(self._starts, offset)
        overhang = max(0, self._ends[count - 1] - offset) if count else 0
        return offset - self._totals[count] + overhang

    def within(self, start: int, end: int) -> tuple[tuple[int, int], ...]:
        """The spans that touch the range, clipped to it and counted from its start."""
        spans = self._spans[bisect_right(self._ends, start) : bisect_left(self._starts, end)]
        return tuple((max(a, start) - start, min(b, end) - start) for a, b in spans)


def passages_of(document: Document, structure: Structure) -> list[Passage]:
    """Passages that together hold every word of the body, in order, but no embedded file's data.

    Of a drawing, they hold only what a person wrote.
    """
    body = without_data(written_text(document.body) if is_drawing(document) else document.body)
    if body != document.body:
        structure = scan(body)
    # No block or heading starts past the parser's limit.
    offsets = array("q", [0, *map(re.Match.end, islice(_LINE_END.finditer(body), MOST_LINES)), len(body)])
    last = len(offsets) - 1
    headings = [
        (offsets[min(h.line, last)], offsets[min(h.end_line, last)], h.text[:LONGEST_HEADING])
        for h in structure.headings
    ]
    starts, outer = [start for start, _, _ in headings], ["", *_outer_headings(structure.headings)]
    muted = _Spans(list(structure.muted))
    blocks = sorted({0, len(body), *(offsets[min(block.line, last)] for block in structure.blocks)})
    passages, line = [], document.body_line
    for start, end in pairwise([0, *_cuts(body, blocks, set(starts), muted), len(body)]):
        if body[start:end].strip():
            first, after = bisect_left(starts, start), bisect_left(starts, end)
            passages.append(
                Passage(
                    text=body[start:end],
                    line=line,
                    heading=headings[first - 1][2] if first and start not in starts[first : first + 1] else "",
                    headings=tuple((a - start, min(b, end) - start, text) for a, b, text in headings[first:after]),
                    muted=muted.within(start, end),
                    outer=tuple(own) if any(own := outer[first : after + 1]) else (),
                )
            )
        line += _line_ends(body, start, end)
    return passages


def _line_ends(body: str, start: int, end: int) -> int:
    """A CRLF that `end` cuts in two counts after it."""
    return body.count("\n", start, end) + body.count("\r", start, end) - body.count("\r\n", start, end + 1)


def _outer_headings(headings: Sequence[Heading]) -> Iterator[str]:
    """For each heading, the headings that it lies under, joined into one text."""
    above: list[Heading] = []
    for heading in headings:
        above = [one for one in above if one.level < heading.level]
        yield BELOW.join(one.text[:_LONGEST_OUTER] for one in above)
        above.append(heading)


def _cuts(body: str, blocks: list[int], headings: set[int], muted: _Spans) -> Iterator[int]:
    opened = shown_before = 0
    for block_start, block_end in pairwise(blocks):
        for start, end in _pieces(body, block_start, block_end, muted):
            held = muted.outside(start) - shown_before
            is_due = held >= SMALLEST and (start in headings or muted.outside(end) - shown_before > TARGET)
            if is_due or start - opened > _MOST_HIDDEN:
                yield start
                opened, shown_before = start, shown_before + held


def _pieces(body: str, start: int, end: int, muted: _Spans, level: int = 0) -> Iterator[tuple[int, int]]:
    """A block whole if it fits a passage; else its lines, sentences, words or, at worst, slices."""
    if end - start <= TARGET or (end - start <= _MOST_HIDDEN and muted.outside(end) - muted.outside(start) <= TARGET):
        yield start, end
    elif level == len(_BREAKS):
        yield from pairwise([*range(start, end, TARGET), end])
    else:
        stride = _STRIDE if len(body) > _LONG_BODY else 0
        while start < end:
            found = _BREAKS[level].search(body, start + stride, end)
            stop = found.end() if found else end
            yield from _pieces(body, start, stop, muted, level + 1)
            start = stop
