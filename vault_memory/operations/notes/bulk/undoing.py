"""Taking changes back."""

from functools import partial

from pydantic import Field

from vault_memory.config.vaults import default_vault
from vault_memory.errors import Conflict, InvalidArgument, NotFound
from vault_memory.memory import global_vault
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath, folders_above, with_needed_ending
from vault_memory.model.text import caseless, counted, nfc
from vault_memory.notes.document import parse_document
from vault_memory.operations.elsewhere import in_global
from vault_memory.operations.fitting import Room
from vault_memory.operations.notes.bulk.previews import (
    Diff,
    FileOutcome,
    PreviewId,
    changed_files,
    diffs_of,
    folder_outcome,
    preview_id_of,
    require_as_previewed,
    undo_outcome,
)
from vault_memory.operations.requests import hint
from vault_memory.operations.wire import Moment, Paths, Request, Result, period
from vault_memory.vault.changes import undo as undoing
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.steps import Move
from vault_memory.vault.changes.take_over import INHERITED
from vault_memory.vault.history.change_sets import between, entries_by_agent, writers
from vault_memory.vault.history.folders import is_folder_move
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.history.journal import Entry, Writer
from vault_memory.vault.history.undone import record_undo, still_in_effect
from vault_memory.vault.vault import Vault

_MOST_NAMED = 10


class UndoRequest(Request):
    change_id: str | None = Field(None, max_length=100, description="From a change's result, history or the journal")
    agent: str | None = Field(None, description="In place of changeId: undo all that this agent did, with since")
    since: Moment | None = Field(None, description="An ISO date or time, or such as 30m, 2h, 7d, today or yesterday")
    until: Moment | None = Field(None, description="With since: leave what the agent began after this time")
    global_only: bool = Field(False, description="With since: take back only the changes to global memories")
    exclude: Paths | None = Field(None, description="Notes or folders to leave as they are, such as those in conflict")
    dry_run: bool = Field(False, description="Change nothing, and give the diffs")
    preview_id: PreviewId = None


class UndoResult(Result):
    undone: list[str]
    paths: list[str]
    files: list[FileOutcome]
    diffs: list[Diff] | None = None
    preview_id: str | None = None
    vault: str | None = None


class _Exclusions:
    """The notes and folders to leave as they are, and which of them the undo has come upon."""

    def __init__(self, vault: Vault, paths: list[str]) -> None:
        self._sees = vault.access.sees
        self._given = {nfc(vault.names.folder(with_needed_ending(path))): path for path in paths}
        self.matched: set[str] = set()

    def is_left(self, path: str) -> bool:
        found = self._given.keys() & map(nfc, (path, NotePath(path).wire[1:], *folders_above(path)))
        if self._sees(path):
            self.matched |= found
        return bool(found)

    def warnings(self) -> list[str]:
        idle = [given[:200] for key, given in self._given.items() if key not in self.matched][:_MOST_NAMED]
        warning = f"Excluding {', '.join(idle)} has no effect: no file of this undo is there. Check the path."
        return [warning] if idle else []


def undo(vault: Vault, caller: Caller, request: UndoRequest) -> UndoResult:
    """Take back one change, or all that an agent did since a time. Others' edits stay. An undo can be undone."""
    excluded, notes = _Exclusions(vault, request.exclude or []), list[str]()

    # A conflict there must refuse the whole undo, so it is tried first.
    there = _in_global(vault, caller, request.model_copy(update={"dry_run": True, "preview_id": None}))
    shown_there = there.preview_id if there else None

    def fill(entries: list[Entry], draft: Draft) -> tuple[Draft, list[str]]:
        try:
            undoing.undo(draft, entries, excluded.is_left, warnings := list[str]())
        except Conflict as error:
            error.message = " ".join([error.message, *excluded.warnings()])
            raise
        require_as_previewed(draft, request.preview_id, shown_there)
        if draft.steps and draft.writer.change and not request.dry_run:
            record_undo(vault.whole.history, draft.writer.change, entries)
        return draft, warnings + excluded.warnings()

    with vault.move_lock:
        selected = _selected(vault, request, notes)
        entries = still_in_effect(vault.whole.history, selected)
        if undone := list(dict.fromkeys(entry.change for entry in reversed(selected) if entry.change)):
            draft, warnings = change(vault, Writer(caller.agent), partial(fill, entries), dry_run=request.dry_run)
    if there and not request.dry_run:
        shown = shown_there if undone and request.preview_id else request.preview_id
        there = _in_global(vault, caller, request.model_copy(update={"preview_id": shown}))
    if not undone:
        return there or _without_changes(vault, caller, request, notes)
    if there:
        named = ", ".join(there.paths[:_MOST_NAMED]) + ", …" * (len(there.paths) > _MOST_NAMED)
        step = f" Its changeId there is {there.change_id}." if there.change_id else f" That is {named}."
        notes.append(f"The undo also takes in {counted(len(there.paths), 'file')} of the global vault.{step}")
    room, files = Room(caller), changed_files(draft)
    moved = [] if files else [step for step in draft.steps if isinstance(step, Move)]
    if not (files or moved) and excluded.matched:
        warnings.append("Nothing is undone: all that there was to undo is excluded.")
    elif not (files or moved):
        warnings.append("Nothing had to change: all is already as it was before.")
    return UndoResult(
        undone=room.take(undone, 0.2),
        warnings=room.take(notes + warnings, 0.2) or None,
        paths=room.take(
            sorted({*(file.path.wire for file in files), *(f"/{step.to}" for step in moved)}),
            0.15 if request.dry_run else 0.4,
        ),
        files=room.take([*map(undo_outcome, files), *map(folder_outcome, moved)], 0.25 if request.dry_run else 1),
        diffs=diffs_of(draft, room) if request.dry_run else None,
        preview_id=preview_id_of(draft, shown_there) if request.dry_run else None,
        truncated=room.cut,
    )


def _in_global(vault: Vault, caller: Caller, request: UndoRequest) -> UndoResult | None:
    """Undoes an agent's changes to global memories too, or gives None if it has made none.

    All else in the global vault is that vault's own work, which an undo here must leave.
    """
    if not (request.agent and request.since and not request.change_id and global_vault.is_worth_asking(vault, caller)):
        return None
    try:
        result = in_global(caller, "memory_undo", request.model_copy(update={"global_only": True}), UndoResult)
    except NotFound:
        return None
    except Conflict as error:
        error.message = f"In the global vault, {default_vault()}: {error.message}"
        raise
    result.warnings = [*(result.warnings or ()), f"These files are in the global vault, {default_vault()}."]
    return result if result.paths else None


def _of_global_memories(vault: Vault, entries: list[Entry]) -> list[Entry]:
    """Keeps the change sets that touch a memory of the global scope."""

    def is_global(note: int | None) -> bool:
        head = vault.history.head_by_id(note)
        if head is None or not vault.history.has_content(head.digest):
            return False
        text = vault.history.content(head.digest).decode(errors="replace")
        return parse_document(text).properties.get("scope") == global_vault.GLOBAL

    notes = set(filter(is_global, {entry.note for entry in entries}))
    changes = {entry.change for entry in entries if entry.note in notes}
    return [entry for entry in entries if entry.change in changes]


def _selected(vault: Vault, request: UndoRequest, warnings: list[str]) -> list[Entry]:
    """Returns the journal's entries to take back, of those that the caller can see, oldest first."""
    if request.change_id and not (request.agent or request.since or request.until or request.global_only):
        entries = vault.history.journal.entries("change = ?", request.change_id.strip(), limit=-1)
    elif request.agent and request.since and not request.change_id:
        if caseless(request.agent) == EXTERNAL:
            raise InvalidArgument(f"{EXTERNAL} stands for every person and editor. Undo such changes by changeId.")
        entries, older = entries_by_agent(vault.history, request.agent, between(*period(request.since, request.until)))
        if request.global_only:
            entries = _of_global_memories(vault, entries)
        elif older:
            warnings.append(
                f"Left as they are: {counted(older, 'change')} from before the upgrade. Restore their versions."
            )
    else:
        raise InvalidArgument("Give a changeId, or else both agent and since.")
    return [entry for entry in entries if (entry.note or is_folder_move(entry)) and entry.action != INHERITED]


def _without_changes(vault: Vault, caller: Caller, request: UndoRequest, warnings: list[str]) -> UndoResult:
    if not request.change_id:
        require_known_agent(vault, request.agent or "")
        warnings.append(f"The journal has no change by {request.agent} since then.")
        return UndoResult(undone=[], paths=[], files=[], diffs=[] if request.dry_run else None, warnings=warnings)
    # A global memory was changed in the global vault.
    if global_vault.is_worth_asking(vault, caller):
        return in_global(caller, "memory_undo", request, UndoResult)
    raise NotFound(f"The journal has no change {request.change_id}. See the journal, or a note's history, for the ids.")


def require_known_agent(vault: Vault, agent: str) -> None:
    """Refuses an agent that the journal does not know, so that a misspelt name does not pass for an idle agent."""
    if agent not in (names := writers(vault.history)):
        step = hint(agent, names) or " List the journal for the names."
        raise NotFound(f"The journal has no agent called {agent[:80]}.{step}")
