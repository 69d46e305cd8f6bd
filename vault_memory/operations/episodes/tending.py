"""Tending episodes: their statistics, carrying credit back, and pruning those that have not helped."""

from collections import Counter
from statistics import mean
from typing import get_args

from pydantic import Field

from vault_memory.memory.episodes import upkeep
from vault_memory.memory.episodes.episode import Outcome
from vault_memory.memory.episodes.episode_table import all_episodes
from vault_memory.memory.removal import remove
from vault_memory.memory.utility.feedback import carry_back
from vault_memory.memory.utility.records import every_record
from vault_memory.memory.utility.review import votes_by_week
from vault_memory.memory.utility.service import log_warnings, standings
from vault_memory.model.caller import Caller
from vault_memory.operations.episodes.finding import PROJECT, EpisodeSummary, summaries
from vault_memory.operations.wire import Count, Request, Result, Shape, Share, Texts
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault

_BEST = 5


class EpisodeStatsRequest(Request):
    project: str | None = Field(None, description=PROJECT)


class WeekOfVotes(Shape):
    week: str
    helpful: int
    unhelpful: int


class EpisodeStatsResult(Result):
    total: int
    outcomes: dict[str, int]
    projects: dict[str, int]
    task_types: dict[str, int]
    retrievals: int
    helpful: int
    unhelpful: int
    mean_utility: dict[str, float]
    most_useful: list[EpisodeSummary]
    weeks: list[WeekOfVotes]
    helpful_rate: float | None = None


def stats(vault: Vault, caller: Caller, request: EpisodeStatsRequest) -> EpisodeStatsResult:
    """Count episodes and the votes on them. The weeks have all votes, those on memories too."""
    warnings, episodes = unfinished_warning(vault), all_episodes(vault, caller, request.project)
    known = standings(vault, (one.id for one in episodes))
    helpful, unhelpful = (sum(getattr(one, name) for one in known.values()) for name in ("helpful", "unhelpful"))
    utilities = {name: [known[one.id].utility for one in episodes if one.outcome == name] for name in get_args(Outcome)}
    proven = [one for one in episodes if known[one.id].helpful or known[one.id].rewards]
    return EpisodeStatsResult(
        total=len(episodes),
        outcomes={name: len(values) for name, values in utilities.items()},
        projects=dict(Counter(one.project for one in episodes if one.project).most_common()),
        task_types=dict(Counter(one.task_type for one in episodes if one.task_type).most_common()),
        retrievals=sum(one.retrievals for one in known.values()),
        helpful=helpful,
        unhelpful=unhelpful,
        helpful_rate=round(helpful / (helpful + unhelpful), 4) if helpful + unhelpful else None,
        mean_utility={name: round(mean(values), 4) for name, values in utilities.items() if values},
        most_useful=summaries(vault, sorted(proven, key=lambda one: -known[one.id].utility)[:_BEST]),
        weeks=[
            WeekOfVotes(week=week, helpful=votes["helpful"], unhelpful=votes["unhelpful"])
            for week, votes in votes_by_week(vault, every_record(vault, caller)).items()
        ],
        warnings=warnings + log_warnings(vault) or None,
    )


class EpisodePropagateResult(Result):
    outcome_count: int
    propagated: bool


def propagate(vault: Vault, caller: Caller, request: Request) -> EpisodePropagateResult:
    """Log the outcomes that people have typed into episodes, and carry credit back now instead of at midnight."""
    return EpisodePropagateResult(outcome_count=upkeep.log_corrections(vault, caller), propagated=carry_back(vault))


class PruneRequest(Request):
    older_than_days: Count = Field(180, description="Only episodes older than this")
    below_utility: Share = Field(0.05, description="Only those with less utility")
    min_retrievals: Count = Field(2, description="Only those retrieved at least this often")
    confirm: bool = Field(False, description="Trash them. Without it they are only proposed")
    ids: Texts | None = Field(None, description="Only these, such as the ones that were proposed")


class EpisodePruneResult(Result):
    episodes: list[EpisodeSummary]
    trashed: bool


def prune(vault: Vault, caller: Caller, request: PruneRequest) -> EpisodePruneResult:
    """Propose the old episodes that have not helped, or move them and their diffs to the trash."""
    found = upkeep.useless(vault, caller, request.older_than_days, request.below_utility, request.min_retrievals)
    found = [one for one in found if request.ids is None or {one.id, one.path.wire} & set(request.ids)]
    result = EpisodePruneResult(episodes=summaries(vault, found), trashed=request.confirm)

    def fill(draft: Draft) -> None:
        for episode in found:
            if draft.file(episode.path):
                remove(vault, draft, episode.path, [])

    if request.confirm:
        change(vault, Writer(caller.agent), fill)
    return result
