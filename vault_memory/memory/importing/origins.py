"""Which note was made of what. It is kept with history, so it follows a note through moves and edits."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.timelines import attachment_events
from vault_memory.vault.history.history import History


def origin_key(*parts: str | bytes) -> str:
    """Returns the key for an origin. It is a hash, so that it gives away nothing of a note that is erased later."""
    encoded = (part if isinstance(part, bytes) else part.encode(errors="replace") for part in parts)
    return "import " + hashlib.sha256(b"\0".join(encoded)).hexdigest()[:32]


def note_from(history: History, key: str) -> NotePath | None:
    """Where the note or attachment with this origin is now, unless it was deleted."""
    with suppress(sqlite3.Error):
        if (note := int(history.recall(key) or 0)) < 0:
            states = [event.after for event in attachment_events(history.journal, note)]
            return states[-1].path if states and states[-1].is_present else None
        if (head := history.head_by_id(note)) and head.state == "present":
            return NotePath(head.file)
    return None


def remember_origins(history: History, origins: Iterable[tuple[str, NotePath]]) -> None:
    with suppress(sqlite3.Error), history.database.transaction():
        for key, path in origins:
            if note := head.id if (head := history.present(path)) else history.journal.attachment_at(path):
                history.remember(key, str(note))
