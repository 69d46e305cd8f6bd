"""Reviewing the journal by change set, with diffs."""

from collections import Counter
from itertools import islice
from typing import Literal

from pydantic import Field

from vault_memory.errors import NotFound
from vault_memory.model.caller import Caller
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath, with_needed_ending
from vault_memory.model.times import iso
from vault_memory.notes.editing.diff import unified_diff
from vault_memory.operations.wire import Count, Moment, Request, Result, Shape, period
from vault_memory.vault.history import change_sets
from vault_memory.vault.history.change_sets import Condition, TouchedFile, numbered
from vault_memory.vault.history.entry_texts import NoText, note_of, texts_around
from vault_memory.vault.history.history import History
from vault_memory.vault.history.undone import taken_back, undos_among
from vault_memory.vault.vault import Vault


class ChangeSetsRequest(Request):
    key: str | None = Field(None, max_length=100, description="Only this one, by its changeId or its key")
    agent: str | None = Field(None, description="Only by this agent or source")
    path: str | None = Field(None, description="Only of this note, under any name it has had, or of this folder")
    since: Moment | None = Field(None, description="Only at or after this ISO date or time, or such as 7d or today")
    until: Moment | None = Field(None, description="Only at or before this ISO date or time, or such as 7d or today")
    from_index: Count | None = Field(None, description="Start here; pass nextIndex")
    limit: int = Field(20, ge=0, le=100, description="How many change sets")
    file_limit: int = Field(3, ge=0, le=100, description="How many files of each")
    file_offset: Count = Field(0, description="How many files of each to skip")
    diff_bytes: int = Field(100_000, ge=0, le=FILE_BYTES, description="A larger note gets no diff")


class ChangedFile(Shape):
    path: str
    """Where the change left it."""
    action: str
    previous_path: str | None = None
    version: int | None = None
    history_path: str | None = None
    """Where that note's history is now. It has none if it was erased, or deleted from a path that another has taken."""
    diff: str | None = None
    no_diff: str | None = None
    """Why there is no diff."""
    signed: bool | None = None


class ChangeSet(Shape):
    key: str
    """Its id; `found` for the notes that were found in the vault; or else the index of its one entry."""
    change_id: str | None = None
    index: int
    hash: str
    at: str
    """The index, hash and time are those of its last entry that matches."""
    began_at: str
    agent: str
    source: str | None = None
    action: str | None = None
    subject: str | None = None
    """An action and a subject are given for what is about no file, such as a new token."""
    counts: dict[str, int]
    """How many of the files that match had each action."""
    files: list[ChangedFile]
    other_files: int
    """How many more it changed, which do not match."""
    undone: Literal["all", "some"] | None = None
    is_undo: bool | None = None


class ChangeSetsResult(Result):
    changes: list[ChangeSet]
    agents: list[str] | None = None
    """Every name that `agent` can be, unless a key was given."""
    next_index: int | None = None


def list_change_sets(vault: Vault, caller: Caller, request: ChangeSetsRequest) -> ChangeSetsResult:
    """List the change sets, newest first: who made each, its files with their diffs, and whether it was undone."""
    vault.indexer.catch_up()
    history, which = vault.history, _files_wanted(vault, request)
    wanted = which & change_sets.between(*period(request.since, request.until))
    if request.key is not None:
        wanted &= change_sets.with_key(request.key)
    found = list(islice(change_sets.latest_change_sets(history, wanted, request.from_index), request.limit + 1))
    if request.key is not None and not found:
        raise NotFound(f"The journal has no such change as {request.key}. List the changes for their ids.")
    changes = [_shown(vault, key, last, which, request) for key, last in found[: request.limit]]
    undos = undos_among(vault.whole.history, [one.key for one in changes])
    for one in changes:
        one.is_undo = one.key in undos or None
    return ChangeSetsResult(
        changes=changes,
        agents=change_sets.writers(history) if request.key is None else None,
        next_index=found[-1][1] if len(found) > request.limit else None,
    )


def _files_wanted(vault: Vault, request: ChangeSetsRequest) -> Condition:
    wanted = change_sets.by_agent(request.agent) if request.agent else Condition()
    if folder := vault.names.folder(with_needed_ending(request.path or "")):
        file = vault.names.file(folder) if vault.access.sees(folder) else folder
        wanted &= change_sets.concerning(vault.history, file, folder)
    return wanted


def _shown(vault: Vault, key: str, number: int, which: Condition, request: ChangeSetsRequest) -> ChangeSet:
    history, entries = vault.history, change_sets.with_key(key)
    last, every = numbered(history, number), change_sets.files_of(history, entries)
    files = change_sets.files_of(history, entries & which) if which.values else every
    undone = taken_back(vault.whole.history, {file.last: file.note for file in files}) if last.change else set()
    page = files[request.file_offset :][: request.file_limit]
    return ChangeSet(
        key=key,
        change_id=last.change,
        index=number,
        hash=last.hash.hex(),
        at=iso(last.at / 1000),
        began_at=iso(numbered(history, min((file.first for file in every), default=number)).at / 1000),
        agent=last.agent,
        source=last.source,
        action=None if files else last.action,
        subject=None if files else last.subject,
        counts=Counter(file.action for file in files),
        files=[_file(history, file, request.diff_bytes) for file in page],
        other_files=len(every) - len(files),
        undone=("all" if len(undone) == len(files) else "some") if undone else None,
    )


def _file(history: History, file: TouchedFile, diff_bytes: int) -> ChangedFile:
    first = numbered(history, file.first)
    last = first if file.last == file.first else numbered(history, file.last)
    path, origin = (NotePath(name or "").wire for name in (last.file, first.previous_file or first.file))
    shown = ChangedFile(
        path=path,
        action=file.action,
        previous_path=origin if origin != path else None,
        version=last.version,
        signed=bool(last.signature) or None,
    )
    if note := note_of(history, last):
        holder = history.head(note.file)
        shown.history_path = NotePath(note.file).wire if holder and holder.id == note.id else None
        try:
            shown.diff = unified_diff(*texts_around(history, note, first, last, diff_bytes), origin, path)
        except NoText as reason:
            shown.no_diff = str(reason)
    elif file.action != "erased" and last.version is not None:
        shown.no_diff = "Its history is no longer here."
    return shown
