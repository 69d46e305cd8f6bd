"""Moving, deleting and restoring."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.memory.removal import bring_back, remove
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.operations.fitting import Room
from vault_memory.operations.notes.bulk.outdated_queries import after_move
from vault_memory.operations.notes.write.writing import WriteResult, written
from vault_memory.operations.wire import Request, Result, VersionNumber
from vault_memory.vault.changes import move as moving
from vault_memory.vault.changes import trash
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.erase import Place, erase, erasures
from vault_memory.vault.changes.returning_links import follow_missed_moves, with_links_of_today
from vault_memory.vault.changes.save import Saved, save_note
from vault_memory.vault.changes.take_over import take_from_parent
from vault_memory.vault.history.history import Head
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.lookup import as_remembered, known_head
from vault_memory.vault.reading.versions import past_version, version_holder
from vault_memory.vault.vault import Vault


class MoveRequest(Request):
    path: str = Field(
        description="The note, attachment or folder. End it with / for a folder that shares a note's name"
    )
    to: str = Field(description="Its whole new path; or a folder to put it in, ending with /")


class MoveResult(Result):
    path: str
    previous_path: str
    updated_links: list[str]
    version: int | None = None
    """Of a note. It is higher than before if another note has had its number at the new path."""


def move(vault: Vault, caller: Caller, request: MoveRequest) -> MoveResult:
    """Move or rename a note or folder, and rewrite every link that would otherwise break. It never overwrites."""
    with vault.move_lock:
        return change(vault, Writer(caller.agent), partial(draft_move, vault, caller, request, is_alone=True))


def draft_move(
    vault: Vault, caller: Caller, request: MoveRequest, draft: Draft, *, is_alone: bool = False
) -> MoveResult:
    moved, room = moving.move(draft, request.path, request.to, is_alone=is_alone), Room(caller)
    updated, warnings = room.take(path.wire for path in moved.relinked), list(moved.warnings)
    if is_private(moved.new) and (shared := [path.wire for path in moved.relinked if not is_private(path)]):
        warnings.append(f"Teammates will see its private name in the links of {', '.join(shared[:5])}.")
    is_renamed = moved.new.rpartition("/")[2] != moved.old.rpartition("/")[2]
    if is_renamed and moved.version and vault.names.exactly(folder := moved.new[1:]) and (vault.root / folder).is_dir():
        warnings.append(f"It was renamed, and is beside the folder {moved.new}. To put it in that, give {moved.new}/.")
    warnings += after_move(vault, moved.old, moved.new)
    return MoveResult(
        path=moved.new,
        previous_path=moved.old,
        updated_links=updated,
        version=moved.version,
        warnings=warnings or None,
        truncated=room.cut,
    )


class DeleteRequest(Request):
    path: str = Field(description="Such as /projects/plan")
    permanent: bool = Field(False, description="Erase it with its history. This cannot be undone")
    trashed_as: str | None = Field(
        None, description="With permanent: erase this file of the trash, as its list names it"
    )


class DeleteResult(Result):
    path: str
    action: Literal["trashed", "deleted"]
    erased_from: Place | None = None
    """`vault` for the live note, `trash` for a file there, and `history` for a note that only history had."""
    trashed_as: str | None = None
    """The name that the erased file had in the trash."""
    version: int | None = None
    """The erased note's last."""


def delete(vault: Vault, caller: Caller, request: DeleteRequest) -> DeleteResult:
    """Move a note to the trash, from which it can be restored."""
    return change(vault, Writer(caller.agent), partial(draft_delete, vault, caller, request))


def draft_delete(vault: Vault, caller: Caller, request: DeleteRequest, draft: Draft) -> DeleteResult:
    path, warnings = draft.path_named(request.path), list[str]()
    path = path if draft.has_had(path) else as_remembered(vault, path)
    vault.names.require_no_link(request.path)
    earlier = len(erasures(draft))
    if request.trashed_as is None:
        take_from_parent(draft, path)
        path = remove(vault, draft, path, warnings, permanent=request.permanent)
    elif request.permanent:
        path = erase(draft, path, warnings, request.trashed_as)
    else:
        raise InvalidArgument("That file is in the trash already. To erase it, pass permanent too.")
    result = DeleteResult(path=path.wire, action="trashed", warnings=warnings or None)
    if request.permanent:
        erased, result.action = erasures(draft)[earlier], "deleted"
        result.erased_from, result.trashed_as, result.version = erased.place, erased.trashed_as, erased.version
    return result


class RestoreRequest(Request):
    path: str = Field(description="Where the note is, or was")
    version: VersionNumber | None = Field(
        None, description="The version to bring back. Without it, the note leaves the trash"
    )
    to: str | None = Field(None, description="Another path to restore it to, which must be free")
    trashed_as: str | None = Field(None, description="Which file, as the trash's list names it; else the last deleted")


def restore(vault: Vault, caller: Caller, request: RestoreRequest) -> WriteResult:
    """Bring a note back from the trash, or make an earlier version the current one. Nothing is lost by it."""
    if request.version and request.trashed_as:
        raise InvalidArgument("Give version or trashedAs, not both.")
    path = as_remembered(vault, vault.names.file(request.path))
    to = vault.names.file(request.to) if request.to else None
    if request.version:
        return written(change(vault, Writer(caller.agent), partial(_restore_version, path, request.version, to)))
    return written(change(vault, Writer(caller.agent), partial(_restore_trashed, path, request.trashed_as, to)))


def _restore_trashed(path: NotePath, name: str | None, to: NotePath | None, draft: Draft) -> Saved:
    if item := trash.trashed_copy(draft, path, name):
        return _relinked(draft, bring_back(draft, item, trash.of_its_kind(draft.vault, item.path, to)), item.head)
    head = draft.vault.history.head(path)
    step = f"Give a version, up to {head.version}, to restore from history." if head else "List the trash."
    raise NotFound(f"{path.wire} is not in the trash. {step}")


def _restore_version(path: NotePath, version: int, to: NotePath | None, draft: Draft) -> Saved:
    """Restores a version. A deleted note returns as itself, and a present one gets that text, or a copy at `to`."""
    vault = draft.vault
    head = version_holder(vault, known_head(vault, path), version)
    (past, text), to = past_version(vault, head, version), trash.of_its_kind(vault, path, to)
    is_deleted, warnings = head.state != "present", list[str]()
    if is_deleted or to != path:
        trash.require_vacant(draft, to)
    item = next((item for item in trash.in_trash(draft) if item.note == head.id), None) if is_deleted else None
    back = bring_back(draft, item, to) if item else None
    is_as_deleted = is_deleted and past.digest == head.digest
    if not is_as_deleted:
        text = with_links_of_today(draft, to, head, past, text, warnings)
    returning: dict[str, Any] = {"note": head.id} if is_deleted and not item else {}
    saved = save_note(draft, to, lambda _: text, is_vouched=True, action="restored", **returning)
    saved = replace(back, version=saved.version) if back else saved
    saved.warnings.extend(warnings)
    return _relinked(draft, saved, head) if is_as_deleted else saved


def _relinked(draft: Draft, back: Saved, note: Head | None) -> Saved:
    if note and (file := draft.file(back.path)) and file.head:
        follow_missed_moves(draft, file, note, back.warnings)
        return replace(back, version=file.head.version)
    return back
