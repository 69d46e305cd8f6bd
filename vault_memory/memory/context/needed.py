"""The memories that a task needs: those that always hold, and those that bear on it."""

import time

import numpy as np

from vault_memory.git.head import branch_at
from vault_memory.memory.inference.chores import is_curious
from vault_memory.memory.inference.intent import intent_of
from vault_memory.memory.memories.bearing import Bearing, bearings
from vault_memory.memory.memories.bonuses import Bonuses
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.recall import Recalled, newer_first
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.projects import ALWAYS, Workplace
from vault_memory.model.caller import Caller
from vault_memory.vault.vault import Vault

_ASKED, _UNASKED = 3.3, 4.1
"""The strength that the best memory needs, if the agent has asked and if it has not."""
_BESIDE, _BEHIND = 2.0, 4.0
"""Once one has it, others may have this much less than that, unless they are this far behind the best."""
_USUAL = 12
"""Past so many, a memory must be nearly as strong as the best."""
_HOW = 1.0
"""What a procedure gains for a task that asks how."""
_IDLE = 2.5
"""What a memory loses for a task that seldom needs one."""
_OFFSET, _SURE = 5, 16
"""They put a strength on the scale of a search's scores."""


def always_holding(vault: Vault, caller: Caller, sieve: Sieve) -> list[Card]:
    """The most important first. A caller whose project is unknown gets only those of no project."""
    with memory_table(vault) as table:
        mask = sieve.passing(vault, caller) & table.holding(ALWAYS, ["true"])
        notes = np.flatnonzero(mask & table.holding_in(sieve.workplace or Workplace())).tolist()
        return sorted((table.cards[note] for note in notes), key=lambda card: (-card.importance, card.start, card.path))


def bearing_on(
    vault: Vault, caller: Caller, task: str, sieve: Sieve, warnings: list[str], *, is_asked: bool
) -> list[Recalled]:
    """The best first. There are none unless one bears on the task clearly."""
    is_idle, asks_how = is_curious(task) and not is_asked, intent_of(task) == "how_to"

    def strength(one: Bearing) -> float:
        is_how = asks_how and one.card.label("kind") == "procedure"
        return one.strength + _HOW * is_how - _IDLE * (is_idle or one.is_beside_petty_task)

    found = sorted(bearings(vault, caller, task, sieve, warnings), key=lambda one: -strength(one))
    least = _ASKED if is_asked else _UNASKED
    if not found or (most := strength(found[0])) < least:
        return []
    bonuses = Bonuses(task, branch_at(caller.directory) if caller.directory else None, time.time())
    floor = min(least, max(least - _BESIDE, most - _BEHIND))
    best = [
        Recalled(one.card, (_OFFSET + own) / max(_SURE, _OFFSET + most), bonuses.of(one.card), {}, one.similarity)
        for place, one in enumerate(found)
        if (own := strength(one)) >= (floor if place < _USUAL else max(least, most - _BESIDE))
    ]
    return newer_first(vault, task, sorted(best, key=lambda one: -one.score))
