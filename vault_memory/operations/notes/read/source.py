"""A note's whole text, header included, as an editor handles it."""

from contextlib import suppress
from functools import partial

from pydantic import Field

from vault_memory.errors import Conflict, InvalidArgument, NotFound, TooLarge
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.operations.elsewhere import here_or_in_parents
from vault_memory.operations.notes.find.listing import Summary, trashed_summary
from vault_memory.operations.wire import Request, Result, VersionNumber
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.disk.files import reported_for, text_snapshot
from vault_memory.vault.history.originals import original_of
from vault_memory.vault.reading.current import Current, current
from vault_memory.vault.reading.lookup import as_remembered, known_head, missing, wherever_now
from vault_memory.vault.reading.trash import copy_named, trash_contents
from vault_memory.vault.reading.versions import past_version, version_holder
from vault_memory.vault.vault import Vault


class SourceRequest(Request):
    path: str = Field(description="Such as /projects/plan")
    version: VersionNumber | None = Field(None, description="An earlier version, from its history")
    trashed_as: str | None = Field(None, description="A file of the trash that had this path, as its list names it")
    follow_moves: bool = Field(False, description="With version: of the note that had it at path, wherever it now is")


class SourceResult(Result):
    path: str
    file: str
    """From the vault's root, with its extension."""
    kind: str
    """`note`, `canvas`, `base`, `pdf`, `word`, `html` or `file`."""
    text: str | None = None
    """Of a note, a canvas or a base."""
    version: int | None = None
    earlier_note: bool | None = None
    """Whether the version is that of another note, which was deleted from this path."""
    trashed: Summary | None = None
    """With `trashedAs`: the file, as the trash's list gives it."""
    conflict_copies: list[str] | None = None
    """Those of this file; or the file itself, if it is one."""
    vault: str | None = None
    """The parent vault that it is from."""


def read_source(vault: Vault, caller: Caller, request: SourceRequest) -> SourceResult:
    """Get a note's exact text, header included, or the kind of another file. If it moved, the error says where."""
    if request.trashed_as is not None:
        if request.version:
            raise InvalidArgument("Give version or trashedAs, not both.")
        return _trashed_source(vault, vault.names.file(request.path), request.trashed_as)
    here = partial(_source, vault, caller, request)
    return here_or_in_parents(vault, caller, "memory_source", request, SourceResult, here)


def _source(vault: Vault, caller: Caller, request: SourceRequest) -> SourceResult:
    path = vault.names.file(request.path)
    found = wherever_now(vault, as_remembered(vault, path), request.version or 0) if request.follow_moves else None
    path = NotePath(found.file) if found else path
    result = SourceResult(path=path.wire, file=path, kind=path.kind)
    copies = filter(is_conflict_copy, map(NotePath, vault.catalog.problems()))
    result.conflict_copies = [copy.wire for copy in copies if path in (copy, original_of(vault.history, copy))] or None
    if request.version:
        head = known_head(vault, path)
        holder = found or version_holder(vault, head, request.version)
        result.text, result.version = past_version(vault, holder, request.version)[1], request.version
        result.earlier_note = holder.id != head.id or None
    elif path.is_note:
        if (note := current(vault, path)) is None:
            raise missing(vault, path)
        result.text, result.version = note.text, note.head.version
    elif path.is_versioned:
        # A canvas or a base that is no text is still a file, which can be downloaded.
        with suppress(InvalidArgument, TooLarge):
            if note := current(vault, path):
                result.text, result.version = note.text, note.head.version
    return result


def _trashed_source(vault: Vault, path: NotePath, name: str) -> SourceResult:
    """Reads a trashed file from the disk, since history may not have it, or not as it now is."""
    item = copy_named(trash_contents(vault), as_remembered(vault, path), name)
    with reported_for(path.wire):
        found = text_snapshot(vault.root / item.stored) if item.path.is_versioned else None
    summary, text = trashed_summary(vault, item), found.data.decode() if found else None
    return SourceResult(
        path=summary.path, file=item.path, kind=item.path.kind, text=text, version=summary.version, trashed=summary
    )


def base_text(draft: Draft, note: Current, version: int) -> str:
    """Returns the text of the version that a change was made from, or raises Conflict if history lacks it."""
    try:
        return draft.text_at(note, version)
    except NotFound:
        raise Conflict(
            f"History has no version {version} of {note.path.wire} to merge from. Read the note again.",
            path=note.path.wire,
            details={"currentVersion": note.head.version, "noBase": True},
        ) from None
