"""Utility, for whatever recalls. Records are named by their keys."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vault_memory.memory.memories.lineage import cards_behind
from vault_memory.memory.memories.memory_table import is_id, memory_table
from vault_memory.memory.utility.arithmetic import NEUTRAL
from vault_memory.memory.utility.books import books_of
from vault_memory.memory.utility.ledger import Standing
from vault_memory.memory.utility.ranking import Placed, reorder
from vault_memory.vault.catalog.memory_notes import VERSION_OF
from vault_memory.vault.vault import Vault


def _versions_of(vault: Vault, records: Iterable[str]) -> dict[str, list[str]]:
    """Each record's key, then those of the memories that it supersedes. No private one counts for a shared one."""
    versions = {record: [record] for record in records}
    with memory_table(vault) as table:
        for record, keys in versions.items():
            if (card := table.card_keyed(record)) is None:
                continue
            if vault.supersession.predecessors(card.entry.id):
                keys.extend(one.key for one in cards_behind(vault, card) if one.is_shared or not card.is_shared)
            # The first version's note may have been deleted.
            keys.extend(filter(is_id, [card.label(VERSION_OF)]))
    return {record: list(dict.fromkeys(keys)) for record, keys in versions.items()}


def rank(vault: Vault, records: Sequence[str], relevances: Sequence[float], limit: int) -> list[Placed]:
    """All the records, best first, given their relevances in descending order.

    Scores are brought back to the scale of the relevances, so that a record with no feedback keeps its own.
    """
    weight, now = vault.settings.shared.memory.utility_weight, time.time()
    versions = _versions_of(vault, records)
    with books_of(vault) as books:
        ledger = books.ledger()
        order = reorder(relevances, lambda at: ledger.standing_of_versions(versions[records[at]], now), limit, weight)
    scale = max(relevances, default=0) / max(1 - weight, 0.01)
    return [replace(one, score=min(1, max(0, (one.score - weight * NEUTRAL) * scale))) for one in order]


def session_key(vault: Vault, session_id: str) -> str:
    """Returns a session's name within the vault, since two tokens' agents may give their sessions the same id."""
    return f"{vault.access.own}/{session_id}" if vault.access.own else session_id


def count_retrievals(vault: Vault, records: Iterable[str], session_id: str | None = None) -> None:
    """Counts a retrieval of each record, outside the vault.

    What a session was given shares in its episode's outcome.
    """
    with books_of(vault) as books:
        books.retrievals.count(records, session_id and session_key(vault, session_id))


def given_to(vault: Vault, session_id: str) -> list[str]:
    with books_of(vault) as books:
        return books.retrievals.given_to(session_key(vault, session_id))


def end_task(vault: Vault, session_id: str) -> None:
    """Ends a session's task, so that what it has been given so far takes no share in its next one."""
    with books_of(vault) as books:
        books.retrievals.end_task(session_key(vault, session_id))


def standings(vault: Vault, records: Iterable[str]) -> dict[str, Standing]:
    """Returns each record's standing, with the retrievals that this checkout has not published yet."""
    versions = _versions_of(vault, records)
    with books_of(vault) as books:
        ledger, now, unpublished = books.ledger(), time.time(), books.retrievals.unpublished
        found = {record: ledger.standing_of_versions(keys, now) for record, keys in versions.items()}
        for record, standing in found.items():
            standing.retrievals += sum(unpublished[key] for key in versions[record])
        return found


def log_warnings(vault: Vault) -> list[str]:
    with books_of(vault) as books:
        return books.logs.warnings
