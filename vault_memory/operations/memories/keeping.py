"""Adding, updating and forgetting memories."""

from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument
from vault_memory.memory import global_vault
from vault_memory.memory.global_vault import GLOBAL
from vault_memory.memory.memories import adding, revising
from vault_memory.memory.memories.memory_table import find_card
from vault_memory.memory.sessions import store
from vault_memory.model.caller import Caller
from vault_memory.operations.elsewhere import here_or_global, in_global
from vault_memory.operations.memories.stating import Stated
from vault_memory.operations.notes.write.writing import require_small
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.vault.vault import Vault

_QUOTED = 300


class AddRequest(Stated):
    text: str = Field(description="One point, which makes sense alone")


class UpdateRequest(Stated):
    id: str = Field(description="Its id or path")
    text: str | None = Field(None, description="The whole new text")


class SimilarMemory(Shape):
    id: str
    path: str
    text: str
    similarity: float


class AddResult(Result):
    id: str
    path: str
    kind: str
    category: str
    subtype: str
    entities: list[str]
    action: Literal["created", "duplicate", "superseded"]
    project: str | None = None
    """Unless it holds in every project."""
    similar: list[SimilarMemory] | None = None
    vault: str | None = None


def _result(added: adding.Added, warnings: list[str]) -> AddResult:
    similar = [
        SimilarMemory(id=one.id, path=one.path.wire, text=one.text[:_QUOTED], similarity=round(share, 3))
        for one, share in added.similar
    ]
    return AddResult(
        id=added.id,
        path=added.path.wire,
        action=added.action,
        similar=similar or None,
        warnings=warnings + added.warnings or None,
        **added.classes,
    )


def _require_session(vault: Vault, caller: Caller, request: Stated) -> None:
    """Refuses a session's memory if there is no such session, since nothing would ever remove it."""
    if request.scope == "session" and request.session_id:
        store.read(vault, caller, request.session_id)


def add(vault: Vault, caller: Caller, request: AddRequest) -> AddResult:
    """Remember a fact, decision, rule or lesson. Text is enough: the rest is inferred, and secrets are redacted."""
    require_small(request.text)
    if request.scope == GLOBAL and not global_vault.is_global(vault):
        return in_global(caller, "memory_add", request, AddResult)
    _require_session(vault, caller, request)
    warnings: list[str] = []
    return _result(adding.add(vault, caller, request.draft(request.text, warnings)), warnings)


def update(vault: Vault, caller: Caller, request: UpdateRequest) -> AddResult:
    """Correct a memory by adding one that supersedes it, and give the new one's id. What you leave out is kept."""
    require_small(request.text)

    def here() -> AddResult:
        if request.scope == GLOBAL and not global_vault.is_global(vault):
            find_card(vault, request.id)
            raise InvalidArgument("A global memory is kept in another vault. Add it as global, then forget this one.")
        _require_session(vault, caller, request)
        warnings: list[str] = []
        return _result(revising.update(vault, caller, request.id, request.text, request.draft("", warnings)), warnings)

    def there() -> AddResult:
        if request.scope not in (None, GLOBAL):
            raise InvalidArgument("That memory is in the global vault. Add it here with the new scope, then forget it.")
        return in_global(caller, "memory_update", request, AddResult)

    return here_or_global(vault, caller, request.id, here, there)


class ForgetRequest(Request):
    id: str = Field(description="Its id or path")
    permanent: bool = Field(False, description="Erase it with its history")


class ForgetResult(Result):
    path: str
    action: Literal["trashed", "deleted"]
    vault: str | None = None


def forget(vault: Vault, caller: Caller, request: ForgetRequest) -> ForgetResult:
    """Move a memory to the trash. What it superseded does not come back."""

    def here() -> ForgetResult:
        warnings: list[str] = []
        path = revising.forget(vault, caller, request.id, warnings, permanent=request.permanent)
        return ForgetResult(
            path=path.wire, action="deleted" if request.permanent else "trashed", warnings=warnings or None
        )

    return here_or_global(
        vault, caller, request.id, here, lambda: in_global(caller, "memory_forget", request, ForgetResult)
    )
