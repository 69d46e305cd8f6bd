"""A bound on the work of parsing, whatever a note holds. No note of an ordinary shape comes near it."""

import re
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any

MOST_LINES, MOST_BLOCKS = 500_000, 100_000
MOST_MARKS = 250_000
"""The times that the inline parser may stop at a character such as `[`, `#` or `*`."""

_FIRST_LINES = re.compile(rf"(?:[^\n]*+\n){{{MOST_LINES}}}+")


@dataclass(slots=True)
class Effort:
    """What is left for one note, or for one page with all its embeds."""

    marks: int = MOST_MARKS
    tokens: int = 0
    """How many block tokens a page has parsed so far."""
    blocks: int = 0
    """How many blocks of the current note have been parsed."""
    blocks_cut: bool = False
    """Whether the end of a note was taken as one block of code."""

    @property
    def is_spent(self) -> bool:
        return self.blocks_cut or self.marks < 0


def effort_of(env: MutableMapping[str, Any]) -> Effort:
    effort: Effort = env.get("effort") or env.setdefault("effort", Effort())
    return effort


def parsed_length(source: str) -> int:
    """How much of the source is within the limit on lines. The library keeps 100 bytes for each, even if blank."""
    found = _FIRST_LINES.match(source) if len(source) > MOST_LINES else None
    return found.end() if found else len(source)
