"""Following the vault as it changes."""

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.times import parse_moment
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.bulk.undoing import require_known_agent
from vault_memory.operations.notes.read.versions import Version, version_of
from vault_memory.operations.wire import Count, Moment, Request, Result
from vault_memory.vault.health import revision
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.reading.feed import NoteChanges, Period, changed_notes, changes_to
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault

_MOST_IDS = 10


class ChangesRequest(Request):
    since: Moment | None = Field(None, description="An ISO date or time, or such as 2h, 7d, today or yesterday")
    agent: str | None = Field(None, min_length=1, description="Only this agent's; external for people's editors")
    limit: int = Field(20, ge=0, le=200, description="How many notes")
    offset: Count = Field(0, description="How many to skip; pass nextOffset")


class NoteChange(Version):
    """Of several changes it has the sum, and the time, source and id of the last."""

    path: str
    lines_added: int | None = None
    lines_removed: int | None = None
    sources: list[str] | None = None
    """If there are several."""
    change_ids: list[str] | None = None
    """If there are several: the last ten, newest first."""


class ChangesResult(Result):
    changes: list[NoteChange]
    revision: str
    """It differs whenever a file or an index has changed. With a `limit` of 0 it is given alone, and at once."""
    total: int | None = None
    next_offset: int | None = None


def changes(vault: Vault, caller: Caller, request: ChangesRequest) -> ChangesResult:
    """List the notes that changed, newest first: who changed each, how, and by how many lines."""
    if not request.limit:
        return ChangesResult(changes=[], revision=revision(vault))
    period, warnings = None, []
    if request.since or request.agent:
        period = Period(parse_moment(request.since) if request.since else float("-inf"), request.agent)
        # What an editor saved a moment ago counts too.
        vault.indexer.hint([""])
        warnings = unfinished_warning(vault)
    now, end, room = revision(vault), request.offset + request.limit, Room(caller)
    notes = changed_notes(vault, period, end)
    if request.agent not in (None, EXTERNAL, caller.agent) and not notes:
        require_known_agent(vault, request.agent or "")
    listed = room.take(
        map(_shown, filter(None, (changes_to(vault.history, n, period) for n in notes[request.offset : end])))
    )
    return ChangesResult(
        changes=listed,
        revision=now,
        total=len(notes) if period else None,
        next_offset=next_offset(request.offset, len(listed), len(notes)),
        warnings=warnings or None,
        truncated=room.cut,
    )


def _shown(note: NoteChanges) -> NoteChange:
    last, (added, removed) = note.changes[-1], note.lines or (None, None)
    sources = list(dict.fromkeys(change.source for change in reversed(note.changes)))
    ids = list(dict.fromkeys(change.change_id for change in reversed(note.changes) if change.change_id))
    previous = NotePath(note.previous_file).wire if note.previous_file else None
    return NoteChange(
        **dict(version_of(last)) | {"action": note.action, "previous_path": previous},
        path=NotePath(last.file).wire,
        lines_added=added,
        lines_removed=removed,
        sources=sources if len(sources) > 1 else None,
        change_ids=ids[:_MOST_IDS] if len(ids) > 1 else None,
    )
