"""Following the vault as it changes."""

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.operations.notes.versions import Version, version_of
from vault_memory.operations.wire import Request, Result
from vault_memory.vault.health import revision
from vault_memory.vault.reading.feed import recent_changes
from vault_memory.vault.vault import Vault


class ChangesRequest(Request):
    limit: int = Field(20, ge=0, le=200, description="How many notes; 0 for the revision alone")


class NoteChange(Version):
    path: str


class ChangesResult(Result):
    changes: list[NoteChange]
    revision: str


def changes(vault: Vault, caller: Caller, request: ChangesRequest) -> ChangesResult:
    """List the notes changed last, and by whom. The revision differs whenever a file or an index has changed."""
    now, recent = revision(vault), recent_changes(vault, request.limit) if request.limit else []
    listed = [NoteChange(path=NotePath(change.file).wire, **dict(version_of(change))) for change in recent]
    return ChangesResult(changes=listed, revision=now)
