"""The journal's entries as events."""

from typing import Any, Literal, get_args

from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.vault.history.journal import Entry, Journal

Event = Literal["document.created", "document.updated", "document.moved", "document.deleted"]
EVENTS: tuple[Event, ...] = get_args(Event)
GRACE_MS = 2000
"""A file that is back within this time was never deleted, since editors remove files to rename and save them."""
_GOING = ("trashed", "deleted", "erased")
_TOUCHING = "(file = ?1 OR previous_file = ?1) AND number {} ?2"
_OF_THE_NOTE = "(note = ?3 OR note IS NULL AND version <= ?4)"
"""Several notes may have had a path. An entry of release 0.1.0 names none, but a later note has higher versions."""


def event_of(journal: Journal, entry: Entry) -> dict[str, Any] | None:
    """Returns an entry's event, or None if a receiver would see no change.

    An entry of a deletion must be older than `GRACE_MS`.
    """
    if entry.file is None or entry.version is None or (action := _action_of(journal, entry)) is None:
        return None
    moved = {"previousPath": NotePath(entry.previous_file or "").wire} if action == "moved" else {}
    what = {"event": f"document.{action}", "path": NotePath(entry.file).wire, "version": entry.version}
    return what | {"timestamp": iso(entry.at / 1000)} | moved


def _action_of(journal: Journal, entry: Entry) -> str | None:
    if entry.action == "inherited":
        return None
    if entry.action == "deleted":
        later = journal.entries(_TOUCHING.format(">"), entry.file, entry.number, limit=1)
        return None if later and _is_undone(entry, later[0]) else "deleted"
    if entry.action in ("created", "trashed"):
        return "created" if entry.action == "created" else "deleted"
    source = entry.previous_file or entry.file
    before = f"{_TOUCHING.format('<')} AND {_OF_THE_NOTE}"
    earlier = journal.entries(before, source, entry.number, entry.note, entry.version, limit=1, newest_first=True)
    is_back = bool(earlier) and _is_undone(earlier[0], entry)
    was_gone = bool(earlier) and earlier[0].action in _GOING and not is_back
    if entry.action == "erased":
        return None if was_gone else "deleted"
    if was_gone or (entry.action == "restored" and not earlier):
        return "created"
    if entry.action == "restored" and not entry.digest:
        return None
    return "moved" if entry.action == "moved" else "updated"


def _is_undone(going: Entry, following: Entry) -> bool:
    is_same_note = following.action in ("updated", "restored") or following.previous_file == going.file
    return going.action == "deleted" and is_same_note and following.at - going.at <= GRACE_MS
