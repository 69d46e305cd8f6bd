"""The items of a session, and which of them stay when there is not room for all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from vault_memory.memory.tokens import count_tokens

ContentType = Literal["message", "task_state", "scratchpad", "system", "retrieved_memory"]
RELEVANCE = 0.5


@dataclass(frozen=True)
class Item:
    id: str
    content: str
    content_type: ContentType = "message"
    pinned: bool = False
    relevance: float = RELEVANCE
    added: float | None = None
    loose: bool = False
    """Text that a person typed between the items. It counts as pinned, and only a person removes it."""

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.content)


def total_tokens(items: Iterable[Item]) -> int:
    return sum(item.tokens for item in items)


def by_worth(items: Sequence[Item]) -> list[Item]:
    """Sorts items from the order of their arrival: the pinned first, then the most relevant, then the newest."""
    newest_first = reversed(items)
    return sorted(newest_first, key=lambda item: (not item.pinned, -item.relevance))


def evictions(items: Sequence[Item], new: Item, budget: int) -> list[Item]:
    """Returns the items that must go for `new` to fit, least worth first.

    If `new` is among them, no other goes for its sake.
    """
    going = _beyond([*items, new], budget)
    return [new, *_beyond(items, budget)] if new in going else going


def _beyond(items: Sequence[Item], budget: int) -> list[Item]:
    excess, going = total_tokens(items) - budget, []
    for item in reversed(by_worth(items)):
        if excess <= 0 or item.pinned:
            break
        going.append(item)
        excess -= item.tokens
    return going


def within(items: Sequence[Item], budget: int) -> list[Item]:
    """Returns the items that fit whole in the budget, most worth first."""
    kept = []
    for item in by_worth(items):
        if item.tokens <= budget:
            kept.append(item)
            budget -= item.tokens
    return kept
