"""Drafts: what an editor keeps of a text until it is saved. Each is seen by its author alone."""

from typing import Annotated, Literal

from pydantic import Field

from vault_memory.errors import NotFound, TooLarge
from vault_memory.model.caller import Caller
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.notes.document import parse_document
from vault_memory.operations.wire import Count, Request, Result, Shape
from vault_memory.vault.history.unsaved import UnsavedText, UnsavedTexts
from vault_memory.vault.history.whereabouts import note_read_at
from vault_memory.vault.reading.lookup import as_remembered
from vault_memory.vault.vault import Vault

_MOST_DRAFTS = 1000
_SNIPPET_CHARACTERS = 160

DraftId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Kind = Literal["note", "skill"]


def author_of(caller: Caller) -> str:
    """Tokens of one agent share their drafts, as they do its private folder. The vault's own user has no name."""
    return caller.agent if caller.token else ""


def _drafts_of(vault: Vault, caller: Caller) -> UnsavedTexts:
    return UnsavedTexts(vault.whole.history.database, author_of(caller))


class DraftKeepRequest(Request):
    id: DraftId = Field(description="A name that the editor chooses, and that no other open editor uses")
    revision: Count = Field(description="Count it up with each call. A lower one than is stored changes nothing")
    text: str = Field(description="All that the editor holds")
    path: str = Field("", max_length=1024, description="Where baseVersion was read; for a new note, its name so far")
    base_version: Count = Field(0, description="The version that is edited; 0 for a new note")
    base_digest: str | None = Field(None, max_length=64, description="The editor's checksum of that version")
    kind: Kind = Field("note", description="What a new text is to become")


class DraftDoneResult(Result):
    id: str


def keep(vault: Vault, caller: Caller, request: DraftKeepRequest) -> DraftDoneResult:
    """Keep unsaved text as a draft. It follows its note through moves, and is erased with it."""
    if len(request.text.encode()) > FILE_BYTES:
        raise TooLarge(f"The text is over {FILE_BYTES // 2**20} MB, so no draft is kept. Split it into several notes.")
    drafts, history, file, note = _drafts_of(vault, caller), vault.whole.history, request.path, None
    if request.base_version:
        file = as_remembered(vault, vault.names.file(file))
    with history.database.transaction():
        if drafts.count_besides(request.id) >= _MOST_DRAFTS:
            raise TooLarge(f"You have {_MOST_DRAFTS:,} drafts, so this one is not kept. Save or discard some.")
        note = note_read_at(history, file, request.base_version) if request.base_version else None
        if note and not history.head_by_id(note):
            message = f"{NotePath(file).wire} has been erased, so no draft of it is kept. Save it as a new note."
            raise NotFound(message, details={"erased": True})
        base = (file, request.base_version, request.base_digest)
        drafts.keep(UnsavedText(request.id, request.revision, request.kind, note, *base, request.text))
    return DraftDoneResult(id=request.id)


class DraftDiscardRequest(Request):
    id: DraftId = Field(description="As the list gives it")
    revision: Count = Field(description="The last that you have seen. A draft that was typed in since then stays")


def discard(vault: Vault, caller: Caller, request: DraftDiscardRequest) -> DraftDoneResult:
    """Throw a draft away."""
    _drafts_of(vault, caller).discard(request.id, request.revision)
    return DraftDoneResult(id=request.id)


class DraftListRequest(Request):
    path: str | None = Field(None, description="Only those of the note that is at this path, or was deleted from it")
    id: DraftId | None = Field(None, description="Only this one, with its text")


class DraftSummary(Shape):
    id: str
    revision: int
    kind: str
    state: Literal["new", "present", "deleted"]
    """Of its note."""
    path: str
    """Where its note is now, or was last seen; for a new note, its name so far."""
    base_path: str
    """Where `baseVersion` was read."""
    base_version: int
    base_digest: str | None = None
    updated_at: str
    snippet: str
    text: str | None = None


class DraftListResult(Result):
    drafts: list[DraftSummary]


def list_drafts(vault: Vault, caller: Caller, request: DraftListRequest) -> DraftListResult:
    """List your drafts, the one that was typed in last first."""
    drafts = _drafts_of(vault, caller)
    found = list(filter(None, [drafts.whole(request.id)])) if request.id else drafts.openings()
    seen = [summary for one in found if (summary := _summary(vault, one, with_text=bool(request.id)))]
    if request.path is not None:
        path = as_remembered(vault, vault.names.file(request.path))
        state = "present" if vault.names.exactly(path) else None
        seen = [one for one in seen if one.path == path.wire and one.state != "new" and state in (None, one.state)]
    return DraftListResult(drafts=seen)


def _summary(vault: Vault, draft: UnsavedText, *, with_text: bool) -> DraftSummary | None:
    """Describes a draft, or gives None if it is out of sight. A note that was moved out of sight counts as deleted."""
    head = vault.history.head_by_id(draft.note)
    if draft.version and not (head or vault.access.sees(draft.file)):
        return None
    base_path = NotePath(draft.file).wire if draft.version else draft.file
    is_present = head.state == "present" if head else draft.note is None
    return DraftSummary(
        id=draft.id,
        revision=draft.revision,
        kind=draft.kind,
        state="new" if not draft.version else "present" if is_present else "deleted",
        path=NotePath(head.file).wire if head else base_path,
        base_path=base_path,
        base_version=draft.version,
        base_digest=draft.digest,
        updated_at=iso(draft.at),
        snippet=" ".join(parse_document(draft.text).body[: 4 * _SNIPPET_CHARACTERS].split())[:_SNIPPET_CHARACTERS],
        text=draft.text if with_text else None,
    )
