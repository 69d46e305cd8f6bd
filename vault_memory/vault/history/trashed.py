"""What history knows of the files that we put in the trash."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_memory.system.file_times import change_time
from vault_memory.vault.disk.files import file_id_at
from vault_memory.vault.history.history import History


class TrashRecord(NamedTuple):
    file: str
    """The path that the file had in the vault."""
    note: int | None
    """The id of the note, or of the attachment in the journal."""
    at: float
    file_id: str | None
    stamp: str | None
    """Its size and date, which a copy of the vault keeps. None in a record from release 0.1.0."""

    def is_of(self, file: Path) -> bool:
        """Whether that file is the one that was put there, unchanged but for any edit in place."""
        changed = change_time(file, file.stat())
        if self.stamp is None:
            return changed <= self.at
        is_copy = changed > self.at and _stamp(file) == self.stamp
        return is_copy or (self.file_id is not None and self.file_id == file_id_at(file))


def _stamp(file: Path) -> str:
    with suppress(OSError):
        return f"{(status := file.stat()).st_size} {status.st_mtime:.3f}"
    return ""


def trash_records(history: History) -> dict[str, TrashRecord]:
    """Gives the records by their files' paths inside the trash, in the order in which the files went there."""
    rows = history.database.rows("SELECT stored, file, note, at, file_id, stamp FROM trash ORDER BY rowid")
    return {stored: TrashRecord(*rest) for stored, *rest in rows}


def add_trash_record(history: History, stored: str, file: str, note: int | None, place: Path) -> None:
    values = (stored, file, note, time.time(), file_id_at(place), _stamp(place))
    history.database.run("REPLACE INTO trash VALUES (?,?,?,?,?,?)", *values)


def drop_trash_record(history: History, stored: str) -> None:
    history.database.run("DELETE FROM trash WHERE stored = ?", stored)
