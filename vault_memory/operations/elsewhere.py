"""Passing a request on to another vault: a parent, or the global one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from vault_memory.errors import NotFound
from vault_memory.memory import global_vault
from vault_memory.memory.inference.topics import content_terms
from vault_memory.memory.memories.memory_table import is_id
from vault_memory.model.caller import Caller
from vault_memory.operations.wire import Request, Result
from vault_memory.vault.reading.parents import Elsewhere, inherited_version, is_shadowed, parents_of
from vault_memory.vault.vault import Vault

R = TypeVar("R", bound=Result)
_PAGE = 50


def arguments_of(request: Request) -> dict[str, Any]:
    return request.model_dump(by_alias=True, exclude_unset=True)


def pages_of(other: Elsewhere, operation: str, arguments: dict[str, Any], count: int) -> Iterator[dict[str, Any]]:
    """Asks another vault for page after page of a result, until its first `count` hits are in."""
    offset: int | None = 0
    while offset is not None and offset < count:
        yield (page := other.ask(operation, arguments | {"offset": offset, "limit": min(_PAGE, count - offset)}))
        offset = page.get("nextOffset")


def _marked(answer: dict[str, Any], other: Elsewhere, result: type[R]) -> R:
    return result.model_validate(({"vault": other.name} if "vault" in result.model_fields else {}) | answer)


def in_global(caller: Caller, operation: str, request: Request, result: type[R]) -> R:
    other = global_vault.GlobalVault(caller)
    return _marked(other.ask(operation, arguments_of(request)), other, result)


def here_or_global(vault: Vault, caller: Caller, memory_id: str, here: Callable[[], R], there: Callable[[], R]) -> R:
    """Runs `here`, or `there` for a memory's id that this vault lacks. A path could name another note there."""
    try:
        return here()
    except NotFound as error:
        if error.path != memory_id or not is_id(memory_id) or not global_vault.is_worth_asking(vault, caller):
            raise
    return there()


def here_or_in_parents(
    vault: Vault, caller: Caller, operation: str, request: Request, result: type[R], here: Callable[[], R]
) -> R:
    """Runs `here`, and if the note is not found, asks each parent. The result must give the note's `path`."""
    try:
        return here()
    except NotFound:
        for parent in parents_of(vault, caller):
            try:
                answer = parent.ask(operation, arguments := arguments_of(request))
            except NotFound:
                continue
            if is_shadowed(vault, path := vault.names.file(answer["path"])):
                break
            if "version" in answer and not arguments.keys() & {"version", "asOf"}:
                # Only a branch can write from it.
                answer["version"] = inherited_version(vault, path, answer["version"]) if parent.is_origin else None
            return _marked(answer, parent, result)
        raise


def weights_by_words(query: str, texts: Mapping[str, Iterable[str]]) -> dict[str, float]:
    """Weighs each vault by the query's words in its hits, since by words alone every vault's best hit scores 1."""
    asked = content_terms(query)
    most = {name: max((len(asked & content_terms(hit)) for hit in hits), default=0) for name, hits in texts.items()}
    return {name: (1 + count) / (1 + max(most.values())) for name, count in most.items()}
