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
    directory: str | None = None
    """Where a local client works, which tells its git branch and what a relative file name means."""
    local: bool = False
    """It runs as the vault's own user, on this machine."""
    token: str | None = None
    """The name of the token that it came with. Without one it is the vault's own user."""
    result_bytes: int | None = None
    """The largest result it can take; None for any."""
    environment: Mapping[str, str] | None = field(default=None, repr=False, compare=False)
    """A local client's own, in which git finds that user's identity and credentials."""
