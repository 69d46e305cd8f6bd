"""Running an operation by name, the same way for every surface."""

import logging
import sqlite3
import time
from typing import Any, get_args

from pydantic import ValidationError
from rapidfuzz import fuzz, process, utils

from vault_memory.errors import Forbidden, InvalidArgument, NotFound, Unavailable, VaultError
from vault_memory.model.caller import Caller, Role
from vault_memory.operations.fitting import to_json
from vault_memory.operations.operation import Operation
from vault_memory.operations.table import OPERATIONS
from vault_memory.operations.wire import Request, Result
from vault_memory.team.agents import require_enabled
from vault_memory.vault.access import seen_by
from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)

_ROLES = get_args(Role)
_MESSAGE_END = 5000


def call(vault: Vault, caller: Caller, name: str, arguments: object) -> dict[str, Any]:
    """The result in its wire form. Raises VaultError and nothing else."""
    started = time.perf_counter()
    if (operation := OPERATIONS.get(name)) is None:
        raise NotFound(f"There is no operation {name[:80]!a}.{_hint(name, list(OPERATIONS))}")
    if needed := _lacking(caller, operation):
        raise Forbidden(f"{name} needs {needed}, which this connection does not have.")
    result = _run(vault, caller, operation, _request(operation, arguments))
    result.latency_ms = round((time.perf_counter() - started) * 1000, 2)
    vault.latencies[name].append(result.latency_ms)
    return result.to_wire()


def _lacking(caller: Caller, operation: Operation) -> str | None:
    if operation.local and not caller.local:
        return "a client on the vault's own machine"
    if _ROLES.index(caller.role) < _ROLES.index(operation.effect):
        return f"{operation.effect} access"
    if caller.folders is not None and (operation.whole or operation.effect == "admin"):
        return "access to every folder"
    return None


def _run(vault: Vault, caller: Caller, operation: Operation, request: Request, *, again: bool = False) -> Result:
    try:
        require_enabled(vault, caller)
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


def _request(operation: Operation, arguments: object) -> Request:
    if not isinstance(arguments, dict):
        raise InvalidArgument("The arguments must be one JSON object.")
    known = [field.alias or name for name, field in operation.request.model_fields.items()]
    try:
        to_json(arguments).encode()
        # A null is an argument left out.
        given = {name: value for name, value in arguments.items() if value is not None or name not in known}
        return operation.request.model_validate(given)
    except UnicodeEncodeError:
        raise InvalidArgument("The arguments hold half of a surrogate pair, which is not text. Remove it.") from None
    except (RecursionError, TypeError):
        raise InvalidArgument("The arguments are not plain JSON, or are nested too deeply. Simplify them.") from None
    except ValidationError as error:
        faults = error.errors(include_input=False)[:10]
        names = [str(fault["loc"][0])[:80] for fault in faults]
        reasons = [_reason(name, fault["type"], fault["msg"], known) for name, fault in zip(names, faults, strict=True)]
        raise InvalidArgument(" ".join(dict.fromkeys(reasons)), details={"arguments": names}) from None


def _reason(name: str, kind: str, message: str, known: list[str]) -> str:
    if kind == "extra_forbidden":
        listed = f" The arguments are {', '.join(known)}." if known else " It takes none."
        return f"Unknown argument {name}.{_hint(name, known) or listed}"
    return f"{name} is required." if kind == "missing" else f"{name}: {message.removeprefix('Value error, ')}."


def _hint(name: str, known: list[str]) -> str:
    near = process.extractOne(name[:80], known, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=70)
    return f" Did you mean {near[0]}?" if near else ""
