"""What every part of a running owner shares."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from vault_memory.client.seat import Address
from vault_memory.server.exposure import Exposure
from vault_memory.vault.vault import Vault

_ONE_TIME_SECONDS = 300


class SignInCodes:
    """The codes in sign-in links. All die with the process."""

    def __init__(self) -> None:
        self.lasting = secrets.token_urlsafe(24)
        """The code of the link that is printed to the user's own terminal."""
        self._one_time: dict[str, float] = {}

    def issue(self) -> str:
        """Makes a one-time code, for a link on a browser's command line, which other users of the machine can read."""
        self._one_time[code := secrets.token_urlsafe(24)] = time.monotonic() + _ONE_TIME_SECONDS
        return code

    def redeem(self, code: str) -> bool:
        lasting = secrets.compare_digest(code.encode(errors="replace"), self.lasting.encode())
        return lasting or self._one_time.pop(code, 0) > time.monotonic()


@dataclass(frozen=True)
class Context:
    vault: Vault
    address: Address
    host: str
    """The address that the server was told to listen on."""
    exposure: Exposure = field(default_factory=Exposure)
    codes: SignInCodes = field(default_factory=SignInCodes)
    stopping: threading.Event = field(default_factory=threading.Event)

    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        return self.exposure.allowed_hosts + self.vault.settings.user.server.allowed_hosts

    @property
    def trusted_proxies(self) -> tuple[str, ...]:
        return self.exposure.trusted_proxies + self.vault.settings.user.server.trusted_proxies

    def sign_in_links(self) -> dict[str, str]:
        base = f"{self.address.url}/signin?code="
        return {"lasting": base + self.codes.lasting, "once": base + self.codes.issue()}
