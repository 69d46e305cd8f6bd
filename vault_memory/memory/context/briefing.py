"""What an agent is told unasked when a task starts. The bar is higher than for a recall: silence beats noise."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from vault_memory.errors import Unavailable
from vault_memory.llm.disclosure import may_send
from vault_memory.memory.context.needed import always_holding, bearing_on
from vault_memory.memory.episodes import recall as episodes
from vault_memory.memory.episodes.episode_table import EpisodeRow
from vault_memory.memory.episodes.telling import read_episode, task_of
from vault_memory.memory.inference.topics import telling_terms
from vault_memory.memory.memories import recall as memories
from vault_memory.memory.memories.note import Memory, read_memories
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.projects import Workplace
from vault_memory.memory.utility.ranking import POOL
from vault_memory.memory.utility.service import given_to
from vault_memory.model.caller import Caller
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.model.text import caseless
from vault_memory.vault.vault import Vault

_MEMORIES, _EPISODES = 5, 3
_TASK_CHARACTERS = 300
_ALIKE = (0.45, 0.35, 0.3)
"""The least cosine, by the default model, for texts that share no telling word, one, and more."""
_OVERLAP = 0.4
"""With no model, two texts must share this part of the words of the shorter one."""


@dataclass(frozen=True)
class Briefing:
    memories: list[Memory]
    episodes: list[EpisodeRow]


def _bears_on(asked: set[str], text: str, similarity: float | None) -> bool:
    """Whether a text bears on a prompt. The less alike their meaning, the more words they must share."""
    held = telling_terms(text)
    shared = len(asked & held)
    if similarity is None:
        return shared >= max(2, _OVERLAP * min(len(asked), len(held)))
    return similarity >= _ALIKE[min(shared, len(_ALIKE) - 1)]


def _similar_tasks(vault: Vault, prompt: str, found: list[episodes.Match]) -> Iterator[episodes.Match]:
    """Yields the episodes whose task is like the prompt. The rest of an episode is much like any other's."""
    asked, model, vector = telling_terms(prompt), vault.meaning.model, None
    for one in found:
        task, cosine = task_of(one.episode, read_episode(vault, one.episode))[:_TASK_CHARACTERS], one.similarity
        if model and not may_send(model.settings, vault.catalog.privacy(one.episode.entry.id)):
            cosine = None
        if model and cosine is not None and (cosine >= _ALIKE[-1] or asked & telling_terms(task)):
            with suppress(Unavailable):
                vector = model.embedder.query(prompt) if vector is None else vector
                cosine = float(model.similarity(model.embedder.query(task), vector))
        if _bears_on(asked, task, cosine):
            yield one


def briefing(vault: Vault, caller: Caller, prompt: str, session: str | None, workplace: Workplace | None) -> Briefing:
    """Chooses the memories and other sessions' episodes to tell of.

    What the session was given before keeps its place among the best, but is not repeated.
    """
    prompt = prompt[:QUERY_CHARACTERS]
    given = set(given_to(vault, session)) if session else set()
    sieve = Sieve(session=session, workplace=workplace)
    found = bearing_on(vault, caller, prompt, sieve, [], is_asked=False)
    near = [one.card for one in memories.by_utility(vault, found[: POOL * _MEMORIES], _MEMORIES)[:_MEMORIES]]
    cards = {card.key: card for card in (*always_holding(vault, caller, sieve), *near) if card.key not in given}
    own = vault.catalog.having(":session", caseless(session)) if session else []
    is_a_task = len(telling_terms(prompt)) > 1
    earlier = episodes.matches(vault, caller, prompt, POOL * _EPISODES, [], workplace=workplace) if is_a_task else []
    earlier = episodes.by_utility(vault, [one for one in earlier if one.episode.path not in own], _EPISODES)
    return Briefing(
        read_memories(vault, cards.values()),
        [
            one.episode
            for one in islice(_similar_tasks(vault, prompt, earlier), _EPISODES)
            if one.episode.id not in given
        ],
    )
