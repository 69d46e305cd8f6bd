"""Bringing the logs in line with the notes, and clearing out what never helps."""

import time
from contextlib import suppress

from vault_memory.errors import NotFound
from vault_memory.memory.episodes.shelf import Shelved, all_episodes, episodes_at
from vault_memory.memory.episodes.telling import diff_path_of, read_episode
from vault_memory.memory.utility.feedback import log_outcome
from vault_memory.memory.utility.records import Record
from vault_memory.memory.utility.service import standings
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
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


def diff_beside(vault: Vault, caller: Caller, path: NotePath) -> NotePath | None:
    """The diff that goes when this note does, if it is an episode."""
    found = episodes_at(vault, caller, [path])
    return diff_path_of(vault, found[0], read_episode(vault, found[0])) if found else None


def discard(vault: Vault, caller: Caller, episode: Shelved) -> None:
    for path in filter(None, (episode.path, diff_path_of(vault, episode, read_episode(vault, episode)))):
        with suppress(NotFound):
            trash.trash(vault, caller.agent, path)
