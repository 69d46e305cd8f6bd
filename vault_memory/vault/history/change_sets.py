"""The journal read by change set: which there were, and which files each changed.

A change set's key is its id. All the notes that were found in the vault have the key `FOUND`, and any other entry that
is part of no change set has its own number as its key.
"""

import json
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vault_memory.vault.history.history import EXTERNAL, History
from vault_memory.vault.history.journal import Entry
from vault_memory.vault.history.whereabouts import notes_once_at

FOUND = "found"
ACTIONS = ("erased", "trashed", "deleted", "created", "restored", "moved", "inherited", "updated")
"""What happened to a file, the weightiest first. Of several things in one change set, the weightiest counts."""
_IS_FOUND = f"(+change IS NULL AND +agent = '{EXTERNAL}' AND action = 'created')"
_KEY = f"coalesce(change, iif({_IS_FOUND}, '{FOUND}', CAST(number AS TEXT)))"
_WEIGHT = f"CASE action {' '.join(f'WHEN {name!r} THEN {at}' for at, name in enumerate(ACTIONS))} END"
_FILES = f"""
SELECT min({_WEIGHT}), min(number), max(number), note FROM journal WHERE file NOT NULL AND {{}}
GROUP BY coalesce(note, 'entry ' || number) ORDER BY 1, 2
"""
_IN = "IN (SELECT value FROM json_each(?))"


class Condition(NamedTuple):
    """A test of the journal's entries, in SQL."""

    sql: str = "1"
    values: Sequence[object] = ()

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(f"({self.sql}) AND ({other.sql})", (*self.values, *other.values))


class TouchedFile(NamedTuple):
    """One file of a change set, with the numbers of its first and last entry there."""

    action: str
    first: int
    last: int
    note: int | None


def with_key(key: str) -> Condition:
    if key == FOUND:
        return Condition(_IS_FOUND)
    return Condition(f"{_KEY} = ? AND {'number' if key.isdecimal() else 'change'} = ?", (key, key))


def by_agent(agent: str) -> Condition:
    """An undo of an agent's work goes by the same two names."""
    return Condition("? IN (agent, source)", (agent,))


def between(since: float | None, until: float | None) -> Condition:
    """The times are Unix seconds."""
    first = -(2**62) if since is None else round(since * 1000)
    # A day ends a fraction of a millisecond before the next begins.
    last = 2**62 if until is None else math.floor(until * 1000 + 0.01)
    return Condition("at BETWEEN ? AND ?", (first, last))


def concerning(history: History, file: str, folder: str) -> Condition:
    """Tests for the note that is at `file`, or else those that once were, and for what is or was in `folder`.

    A note's entries count under all its earlier and later names.
    """
    present, inside = history.present(file), (f"{folder}/", f"{folder}0")
    notes = [head.id for head in ([present] if present else notes_once_at(history, file))]
    notes += history.database.column("SELECT id FROM notes WHERE file > ? AND file < ?", *inside)
    if not present and (last := history.journal.entries("file = ? AND note < 0", file, limit=1, newest_first=True)):
        notes.append(last[0].note or 0)
    # Erased notes, folders and attachments are known by their paths alone.
    paths, ids = json.dumps([folder] if present else [file, folder]), json.dumps(notes)
    # So are the entries from before notes had ids, which history knows by their path and version.
    earlier = f"note IS NULL AND (file, version) IN (SELECT file, version FROM changes WHERE note {_IN})"
    places = " OR ".join(f"{name} {_IN} OR {name} > ? AND {name} < ?" for name in ("file", "previous_file"))
    return Condition(f"note {_IN} OR {earlier} OR {places}", (ids, ids, *2 * (paths, *inside)))


def latest_change_sets(history: History, wanted: Condition, start: int | None) -> Iterator[tuple[str, int]]:
    """Gives the key of each change set with a wanted entry, and the number of its last one, from `start` backwards.

    The work grows with the entries that are passed, and not with the journal.
    """
    seen, below = list[str](), 2**62 if start is None else start + 1
    while True:
        test = Condition(f"number < ? AND {_KEY} NOT {_IN}", (below, json.dumps(seen))) & wanted
        sql = f"SELECT {_KEY}, number FROM journal WHERE {test.sql} ORDER BY number DESC LIMIT 1"
        if (row := history.database.row(sql, *test.values)) is None:
            return
        key, below = row
        seen.append(key)
        # Change sets can overlap, so one that goes on after `start` has been listed already.
        later = Condition("number > ?", (start,)) & with_key(key) & wanted
        if start is None or not history.database.row(f"SELECT 1 FROM journal WHERE {later.sql} LIMIT 1", *later.values):
            yield key, below


def files_of(history: History, entries: Condition) -> list[TouchedFile]:
    """Gives each file that these entries are about once, those with the weightiest action first."""
    rows = history.database.rows(_FILES.format(entries.sql), *entries.values)
    return [TouchedFile(ACTIONS[-1 if weight is None else weight], *rest) for weight, *rest in rows]


def writers(history: History) -> list[str]:
    """Gives every name that the journal has for an agent or a source."""
    columns = (f"SELECT DISTINCT {name} FROM journal WHERE {name} NOT NULL" for name in ("agent", "source"))
    return sorted({str(name) for sql in columns for name in history.database.column(sql)})


def numbered(history: History, number: int) -> Entry:
    """Gives the journal's entry of this number, which must be there."""
    return history.journal.entries("number = ?", number, limit=1)[0]


def entries_by_agent(history: History, agent: str, times: Condition) -> tuple[list[Entry], int]:
    """Gives the agent's entries about files in the change sets of that time, each whole, oldest first.

    With them comes the number of its entries of that time that are older than change sets, and so are part of none.
    """
    own = by_agent(agent) & Condition("file NOT NULL")
    then = own & times
    whole = own & Condition(f"change IN (SELECT change FROM journal WHERE {then.sql})", then.values)
    older = history.database.row(f"SELECT count(*) FROM journal WHERE {then.sql} AND change IS NULL", *then.values)
    return history.journal.entries(whole.sql, *whole.values, limit=-1), older[0]


def activity_of(history: History, agent: str) -> tuple[int, float | None]:
    """Gives how many changes to files an agent has made, and the Unix time of its last."""
    count, last = history.database.row("SELECT count(*), max(at) FROM journal WHERE agent = ? AND file NOT NULL", agent)
    return count, last and last / 1000
