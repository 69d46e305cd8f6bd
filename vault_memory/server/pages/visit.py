"""The request in hand: whose it is, and their way to the vault."""

from typing import Any

from flask import current_app, flash, g, request

from vault_memory.errors import Forbidden
from vault_memory.model.caller import Caller
from vault_memory.operations.dispatch import call
from vault_memory.server.context import Context

CONTEXT = "vault_memory.context"
Wire = dict[str, Any]
_NOTICE_CHARACTERS = 300


def context() -> Context:
    found: Context = current_app.extensions[CONTEXT]
    return found


def visitor() -> Caller | None:
    caller: Caller | None = g.get("caller")
    return caller


def run(operation: str, /, **arguments: object) -> Wire:
    """As the visitor."""
    return call(context().vault, g.caller, operation, arguments)


def ask(operation: str, /, **arguments: object) -> Wire:
    return run(f"memory_{operation}", **arguments)


def may_write() -> bool:
    return (caller := visitor()) is not None and caller.role != "read"


def is_admin() -> bool:
    return (caller := visitor()) is not None and caller.role == "admin"


def require_writer() -> None:
    """For a page whose only use is to make a change."""
    if not may_write():
        raise Forbidden("You are signed in to read only. Sign in with a token that may write.")


def from_script() -> bool:
    """Whether a page's script is asking, which wants data where a person would get a page."""
    return request.headers.get("X-Requested-With") == "fetch"


def offset() -> int:
    return max(0, request.args.get("offset", 0, type=int))


def notify(text: str, undo: str | None = None, **fields: object) -> None:
    """Shows `text` on the next page, with a button that posts `fields` to `undo`."""
    flash({"text": text[:_NOTICE_CHARACTERS], "undo": undo, "fields": fields})  # type: ignore[arg-type]
