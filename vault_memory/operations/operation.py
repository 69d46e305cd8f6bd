"""What the table of operations says of each: its function, its role, and its names on each surface."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_type_hints

from vault_memory.model.caller import Caller
from vault_memory.operations.wire import Request, Result
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST", "PUT", "DELETE"]
    rule: str
    """The route's path, in which `{path}` takes the rest of the URL."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The argument behind each query parameter that is named otherwise."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    status: int = 200


@dataclass(frozen=True)
class Operation:
    name: str
    run: Callable[[Vault, Caller, Any], Result]
    effect: Literal["read", "write", "admin"]
    """The least role that may call it."""
    toolset: str | None = None
    """The toolset in which MCP offers it. Without one it is no MCP tool."""
    command: str | None = None
    """The CLI's words, then its positional arguments in capitals; `[NAME]` may be left out, and
    `<NAME` is read from standard input.
    """
    route: Route | None = None
    """Its own REST route, besides `POST /api/ops/<name>`."""
    local: bool = False
    """Whether only the vault's own user, on this machine, may call it."""
    whole: bool = False
    """Whether it works on the whole vault, so that a token that is limited to folders cannot call it."""
    search: bool = False
    """Whether it counts against a token's searches, and not its reads."""
    writes_only_with: str | None = None
    """The argument without which it only reads, so that a caller who may only read can call it."""
    unnamed: tuple[str, ...] = ()
    """Optional arguments that the Python client takes without a keyword, though the CLI needs a flag."""

    @cached_property
    def request(self) -> type[Request]:
        return get_type_hints(self.run)["request"]  # type: ignore[no-any-return]

    @cached_property
    def result(self) -> type[Result]:
        return get_type_hints(self.run)["return"]  # type: ignore[no-any-return]

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.run) or "").split())
