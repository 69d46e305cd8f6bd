"""Listing the attachments of a folder."""

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.wire import Count, Request, Result
from vault_memory.vault.catalog.attachments import attachment_folders, attachments_in
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault


class AttachmentsRequest(Request):
    folder: str | None = Field(None, description="Such as /attachments; by default the root")
    limit: int = Field(50, ge=1, le=200, description="How many files")
    offset: Count = Field(0, description="How many to skip; pass nextOffset")


class AttachmentsResult(Result):
    files: list[str]
    folders: list[str]
    """The subfolders that hold attachments, however deep."""
    total: int
    next_offset: int | None = None


def list_attachments(vault: Vault, caller: Caller, request: AttachmentsRequest) -> AttachmentsResult:
    """List a folder's pictures and other files that memory_list leaves out, and its subfolders that have some."""
    folder, hides = vault.names.folder(request.folder or ""), vault.exclusions.hides
    warnings, room = unfinished_warning(vault), Room(caller)
    with vault.view_lock:
        every, folders = attachments_in(vault.catalog, folder, hides), attachment_folders(vault.catalog, folder, hides)
    folders = room.take([f"/{name}" for name in folders], 0.4)
    files = room.take(f"/{file}" for file in every[request.offset :][: request.limit])
    return AttachmentsResult(
        files=files,
        folders=folders,
        total=len(every),
        next_offset=next_offset(request.offset, len(files), len(every)),
        warnings=warnings or None,
        truncated=room.cut,
    )
