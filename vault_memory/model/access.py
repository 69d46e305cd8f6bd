"""Which paths a caller may see. `vault/access.py` applies it to every store."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from vault_memory.errors import Forbidden
from vault_memory.model.caller import Caller
from vault_memory.model.privacy import PRIVATE, agent_folder, may_be_private
from vault_memory.model.text import nfc


@dataclass(frozen=True)
class Access:
    """The paths that one caller may see. They count from the vault's root, with no leading slash."""

    folders: tuple[str, ...] | None = None
    """The shared folders that the caller sees, or None for all that is shared."""
    own: str | None = None
    """The one folder that the caller sees in `private/`. It is None for the vault's own user, who sees all."""

    @staticmethod
    def of(caller: Caller) -> "Access":
        if caller.token is None and caller.folders is None:
            return Access()
        return _of_token(caller.agent, caller.folders)

    @property
    def is_whole(self) -> bool:
        return self.own is None

    def sees(self, path: str) -> bool:
        """Whether the caller sees this file, or this folder with all that is in it."""
        if self.own is None or (inside := f"{nfc(path)}/").startswith(f"{self.own}/"):
            return True
        return not may_be_private(path) and (
            self.folders is None or any(inside.startswith(f"{folder}/") for folder in self.folders)
        )

    def reaches(self, path: str) -> bool:
        """Whether the caller sees this path, or it is a folder on the way to something that the caller sees."""
        homes = (self.own, *(self.folders or ()))
        return not path or self.sees(path) or any(f"{home}/".startswith(f"{nfc(path)}/") for home in homes)

    def condition(self, column: str) -> str:
        """Returns an SQL condition that is true where the caller sees the path in this column."""
        if self.own is None:
            return "1"
        shared = f"{column} || '/' NOT LIKE '{PRIVATE}/%'"
        if self.folders is not None:
            shared += f" AND {_below(column, *self.folders)}"
        return f"({shared} OR {_below(column, self.own)})"

    def refusal(self, given: str) -> Forbidden:
        """Returns the error for a path out of sight, which is the same whether or not a file is there."""
        path = f"/{given.lstrip('/')}"
        shared = "what is outside /private" if self.folders is None else ", ".join(f"/{f}" for f in self.folders)
        return Forbidden(f"{path} is out of this token's reach. It may use {shared}, and /{self.own}.", path=path)


@lru_cache(4096)
def _of_token(agent: str, folders: tuple[str, ...] | None) -> Access:
    return Access(None if folders is None else tuple(map(nfc, folders)), nfc(agent_folder(agent)))


def _below(column: str, *folders: str) -> str:
    prefixes = sorted({unicodedata.normalize(form, f"{folder}/") for folder in folders for form in ("NFC", "NFD")})
    # In hexadecimal, a name is never SQL.
    tests = (f"substr({column} || '/', 1, {len(p)}) = CAST(x'{p.encode().hex()}' AS TEXT)" for p in prefixes)
    return f"({' OR '.join(tests) or '0'})"
