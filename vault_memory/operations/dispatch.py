"""Running an operation by name, the same way for every surface."""

import logging
import sqlite3
import time
from typing import Any, get_args

from vault_memory.errors import Forbidden, NotFound, Unavailable, VaultError
from vault_memory.model.caller import Caller, Role
from vault_memory.operations.operation import Operation
from vault_memory.operations.requests import hint, parse_request
from vault_memory.operations.table import OPERATIONS
from vault_memory.operations.wire import Request, Result
from vault_memory.team.agents import require_enabled
from vault_memory.team.token_folders import with_present_folders
from vault_memory.vault.access import seen_by
from vault_memory.vault.changes.change_set import new_receipt
from vault_memory.vault.indexing.large_notes import CALLER
from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)

_ROLES = get_args(Role)
_MESSAGE_END = 5000


def call(vault: Vault, caller: Caller, name: str, arguments: object) -> dict[str, Any]:
    """Runs an operation for a caller, and returns its result as JSON values. It raises nothing but VaultError."""
    started = time.perf_counter()
    if (operation := OPERATIONS.get(name)) is None:
        raise NotFound(f"There is no operation {name[:80]!a}.{hint(name, list(OPERATIONS))}")
    if needed := _lacking(caller, operation, arguments):
        raise Forbidden(f"{name} needs {needed}, which this connection does not have.")
    with new_receipt() as receipt:
        result = _run(vault, caller, operation, parse_request(operation.request, arguments))
    result.change_id = receipt.id if receipt.is_journalled else result.change_id
    result.warnings = [*(result.warnings or ()), *receipt.warnings] or None
    result.latency_ms = round((time.perf_counter() - started) * 1000, 2)
    vault.latencies[name].append(result.latency_ms)
    return result.to_wire()


def _lacking(caller: Caller, operation: Operation, arguments: object) -> str | None:
    writing = operation.writes_only_with
    only_reads = writing and isinstance(arguments, dict) and arguments.get(writing) is None
    if operation.local and not caller.local:
        return "a client on the vault's own machine"
    if _ROLES.index(caller.role) < _ROLES.index(operation.effect) and not only_reads:
        return f"{operation.effect} access"
    if caller.folders is not None and (operation.whole or operation.effect == "admin"):
        return "access to every folder"
    return None


def _run(vault: Vault, caller: Caller, operation: Operation, request: Request, *, again: bool = False) -> Result:
    named = CALLER.set(caller.agent)
    try:
        require_enabled(vault, caller)
        caller = with_present_folders(vault, caller)
        return operation.run(seen_by(vault, caller), caller, request)
    except VaultError as error:
        # A message may quote an argument of any size. Its ends hold the cause and the next step.
        if len(error.message) > 2 * _MESSAGE_END:
            error.message = f"{error.message[:_MESSAGE_END]}…{error.message[-_MESSAGE_END:]}"
        raise
    except Exception as error:
        log.exception("%s failed", operation.name)
        healing = vault.indexer.heal(error)
        if healing and operation.effect == "read" and not again:
            vault.indexer.catch_up()
            return _run(vault, caller, operation, request, again=True)
        outcome = "" if operation.effect == "read" else " Its outcome is unknown: read the note before you retry."
        if healing or isinstance(error, sqlite3.OperationalError | OSError):
            step = "A damaged store is being rebuilt" if healing else "Check the disk and its free space"
            raise Unavailable(f"{operation.name} failed: {error}. {step}.{outcome}") from error
        raise VaultError(f"{operation.name} failed unexpectedly; the owner's log has the details.{outcome}") from error
    finally:
        CALLER.reset(named)
