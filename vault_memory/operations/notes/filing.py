"""Moving, deleting and restoring."""

from typing import Literal

from pydantic import Field

from vault_memory.errors import Conflict
from vault_memory.memory.removal import bring_back, remove
from vault_memory.model.caller import Caller
from vault_memory.model.privacy import is_private
from vault_memory.operations.fitting import Room
from vault_memory.operations.notes.writing import WriteResult, written
from vault_memory.operations.wire import Request, Result, VersionNumber
from vault_memory.vault.changes import move as moving
from vault_memory.vault.changes import trash
from vault_memory.vault.changes.save import Current, save, take_from_parent
from vault_memory.vault.reading.lookup import as_remembered, known_head
from vault_memory.vault.reading.versions import past_version
from vault_memory.vault.vault import Vault


class MoveRequest(Request):
    path: str = Field(
        description="The note, attachment or folder. End it with / for a folder that shares a note's name"
    )
    to: str = Field(description="Its whole new path; or, for a file, a folder ending with /")


class MoveResult(Result):
    path: str
    previous_path: str
    updated_links: list[str]


def move(vault: Vault, caller: Caller, request: MoveRequest) -> MoveResult:
    """Move or rename a note or folder, and rewrite every link that would otherwise break. It never overwrites."""
    if request.path.strip("/") and not request.path.endswith("/"):
        take_from_parent(vault, caller.agent, vault.names.file(request.path))
    moved, room = moving.move(vault, caller.agent, request.path, request.to), Room(caller)
    updated, warnings = room.take(path.wire for path in moved.relinked), list(moved.warnings)
    if is_private(moved.new) and (shared := [path.wire for path in moved.relinked if not is_private(path)]):
        warnings.append(f"Teammates will see its private name in the links of {', '.join(shared[:5])}.")
    return MoveResult(
        path=moved.new,
        previous_path=moved.old,
        updated_links=updated,
        warnings=warnings or None,
        truncated=room.cut,
    )


class DeleteRequest(Request):
    path: str = Field(description="Such as /projects/plan")
    permanent: bool = Field(False, description="Erase it with its history and trashed copies. This cannot be undone")


class DeleteResult(Result):
    path: str
    action: Literal["trashed", "deleted"]


def delete(vault: Vault, caller: Caller, request: DeleteRequest) -> DeleteResult:
    """Move a note to the trash, from which it can be restored."""
    path = as_remembered(vault, vault.names.file(request.path))
    vault.names.require_no_link(request.path)
    take_from_parent(vault, caller.agent, path)
    warnings: list[str] = []
    path = remove(vault, caller.agent, path, warnings, permanent=request.permanent)
    return DeleteResult(path=path.wire, action="deleted" if request.permanent else "trashed", warnings=warnings or None)


class RestoreRequest(Request):
    path: str = Field(description="Where the note is, or was")
    version: VersionNumber | None = Field(
        None, description="The version to bring back. Without it, the note leaves the trash"
    )
    to: str | None = Field(None, description="Another path to restore it to, which must be free")


def restore(vault: Vault, caller: Caller, request: RestoreRequest) -> WriteResult:
    """Bring a note back from the trash, or make an earlier version the current one. Nothing is lost by it."""
    path = as_remembered(vault, vault.names.file(request.path))
    to = vault.names.file(request.to) if request.to else None
    if request.version is None:
        return written(vault, caller, bring_back(vault, caller.agent, path, to))
    _, text = past_version(vault, known_head(vault, path), request.version)

    def compute(note: Current | None) -> str:
        if note and note.path != path:
            raise Conflict(f"{note.path.wire} exists, and a restore never overwrites. Restore to another path.")
        return text

    saved = save(vault, caller.agent, trash.of_its_kind(vault, path, to), compute, action="restored")
    return written(vault, caller, saved)
