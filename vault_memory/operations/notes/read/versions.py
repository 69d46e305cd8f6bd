"""A note's history."""

from functools import partial
from itertools import pairwise

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.notes.editing.diff import unified_diff
from vault_memory.operations.elsewhere import here_or_in_parents
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.wire import Count, Request, Result, Shape, VersionNumber
from vault_memory.vault.history.history import Change
from vault_memory.vault.reading.lookup import known_head
from vault_memory.vault.reading.references import find_reference
from vault_memory.vault.reading.versions import changes_with_commits, earlier_notes, past_version, version_holder
from vault_memory.vault.vault import Vault


class HistoryRequest(Request):
    path: str = Field(description="Where the note is, or was before it was deleted")
    diff_from: int | None = Field(
        None, gt=-(2**31), lt=2**31, description="Give a diff from this version; by default the one before diffTo"
    )
    diff_to: VersionNumber | None = Field(None, description="Give a diff to this version; by default the last")
    offset: Count = Field(0, description="How many versions to skip; pass nextOffset")


class Version(Shape):
    version: int
    at: str
    source: str
    action: str
    previous_path: str | None = None
    commit: str | None = None
    author: str | None = None
    change_id: str | None = None


class HistoryResult(Result):
    path: str
    versions: list[Version]
    events: list[Version] | None = None
    """Moves, deletions and returns, which change no text."""
    earlier_notes: list[Version] | None = None
    """Other notes that were deleted from this path, each with its last version, which can be read and restored."""
    diff: str | None = None
    next_offset: int | None = None
    vault: str | None = None
    """The parent vault that it is from."""


def version_of(change: Change) -> Version:
    previous = NotePath(change.previous_file).wire if change.previous_file else None
    return Version(
        version=change.version,
        at=iso(change.at),
        source=change.source,
        action=change.action,
        previous_path=previous,
        commit=change.commit,
        author=change.author,
        change_id=change.change_id,
    )


def history(vault: Vault, caller: Caller, request: HistoryRequest) -> HistoryResult:
    """List a note's versions, newest first, with the team's commits; and show the diff between two."""
    here = partial(_history, vault, caller, request)
    return here_or_in_parents(vault, caller, "memory_history", request, HistoryResult, here)


def _history(vault: Vault, caller: Caller, request: HistoryRequest) -> HistoryResult:
    path, room = find_reference(vault, request.path).path, Room(caller)
    head = known_head(vault, path)
    changes = changes_with_commits(vault, head)
    versions = [change for change in changes if change.digest]
    wants_diff = request.diff_from is not None or request.diff_to is not None
    events = room.take((version_of(change) for change in changes if not change.digest or change.previous_file), 0.1)
    earlier = room.take(map(version_of, earlier_notes(vault, head)), 0.1)
    shown = room.take(map(version_of, versions[request.offset :]), 0.2 if wants_diff else 1)
    result = HistoryResult(
        path=path.wire,
        versions=shown,
        events=events or None,
        earlier_notes=earlier or None,
        next_offset=next_offset(request.offset, len(shown), len(versions)),
    )
    if wants_diff:
        new = request.diff_to or head.version
        before_each = dict(pairwise(change.version for change in versions))
        old = before_each.get(new, 0) if request.diff_from is None else request.diff_from
        before, after = (
            past_version(vault, version_holder(vault, head, number), number)[1] if number else ""
            for number in (old, new)
        )
        diff = unified_diff(before, after, f"{path.wire} (version {old})", f"{path.wire} (version {new})")
        result.diff = room.take_text(diff)
        if result.diff != diff:
            result.warnings = ["The diff is cut short. Compare nearer versions, or read each by line range."]
    result.truncated = room.cut
    return result
