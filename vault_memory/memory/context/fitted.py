"""What was learnt from labelled coding tasks: which tasks need a rule at all, and which rules go with which tasks.

`just bench fit` makes the file of weights. Those for vectors hold only for the default model.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vault_memory.index.analysis import terms_of
from vault_memory.index.embedder import Vectors

WEIGHTS = Path(__file__).with_name("fitted.npz")
ANY = ""
"""The cue that every task has."""


def cues_of(task: str) -> dict[str, float]:
    """Returns a task's cues with their shares: its terms, its opening term and a question mark.

    The more cues there are, the less each counts.
    """
    terms = terms_of(task)
    cues = {*terms, *(f"^{term}" for term in terms[:1]), *{"?"}.intersection(task)}
    return dict.fromkeys(sorted(cues), 1 / math.sqrt(max(len(cues), 1))) | {ANY: 1}


def centred(vectors: Vectors, centre: Vectors) -> Vectors:
    """Returns the vectors at unit length, and without what all tasks, or all memories, have in common."""
    apart = vectors - centre
    unit: Vectors = apart / np.maximum(np.linalg.norm(apart, axis=-1, keepdims=True), 1e-9)
    return unit


@dataclass(frozen=True)
class Fitted:
    """The fitted weights, all of which are on the scale of a memory's strength."""

    cues: NDArray[np.str_]
    alone: Vectors
    """What each cue adds to the bar where the task has no vector."""
    with_vector: Vectors
    direction: Vectors
    """What the task's vector adds to the bar."""
    task_centre: Vectors
    memory_centre: Vectors
    task_side: Vectors
    memory_side: Vectors
    """This and `task_side` project onto the same few areas of work. `task_side` has a last row for any task."""

    @cached_property
    def _places(self) -> dict[str, int]:
        return {cue: place for place, cue in enumerate(self.cues.tolist())}

    def bar(self, task: str, vector: Vectors | None) -> float:
        """The strength that a memory needs. It is high for small talk, a request to explain, or a small repair."""
        weights, places = self.alone if vector is None else self.with_vector, self._places
        by_words = sum(share * float(weights[places[cue]]) for cue, share in cues_of(task).items() if cue in places)
        return by_words + (0 if vector is None else float(centred(vector, self.task_centre) @ self.direction))

    def affinities(self, task: Vectors, memories: Vectors) -> list[float]:
        """What each memory gains by being the kind of rule that such a task needs, though they may not be alike."""
        areas = np.append(centred(task, self.task_centre), 1) @ self.task_side
        gains: list[float] = (centred(memories, self.memory_centre) @ self.memory_side @ areas).tolist()
        return gains


@cache
def fitted() -> Fitted:
    with np.load(WEIGHTS) as arrays:
        return Fitted(**{name: one if name == "cues" else one.astype(np.float32) for name, one in arrays.items()})
