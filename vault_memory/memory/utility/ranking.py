"""The order in which relevant records are offered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vault_memory.memory.utility.arithmetic import NEUTRAL
from vault_memory.memory.utility.ledger import Standing

POOL = 3
"""How many records are weighed for each one that is asked for."""
_FLOOR = 0.5
"""Below this share of the best relevance, a record's utility can only count against it."""


@dataclass(frozen=True)
class Placed:
    index: int
    """The record's place by relevance alone."""
    score: float
    utility: float
    on_trial: bool = False
    """Whether the record has this place only so that it can prove itself."""


def reorder(
    relevances: Sequence[float], standing_of: Callable[[int], Standing], limit: int, weight: float
) -> list[Placed]:
    """All the records, best first, given their relevances in descending order. `weight` is utility's share.

    The last of the first `limit` places goes to whichever other record could be the best, so that a new one gets
    its chance. A helpful vote raises both of a record's scores and nobody else's, so it cannot lower its rank.
    """
    best = max(relevances, default=0) or 1
    pool, hopes, rest = [], {}, []
    for index, relevance in enumerate(relevances):
        share, standing = relevance / best, standing_of(index)
        ceiling = 1 if share >= _FLOOR and index < POOL * limit else NEUTRAL
        placed = Placed(index, (1 - weight) * share + weight * min(standing.utility, ceiling), standing.utility)
        if index < POOL * limit:
            pool.append(placed)
            hopes[index] = (1 - weight) * share + weight * min(standing.promise, ceiling)
        else:
            rest.append(placed)
    pool.sort(key=lambda placed: -placed.score)
    if 1 < limit < len(pool):
        hopeful = max(pool[limit - 1 :], key=lambda placed: hopes[placed.index])
        if hopeful is not pool[limit - 1]:
            pool.remove(hopeful)
            pool.insert(limit - 1, Placed(hopeful.index, hopeful.score, hopeful.utility, on_trial=True))
    return pool + rest
