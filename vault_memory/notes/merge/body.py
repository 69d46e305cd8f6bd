"""Three-way merging of Markdown bodies."""

from bisect import bisect_left
from functools import cached_property
from itertools import groupby

from vault_memory.model.text import lines_of
from vault_memory.notes.alignment import shared_start
from vault_memory.notes.endings import on_fresh_line, with_newline
from vault_memory.notes.merge.conflicts import Disagreement, Settle
from vault_memory.notes.merge.outline import indent_of
from vault_memory.notes.merge.sequences import Clash, contains, merge_sequences
from vault_memory.notes.merge.union import union
from vault_memory.notes.merge.words import merge_words
from vault_memory.notes.structure import Block, scan


class _Side:
    """One version's lines, all ending in LF. Its structure is only read if both sides added at one place."""

    def __init__(self, body: str) -> None:
        self.is_closed = not body or body.endswith(("\n", "\r"))
        self.lines = lines_of(on_fresh_line(with_newline(body), "\n"))

    @cached_property
    def _blocks(self) -> list[Block]:
        return scan("".join(self.lines)).blocks

    def split(self, span: slice) -> tuple[list[tuple[str, str]], str]:
        """The span before its first heading, as (kind, text) parts, and the text from that heading on."""
        blocks = self._blocks
        first, last = (bisect_left(blocks, at, key=lambda block: block.line) for at in (span.start, span.stop))
        ends = {block.line: block for block in blocks[first:last] if block.end_line <= span.stop}
        parts: list[tuple[str, str]] = []
        line = span.start
        while line < span.stop:
            block = ends.get(line)
            if block and block.kind == "heading":
                break
            end = block.end_line if block else line + 1
            parts.append((block.kind if block else "", "".join(self.lines[line:end])))
            line = end
        return parts, "".join(self.lines[line : span.stop])


def merge_bodies(base: str, ours: str, theirs: str, first_line: int, settle: Settle) -> tuple[str, list[Disagreement]]:
    """The merged body in LF, and where the sides disagree. `first_line` is the file line where `ours` starts."""
    old, mine, other = _Side(base), _Side(ours), _Side(theirs)
    parts, disagreements = [], []
    for part in merge_sequences(old.lines, mine.lines, other.lines):
        if not isinstance(part, Clash):
            parts += part
        elif (settled := _settle(old.lines[part.base], mine, other, part)) is not None:
            parts.append(settled)
        else:
            texts = ("".join(side.lines[span]) for side, span in zip((old, mine, other), part, strict=True))
            if (settled := settle(disagreement := Disagreement(first_line + part.ours.start, *texts))) is None:
                disagreements.append(disagreement)
            else:
                parts.append(on_fresh_line(with_newline(settled), "\n"))
    merged = "".join(parts)
    is_closed = other.is_closed if mine.is_closed == old.is_closed else mine.is_closed
    return merged if is_closed else merged.removesuffix("\n"), disagreements


def _settle(base: list[str], ours: _Side, theirs: _Side, clash: Clash) -> str | None:
    mine, other = ours.lines[clash.ours], theirs.lines[clash.theirs]
    if not "".join(base).strip():
        return _additions(ours, clash.ours, theirs, clash.theirs)
    if (merged := merge_words("".join(base), "".join(mine), "".join(other))) is not None:
        return merged
    # Both made the same edit, and added different lines after or before it.
    size = len(base)
    if shared_start(mine, other) >= size:
        rest = (slice(span.start + size, span.stop) for span in clash[1:])
        return "".join(mine[:size]) + _additions(ours, next(rest), theirs, next(rest))
    if shared_start(mine[::-1], other[::-1]) >= size:
        rest = (slice(span.start, span.stop - size) for span in clash[1:])
        return _additions(ours, next(rest), theirs, next(rest)) + "".join(mine[-size:])
    return None


def _additions(ours: _Side, our_span: slice, theirs: _Side, their_span: slice) -> str:
    """What both added at one place: ours, then theirs, with new sections last so that neither adopts the other."""
    mine, other = ours.lines[our_span], theirs.lines[their_span]
    if contains(mine, other):
        return "".join(mine)
    if contains(other, mine):
        return "".join(other)
    our_parts, our_sections = ours.split(our_span)
    their_parts, their_sections = theirs.split(their_span)
    first, second = "".join(text for _, text in our_parts), _unseen(our_parts, their_parts)
    if our_sections and second.strip():
        # The blank lines above our heading stay with it.
        kept = on_fresh_line(first.rstrip("\n"), "\n")
        lead = kept + second + (first[len(kept) :] if not second.endswith("\n\n") else "")
    else:
        lead = first + second if second.strip() or (their_sections and not our_sections) else first
    sections = union(our_sections, their_sections)
    needs_gap = their_sections.endswith("\n\n") and not sections.endswith("\n\n")
    return lead + sections + "\n" * needs_gap


def _unseen(ours: list[tuple[str, str]], theirs: list[tuple[str, str]]) -> str:
    """Their parts without the whole blocks that we added too. An item only counts with all that is nested in it."""
    seen = set(_with_nested(ours))
    kept: list[str] = []
    dropped = False
    for kind, text in _with_nested(theirs):
        if not (dropped and text == "\n" and kept[-1:] in ([], ["\n"])):
            if dropped := bool(kind) and (kind, text) in seen:
                continue
            kept.append(text)
    return "".join(kept)


def _with_nested(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    starts = []
    start, margin = 0, None
    for index, (kind, text) in enumerate(parts):
        indent = len(indent_of(text))
        if margin is None or indent <= margin:
            start, margin = index, indent if kind == "item" else None
        starts.append(start)
    groups = groupby(range(len(parts)), starts.__getitem__)
    return [(parts[start][0], "".join(parts[index][1] for index in group)) for start, group in groups]
