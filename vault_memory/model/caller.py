"""Who is asking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Role = Literal["read", "write", "admin"]


@dataclass(frozen=True)
class Caller:
    agent: str
    """The name that history gives as the source of this caller's changes."""
    role: Role = "write"
    folders: tuple[str, ...] | None = None
    """The folders it may see; None for all."""
    branch: str | None = None
    """The git branch of the project that it works in."""
    local: bool = False
    """It runs as the vault's own user, on this machine."""
    result_bytes: int | None = None
    """The largest result it can take; None for any."""
    environment: Mapping[str, str] | None = field(default=None, repr=False, compare=False)
    """A local client's own, in which git finds that user's identity and credentials."""
