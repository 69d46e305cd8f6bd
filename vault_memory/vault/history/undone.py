"""Which entries of the journal each undo took back, so that no later undo takes them back a second time."""

from collections.abc import Iterable
from functools import cache

from vault_memory.vault.history.history import History
from vault_memory.vault.history.journal import Entry

_UNDOING = """
SELECT number FROM undone JOIN journal ON journal.change = undone.change WHERE entry = ? AND note = ?
"""


def record_undo(history: History, change: str, entries: Iterable[Entry]) -> None:
    """It is recorded before that change is made, and counts for each note once the journal has it there."""
    with history.database.transaction():
        history.database.run_each("REPLACE INTO undone VALUES (?, ?)", ((entry.number, change) for entry in entries))


def still_in_effect(history: History, entries: list[Entry]) -> list[Entry]:
    """Leaves out those that an undo has taken back, unless that undo was undone in turn or is among them."""
    chosen = {entry.number for entry in entries}

    @cache
    def is_undone(entry: int, note: int | None) -> bool:
        undoing = history.database.column(_UNDOING, entry, note)
        return any(number not in chosen and not is_undone(number, note) for number in undoing)

    return [entry for entry in entries if not is_undone(entry.number, entry.note)]
