"""What history knows of the files that we put in the trash."""

import time
from typing import NamedTuple

from vault_memory.vault.history.history import History


class TrashRecord(NamedTuple):
    file: str
    """Where it was."""
    note: int | None
    """The id of the note, or of the attachment in the journal."""
    at: float


def trash_records(history: History) -> dict[str, TrashRecord]:
    """By their paths inside the trash, in the order in which they went there."""
    rows = history.database.rows("SELECT stored, file, note, at FROM trash ORDER BY rowid")
    return {stored: TrashRecord(*rest) for stored, *rest in rows}


def add_trash_record(history: History, stored: str, file: str, note: int | None) -> None:
    history.database.run("REPLACE INTO trash VALUES (?,?,?,?)", stored, file, note, time.time())


def drop_trash_record(history: History, stored: str) -> None:
    history.database.run("DELETE FROM trash WHERE stored = ?", stored)
