"""Cutting passages into statements: the smallest stretches that make sense when quoted alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from vault_memory.model.passage import Passage
from vault_memory.notes.secrets import REDACTED, find_secrets, redact

_LONGEST = 700
_WRAPPED = 60
"""A line of this length that ends no sentence goes on in the next."""
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_ENDING = re.compile(r"\r\n?|\n")
_FENCE = re.compile(r"[ \t>]*(?:```|~~~)")
_BLOCK = re.compile(r"[ \t>]*(?:[-*+] |\d+[.)] |#|\||```|~~~|\*\*|\[?\d\d?:\d\d|\w[\w .-]{0,24}::? )")
_CLOSED = re.compile(r"[.!?:。！？|][\"')\]”’*_`]*\s*\Z")
_RULER = re.compile(r"[ \t>]*\|?[ :]*-[-|: \t]*\s*")
_BREAK = re.compile(r"(?s).{200,}(?:[.!?][\"')”’]?\s+|[。！？]|\n)|.{200,}\s|.+")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    """As written, but for credentials, and with the line break or spaces that follow it."""
    line: int
    passages: range
    """Those that it lies in, by their places among the ones given."""
    heading: str
    columns: str
    """For a row of a table, the row that names its columns."""


def statements_of(passages: Sequence[Passage]) -> list[Statement]:
    """Of passages that follow each other. A statement is a line, a wrapped paragraph or a short block of code."""
    starts = [0, *accumulate(len(passage.text) for passage in passages)]
    text, statements, columns = "".join(passage.text for passage in passages), list[Statement](), ""
    headings = {at + start for one, at in zip(passages, starts, strict=False) for start, _, _ in one.headings}
    secrets = find_secrets(text)
    for start, end in _stretches(text):
        first, own = bisect_right(starts, start) - 1, text[start:end]
        passage, offset = passages[first], start - starts[first]
        if "|" in own and _RULER.fullmatch(own) and statements:
            columns = statements.pop().text.strip()
        elif start not in headings:
            columns *= "|" in own
            if hidden := [secret for secret in secrets if secret.start < end and start < secret.end]:
                edges = [start, *(edge for secret in hidden for edge in (secret.start, secret.end)), end]
                own = redact(REDACTED.join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)))[0]
            line = passage.line + len(_ENDING.findall(passage.text, 0, offset))
            within = range(first, bisect_right(starts, start + len(text[start:end].rstrip()) - 1))
            statements.append(Statement(_ENDING.sub("\n", own), line, within, passage.heading_at(offset), columns))
    return statements


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """Each ends where the next begins. One that is too long is cut, after a sentence if it has one."""
    for start, end in _blocks(text):
        while end - start > _LONGEST and text[start + _LONGEST : end].strip():
            found = _BREAK.match(text, start, start + _LONGEST)
            assert found
            yield start, (start := found.end())
        if text[start:end].strip():
            yield start, end


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    start, previous, is_code = 0, "", False
    for found in _LINE.finditer(text):
        line = found[0]
        is_wrapped = len(previous) > _WRAPPED and not _CLOSED.search(previous[-12:]) and not previous.startswith("#")
        if line.strip() and not is_code and (not is_wrapped or _BLOCK.match(line)):
            yield start, (start := found.start())
        previous, is_code = line, is_code != bool(_FENCE.match(line))
    yield start, len(text)
