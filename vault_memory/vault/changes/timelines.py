"""What history and the journal know of one note or attachment, as states and the changes between them."""

from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.reversal import Event, State
from vault_memory.vault.history.history import Head, History
from vault_memory.vault.history.journal import Journal
from vault_memory.vault.history.whereabouts import GOING


def note_events(history: History, head: Head) -> list[Event]:
    """Lists a note's changes, oldest first."""
    events: list[Event] = []
    for change in reversed(history.changes_of(head)):
        before = events[-1].after if events else None
        after = State(NotePath(change.file), change.digest or (before and before.digest), change.action not in GOING)
        # A file from the trash that history did not know begins with its return.
        is_first = change.action == "created" or (change.action == "restored" and change.at - head.first_seen < 1)
        events.append(Event(change.entry, before or (after._replace(is_present=False) if is_first else None), after))
    return events


def attachment_events(journal: Journal, note: int) -> list[Event]:
    """Lists an attachment's changes, oldest first. One that has been erased has none."""
    events: list[Event] = []
    for entry in journal.entries("note = ? AND note < 0", note, limit=-1):
        if entry.action == "erased":
            return []
        path = NotePath(entry.file or "")
        first = State(NotePath(entry.previous_file or path), None, entry.action not in ("created", "restored"))
        before = events[-1].after if events else first
        events.append(
            Event(entry.number, before, State(path, entry.digest or before.digest, entry.action not in GOING))
        )
    return events
