"""Registered clients. A client's id holds its whole registration, so registering stores nothing.

Anyone may register anything that passes these checks, and an id passes them again at each use. So an id needs no
signature: whoever changes one has only registered another client, which has no grant.
"""

import base64
import hashlib
import json
import re
import secrets
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from pydantic import AnyUrl, TypeAdapter

_LONGEST_ID = 1500
_NAME_CHARACTERS = 60
_MOST_REDIRECTS = 10
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_APP_SCHEME = re.compile(r"cursor|vscode(-insiders)?|[a-z][a-z0-9-]*(\.[a-z0-9-]+){2,}")
"""The schemes of editors, and reversed domain names as in RFC 8252. A browser might itself act on any other."""
_PACKED = TypeAdapter(tuple[str, list[AnyUrl], bool, str])


class Client(NamedTuple):
    name: str
    """The name that the client gives itself, which proves nothing."""
    redirects: list[AnyUrl]
    has_secret: bool
    mark: str
    """The hash of the client's secret. Without a secret it is random, and tells two installations of one app apart."""

    def is_secret(self, given: str) -> bool:
        return not self.has_secret or secrets.compare_digest(_mark(given).encode(), self.mark.encode())

    def redirect_for(self, asked: AnyUrl | None) -> AnyUrl | None:
        """Returns the redirect URI if it is registered. Only a loopback address's port may differ from that."""
        if asked is None:
            return self.redirects[0] if len(self.redirects) == 1 else None
        return asked if _compared(asked) in map(_compared, self.redirects) else None


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _mark(secret: str) -> str:
    return _encoded(hashlib.sha256(secret.encode(errors="replace")).digest()[:16])


def _is_loopback(address: AnyUrl) -> bool:
    return address.scheme == "http" and address.host in _LOOPBACK_HOSTS


def _compared(address: AnyUrl) -> object:
    parts = (address.host, address.username, address.password, address.path, address.query, address.fragment)
    return parts if _is_loopback(address) else str(address)


def remote_host(redirect: AnyUrl) -> str | None:
    """Returns the host that gets the answer, in ASCII, or None for a program on the user's own device."""
    return redirect.host if redirect.scheme == "https" and redirect.host not in _LOOPBACK_HOSTS else None


def _checked(name: str, redirects: list[AnyUrl], has_secret: bool, mark: str) -> Client:
    if not 0 < len(redirects) <= _MOST_REDIRECTS:
        raise ValueError(f"Give 1 to {_MOST_REDIRECTS} redirect_uris.")
    for address in redirects:
        is_safe = address.scheme == "https" or _is_loopback(address) or _APP_SCHEME.fullmatch(address.scheme)
        if not is_safe or address.username or address.password or address.fragment is not None:
            raise ValueError("A redirect URI is https, http on loopback or an app's own, with no user or fragment.")
    # Characters that are not printable include those that hide or reverse the text around them.
    words = "".join(filter(str.isprintable, " ".join(unicodedata.normalize("NFKC", name).split())))
    return Client(words[:_NAME_CHARACTERS].strip() or "Unnamed app", redirects, has_secret, mark)


def new_client_id(name: str, redirects: Iterable[object], secret: str | None) -> str:
    """Packs a registration into a client id, or raises ValueError with a message for the client's author."""
    mark = _mark(secret or secrets.token_hex())
    client = _checked(name, [AnyUrl(str(address)) for address in redirects], secret is not None, mark)
    if len(client_id := _encoded(json.dumps(client, default=str, separators=(",", ":")).encode())) > _LONGEST_ID:
        raise ValueError("The redirect_uris are too long. Register fewer.")
    return client_id


def client_with(client_id: str) -> Client | None:
    try:
        packed = base64.urlsafe_b64decode(f"{client_id}==") if len(client_id) <= _LONGEST_ID else b""
        return _checked(*_PACKED.validate_json(packed))
    except ValueError:
        return None
