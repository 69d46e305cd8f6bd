"""What every view needs: who the visitor is, calling operations as them, and reading their request."""

from collections.abc import Mapping
from typing import Any

from flask import current_app, flash, g, request

from vault_memory.errors import Forbidden
from vault_memory.model.caller import Caller
from vault_memory.operations.dispatch import call
from vault_memory.server.context import Context
from vault_memory.server.pages.urls import url
from vault_memory.vault.access import seen_by
from vault_memory.vault.vault import Vault

CONTEXT = "vault_memory.context"
Wire = dict[str, Any]
_NOTICE_CHARACTERS = 300


def context() -> Context:
    found: Context = current_app.extensions[CONTEXT]
    return found


def visitor() -> Caller | None:
    caller: Caller | None = g.get("caller")
    return caller


def visible_vault() -> Vault:
    """Returns the vault as the visitor sees it, for the little that no operation gives."""
    return seen_by(context().vault, g.caller)


def run(operation: str, /, **arguments: object) -> Wire:
    """Calls an operation, by its full name, as the visitor."""
    return call(context().vault, g.caller, operation, arguments)


def ask(operation: str, /, **arguments: object) -> Wire:
    """Calls the operation `memory_<operation>` as the visitor."""
    return run(f"memory_{operation}", **arguments)


def may_write() -> bool:
    return (caller := visitor()) is not None and caller.role != "read"


def is_admin() -> bool:
    return (caller := visitor()) is not None and caller.role == "admin"


def require_writer() -> None:
    """Refuses a visitor who may only read, on a page whose only use is to make a change."""
    if not may_write():
        raise Forbidden("You are signed in to read only. Sign in with a token that may write.")


def from_script() -> bool:
    """Whether a page's script is asking, which wants data where a person would get a page."""
    return request.headers.get("X-Requested-With") == "fetch"


def offset() -> int:
    return max(0, request.args.get("offset", 0, type=int))


def filled_in(fields: Mapping[str, str], *names: str) -> dict[str, str | None]:
    """Returns these fields of a form or a query without the spaces around them, and None for each that is blank."""
    return {name: fields.get(name, "").strip() or None for name in names}


def undo_address(result: Wire) -> str | None:
    """Returns the address that undoes an operation, or None if the journal has no change for it, as for a session."""
    return url("undo", result["changeId"]) if "changeId" in result else None


def notify(text: str, undo: str | None = None) -> None:
    """Shows `text` on the next page. With an `undo` address, it has a button that posts there."""
    flash({"text": text[:_NOTICE_CHARACTERS], "undo": undo})  # type: ignore[arg-type]
