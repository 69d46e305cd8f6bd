"""The editor's drafts: text that someone has typed and not saved. They hang on a note's id, as its versions do."""

import time
from typing import NamedTuple

from vault_memory.vault.store.database import Database

OPENING_CHARACTERS = 2000


class UnsavedText(NamedTuple):
    id: str
    revision: int
    """The editor counts it up, so that a request which arrives late cannot replace a later text."""
    kind: str
    note: int | None
    """None for a new note, and for a note that history does not follow."""
    file: str
    """Where the note was when `version` was read; for a new note, the name as far as it is typed."""
    version: int
    digest: str | None
    text: str
    at: float = 0


class UnsavedTexts:
    """The drafts of one author."""

    def __init__(self, database: Database, author: str) -> None:
        self._database, self._author = database, author

    def openings(self) -> list[UnsavedText]:
        """Lists the drafts with only the start of each text, the one that was typed in last first."""
        return self._select(f"substr(text, 1, {OPENING_CHARACTERS})", "ORDER BY at DESC, rowid DESC")

    def whole(self, draft_id: str) -> UnsavedText | None:
        return next(iter(self._select("text", "AND id = ?", draft_id)), None)

    def _select(self, text: str, rest: str, *values: object) -> list[UnsavedText]:
        sql = f"SELECT id, revision, kind, note, file, version, digest, {text}, at FROM drafts WHERE author = ? {rest}"
        return [UnsavedText(*row) for row in self._database.rows(sql, self._author, *values)]

    def count_besides(self, draft_id: str) -> int:
        sql = "SELECT count(*) FROM drafts WHERE author = ? AND id != ?"
        return int(self._database.value(sql, self._author, draft_id))

    def keep(self, draft: UnsavedText) -> None:
        """Stores a draft, unless a later revision of it is there."""
        with self._database.transaction():
            self.discard(draft.id, draft.revision)
            values = (self._author, *draft._replace(at=time.time()))
            self._database.run("INSERT OR IGNORE INTO drafts VALUES (?,?,?,?,?,?,?,?,?,?)", *values)

    def discard(self, draft_id: str, revision: int) -> None:
        """Drops a draft, unless a later revision of it is there."""
        sql = "DELETE FROM drafts WHERE author = ? AND id = ? AND revision <= ?"
        self._database.run(sql, self._author, draft_id, revision)


def drop_drafts_at(database: Database, file: str) -> None:
    """Drops everyone's drafts of the note at this path, if it is one that history does not follow."""
    database.run("DELETE FROM drafts WHERE note IS NULL AND version AND file = ?", file)
