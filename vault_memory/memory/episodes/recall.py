"""The episodes that are most likely to help with a task."""

from dataclasses import dataclass, replace

from vault_memory.memory.episodes.shelf import Shelved, episodes_among, scope_of
from vault_memory.memory.utility.arithmetic import NEUTRAL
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
    score: float = 0
    """Relevance and utility together, once they are weighed."""
    utility: float = NEUTRAL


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


def by_utility(vault: Vault, found: list[Match], limit: int) -> list[Match]:
    order = rank(vault, [one.episode.id for one in found], [one.relevance for one in found], limit)
    return [replace(found[one.index], score=one.score, utility=one.utility) for one in order]
