"""Which note an entry of the journal is about, and its text before and after. It goes by ids, and not by paths."""

import zlib

from vault_memory.vault.history.history import CHANGE_COLUMNS, Change, Head, History
from vault_memory.vault.history.journal import Entry
from vault_memory.vault.history.whereabouts import GOING, notes_once_at

_OF_ENTRY = f"""
SELECT {CHANGE_COLUMNS} FROM changes WHERE note = ? AND version = ?
AND (entry = ? OR entry IS NULL AND file = ? AND action = ?) ORDER BY abs(at * 1000 - ?) LIMIT 1
"""
_PREVIOUS = f"""
SELECT {CHANGE_COLUMNS} FROM changes WHERE note = ? AND version <= ? AND sequence < ?
ORDER BY version DESC, sequence DESC LIMIT 1
"""


class NoText(Exception):
    """History cannot give a text. The argument says why, in a sentence."""


def note_of(history: History, entry: Entry) -> Head | None:
    """Gives the note that an entry is about. None if there is none, or it is erased or out of sight."""
    if entry.file is None or entry.version is None:
        return None
    if entry.note:
        return history.head_by_id(entry.note)
    # An entry from before notes had ids knows only its path, its version and its time.
    changes = ((head, _change_of(history, head, entry)) for head in notes_once_at(history, entry.file))
    distances = {head: abs(change.at * 1000 - entry.at) for head, change in changes if change}
    return min(distances, key=distances.__getitem__, default=None)


def texts_around(history: History, note: Head, first: Entry, last: Entry, most_bytes: int) -> tuple[str, str]:
    """Gives the note's text before the first entry and after the last. A note that is not there has an empty one."""
    start, end = (_change_of(history, note, entry) for entry in (first, last))
    row = start and history.database.row(_PREVIOUS, note.id, start.version, start.sequence)
    if not (start and end and (row or start.action in ("created", "restored", "inherited"))):
        raise NoText("History no longer has its text from then.")
    before, after = Change(*row) if row and start.action != "created" else None, end
    states = [None if one is None or one.action in GOING else one.version for one in (before, after)]
    if states[0] == states[1]:
        return "", ""
    return _text(history, note, states[0], most_bytes), _text(history, note, states[1], most_bytes)


def _change_of(history: History, note: Head, entry: Entry) -> Change | None:
    row = history.database.row(_OF_ENTRY, note.id, entry.version, entry.number, entry.file, entry.action, entry.at)
    return Change(*row) if row else None


def _text(history: History, note: Head, version: int | None, most_bytes: int) -> str:
    if version is None:
        return ""
    change = history.version(note, version)
    if not (
        stored := change and history.database.value("SELECT compressed FROM contents WHERE digest = ?", change.digest)
    ):
        raise NoText("History no longer has its text from then.")
    if len(data := zlib.decompressobj().decompress(stored, most_bytes + 1)) > most_bytes:
        raise NoText("It is too large to compare here.")
    return data.decode()
