"""What an agent is told unasked when a task starts. The bar is higher than for a recall: silence beats noise."""

from contextlib import suppress
from dataclasses import dataclass

from vault_memory.errors import Unavailable
from vault_memory.index.analysis import fold, terms_of, words_of
from vault_memory.index.english import FUNCTION_WORDS
from vault_memory.memory.episodes import recall as episodes
from vault_memory.memory.episodes.episode import episode_id
from vault_memory.memory.episodes.telling import read_episode, task_of
from vault_memory.memory.memories import recall as memories
from vault_memory.memory.memories.note import Memory, read_memories
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.utility.ranking import POOL
from vault_memory.memory.utility.service import given_to
from vault_memory.model.caller import Caller
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.vault.vault import Vault

_EACH = 3
_TASK_CHARACTERS = 300
_ALIKE = (0.45, 0.35, 0.3)
"""The least cosine, by the default model, for texts that share no telling word, one, and more."""
_ANY_TASK = set(terms_of("add fix make run write update change use need please code file work look check fail error"))
_OVERLAP = 0.4
"""Of the words of the shorter text, where there is no model."""


@dataclass(frozen=True)
class Briefing:
    memories: list[Memory]
    episodes: list[episodes.RecalledEpisode]


def content_terms(text: str) -> set[str]:
    return set(terms_of(" ".join(word for word in words_of(text) if fold(word) not in FUNCTION_WORDS)))


def _telling_terms(text: str) -> set[str]:
    return content_terms(text) - _ANY_TASK


def _bears_on(asked: set[str], text: str, similarity: float | None) -> bool:
    """The less alike their meaning, the more words two texts must share."""
    held = _telling_terms(text)
    shared = len(asked & held)
    if similarity is None:
        return shared >= max(2, _OVERLAP * min(len(asked), len(held)))
    return similarity >= _ALIKE[min(shared, len(_ALIKE) - 1)]


def _similar_tasks(vault: Vault, prompt: str, found: list[episodes.Match]) -> list[episodes.Match]:
    """The prompt is compared with each task alone, since the rest of an episode is much like any other's."""
    asked, model = _telling_terms(prompt), vault.meaning.model
    tasks = [task_of(one.episode, read_episode(vault, one.episode)) for one in found]
    similarities: list[float | None] = [None] * len(found)
    if found and model and found[0].similarity is not None:
        with suppress(Unavailable):
            vector = model.embedder.query(prompt)
            similarities = [float(model.embedder.query(task[:_TASK_CHARACTERS]) @ vector) for task in tasks]
    return [one for one, task, cosine in zip(found, tasks, similarities, strict=True) if _bears_on(asked, task, cosine)]


def briefing(vault: Vault, caller: Caller, prompt: str, session: str | None, project: str | None) -> Briefing:
    """Without the session's own episode. What the session was given before keeps its place, but is not repeated."""
    asked = _telling_terms(prompt := prompt[:QUERY_CHARACTERS])
    if len(asked) < 2:
        return Briefing([], [])
    given, own = (set(given_to(vault, session)), episode_id(session)) if session else (set(), None)
    found = memories.recall(vault, caller, prompt, Sieve(session=session), POOL * _EACH, literal=True).best
    opened = {one.path: one for one in read_memories(vault, (one.card for one in found[: POOL * _EACH]))}
    near = [one for one in found if (m := opened.get(one.card.path)) and _bears_on(asked, m.text, one.similarity)]
    earlier = episodes.matches(vault, caller, prompt, POOL * _EACH, [], project=project)
    similar = _similar_tasks(vault, prompt, [one for one in earlier if one.episode.id != own])
    return Briefing(
        [opened[one.card.path] for one in memories.by_utility(vault, near, _EACH)[:_EACH] if one.card.key not in given],
        [one for one in episodes.most_useful(vault, similar, _EACH) if one.episode.id not in given],
    )
