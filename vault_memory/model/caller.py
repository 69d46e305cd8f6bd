"""Who is asking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Role = Literal["read", "write", "admin"]
BUILT_IN_SOURCES = ("web", "cli", "mcp", "python", "external", "parent", "sync", "serve", "monitor")
"""What history calls the vault's own user and its own workings. No token's agent may have such a name."""


def token_source(name: str) -> str:
    """Returns the name that history gives a token's agent, which never passes for a built-in source."""
    return f"{name} (token)" if name.strip().casefold() in BUILT_IN_SOURCES else name


class Shadowed(NamedTuple):
    """What a child vault has taken over from the parent that it asks."""

    paths: frozenset[str]
    targets: frozenset[str]
    """The values of `supersedes` and `invalidates` in the child's notes, as they are written."""


@dataclass(frozen=True)
class Caller:
    agent: str
    """The name that history gives as the source of this caller's changes."""
    role: Role = "write"
    folders: tuple[str, ...] | None = None
    """The folders it may see; None for all."""
    directory: str | None = None
    """Where a local client works, which tells its git branch and what a relative file name means."""
    local: bool = False
    """It runs as the vault's own user, on this machine."""
    token: str | None = None
    """The name of the token that the caller came with. A caller without one is the vault's own user."""
    result_bytes: int | None = None
    """The largest result it can take; None for any."""
    children: tuple[str, ...] = ()
    """The roots of the child vaults that passed the request on."""
    shadowed: Shadowed | None = None
    environment: Mapping[str, str] | None = field(default=None, repr=False, compare=False)
    """A local client's environment variables, in which git finds that user's identity and credentials."""

    @property
    def source(self) -> str:
        """The name by which the journal records this caller."""
        return token_source(self.agent) if self.token else self.agent

    def to_wire(self) -> dict[str, Any]:
        """Returns the caller as JSON for another vault's owner, which then answers as it would answer this caller."""
        shadowed = self.shadowed and [list(names) for names in self.shadowed]
        return vars(self) | {"environment": None, "shadowed": shadowed}

    @staticmethod
    def from_wire(values: Mapping[str, Any]) -> "Caller":
        folders, shadowed = values["folders"], values["shadowed"]
        return Caller(
            **{name: values[name] for name in ("agent", "role", "directory", "local", "token", "result_bytes")},
            folders=None if folders is None else tuple(folders),
            children=tuple(values["children"]),
            shadowed=shadowed and Shadowed(*map(frozenset, shadowed)),
        )
