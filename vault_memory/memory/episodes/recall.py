"""The episodes that are most likely to help with a task."""

from collections.abc import Collection
from dataclasses import dataclass

from vault_memory.memory.episodes.shelf import Shelved, episodes_among, scope_of
from vault_memory.memory.episodes.telling import brief_of, read_episode
from vault_memory.memory.utility.ranking import POOL
from vault_memory.memory.utility.service import rank
from vault_memory.model.caller import Caller
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.vault.search import Search, search
from vault_memory.vault.selection import in_scope
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Match:
    episode: Shelved
    relevance: float
    similarity: float | None
    """The cosine with the task, if meaning was compared."""


@dataclass(frozen=True)
class RecalledEpisode:
    episode: Shelved
    brief: str
    relevance: float
    score: float
    """Relevance and utility together."""
    utility: float


def matches(
    vault: Vault, caller: Caller, task: str, count: int, warnings: list[str], *, project: str | None = None
) -> list[Match]:
    """By relevance alone. The task is plain text, in which `--flags` and quotes are no operators."""
    scope = scope_of(project, caller.directory)
    vault.indexer.catch_up()
    with vault.view_lock:
        if not in_scope(vault, scope)[vault.keyword.stamps != 0].any():
            return []
    found = search(vault, Search(task[:QUERY_CHARACTERS], scope, "hybrid", limit=count, literal=True))
    warnings += found.warnings
    relevance = {hit.entry.id: hit.score for hit in found.hits}
    return [
        Match(one, relevance[one.entry.id], found.ranking.similarity(one.entry.id))
        for one in episodes_among(vault, caller, [hit.entry for hit in found.hits])
    ]


def recall_episodes(
    vault: Vault, caller: Caller, task: str, limit: int, warnings: list[str], *, project: str | None = None
) -> list[RecalledEpisode]:
    """It counts no retrieval: that is for whoever passes an episode on."""
    return most_useful(vault, matches(vault, caller, task, POOL * limit, warnings, project=project), limit)


def most_useful(vault: Vault, found: Collection[Match], limit: int) -> list[RecalledEpisode]:
    episodes, relevances = [one.episode for one in found], [one.relevance for one in found]
    recalled = []
    for placed in rank(vault, [one.id for one in episodes], relevances, limit)[:limit]:
        one = episodes[placed.index]
        brief = brief_of(one, read_episode(vault, one))
        recalled.append(RecalledEpisode(one, brief, relevances[placed.index], placed.score, placed.utility))
    return recalled
