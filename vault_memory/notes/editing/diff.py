"""Differences between two versions of a note."""

from vault_memory.model.text import lines_of
from vault_memory.notes.alignment import Hunk, hunks

_CONTEXT = 3


def unified_diff(old: str, new: str, old_label: str, new_label: str) -> str:
    """A unified diff with three lines of context, or "" if the texts are equal."""
    if old == new:
        return ""
    before, after = lines_of(old), lines_of(new)
    groups: list[list[Hunk]] = []
    for hunk in hunks(before, after):
        if not groups or hunk.start - groups[-1][-1].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    out = [f"--- {old_label}\n+++ {new_label}\n"]
    for group in groups:
        first, last = group[0], group[-1]
        above, below = min(_CONTEXT, first.start), min(_CONTEXT, len(before) - last.end)
        old_range = _range(first.start - above, last.end + below)
        out.append(f"@@ -{old_range} +{_range(first.new_start - above, last.new_end + below)} @@\n")
        done = first.start - above
        for hunk in group:
            out += _marked(" ", before[done : hunk.start])
            out += _marked("-", before[hunk.start : hunk.end])
            out += _marked("+", after[hunk.new_start : hunk.new_end])
            done = hunk.end
        out += _marked(" ", before[done : done + below])
    return "".join(out)


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [mark + line + ("" if line.endswith(("\n", "\r")) else "\n\\ No newline at end of file\n") for line in lines]
