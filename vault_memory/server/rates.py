"""What each token may do in a minute, over REST, MCP and the pages together."""

import math
import threading
import time
from typing import Literal

from vault_memory.errors import RateLimited
from vault_memory.model.caller import Caller
from vault_memory.operations.table import OPERATIONS
from vault_memory.vault.vault import Vault

Kind = Literal["reads", "writes", "searches"]
METER = "vault_memory.meter"
"""The key of a request's meter in its ASGI scope."""


def kind_of(operation: object) -> Kind:
    """A name that is no operation's costs a read."""
    if (found := OPERATIONS.get(str(operation))) is None:
        return "reads"
    return "searches" if found.search else "reads" if found.effect == "read" else "writes"


def seconds_until(moment: float) -> int:
    """The whole seconds until then, and at least one, for `Retry-After`."""
    return max(1, math.ceil(moment - time.time()))


class Allowances:
    """A token's minute begins with its first call of that kind. The counts die with the process."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._lock = vault, threading.Lock()
        self._minutes: dict[tuple[str, Kind, int], tuple[float, int]] = {}
        """When each minute ends, and its calls so far. The store of `limits` would start a thread every 10 ms."""

    def spend(self, token: str, kind: Kind) -> tuple[dict[str, str], RateLimited | None]:
        """The headers that tell what is left, and the refusal if nothing was."""
        if not (limit := getattr(self._vault.settings.user.rates, kind)):
            return {}, None
        with self._lock:
            reset, calls = self._minutes.get(key := (token, kind, limit), (0, 0))
            reset, calls = self._minutes[key] = (reset, calls + 1) if (now := time.time()) < reset else (now + 60, 1)
        figures = {"Limit": limit, "Remaining": max(0, limit - calls), "Reset": math.ceil(reset)}
        headers = {f"X-RateLimit-{name}": str(value) for name, value in figures.items()}
        if calls <= limit:
            return headers, None
        wait = seconds_until(reset)
        refusal = RateLimited(
            f"The token {token} has used this minute's {kind} ({limit:,}), so nothing was done. "
            f"Retry in {wait} s, or have rates.{kind} raised in the server's settings.",
            details={"kind": kind, "limit": limit, "retryAfter": wait},
        )
        return headers | {"Retry-After": str(wait)}, refusal


class Meter:
    """Counts one request, and keeps the headers for its answer."""

    def __init__(self, allowances: Allowances) -> None:
        self._allowances = allowances
        self.headers: dict[str, str] = {}

    def charge(self, caller: Caller, kind: Kind) -> None:
        """Raises RateLimited. The vault's own user, who has no token, is not counted."""
        if caller.token is not None:
            self.headers, refusal = self._allowances.spend(caller.token, kind)
            if refusal:
                raise refusal
