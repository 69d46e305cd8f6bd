"""Choosing among candidates, never past the budget."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from vault_memory.memory.taxonomy import Intent
from vault_memory.memory.tokens import count_tokens, head_within

SESSION = "session"
SHARES: dict[Intent, dict[str, int]] = {
    "how_to": {SESSION: 25, "workflow": 25, "pattern": 15, "project": 15, "entity": 10, "style": 5, "decision": 5},
    "what_happened": {SESSION: 20, "decision": 30, "event": 20, "outcome": 15, "project": 10, "conversation": 5},
    "what_is": {SESSION: 20, "entity": 30, "project": 20, "domain": 15, "environment": 10, "decision": 5},
    "debug": {SESSION: 30, "debugging": 25, "outcome": 20, "environment": 10, "entity": 10, "tools": 5},
    "general": {
        SESSION: 35,
        "project": 15,
        "decision": 15,
        "entity": 10,
        "workflow": 10,
        "communication": 10,
        "user": 5,
    },
}
"""In percent of the budget, by subtype."""
_MUST_SHARE = 0.5
_LEAST_CUT = 24
"""Fewer tokens of a text than this would say nothing."""
_CUT = " […]"


@dataclass(frozen=True)
class Candidate:
    path: str
    source: Literal["session", "memory", "episode", "note"]
    content: str
    score: float
    share: str
    """Whose share of the budget it draws on."""
    why: tuple[str, ...]
    id: str | None = None
    line: int | None = None
    must: bool = False
    pinned: bool = False
    focused: bool = False
    cut: bool = False
    vault: str | None = None
    record: str | None = None
    """Its key in this vault's feedback logs."""

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.content)

    @cached_property
    def words(self) -> str:
        return f" {' '.join(self.content.split())} "


def pack(candidates: Sequence[Candidate], budget: int, intent: Intent) -> list[Candidate]:
    """Rules that must hold first, then what is pinned, then the rest by score.

    The best match is sure of its place. After it each share is filled, and the room that is left goes to the best.
    """
    ranked = sorted(candidates, key=_precedence)
    taken: list[Candidate] = []
    spent: Counter[str] = Counter()

    def offer(one: Candidate, room: float) -> bool:
        if one.tokens > min(room, budget - spent.total()) or not one.content.strip():
            return False
        if any(one.words in other.words or other.words in one.words for other in taken):
            return False
        taken.append(one)
        spent[one.share] += one.tokens
        return True

    for one in (one for one in ranked if one.must):
        offer(one, _MUST_SHARE * budget - spent.total() if taken else budget)
    best = max((one for one in ranked if one.source != "session"), key=lambda one: one.score, default=None)
    if best:
        offer(best, budget)
    for one in ranked:
        offer(one, budget * SHARES[intent].get(one.share, 0) / 100 - spent[one.share])
    for one in ranked:
        offer(one, budget)
    # Half a rule could say the opposite of the whole.
    if best and best not in taken and not best.must and (left := budget - spent.total()) >= _LEAST_CUT:
        offer(replace(best, content=head_within(best.content, left - count_tokens(_CUT)) + _CUT, cut=True), left)
    return sorted(taken, key=_precedence)


def _precedence(one: Candidate) -> tuple[bool, bool, float]:
    return not one.must, not one.pinned, -one.score
