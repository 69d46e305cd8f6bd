"""Bringing the logs in line with the notes, and clearing out what never helps."""

import time
from contextlib import suppress

from vault_memory.errors import NotFound
from vault_memory.memory.episodes.shelf import Shelved, all_episodes
from vault_memory.memory.episodes.telling import diff_path_of, read_episode
from vault_memory.memory.utility.feedback import log_outcome
from vault_memory.memory.utility.records import Record
from vault_memory.memory.utility.service import standings
from vault_memory.model.caller import Caller
from vault_memory.vault import trash
from vault_memory.vault.vault import Vault

_DAY = 86_400


def log_corrections(vault: Vault, caller: Caller) -> int:
    """How many episodes had an outcome in their note that the logs did not know."""
    return sum(
        log_outcome(vault, caller, Record.of_episode(one), one.outcome, ()) for one in all_episodes(vault, caller)
    )


def useless(vault: Vault, caller: Caller, days: int, utility: float, retrievals: int) -> list[Shelved]:
    old = [one for one in all_episodes(vault, caller) if one.entry.created < time.time() - days * _DAY]
    known = standings(vault, (one.id for one in old))
    return [one for one in old if known[one.id].utility < utility and known[one.id].retrievals >= retrievals]


def discard(vault: Vault, caller: Caller, episode: Shelved) -> None:
    """The note and its diff go to the trash."""
    diff = diff_path_of(vault, episode, read_episode(vault, episode))
    trash.trash(vault, caller.agent, episode.path)
    if diff:
        with suppress(NotFound):
            trash.trash(vault, caller.agent, diff)
