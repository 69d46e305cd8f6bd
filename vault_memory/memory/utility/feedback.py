"""Logging votes and outcomes.

Nothing private is named in the shared log, and nothing in the private log moves a shared record. So a shared record
has the same utility in every clone.
"""

import time
from collections.abc import Container, Sequence
from contextlib import suppress

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.memory.episodes.episode import Outcome
from vault_memory.memory.utility.books import Books, books_of
from vault_memory.memory.utility.entries import anonymous
from vault_memory.memory.utility.records import Record, records_among
from vault_memory.memory.utility.review import used_by
from vault_memory.memory.utility.service import session_key
from vault_memory.vault.reading.parents import Elsewhere
from vault_memory.vault.vault import Vault


def vote(vault: Vault, records: Sequence[Record], *, helpful: bool, session: str | None) -> None:
    """Logs a vote on each record, which replaces the session's earlier vote on it."""
    with books_of(vault) as books:
        task = anonymous(session_key(vault, session)) if session else ""
        entry = books.new_entry("vote", "helpful" if helpful else "unhelpful", task)
        for shared in (True, False):
            if keys := [record.key for record in records if record.shared == shared]:
                books.publish(entry, keys, private=not shared)


def hand_over_votes(vault: Vault, records: Container[str], to: Elsewhere) -> None:
    """Casts the votes on these records in the vault that has them now. Doing so again changes nothing."""
    with books_of(vault) as books:
        votes = sorted(entry for entry in books.ledger().entries if entry.event == "vote")
    for entry, key in [(one, name) for one in votes for name, _ in one.records if name in records]:
        with suppress(NotFound, InvalidArgument):
            cast = {"ids": [key], "helpful": entry.verdict == "helpful", "sessionId": entry.task or entry.id}
            to.ask("memory_feedback", cast)


def log_outcome(vault: Vault, episode: Record, outcome: Outcome, used: Sequence[Record]) -> bool:
    """Logs an episode's outcome, and returns whether anything was new.

    `used` adds to the records already logged for it.
    """
    used = [*used, *records_among(vault, used_by(vault, episode.key))]
    ours, own = ({one.key for one in used if one.shared == shared} - {episode.key} for shared in (True, False))
    with books_of(vault) as books:
        if episode.shared:
            return _log(books, episode.key, outcome, [(ours, False), *[(own, True)] * bool(own)])
        is_new = _log(books, episode.key, outcome, [(own, True)])
        return (bool(ours) and _log(books, anonymous(episode.key), outcome, [(ours, False)])) or is_new


def _log(books: Books, task: str, outcome: Outcome, lines: list[tuple[set[str], bool]]) -> bool:
    """Logs an outcome unless it is known. Each of `lines` is a set of records, and whether their line is private."""
    earlier = books.ledger().outcome_of(task)
    known = {key for line in earlier for key, _ in line.records}
    if outcome == (earlier[0].verdict if earlier else "unknown") and all(keys <= known for keys, _ in lines):
        return False
    entry = books.new_entry("outcome", outcome, task, after=earlier[0].at if earlier else 0)
    for keys, private in lines:
        books.publish(entry, list(keys), private=private)
    return True


def carry_back(vault: Vault) -> bool:
    """Runs the backward pass now rather than at midnight. Returns whether it had anything to carry."""
    with books_of(vault) as books:
        if owes := books.ledger().owes_credit(time.time()):
            books.publish(books.new_entry("propagate"), private=False)
        return owes
