"""Which note was at a path at an earlier time, and where it has gone since."""

from collections.abc import Callable, Iterable

from vault_memory.vault.history.history import Change, Head, History
from vault_memory.vault.history.journal import Journal

GOING = ("trashed", "deleted")
_ONCE_THERE = (
    "SELECT id FROM notes WHERE file = ?1 UNION SELECT note FROM former_places WHERE file = ?1 AND note NOT NULL"
)
_THERE_THEN = f"""
SELECT note FROM (
    SELECT note, file, action, max(sequence) FROM changes WHERE note IN ({_ONCE_THERE}) AND sequence <= ?2 GROUP BY note
) WHERE file = ?1 AND action NOT IN {GOING}
"""
_THERE_NEXT = (
    f"SELECT note FROM changes WHERE note IN ({_ONCE_THERE}) AND file = ?1 AND sequence > ?2 ORDER BY sequence"
)
_WITH_TEXT = f"SELECT note FROM changes WHERE digest = ?2 AND +note IN ({_ONCE_THERE}) ORDER BY sequence DESC"
_END_OF_CHANGE = """
SELECT max(sequence) FROM changes
WHERE change = ?1 AND sequence BETWEEN ?2 AND ?2 + (SELECT max(number) FROM journal WHERE change = ?1) - ?3
"""
_READ_AT = (
    f"SELECT note FROM changes WHERE note IN ({_ONCE_THERE}) AND file = ?1 AND version = ?2 ORDER BY sequence DESC"
)
_LEFT_WITH = """
SELECT note, version FROM former_places WHERE file = ?1 AND version >= ?2
UNION SELECT id, version FROM notes WHERE file = ?1 AND version >= ?2 ORDER BY version
"""
_ERASED_SINCE = "SELECT 1 FROM changes WHERE note IS NULL AND sequence > ?"


def note_that_held(history: History, path: str, digests: Callable[[], Iterable[bytes]], about: int) -> int | None:
    """The id of the note that had this path and a text with one of these digests, about this point in history's feed.

    It may have been erased since. None if history does not know.
    """
    database = history.database
    once, then = database.column(_ONCE_THERE, path), database.column(_THERE_THEN, path, about)
    if once == then:
        return next(iter(then), None)
    # The point is only roughly right, so the text counts for more.
    holders = [note for digest in digests() for note in database.column(_WITH_TEXT, path, digest)]
    erased = [note for note in once if not history.head_by_id(note)] if database.row(_ERASED_SINCE, about) else []
    found: list[int] = [note for note in then if note in holders] or holders or then or erased[::-1]
    return next(iter(found), None)


def note_read_at(history: History, path: str, version: int) -> int | None:
    """The id of the note that had this version at this path. It may have been moved or erased since."""
    database = history.database
    # If the version is pruned or erased, it was that of the first note to leave the path with one as high.
    note: int | None = database.value(_READ_AT, path, version) or database.value(_LEFT_WITH, path, version)
    return note


def files_once_in(history: History, folder: str) -> list[str]:
    """Every path in this folder that a note has or had, also one that is erased."""
    within = "WHERE file > ?1 AND file < ?2"
    sql = f"SELECT file FROM notes {within} UNION SELECT file FROM former_places {within}"
    return history.database.column(sql, f"{folder}/", f"{folder}0")


def notes_that_had(history: History, digests: Iterable[bytes]) -> list[Head]:
    """Finds the notes with a version that has one of these digests, the one that was changed last first."""
    condition = "id IN (SELECT note FROM changes WHERE digest = ?) ORDER BY sequence DESC"
    return [head for digest in digests for head in history.heads(condition, digest)]


def places_since(journal: Journal, entry: int) -> dict[str, str | None]:
    """Follows paths from this entry on: gives each moved file's place by its path then, or None once deleted."""
    places: dict[str, str | None] = {}
    origins: dict[str, str | None] = {}
    for one in journal.entries("number > ? AND action IN ('moved', 'trashed', 'deleted', 'erased')", entry, limit=-1):
        path, moved_to = str(one.previous_file or one.file), one.file if one.previous_file else None
        if origin := origins.get(path, path):
            places[origin] = moved_to
        origins |= {path: None} | ({moved_to: origin} if moved_to else {})
    return places


def moved_since(journal: Journal, entry: int) -> dict[str, str]:
    """Follows ids from this entry on: gives each file's place by its path then, even if deleted and restored."""
    origins: dict[int | None, str | None] = {}
    places: dict[int | None, str | None] = {}
    for one in journal.entries("number > ? AND note NOT NULL AND action != 'updated'", entry, limit=-1):
        origins.setdefault(one.note, None if one.action == "created" else one.previous_file or one.file)
        places[one.note] = None if one.action in (*GOING, "erased") else one.file
    return {origin: place for note, place in reversed(places.items()) if place and (origin := origins[note])}


def last_going(history: History, note: Head, digest: bytes | None) -> Change | None:
    """The change that deleted a note: the last one at which it had this text, or else the last of all."""
    changes = history.changes_of(note)
    versions = {change.version for change in changes if change.digest and change.digest == digest}
    goings = [change for change in changes if change.action in GOING]
    return next((change for change in goings if change.version in versions), next(iter(goings), None))


def notes_once_at(history: History, path: str) -> list[Head]:
    return history.heads(f"id IN ({_ONCE_THERE})", path)


def note_there_then(history: History, path: str, change: Change) -> int | None:
    """The note that was at this path when the change set of this change was done, or else the next one to be there."""
    database = history.database
    end = database.value(_END_OF_CHANGE, change.change_id, change.sequence, change.entry) or change.sequence
    note: int | None = database.value(_THERE_THEN, path, end) or database.value(_THERE_NEXT, path, end)
    return note
