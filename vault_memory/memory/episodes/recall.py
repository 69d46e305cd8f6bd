"""The episodes that are most likely to help with a task."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vault_memory.index.postings import Mask
from vault_memory.index.ranking import top
from vault_memory.memory.episodes.episode_table import EpisodeRow, episodes_among, scope_of
from vault_memory.memory.projects import PROJECT, REPOSITORY, Workplace
from vault_memory.memory.utility.arithmetic import NEUTRAL
from vault_memory.memory.utility.service import rank
from vault_memory.model.caller import Caller
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.model.text import caseless
from vault_memory.vault.search.search import Search, search
from vault_memory.vault.search.selection import in_scope
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Match:
    episode: EpisodeRow
    relevance: float
    similarity: float | None
    """The cosine with the task, if meaning was compared."""
    score: float = 0
    """Relevance and utility together, once they are weighed."""
    utility: float = NEUTRAL


def matches(
    vault: Vault,
    caller: Caller,
    task: str,
    count: int,
    warnings: list[str],
    *,
    project: str | None = None,
    workplace: Workplace | None = None,
) -> list[Match]:
    """By relevance alone. The task is plain text, in which `--flags` and quotes are no operators.

    `project` takes only the episodes of that project, and `workplace` those of its own and of none.
    """
    scope = scope_of(project, caller.directory)
    scope = replace(scope, only=partial(_of_no_other_project, vault, workplace)) if workplace else scope
    vault.indexer.catch_up()
    with vault.view_lock:
        if not in_scope(vault, scope)[vault.keyword.stamps != 0].any():
            return []
    found = search(vault, Search(task[:QUERY_CHARACTERS], scope, "hybrid", limit=0, literal=True))
    warnings += found.warnings
    ranking = found.ranking
    with vault.view_lock:
        entries = vault.catalog.entries(
            top(ranking.scores, np.flatnonzero(ranking.found), vault.keyword.stamps, count).tolist()
        )
    return [
        Match(one, min(1.0, float(ranking.scores[one.entry.id])), ranking.similarity(one.entry.id))
        for one in episodes_among(vault, entries)
    ]


def _of_no_other_project(vault: Vault, workplace: Workplace) -> Mask:
    """Where both have a first commit that decides, and otherwise the name."""
    mask, names = np.ones(len(vault.keyword.stamps), bool), filter(None, (*workplace.names, workplace.folder))
    for name, own in (
        (PROJECT, list(names)),
        *[(REPOSITORY, list(workplace.repositories))] * bool(workplace.repositories),
    ):
        sql = f"SELECT note FROM facets WHERE kind = ':{name}' AND value"
        mask[vault.catalog.numbers(f"{sql} != ''")] = False
        for value in own:
            mask[vault.catalog.numbers(f"{sql} = ?", caseless(value))] = True
    return mask


def by_utility(vault: Vault, found: list[Match], limit: int) -> list[Match]:
    order = rank(vault, [one.episode.id for one in found], [one.relevance for one in found], limit)
    return [replace(found[one.index], score=one.score, utility=one.utility) for one in order]
