"""Utility, for whatever recalls. Records are named by their keys."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vault_memory.memory.utility.arithmetic import NEUTRAL
from vault_memory.memory.utility.books import books_of
from vault_memory.memory.utility.ledger import Standing
from vault_memory.memory.utility.ranking import Placed, reorder
from vault_memory.vault.vault import Vault


def rank(vault: Vault, records: Sequence[str], relevances: Sequence[float], limit: int) -> list[Placed]:
    """All the records, best first, given their relevances in descending order.

    Scores are brought back to the scale of the relevances, so that a record with no feedback keeps its own.
    """
    weight, now = vault.settings.shared.memory.utility_weight, time.time()
    with books_of(vault) as books:
        ledger = books.ledger()
        order = reorder(relevances, lambda index: ledger.standing(records[index], now), limit, weight)
    scale = max(relevances, default=0) / max(1 - weight, 0.01)
    return [replace(one, score=min(1, max(0, (one.score - weight * NEUTRAL) * scale))) for one in order]


def session_key(vault: Vault, session_id: str) -> str:
    """Two tokens' agents may give their sessions the same name."""
    return f"{vault.access.own}/{session_id}" if vault.access.own else session_id


def count_retrievals(vault: Vault, records: Iterable[str], session_id: str | None = None) -> None:
    """Writes nothing in the vault. What a session was given shares in the outcome of its episode."""
    with books_of(vault) as books:
        books.retrievals.count(records, session_id and session_key(vault, session_id))


def given_to(vault: Vault, session_id: str) -> list[str]:
    with books_of(vault) as books:
        return books.retrievals.given_to(session_key(vault, session_id))


def end_task(vault: Vault, session_id: str) -> None:
    """What the session has been given so far takes no share in its next task."""
    with books_of(vault) as books:
        books.retrievals.end_task(session_key(vault, session_id))


def standings(vault: Vault, records: Iterable[str]) -> dict[str, Standing]:
    """Their retrievals take in those that this checkout has not published yet."""
    with books_of(vault) as books:
        ledger, now, unpublished = books.ledger(), time.time(), books.retrievals.unpublished
        found = {record: ledger.standing(record, now) for record in records}
        return {record: replace(one, retrievals=one.retrievals + unpublished[record]) for record, one in found.items()}


def log_warnings(vault: Vault) -> list[str]:
    with books_of(vault) as books:
        return books.logs.warnings
