"""Opening a note at a place in it: the heading that a link names, or the line that a search found."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypedDict

from flask import request

from vault_memory.model.text import lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.render import anchor_in, render_plain
from vault_memory.server.pages.urls import anchored, here

MOST_MARKS = 8
_LENGTH = 300
_AROUND = 120
_MOST_OCCURRENCES = 1000


class Passage(TypedDict):
    """What the page's script needs to find a line of the source among the words that are shown."""

    before: str
    text: str
    after: str
    share: float
    """How far down the note the passage is, from 0 to 1, which tells it from an exact repeat."""
    marks: Sequence[str]


def heading_address(text: str) -> str | None:
    """Returns the address with the anchor of the request's `heading`. Only this note knows the heading's id."""
    if not (fragment := request.args.get("heading")):
        return None
    return anchored(here(heading=None), anchor_in(parse_document(text).body, fragment))


def passage_asked(text: str) -> Passage | None:
    """Returns the passage at the request's `line`, if it gives one, with each `mark` as a word to be marked there."""
    marks = [mark for mark in request.args.getlist("mark")[:MOST_MARKS] if mark.strip()]
    return passage_at(text, request.args.get("line", 0, type=int), marks)


def passage_at(text: str, number: int, marks: Sequence[str]) -> Passage | None:
    """Returns the passage at a line, counted from 1. Of a long line, it is the stretch that has the most of `marks`."""
    if number < 1 or number > len(lines := lines_of(text)):
        return None
    above, below = "".join(lines[: number - 1]), "".join(lines[number:])
    line = _as_shown([lines[number - 1]])
    start = _best_start(line, marks) if len(line) > _LENGTH else 0
    end = start + _LENGTH
    return Passage(
        before=(_as_shown(lines_of(above[-_AROUND:])) + line[:start])[-_AROUND:],
        text=line[start:end],
        after=(line[end:] + _as_shown(lines_of(below[:_AROUND])))[:_AROUND],
        share=round((len(above) + start) / len(text), 4),
        marks=marks,
    )


def _best_start(line: str, marks: Sequence[str]) -> int:
    found = sorted(
        (match.start(), mark)
        for mark in marks
        for match in islice(re.finditer(re.escape(mark), line), _MOST_OCCURRENCES)
    )
    starts = [start for start, _ in found]

    def variety(first: int) -> int:
        return len({mark for _, mark in found[first : bisect_right(starts, starts[first] + _LENGTH)]})

    return starts[max(range(len(found)), key=variety)] if found else 0


def _as_shown(lines: Iterable[str]) -> str:
    return " ".join(render_plain(line.strip()) or line.strip() for line in lines)
