"""Which note was made of what. It is kept with history, so it follows a note through moves and edits."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from vault_memory.model.paths import NotePath
from vault_memory.vault.history.history import History


def origin_key(*parts: str | bytes) -> str:
    """It gives away nothing of a note that is erased later."""
    encoded = (part if isinstance(part, bytes) else part.encode(errors="replace") for part in parts)
    return "import " + hashlib.sha256(b"\0".join(encoded)).hexdigest()[:32]


def note_from(history: History, key: str) -> NotePath | None:
    """Where the note with this origin is now, unless it was deleted."""
    with suppress(sqlite3.Error):
        if (note := history.recall(key)) and (head := history.head_by_id(int(note))) and head.state == "present":
            return NotePath(head.file)
    return None


def remember_origins(history: History, origins: Iterable[tuple[str, NotePath]]) -> None:
    with suppress(sqlite3.Error), history.database.transaction():
        for key, path in origins:
            if head := history.present(path):
                history.remember(key, str(head.id))
