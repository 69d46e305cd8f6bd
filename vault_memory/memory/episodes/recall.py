"""The episodes that are most likely to help with a task."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from vault_memory.memory.episodes.episode import Outcome
from vault_memory.memory.episodes.shelf import episodes_among, scope_of
from vault_memory.memory.episodes.telling import brief_of, read_episode
from vault_memory.memory.utility.ranking import POOL
from vault_memory.memory.utility.service import rank
from vault_memory.model.caller import Caller
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.model.paths import NotePath
from vault_memory.vault.search import Search, search
from vault_memory.vault.selection import in_scope
from vault_memory.vault.vault import Vault

_SYNTAX = re.compile(r"""["“”„()\[\]*]|(?<![\w-])-+|(?:(?<=tag)|(?<=path)|(?<=file)|(?<=type)):""", re.IGNORECASE)
_OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b")


@dataclass(frozen=True)
class RecalledEpisode:
    id: str
    path: NotePath
    title: str
    brief: str
    """A few lines for a prompt."""
    outcome: Outcome
    relevance: float
    score: float
    """Relevance and utility together."""
    utility: float


def as_words(task: str) -> str:
    """A task's description as a query: its `--flags`, quotes and brackets are no operators."""
    words = _SYNTAX.sub(" ", task[: 2 * QUERY_CHARACTERS]).split()
    return _OPERATOR.sub(lambda found: found[0].lower(), " ".join(words))[:QUERY_CHARACTERS]


def recall_episodes(
    vault: Vault,
    caller: Caller,
    query: str,
    *,
    project: str | None = None,
    limit: int = 3,
    without: Collection[str] = (),
) -> list[RecalledEpisode]:
    """Best first, `without` those ids. It counts no retrieval: that is for whoever passes an episode on."""
    scope, words = scope_of(project), as_words(query)
    vault.indexer.catch_up()
    with vault.view_lock:
        if not words or not in_scope(vault, scope)[vault.keyword.stamps != 0].any():
            return []
    hits = search(vault, Search(words, scope, "hybrid", limit=POOL * limit + len(without))).hits
    relevance = {hit.entry.id: hit.score for hit in hits}
    found = [one for one in episodes_among(vault, caller, [hit.entry for hit in hits]) if one.id not in without]
    recalled = []
    for placed in rank(vault, [one.id for one in found], [relevance[one.entry.id] for one in found], limit)[:limit]:
        one = found[placed.index]
        brief, own = brief_of(one, read_episode(vault, one)), relevance[one.entry.id]
        recalled.append(
            RecalledEpisode(one.id, one.path, one.entry.title, brief, one.outcome, own, placed.score, placed.utility)
        )
    return recalled
