"""Version numbers. None comes twice at one path, so a number alone tells which note a caller read there."""

import unicodedata

from vault_memory.vault.store.database import Database

_HIGHEST = """
SELECT max(
    (SELECT coalesce(max(version), 0) FROM notes WHERE file = ?1 AND id != ?2),
    (SELECT coalesce(max(version), 0) FROM former_places WHERE file = ?1 AND note IS NOT ?2))
"""


class VersionNumbers:
    def __init__(self, database: Database) -> None:
        self.database = database

    def highest(self, path: str, but: int = 0) -> int:
        """The highest version that any note has had at this path, leaving out the note with the id `but`."""
        if path.isascii():
            return int(self.database.remembered_rows(_HIGHEST, path, but)[0][0])
        spellings = {path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD"))}
        return max(int(self.database.value(_HIGHEST, one, but)) for one in spellings)

    def had(self, note: int, version: int, path: str) -> bool:
        sql = "SELECT 1 FROM changes WHERE note = ? AND version = ? AND file = ?"
        return self.database.row(sql, note, version, path) is not None

    def next(self, note: int, version: int, path: str) -> int:
        """The version that follows a note's present one at this path. A new note has the id and version 0."""
        return max(version, self.highest(path, note)) + 1

    def is_own(self, note: int, version: int, path: str) -> bool:
        """Whether this version can mean no other note at this path."""
        return version > self.highest(path, note) or self.had(note, version, path)

    def on_arrival(self, note: int, version: int, path: str) -> int:
        """The version that a note has once it is moved or restored to this path."""
        return version if self.is_own(note, version, path) else self.next(note, version, path)
