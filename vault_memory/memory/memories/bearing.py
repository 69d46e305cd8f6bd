"""How strongly each memory bears on a task, on a scale that is the same for every task.

A search's score says only which memory is the best of those that there are. This says whether any is good.
"""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vault_memory.index.analysis import words_of
from vault_memory.index.embedder import Vectors
from vault_memory.index.model_choice import reads_english_alone
from vault_memory.index.postings import Floats, Ints, Mask
from vault_memory.index.ranking import POOL, Ranking, top
from vault_memory.memory.inference.chores import chores_among, petty_terms
from vault_memory.memory.inference.topics import ANY_TASK, content_terms
from vault_memory.memory.memories.bonuses import Bonuses
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.model.caller import Caller
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.vault.search.search import Search, search
from vault_memory.vault.search.selection import Scope
from vault_memory.vault.vault import Vault

_FEW = 20
"""A small number of memories. Among more, a word that several share is still rare, and chance gives better matches."""
_USUAL_WORDS = 12
_ALL_WORDS = 4.8
_FILE = re.compile(r"(?<![\w./-])(?:[\w.-]{0,80}/){1,20}([\w-]+)\.\w{1,5}(?::\d+)*")
_OCCASION = re.compile(
    r"^(?:to|for|if) ([^,:.]{3,60})[,:]|\b(?:when|whenever|before|after) ([^,:.;]{3,60})", re.IGNORECASE
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Bearing:
    card: Card
    relevance: float
    """The memory's score in the search."""
    similarity: float | None
    vector: Vectors | None
    words: int
    """How many of the task's telling words the memory has."""
    rare_words: float
    """The same count as `words`, but a word that many memories have counts for little."""
    shared: float
    """The share of the task's telling words that it has."""
    chores: float
    """How much it speaks of the task's chores: 1 for a word of one, and more for more."""
    covered: float
    """The same share as `shared`, but counting the words of the chores that both speak of."""
    names_its_file: bool
    is_its_occasion: bool
    """The memory says when it applies, as in "To add an operation, …", and the task has those words."""
    is_beside_petty_task: bool
    """The task is a petty one, such as a typo, and the memory is not about that."""
    chance: float
    """What the best of so many memories gains over that of a few, by their number alone."""

    @property
    def strength(self) -> float:
        """How strongly the memory bears on the task. At about 4, it is as likely to matter as not."""
        rare = math.log1p(self.rare_words)
        words = (
            2.1 * rare
            + 1.1 * min(self.chores, 2.5)
            + 2.4 * self.covered**2
            + 2 * self.names_its_file
            + 3 * self.is_its_occasion
        )
        words += self.covered**2 * (self.card.label("kind") == "constraint")
        if self.similarity is not None:
            # A shared word says more where the meanings agree too.
            return words + self.similarity * (8 + 3.5 * rare) - self.chance
        # However common they are here, a memory that has most of the task's words is about it.
        return max(words + 2 * rare, _ALL_WORDS * math.sqrt(self.shared) * (self.shared >= 0.5)) - self.chance


class Bearings(NamedTuple):
    memories: list[Bearing]
    """The weighed memories, the strongest first."""
    vector: Vectors | None = None
    """The task's vector, if the default model made it."""


def bearings(vault: Vault, caller: Caller, task: str, sieve: Sieve, warnings: list[str]) -> Bearings:
    """Weighs the memories that pass the sieve and are anywhere near the task."""
    vault.indexer.catch_up()
    if not (words_of(task[:QUERY_CHARACTERS]) and sieve.passing(vault, caller).any()):
        return Bearings([])
    # The folders and the extension of a file's name say little about a task, and the words in an identifier much.
    text = _HUMP.sub(" ", _FILE.sub(r"\1", task[:QUERY_CHARACTERS]))[:QUERY_CHARACTERS]
    found = search(
        vault, Search(text, Scope(only=lambda: sieve.passing(vault, caller)), "hybrid", limit=0, literal=True)
    )
    warnings += found.warnings
    with memory_table(vault) as table:
        ranking, stamps = found.ranking, vault.keyword.stamps[: len(found.ranking.scores)]
        passing = sieve.passing(vault, caller)[: len(stamps)]
        signals = _Signals(vault, ranking, passing, asked := content_terms(found.suggestion or text))
        notes = np.union1d(
            top(ranking.scores, np.flatnonzero(passing & (ranking.scores > 0)), stamps, POOL),
            top(signals.covered, np.flatnonzero(passing & (signals.covered > 0)), stamps, _FEW),
        ).tolist()
        sense, model, files = ranking.evidence.sense, vault.meaning.model, Bonuses(task, None, 0)
        vectors = sense.vectors_of(notes) if sense else {}
        about_petty = signals.among(vault.keyword.postings(*(petty := petty_terms(task))).notes)
        chance = math.log(max(int(passing.sum()) / _FEW, 1)) / 3
        weighed = [
            Bearing(
                card := table.cards[note],
                min(1.0, float(ranking.scores[note])),
                sense.similarity(vectors[note]) if sense and note in vectors else None,
                vectors[note].whole if note in vectors else None,
                int(signals.words[note]),
                float(signals.rare_words[note]),
                float(signals.words[note]) / signals.asked,
                float(signals.chores[note]),
                float(signals.covered[note]),
                any(map(files.names_file, card.labels.get("refs", ()))),
                bool(signals.words[note]) and _is_its_occasion(vault, note, asked),
                bool(petty) and not about_petty[note],
                chance,
            )
            for note in notes
        ]
    vector = sense.query if sense and model and reads_english_alone(model.settings) else None
    return Bearings(sorted(weighed, key=lambda one: (-one.strength, one.card.entry.stamp)), vector)


def _is_its_occasion(vault: Vault, note: int, asked: set[str]) -> bool:
    passage = vault.catalog.passage(note, 0)
    occasions = (content_terms(found[1] or found[2]) for found in _OCCASION.finditer(passage.prose if passage else ""))
    return any(terms - ANY_TASK and 3 * len(terms & asked) >= 2 * len(terms) for terms in occasions)


class _Signals:
    """By file number, what each memory has of a task's words."""

    def __init__(self, vault: Vault, ranking: Ranking, passing: Mask, asked: set[str]) -> None:
        self._passing, telling = passing, asked - ANY_TASK
        holders: dict[str, Mask] = {}
        for term in ranking.evidence.terms:
            for own in content_terms(term.label) & telling:
                holders[own] = holders.get(own, np.zeros_like(passing)) | self.among(term.postings.notes)
        self.asked, few = max(len(telling), 1), max(int(passing.sum()) / _FEW, 1)
        self.words: Floats = np.sum([np.zeros(len(passing)), *holders.values()], axis=0)
        rare = (held / max(int(held.sum()) / few, 1) for held in holders.values())
        # A long text shares some words with anything.
        self.rare_words: Floats = sum(rare, np.zeros(len(passing))) * min(1, math.sqrt(_USUAL_WORDS / self.asked))
        self.chores: Floats = np.zeros(len(passing))
        for terms in chores_among(asked):
            spoken = np.sum([self.among(vault.keyword.postings(term).notes) for term in terms], axis=0)
            self.chores, held = self.chores + np.sqrt(spoken), spoken > 0
            holders |= {own: holders.get(own, held) | held for own in telling.intersection(terms)}
        self.covered: Floats = np.sum([np.zeros(len(passing)), *holders.values()], axis=0) / self.asked

    def among(self, notes: Ints) -> Mask:
        held = np.zeros_like(self._passing)
        held[notes[notes < len(held)]] = True
        return held & self._passing
