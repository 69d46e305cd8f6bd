"""What a user has allowed, from the consent page until the client comes for its token."""

import re
import secrets
import time
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count

from pydantic import AnyUrl

from vault_memory.model.caller import Caller
from vault_memory.model.text import caseless
from vault_memory.operations.team.access import NewTokenRequest
from vault_memory.server.oauth.clients import remote_host
from vault_memory.vault.tokens import Token, secret_hash
from vault_memory.vault.vault import Vault

_CODE_SECONDS = 120


@dataclass(frozen=True)
class Consent:
    user: Caller
    users_token: Token | None
    """The token that the user was signed in with, which must still be there when the code is redeemed."""
    wanted: NewTokenRequest
    client_id: str
    redirect: AnyUrl
    names_redirect: bool
    """Whether the request named the redirect URI, as the client must then do again."""
    challenge: str
    scope: str
    grant: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)
    """The id of the grant that this consent becomes."""


class Codes:
    """Authorization codes, by their hashes. Only an admin can add one, and all die with the process."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._waiting: dict[bytes, tuple[Consent, float]] = {}
        self._redeemed: set[bytes] = set()

    @staticmethod
    def of(vault: Vault) -> "Codes":
        return vault.kept(Codes, Codes)

    def issue(self, consent: Consent) -> str:
        for key, (_, ends) in list(self._waiting.items()):
            if ends < self._clock():
                self._waiting.pop(key, None)
                self._redeemed.discard(key)
        self._waiting[secret_hash(code := secrets.token_urlsafe(32))] = (consent, self._clock() + _CODE_SECONDS)
        return code

    def consent(self, code: str) -> Consent | None:
        """Returns a code's consent, even once it is redeemed, so that a second use can be told from a wrong code."""
        consent, ends = self._waiting.get(secret_hash(code), (None, 0))
        return consent if self._clock() <= ends else None

    def redeem(self, code: str) -> bool:
        """Marks the code as used, and says whether this is its first use."""
        is_first = (key := secret_hash(code)) not in self._redeemed
        self._redeemed.add(key)
        return is_first


def app_place(redirect: AnyUrl) -> str:
    """Returns the host that gets a client's answer, which is the one thing that is known of the client."""
    return remote_host(redirect) or "localhost"


def suggested_name(client_name: str, redirect: AnyUrl, taken: Iterable[str]) -> str:
    """Suggests a token's name such as `Claude@claude.ai`. A client cannot choose the host, and so pass for another."""
    plain = unicodedata.normalize("NFKD", client_name).encode("ascii", "ignore").decode()
    words = "-".join(re.findall(r"[A-Za-z0-9]+", plain))[:20].rstrip("-") or "app"
    host = re.sub(r"[^a-z0-9.-]+", "-", app_place(redirect)).strip(".-")
    # What is left of a long host must not read as a whole one.
    name = f"{words}@{host if len(host) <= 34 else '--' + host[-32:]}"
    others = set(map(caseless, taken))
    return next(one for n in count(1) if caseless(one := name if n == 1 else f"{name} {n}") not in others)
