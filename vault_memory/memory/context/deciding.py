"""Whether any memory bears on a task clearly enough to be given, and which do."""

import numpy as np

from vault_memory.index.languages import languages_of
from vault_memory.memory.context.fitted import Fitted
from vault_memory.memory.inference.intent import intent_of
from vault_memory.memory.memories.bearing import Bearing, Bearings

_LOWEST, _HIGHEST = 2.0, 8.0
"""The bounds of a task's bar. However a task sounds, a memory needs the lowest strength, and the highest is enough."""
_HIGHEST_BY_WORDS = 5.5
"""The strength that is enough with no model. A memory with two rare words of a task's three has it."""
_ASKED = 3.3
"""The strength that is enough if the agent has asked."""
_FOREIGN = 4.1
"""The bar for a task that is not in English, the language that the weights were fitted on."""
_BESIDE, _BEHIND = 2.0, 4.0
"""Once a memory passes the bar, others may be `_BESIDE` below the bar, unless they are `_BEHIND` below the best."""
_USUAL = 12
"""After this many memories, a further one must be nearly as strong as the best."""
_HOW = 1.0
"""What a procedure gains for a task that asks how."""
_PETTY = 2.5
"""What a memory loses for a task that changes only how code looks."""


def strengths_for(task: str, memories: list[Bearing]) -> list[float]:
    """Returns each memory's strength for the task, before the fitted weights are applied."""
    asks_how = intent_of(task) == "how_to"
    return [
        one.strength + _HOW * (asks_how and one.card.label("kind") == "procedure") - _PETTY * one.is_beside_petty_task
        for one in memories
    ]


def worth_telling(task: str, found: Bearings, weights: Fitted, *, is_asked: bool) -> list[tuple[Bearing, float]]:
    """Returns memories with their strengths, strongest first. There are none unless the first passes the task's bar."""
    if not found.memories:
        return []
    strengths, is_foreign = strengths_for(task, found.memories), languages_of(task).is_foreign
    is_answered = is_asked and max(strengths) >= _ASKED
    if found.vector is not None and not is_foreign:
        vectors = np.array([weights.memory_centre if one.vector is None else one.vector for one in found.memories])
        strengths = np.add(strengths, weights.affinities(found.vector, vectors)).tolist()
    most, bar = max(strengths), _FOREIGN if is_foreign else weights.bar(task, found.vector)
    enough = _HIGHEST_BY_WORDS if all(one.similarity is None for one in found.memories) else _HIGHEST
    bar = min(max(bar, _LOWEST), min(_ASKED, most) if is_answered else enough)
    if most < bar:
        return []
    # A context puts a rule that must hold before stronger matches, so it takes no faint ones.
    clear, faint = (_ASKED, _LOWEST) if is_asked else (bar, 0)
    floor, later = min(clear, max(bar - _BESIDE, most - _BEHIND, faint)), max(clear, most - _BESIDE)
    ranked = sorted(zip(found.memories, strengths, strict=True), key=lambda pair: -pair[1])
    return [(one, own) for place, (one, own) in enumerate(ranked) if own >= (floor if place < _USUAL else later)]
