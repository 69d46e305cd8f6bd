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
"""For each intent, the percentage of the budget that each subtype gets."""
_MUST_SHARE = 0.5
_LEAST_CUT = 24
"""Fewer tokens of a text than this would say nothing."""
_CUT = " […]"
_FEW_WORDS = 3


@dataclass(frozen=True)
class Candidate:
    path: str
    source: Literal["session", "memory", "episode", "note"]
    content: str
    score: float
    share: str
    """The key in `SHARES` whose part of the budget the candidate draws on."""
    why: tuple[str, ...]
    id: str | None = None
    line: int | None = None
    must: bool = False
    always: bool = False
    pinned: bool = False
    focused: bool = False
    cut: bool = False
    vault: str | None = None
    record: str | None = None
    """The candidate's key in this vault's feedback logs."""
    openings: tuple[tuple[int, str], ...] = ()
    """What a note's statement needs above it, such as its heading, each with its line. Each is given once."""
    place: tuple[int, int] | None = None
    """The number of a statement's stretch, and the statement's number within that stretch."""

    @cached_property
    def tokens(self) -> int:
        # A statement's line break is the token that every text has more.
        return count_tokens(self.content.removesuffix("\n") if self.place else self.content)

    @cached_property
    def words(self) -> str:
        return f" {' '.join(self.content.split())} "

    def repeats(self, other: "Candidate") -> bool:
        """Whether one candidate's words lie within the other's. At most one of the two may be a note's statement."""
        shorter, longer = (self, other) if len(self.words) < len(other.words) else (other, self)
        return shorter.words in longer.words and not (shorter.place and shorter.words.count(" ") <= _FEW_WORDS)


def pack(candidates: Sequence[Candidate], budget: int, intent: Intent) -> list[Candidate]:
    """Chooses what fits: what always holds, then rules that must hold, then what is pinned, then the rest by score.

    The best match is sure of its place. After it each share is filled, and the room that is left goes to the best.
    """
    ranked = sorted(candidates, key=_precedence)
    taken: list[Candidate] = []
    spent: Counter[str] = Counter()

    opened: set[tuple[str, tuple[int, str]]] = set()
    said: set[tuple[str, ...]] = set()
    others: list[Candidate] = []
    offered: set[int] = set()

    def offer(one: Candidate, room: float) -> bool:
        if id(one) in offered or min(room, budget - spent.total()) < 1 or not one.content.strip():
            return False
        openings = {(one.path, line) for line in one.openings} - opened
        cost = one.tokens + sum(count_tokens(line) for _, (_, line) in openings)
        if cost > min(room, budget - spent.total()):
            return False
        offered.add(id(one))
        # The same statement under another heading, such as that of another day, says something else.
        saying = (one.words, *(line for _, line in one.openings))
        if saying in said or any(map(one.repeats, others if one.place else taken)):
            return False
        said.add(saying)
        others.extend([] if one.place else [one])
        taken.append(one)
        opened.update(openings)
        spent[one.share] += cost
        return True

    for one in (one for one in ranked if one.must):
        offer(one, _MUST_SHARE * budget - spent.total() if taken and not one.always else budget)
    best = max((one for one in ranked if one.source != "session"), key=lambda one: one.score, default=None)
    if best:
        offer(best, budget)
    for one in ranked:
        offer(one, budget * SHARES[intent].get(one.share, 0) / 100 - spent[one.share])
    for one in ranked:
        offer(one, budget)
    # Half a rule could say the opposite of the whole.
    if best and id(best) not in offered and not best.must:
        left = budget - spent.total() - sum(count_tokens(line) for _, line in best.openings)
        if left >= _LEAST_CUT:
            offer(replace(best, content=head_within(best.content, left - count_tokens(_CUT)) + _CUT, cut=True), budget)
    return _joined(sorted(taken, key=_precedence))


def _joined(taken: Sequence[Candidate]) -> list[Candidate]:
    """A note's statements stand where its best one does, in their own order, and those that touch become one item."""
    groups: dict[object, list[Candidate]] = {}
    for one in taken:
        groups.setdefault(one.path if one.place else id(one), []).append(one)
    return [item for group in groups.values() for item in (_runs(group) if group[0].place else group)]


def _runs(statements: list[Candidate]) -> list[Candidate]:
    runs: list[tuple[list[str], list[Candidate]]] = []
    given, following = set[object](), None
    for one in sorted(statements, key=lambda one: one.place or (0, 0)):
        missing = [f"{text}\n" for line, text in one.openings if given.isdisjoint([line, (line, text)])]
        if missing or one.place != following:
            runs.append((missing, []))
        runs[-1][1].append(one)
        given.update([one.line, *one.openings])
        following = one.place and (one.place[0], one.place[1] + 1)
    return [
        replace(
            max(run, key=lambda one: one.score),
            content="".join([*openings, *(one.content for one in run)]).rstrip(),
            line=run[0].line,
            cut=run[-1].cut,
        )
        for openings, run in runs
    ]


def _precedence(one: Candidate) -> tuple[bool, bool, bool, float]:
    return not one.always, not one.must, not one.pinned, -one.score
