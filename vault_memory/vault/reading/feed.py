"""What has changed lately, for those who watch the vault."""

from collections.abc import Collection
from itertools import groupby, islice
from typing import NamedTuple

from vault_memory.model.text import lines_of
from vault_memory.notes.alignment import hunks
from vault_memory.vault.history.history import CHANGE_COLUMNS, EXTERNAL, THROUGH_GIT, Change, History
from vault_memory.vault.history.whereabouts import GOING
from vault_memory.vault.reading.readable import ReadableVault

_CONSIDERED = 20_000
# A first scan records files in no useful order, each at its own time.
_LATEST = """
SELECT note, max(sequence) AS last, file, at FROM changes WHERE note NOT NULL AND {} GROUP BY note
ORDER BY at DESC, last DESC
"""
_RECENT = f"sequence > (SELECT max(sequence) FROM changes) - {_CONSIDERED}"
# That a note was there at the first start is no change.
_WANTED = f"""at >= ?1 AND NOT (action = 'created' AND source = '{EXTERNAL}' AND change IS NULL) AND (
    ?2 IS NULL OR source IN (?2, ?2 || '{THROUGH_GIT}') OR entry IN (SELECT number FROM journal WHERE agent = ?2))"""


class Period(NamedTuple):
    """Which changes count: those from this time on, by this agent or source if one is named."""

    since: float
    agent: str | None


class NoteChanges(NamedTuple):
    """What some changes to one note come to."""

    changes: list[Change]
    """The changes that count, oldest first."""
    action: str
    previous_file: str | None
    lines: tuple[int, int] | None
    """How many lines were added and removed. None if history no longer has the text from before."""


def changed_notes(vault: ReadableVault, period: Period | None, most: int) -> list[int]:
    """Gives the ids of changed notes, latest first, but no excluded or erased ones. With no period, `most` + 1."""
    sql = _LATEST.format(_WANTED if period else _RECENT)
    rows, exclusions = vault.history.database.rows(sql, *(period or ())), vault.exclusions
    notes = (note for note, _, file, _ in rows if not (exclusions.ignores(file) or exclusions.hides(file)))
    return list(islice(notes, None if period else most + 1))


def changes_to(history: History, note: int, period: Period | None) -> NoteChanges | None:
    """Sums up a note's changes in the period, or else its last change. None if the note has just been erased."""
    with history.database.lock:
        rows = history.database.rows(f"SELECT {CHANGE_COLUMNS} FROM changes WHERE note = ? ORDER BY 1", note)
        sql = f"SELECT sequence FROM changes WHERE note = ?3 AND {_WANTED}"
        wanted = set(history.database.column(sql, *period, note) if period else [row[0] for row in rows[-1:]])
        every = [Change(*row) for row in rows]
        texts = _texts_around(history, every, wanted)
    if not (own := [change for change in every if change.sequence in wanted]):
        return None
    start = next((change.previous_file for change in own if change.previous_file), None)
    previous = start if start != own[-1].file else None
    return NoteChanges(own, _action(own, is_moved=bool(previous)), previous, None if texts is None else _lines(texts))


def _action(changes: list[Change], *, is_moved: bool) -> str:
    first, last = changes[0].action, changes[-1].action
    if last in GOING or len(changes) == 1:
        return last
    return first if first in ("created", "restored") else "moved" if is_moved else "updated"


def _texts_around(history: History, every: list[Change], wanted: Collection[int]) -> list[tuple[bytes, bytes]] | None:
    """The note's text before and after each run of wanted changes. One that is not there has an empty text."""
    texts, is_there = [], any(first.action not in ("created", "restored", "inherited") for first in every[:1])
    digest: bytes | None = None
    for is_wanted, run in groupby(every, lambda change: change.sequence in wanted):
        states = [(is_there, digest)]
        for change in run:
            is_there, digest = change.action not in GOING, change.digest or digest
        states.append((is_there, digest))
        if is_wanted and any(there and known is None for there, known in states):
            return None
        if is_wanted:
            before, after = (history.content(known) if there else b"" for there, known in states)
            texts.append((before, after))
    return texts


def _lines(texts: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """Counts the lines that were added and removed between each pair of texts, line endings aside."""
    sides = ([[line.rstrip("\r\n") for line in lines_of(text.decode())] for text in pair] for pair in texts)
    found = [hunk for before, after in sides for hunk in hunks(before, after)]
    return sum(hunk.new_end - hunk.new_start for hunk in found), sum(hunk.end - hunk.start for hunk in found)
