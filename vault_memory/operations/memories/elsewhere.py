"""Passing a request on to the global vault."""

from collections.abc import Callable
from typing import TypeVar

from vault_memory.errors import NotFound
from vault_memory.memory import global_vault
from vault_memory.memory.memories.shelf import is_id
from vault_memory.model.caller import Caller
from vault_memory.operations.wire import Request, Result
from vault_memory.vault.vault import Vault

R = TypeVar("R", bound=Result)


def in_global(caller: Caller, operation: str, request: Request, result: type[R]) -> R:
    answer = global_vault.ask(caller, operation, request.model_dump(by_alias=True, exclude_unset=True))
    return result.model_validate(answer | ({"vault": global_vault.GLOBAL} if "vault" in result.model_fields else {}))


def here_or_global(vault: Vault, caller: Caller, memory_id: str, here: Callable[[], R], there: Callable[[], R]) -> R:
    """Only an id is looked for there, since a path could name another note."""
    try:
        return here()
    except NotFound as error:
        if error.path != memory_id or not is_id(memory_id) or not global_vault.is_worth_asking(vault, caller):
            raise
    return there()
