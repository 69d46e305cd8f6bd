"""Which entries of the journal each undo took back, so that no later undo takes them back a second time."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from vault_memory.vault.history.history import History
from vault_memory.vault.history.journal import Entry

_UNDOS = "SELECT entry, change FROM undone WHERE entry IN (SELECT value FROM json_each(?))"


def record_undo(history: History, change: str, entries: Iterable[Entry]) -> None:
    """Records the entries that an undo is about to take back. It counts for a note once the journal has it there."""
    with history.database.transaction():
        history.database.run_each("REPLACE INTO undone VALUES (?, ?)", ((entry.number, change) for entry in entries))


def still_in_effect(history: History, entries: list[Entry]) -> list[Entry]:
    """Leaves out the entries that an undo has taken back, unless that undo was undone in turn or is among them."""
    undone = taken_back(history, {entry.number: entry.note for entry in entries})
    return [entry for entry in entries if entry.number not in undone]


def taken_back(history: History, notes: Mapping[int, int | None]) -> set[int]:
    """Finds the entries that are not `still_in_effect`, given each entry's note by the entry's number."""
    database = history.database

    @cache
    def entries_of(undo: str) -> defaultdict[int | None, list[int]]:
        by_note = defaultdict(list)
        for note, number in database.rows("SELECT note, number FROM journal WHERE change = ? AND note NOT NULL", undo):
            by_note[note].append(number)
        return by_note

    # Each entry that undoes another is later than it, so the latest are decided first.
    undoing, waiting = defaultdict[int, list[int]](list), dict(notes)
    while waiting:
        asked, waiting = waiting, {}
        for entry, undo in database.rows(_UNDOS, json.dumps(list(asked))):
            for number in entries_of(undo)[asked[entry]]:
                if number not in notes:
                    undoing[entry].append(number)
                    waiting[number] = asked[entry]
    undone: set[int] = set()
    for entry in sorted(undoing, reverse=True):
        if not undone.issuperset(undoing[entry]):
            undone.add(entry)
    return undone.intersection(notes)


def undos_among(history: History, changes: Collection[str]) -> set[str]:
    """Finds which of these change sets are undos."""
    sql = "SELECT DISTINCT change FROM undone WHERE change IN (SELECT value FROM json_each(?))"
    return set(history.database.column(sql, json.dumps(list(changes))))
