"""The episodes that are most likely to help with a task."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vault_memory.errors import VaultError
from vault_memory.index.postings import Mask
from vault_memory.index.ranking import top
from vault_memory.memory.episodes.episode_table import EpisodeRow, episodes_among, scope_of
from vault_memory.memory.episodes.note import TYPE, is_corrected
from vault_memory.memory.projects import PROJECT, REPOSITORY, Workplace
from vault_memory.memory.utility.arithmetic import NEUTRAL
from vault_memory.memory.utility.service import rank
from vault_memory.model.caller import Caller
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.disk.files import snapshot
from vault_memory.vault.search.search import Search, search
from vault_memory.vault.search.selection import in_scope, mask_of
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
    """Finds episodes by relevance alone. The task is plain text, in which `--flags` and quotes are no operators.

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
    """Marks the files that are of this project or of none.

    Clones may have other names, so the first commit decides where both sides have one. The name decides otherwise, and
    also where a person has corrected it.
    """
    vault.keyword.reserve(vault.whole.catalog.last_number + 1)
    by_name, _ = _matching(vault, PROJECT, filter(None, (*workplace.names, workplace.folder)))
    if not workplace.repositories:
        return by_name
    by_commit, has_commit = _matching(vault, REPOSITORY, workplace.repositories)
    for entry in vault.catalog.entries(np.flatnonzero(has_commit & (by_name != by_commit)).tolist()):
        if not _has_corrected_project(vault, entry):
            by_name[entry.id] = by_commit[entry.id]
    return by_name


def _matching(vault: Vault, name: str, values: Iterable[str]) -> tuple[Mask, Mask]:
    """Returns the files in which this property is missing or has one of these values, and the files that have it."""
    sql = f"SELECT note FROM facets WHERE kind = ':{name}' AND value"
    stated = mask_of(vault, vault.catalog.numbers(f"{sql} != ''"))
    matching = ~stated
    for value in values:
        matching[vault.catalog.numbers(f"{sql} = ?", caseless(value))] = True
    return matching, stated


def _has_corrected_project(vault: Vault, entry: CatalogEntry) -> bool:
    """Reads each text of an episode only once, since a clone of another name may have made thousands."""
    known = vault.kept(_has_corrected_project, dict[bytes | None, bool])
    if entry.digest not in known and caseless(entry.type) == TYPE:
        with suppress(OSError, VaultError):
            if found := snapshot(vault.root / entry.path):
                known[found.digest] = is_corrected(found.data.decode(errors="replace"), PROJECT)
    return known.get(entry.digest, False)


def by_utility(vault: Vault, found: list[Match], limit: int) -> list[Match]:
    order = rank(vault, [one.episode.id for one in found], [one.relevance for one in found], limit)
    return [replace(found[one.index], score=one.score, utility=one.utility) for one in order]
