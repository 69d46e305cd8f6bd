"""Saving a whole text from an editor, merged with whatever has changed since the editor read it."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from pydantic import Field

from vault_memory.errors import Conflict, InvalidPath
from vault_memory.memory.memories import correcting
from vault_memory.memory.memories.memory_table import writing_lock
from vault_memory.memory.skills import revising
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.notes.canvas import canvas_text
from vault_memory.notes.document import newline_of
from vault_memory.notes.endings import keep_endings
from vault_memory.notes.merge.files import merge_files
from vault_memory.notes.merge.sides import conflict_sides
from vault_memory.notes.merge.three_way import merge_texts
from vault_memory.notes.properties.header import BOM
from vault_memory.operations.notes.read.source import base_text
from vault_memory.operations.notes.write.base_files import checked_base
from vault_memory.operations.notes.write.writing import WriteResult, require_small, require_version, written
from vault_memory.operations.wire import Count, Request
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.credentials import save_checked
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.changes.take_over import as_current, parents_note
from vault_memory.vault.history.history import Head
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.lookup import as_remembered, wherever_now
from vault_memory.vault.reading.versions import require_same_note
from vault_memory.vault.vault import Vault


class SaveRequest(Request):
    path: str = Field(description="A note, such as /projects/plan, or a base or a canvas; folders are created")
    text: str = Field(description="The whole file, header included, with any line endings")
    base_version: Count = Field(description="The version that was edited; 0 for a new note")
    follow_moves: bool = Field(False, description="Save to the note that had baseVersion at path, wherever it now is")
    revise: bool = Field(False, description="Supersede a memory whose wording changes, and give a skill a new version")


class SaveResult(WriteResult):
    text: str
    merged: bool
    """Whether the text also holds someone else's changes."""
    supersedes: str | None = None
    """With `revise`: the path of the memory that has the old wording."""
    skill: str | None = None
    """With `revise`: the name of the skill, which is new if its header gives another."""
    skill_version: int | None = None


@dataclass(frozen=True)
class _Edit:
    path: NotePath
    note: Current | None
    base: str
    edited: str
    """The caller's text, with the line endings and the byte-order mark of `base`."""


def save_source(vault: Vault, caller: Caller, request: SaveRequest) -> SaveResult:
    """Save an edited note, merged with any changes since baseVersion. Line endings and the byte-order mark stay."""
    require_small(request.text)
    path = vault.names.file(request.path)
    # The disk can no longer tell that the path of a deleted canvas is not a note's.
    path = remembered if (remembered := as_remembered(vault, path)).kind == "canvas" or request.follow_moves else path
    head = wherever_now(vault, path, request.base_version) if request.follow_moves else None
    path, fill = NotePath(head.file) if head else path, _save_plain
    if not path.is_versioned:
        raise InvalidPath(f"{path.wire} is no note, base or canvas. For a note of that name, add .md.", path=path.wire)
    with ExitStack() as held:
        if request.revise and request.base_version and revising.is_skill(vault, path):
            held.enter_context(vault.move_lock)
            fill = partial(_save_skill, vault)
        elif request.revise and request.base_version and correcting.is_correctable(vault, caller, path, request.text):
            held.enter_context(writing_lock(vault))
            fill = partial(_save_memory, vault)
        return change(vault, Writer(caller.agent), lambda draft: fill(draft, _edit_of(draft, request, path, head)))


def _edit_of(draft: Draft, request: SaveRequest, path: NotePath, head: Head | None) -> _Edit:
    """Sets the editor's text beside its base and the present note. `head` is the edited note, if that is known."""
    note, version = draft.current(path), request.base_version
    if note is None and (origin := parents_note(draft, path)):
        note = as_current(draft, path, origin)
    if head is None:
        require_same_note(draft.numbers, note, version)
    elif note and note.head.id != head.id:
        message = f"The note that you read was deleted, and another has taken its place at {path.wire}."
        raise Conflict(message, path=path.wire, details={"currentVersion": note.head.version, "anotherNote": True})
    if note is None and version:
        message = f"{path.wire} was moved or deleted after version {version}. Find it, or save a new note."
        raise Conflict(message, path=path.wire, details={"currentVersion": 0, "deleted": True})
    if note is None or not version:
        require_version(path, note, version)
        return _Edit(path, None, "", request.text)
    base = base_text(draft, note, version)
    edited = keep_endings(base.removeprefix(BOM), request.text.removeprefix(BOM), newline_of(base))
    return _Edit(path, note, base, BOM * base.startswith(BOM) + edited)


def _merged(edit: _Edit) -> str:
    if (note := edit.note) is None:
        return edit.edited
    try:
        if edit.path.is_note:
            return merge_texts(edit.base, note.text, edit.edited)
        merged = merge_files(edit.path, edit.base.encode(), note.text.encode(), edit.edited.encode())
        if merged.copy is not None:
            raise Conflict(f"Your changes to {edit.path.wire} clash with later ones. Choose between them.")
        return merged.kept.decode()
    except Conflict as error:
        ours, theirs = conflict_sides(edit.path, edit.base, note.text, edit.edited)
        sides = {"currentVersion": note.head.version, "keepingCurrent": ours, "keepingIncoming": theirs}
        raise Conflict(error.message, path=edit.path.wire, details=(error.details or {}) | sides) from None


def _result(draft: Draft, saved: Saved, text: str, *, is_merged: bool) -> SaveResult:
    """Makes the result. `text` is what was to be saved, and all that a branch has of a parent's unchanged note."""
    note = draft.current(saved.path)
    return SaveResult(**dict(written(saved)), text=note.text if note else text, merged=is_merged)


def _save_plain(draft: Draft, edit: _Edit) -> SaveResult:
    mistakes = checked_base(edit.path, edit.edited) if edit.path.kind == "base" else []
    if edit.path.kind == "canvas":
        canvas_text(edit.edited)
    text = _merged(edit)
    saved = save_checked(draft, edit.path, lambda _: text)
    saved.warnings.extend(mistakes)
    return _result(draft, saved, text, is_merged=text != edit.edited)


def _save_skill(vault: Vault, draft: Draft, edit: _Edit) -> SaveResult:
    text = _merged(edit)
    if edit.note is None or not revising.is_revision(vault, edit.note, text):
        return _save_plain(draft, edit)
    name, number, saved = revising.revise(vault, draft, edit.note, text)
    result = _result(draft, saved, text, is_merged=text != edit.edited)
    result.skill, result.skill_version = name, number
    return result


def _save_memory(vault: Vault, draft: Draft, edit: _Edit) -> SaveResult:
    if edit.note is None or not correcting.is_reworded(edit.base, edit.edited):
        return _save_plain(draft, edit)
    if (note := correcting.to_correct(vault, draft, edit.note, edit.base)) is None:
        result = _save_plain(draft, edit)
        result.warnings = [*(result.warnings or ()), "A later memory supersedes this one, so agents do not get it."]
        return result
    text = _merged(edit := replace(edit, path=note.path, note=note))
    if not correcting.is_reworded(note.text, text):
        return _save_plain(draft, edit)
    result = _result(draft, correcting.correct(vault, draft, note, text), text, is_merged=text != edit.edited)
    result.supersedes = note.path.wire
    return result
