"""Checking that the journal is as it was written."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_memory.team.signatures import is_signed_by
from vault_memory.vault.history.journal import ORIGIN, Entry, Journal


class Fault(NamedTuple):
    number: int
    message: str


def faults_in(journal: Journal) -> Iterator[Fault]:
    """Yields the faults of the journal's entries, in order. The work does not depend on how large a gap is."""
    with journal.database.lock:
        head, head_hash = journal.head
        beyond = journal.entries("number > ? OR number < 1", head, limit=1)
    last: Entry | None = None
    expected, was_sound = 1, True
    for entry in journal.every_entry():
        if not 1 <= entry.number <= head:
            continue
        is_sound = entry.own_hash() == entry.hash
        if entry.number != expected:
            yield _missing(expected, entry.number - 1)
        elif is_sound and was_sound and entry.previous != (last.hash if last else ORIGIN):
            yield _replaced(last.number if last else 1)
        if not is_sound:
            yield Fault(entry.number, f"Entry {entry.number} was changed: it does not match its hash.")
        elif entry.signature and not is_signed_by(entry.key or "", entry.signed or b"", entry.signature):
            yield Fault(entry.number, f"Entry {entry.number} has a signature that its key did not make.")
        last, expected, was_sound = entry, entry.number + 1, is_sound
    if expected <= head:
        yield _missing(expected, head)
    elif last and was_sound and last.hash != head_hash:
        yield _replaced(last.number)
    for entry in beyond:
        yield Fault(entry.number, f"Entry {entry.number} was added: the journal runs from 1 to {head}.")


def _missing(first: int, last: int) -> Fault:
    return Fault(first, f"Entry {first} was removed." if first == last else f"Entries {first} to {last} were removed.")


def _replaced(number: int) -> Fault:
    return Fault(number, f"Entry {number} was replaced: what follows it holds another hash of it.")
