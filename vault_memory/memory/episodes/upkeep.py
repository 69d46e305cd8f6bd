"""Bringing the logs in line with the notes, and clearing out what never helps."""

import time

from vault_memory.memory.episodes.episode_table import EpisodeRow, all_episodes
from vault_memory.memory.utility.feedback import log_outcome
from vault_memory.memory.utility.records import Record
from vault_memory.memory.utility.service import standings
from vault_memory.model.caller import Caller
from vault_memory.vault.vault import Vault

_DAY = 86_400


def log_corrections(vault: Vault, caller: Caller) -> int:
    """Logs each outcome that an episode's note has and the logs did not know, and returns how many there were."""
    return sum(log_outcome(vault, Record.of_episode(one), one.outcome, ()) for one in all_episodes(vault, caller))


def useless(vault: Vault, caller: Caller, days: int, utility: float, retrievals: int) -> list[EpisodeRow]:
    old = [one for one in all_episodes(vault, caller) if one.entry.created < time.time() - days * _DAY]
    known = standings(vault, (one.id for one in old))
    return [one for one in old if known[one.id].utility < utility and known[one.id].retrievals >= retrievals]
