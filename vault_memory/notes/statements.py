"""Cutting passages into statements: the smallest stretches that make sense when quoted alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from vault_memory.model.passage import Passage
from vault_memory.notes.secrets import REDACTED, find_secrets, redact

_LONGEST = 700
_LONGEST_LEAD, _MOST_LEADS = 250, 4
_LEAD_IN = -2
"""The depth of a plain paragraph. Rows and code are one deeper, and items as deep as they are indented."""
_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)]) ")
_WRAPPED = 60
"""A line of this length that ends no sentence goes on in the next."""
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_ENDING = re.compile(r"\r\n?|\n")
_FENCE = re.compile(r"[ \t>]*(?:```|~~~)")
_BLOCK = re.compile(r"[ \t>]*(?:[-*+] |\d+[.)] |#|\||```|~~~|\*\*|\[?\d\d?:\d\d|\w[\w .-]{0,24}::? )")
_CLOSED = re.compile(r"[.!?:。！？|][\"')\]”’*_`]*\s*\Z")
_PADDING = re.compile(" {2,}")
_RULER = re.compile(r"[ \t>]*\|?[ :]*-[-|: \t]*\s*")
_BREAK = re.compile(r"(?s).{200,}(?:[.!?][\"')”’]?\s+|[。！？]|\n)|.{200,}\s|.+")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    """The statement as written, but for credentials and a table's padding, with the white space after it."""
    line: int
    passages: range
    """The passages that the statement lies in, by their places among the ones given."""
    headings: str
    section: int
    """The line of the last heading above it, or 0 if that is not among the passages."""
    leads: tuple[tuple[int, str], ...]
    """What it cannot be understood without, each with its line: a list's lead-in, outer items, or a table's columns."""


def statements_of(passages: Sequence[Passage]) -> list[Statement]:
    """Cuts consecutive passages into statements: lines, wrapped paragraphs and short blocks of code."""
    starts = [0, *accumulate(len(passage.text) for passage in passages)]
    text, statements, section, leads = "".join(passage.text for passage in passages), list[Statement](), 0, _Leads()
    headings = {at + start for one, at in zip(passages, starts, strict=False) for start, _, _ in one.headings}
    secrets = find_secrets(text)
    for start, end in _stretches(text):
        first, own = bisect_right(starts, start) - 1, text[start:end]
        passage, offset = passages[first], start - starts[first]
        line = passage.line + len(_ENDING.findall(passage.text, 0, offset))
        if start in headings:
            section, leads = line, _Leads()
        elif "|" in own and _RULER.fullmatch(own) and statements:
            leads.open_table(statements.pop())
        else:
            if hidden := [secret for secret in secrets if secret.start < end and start < secret.end]:
                edges = [start, *(edge for secret in hidden for edge in (secret.start, secret.end)), end]
                own = redact(REDACTED.join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)))[0]
            within = range(first, bisect_right(starts, start + len(text[start:end].rstrip()) - 1))
            own, is_whole = _ENDING.sub("\n", own), not statements or statements[-1].line != line
            own = _PADDING.sub(" ", own) if own.startswith("|") else own
            above = leads.of(line, own) if is_whole else statements[-1].leads
            statements.append(Statement(own, line, within, passage.headings_at(offset), section, above))
    return statements


class _Leads:
    """Follows a section's lines, and knows which of them the next one depends on."""

    def __init__(self) -> None:
        self._open: list[tuple[int, int, str]] = []
        """The open leads, each with the depth of the lines that it no longer leads, its line, and its text."""

    def open_table(self, columns: Statement) -> None:
        self._open.append((_LEAD_IN, columns.line, columns.text.strip()))

    def of(self, line: int, text: str) -> tuple[tuple[int, str], ...]:
        marked = _ITEM.match(text)
        indent = len(text[: len(text) - len(text.lstrip(" \t>"))].expandtabs(4))
        depth = indent if marked or text[:1] in " \t" else _LEAD_IN + ("|" in text or bool(_FENCE.match(text)))
        self._open = [lead for lead in self._open if lead[0] < depth]
        leads = tuple((at, lead) for _, at, lead in self._open[-_MOST_LEADS:])
        if marked or text.rstrip(" \n*_").endswith((":", "：")):
            shown = text.rstrip() if len(text) <= _LONGEST_LEAD else f"{text[:_LONGEST_LEAD].rstrip()} […]"
            self._open.append((depth, line, shown))
        return leads


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the statements. One that is too long is cut, after a sentence if it has one."""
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
