"""The memories that a task needs: those that always hold, and those that bear on it."""

import time

import numpy as np

from vault_memory.git.head import branch_at
from vault_memory.memory.context.deciding import worth_telling
from vault_memory.memory.context.fitted import fitted
from vault_memory.memory.memories.bearing import bearings
from vault_memory.memory.memories.bonuses import Bonuses
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.recall import Recalled, newer_first
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.projects import ALWAYS, Workplace
from vault_memory.model.caller import Caller
from vault_memory.vault.vault import Vault

_OFFSET, _SURE = 5, 16
"""These two put a memory's strength on the scale of a search's scores."""


def always_holding(vault: Vault, caller: Caller, sieve: Sieve) -> list[Card]:
    """Returns the memories marked `always`, most important first.

    A caller of no known project gets only those of none.
    """
    with memory_table(vault) as table:
        mask = sieve.passing(vault, caller) & table.holding(ALWAYS, ["true"])
        notes = np.flatnonzero(mask & table.holding_in(sieve.workplace or Workplace())).tolist()
        return sorted((table.cards[note] for note in notes), key=lambda card: (-card.importance, card.start, card.path))


def bearing_on(
    vault: Vault, caller: Caller, task: str, sieve: Sieve, warnings: list[str], *, is_asked: bool
) -> list[Recalled]:
    """Returns the memories that bear on a task, best first. There are none unless one bears on it clearly."""
    found = bearings(vault, caller, task, sieve, warnings)
    if not (chosen := worth_telling(task, found, fitted(), is_asked=is_asked)):
        return []
    bonuses = Bonuses(task, branch_at(caller.directory), time.time())
    strongest, most = chosen[0]
    # By words alone a search gives its best note the full score, so the best memory must have that too.
    scale = max(0 if strongest.similarity is None else _SURE, _OFFSET + most)
    best = [
        Recalled(one.card, (_OFFSET + own) / scale, bonuses.of(one.card), {}, one.similarity) for one, own in chosen
    ]
    return newer_first(vault, task, sorted(best, key=lambda one: -one.score))
