"""The journal's entries as events."""

from typing import Any, Literal, get_args

from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.vault.journal import Entry, Journal

Event = Literal["document.created", "document.updated", "document.moved", "document.deleted"]
EVENTS: tuple[Event, ...] = get_args(Event)
_GOING = ("trashed", "deleted", "erased")


def event_of(journal: Journal, entry: Entry) -> dict[str, Any] | None:
    """None for what is no change to a note or a canvas."""
    if entry.file is None or entry.version is None:
        return None
    action = entry.action
    if action in ("restored", "erased"):
        earlier = journal.entries("file = ? AND number < ?", entry.file, entry.number, limit=1, newest_first=True)
        was_there = not earlier or earlier[0].action not in _GOING
        action = ("updated" if earlier and was_there else "created") if action == "restored" else "deleted" * was_there
    if (event := f"document.{'deleted' if action in _GOING else action}") not in EVENTS:
        return None
    moved = {"previousPath": NotePath(entry.previous_file).wire} if entry.previous_file else {}
    what = {"event": event, "path": NotePath(entry.file).wire, "version": entry.version}
    return what | {"timestamp": iso(entry.at / 1000)} | moved
