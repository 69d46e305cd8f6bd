"""Utility, for whatever recalls. A record is a memory's or an episode's id, or the wire path of one that has none."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vault_memory.memory.utility.books import books_of
from vault_memory.memory.utility.ledger import Standing
from vault_memory.memory.utility.ranking import Placed, reorder
from vault_memory.model.caller import Caller
from vault_memory.vault.vault import Vault


def rank(vault: Vault, records: Sequence[str], relevances: Sequence[float], limit: int) -> list[Placed]:
    """All the records, best first, given their relevances in descending order."""
    weight, now = vault.settings.shared.memory.utility_weight, time.time()
    with books_of(vault) as books:
        ledger = books.ledger()
        return reorder(relevances, lambda index: ledger.standing(records[index], now), limit, weight)


def count_retrievals(vault: Vault, caller: Caller, records: Iterable[str], session_id: str | None = None) -> None:
    """Writes nothing in the vault. What a session was given shares in the outcome of its episode."""
    with books_of(vault) as books:
        books.retrievals.count(records, session_id)


def given_to(vault: Vault, session_id: str) -> list[str]:
    with books_of(vault) as books:
        return books.retrievals.given_to(session_id)


def standings(vault: Vault, records: Iterable[str]) -> dict[str, Standing]:
    """Their retrievals take in those that this checkout has not published yet."""
    with books_of(vault) as books:
        ledger, now, unpublished = books.ledger(), time.time(), books.retrievals.unpublished
        found = {record: ledger.standing(record, now) for record in records}
        return {record: replace(one, retrievals=one.retrievals + unpublished[record]) for record, one in found.items()}
