"""Memories that are at odds, which a person or an agent has to settle."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.lineage import siblings_of
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.note import read_memories
from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.vault import Vault

_QUOTED = 200


class MemoryConflict(NamedTuple):
    """Two updates of one memory that knew nothing of each other."""

    holding: NotePath
    other: NotePath
    """The earlier of the two updates, which no agent is given."""

    @property
    def message(self) -> str:
        return (
            f"{self.other.wire} is in conflict with {self.holding.wire}, a later version of the same memory, which"
            " holds. To settle it, forget the wrong one, or update either."
        )


def memory_conflicts(vault: Vault) -> list[MemoryConflict]:
    """Returns the conflicts that the caller sees in the catalog.

    Conflict copies are left out, being reported as files.
    """
    with memory_table(vault) as table:
        found = [MemoryConflict(holding.path, other.path) for other, holding in table.conflicts()]
    return sorted(one for one in found if not is_conflict_copy(one.other))


def conflict_warnings(vault: Vault, given: Iterable[Card]) -> list[str]:
    """Returns a warning for each of the given memories that is in conflict, or has a sibling that may disagree."""
    cards = {card.path: card for card in given}
    with memory_table(vault) as table:
        rivals = {other.path: (other, holding) for other, holding in table.conflicts() if holding.path in cards}
    warnings = [
        f"{MemoryConflict(rivals[one.path][1].path, one.path).message} The other says {one.text[:_QUOTED]!r}."
        for one in read_memories(vault, (other for other, _ in rivals.values()))
    ]
    pairs = {
        tuple(sorted((path, other.path))) for path, card in cards.items() for other in siblings_of(vault, card)[:1]
    }
    step = "both supersede one memory, and may disagree. If one is wrong, forget it."
    return sorted(warnings) + [f"{first.wire} and {second.wire} {step}" for first, second in sorted(pairs)]


def memory_problems(vault: Vault) -> list[tuple[NotePath, str]]:
    """For `status` and `doctor`: the conflicts, and each memory that is to give way to one that has gone."""
    found = [(one.other, one.message) for one in memory_conflicts(vault)]
    with memory_table(vault) as table:
        for note, mark in vault.supersession.orphaned_plans(time.time()):
            if (card := table.cards.get(note)) and table.state_of(card) == "current":
                step = "If it should go on holding, remove its property superseded."
                found.append((card.path, f"It ends at {iso(mark.time)}, but what was to follow it has gone. {step}"))
    return sorted(found)
