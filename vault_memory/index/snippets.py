"""The few lines of a passage that show why it was found."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

from vault_memory.index.analysis import located_terms, terms_of
from vault_memory.model.passage import Passage
from vault_memory.model.text import lines_of

LENGTH = 300
_LEAD = 80
_SENTENCE_END = re.compile(r"\n|[.!?]\s|[。！？]")
_LINE_MARKS = re.compile(r"^[ \t>]*(?:#{1,6}[ \t]|\[![\w-]+\][+-]?|[`~]{3,}.*|[-|:= \t]{3,}\r?$)?", re.MULTILINE)
_INLINE_MARKS = re.compile(r"\*\*|!?\[\[|\]\]|(?<![\w=])==(?=\S)|(?<=\S)==(?![\w=])|`|!?\[([^\[\]]*)\](?=\0)")


@dataclass(frozen=True)
class Snippet:
    text: str
    line: int
    heading: str


def snippet_of(passage: Passage, weights: Mapping[str, float]) -> Snippet:
    """The stretch with the greatest weight of distinct terms; text that a reader sees is preferred."""
    text = passage.visible
    start, hit = _densest(text, weights)
    if hit is None and passage.muted and not weights.keys().isdisjoint(terms_of(passage.text)):
        text = passage.text
        start, hit = _densest(text, weights)
    at = start if hit is None else hit
    end = _reach(text, start, LENGTH)
    if end < len(text) and (space := text.rfind(" ", end - 30, end)) > at:
        end = space
    before = "… " if start and not _SENTENCE_END.search(text, max(0, start - 2), start) else ""
    after = " …" if text[end:].strip("\0 \t\r\n") else ""
    line = passage.line + len(lines_of(passage.text[:at] + ".")) - 1
    return Snippet(before + plain(text[start:end]) + after, line, passage.heading_at(at))


def plain(text: str) -> str:
    """On one line, without the commonest marks. It is for a glance, and is never parsed again."""
    text = _INLINE_MARKS.sub(r"\1", _LINE_MARKS.sub("", text))
    return " ".join(text.replace("\0", "").split())


def highlights(text: str, terms: Mapping[str, float]) -> list[tuple[int, int]]:
    """The spans of `text` that hold these terms, joined where they touch."""
    spans: list[tuple[int, int]] = []
    for term, start, end in located_terms(text):
        if term in terms:
            spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, end))
    return spans


def _reach(text: str, start: int, length: int) -> int:
    """Where `length` characters that are not muted end."""
    end = start + length
    while end < len(text) and (short := length - (end - start - text.count("\0", start, end))):
        end += short
    return min(end, len(text))


def _densest(text: str, weights: Mapping[str, float]) -> tuple[int, int | None]:
    """Where the snippet starts, and where its weightiest term stands."""
    hits = [(start, term) for term, start, _ in located_terms(text) if term in weights] if weights else []
    if not hits:
        return len(text) - len(text.lstrip("\0 \t\r\n")), None
    starts = [start for start, _ in hits]
    windows = (hits[n : bisect_right(starts, start + LENGTH - _LEAD)] for n, start in enumerate(starts[:50]))
    window = max(windows, key=lambda window: sum(weights[term] for term in sorted({term for _, term in window})))
    first = window[0][0]
    earliest = max(0, first - _LEAD)
    start = max((found.end() for found in _SENTENCE_END.finditer(text, earliest, first)), default=None)
    if start is None:
        start = earliest and (text.find(" ", earliest, first) + 1 or earliest)
    return start, max(window, key=lambda hit: weights[hit[1]])[0]
