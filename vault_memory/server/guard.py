"""The checks that every request passes, whether Flask or MCP will answer it."""

import ipaddress
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from vault_memory.client.line import too_large
from vault_memory.errors import Forbidden, Unauthorized
from vault_memory.model.caller import Caller
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.server.context import Context
from vault_memory.server.exposure import LOOPBACK_NAMES
from vault_memory.server.proxies import DIALLED_HOST

if TYPE_CHECKING:
    from starlette.types import Scope

CALLER = "vault_memory.caller"
"""The key, in a request's ASGI scope, of the caller that its bearer token names. None without one."""
_USUAL_PORTS = {"http": 80, "https": 443}


def token_needed() -> Unauthorized:
    return Unauthorized("Send `Authorization: Bearer` with a valid token. `vault-memory token create NAME` makes one.")


def admit(context: Context, scope: "Scope") -> None:
    """Refuses what a foreign web page could have sent."""
    host = _header(scope, b"host") or ""
    # A page in a browser at the proxy's own address could send X-Forwarded-Host too, so both names must be ours.
    for given in {host, scope.get(DIALLED_HOST, host)}:
        if not _is_ours(name := _origin(f"//{given}")[1], context):
            raise Forbidden(
                f"This server does not answer to the host name {name[:100]!a}. "
                "Use the address that `serve` printed, or give it this name with --allow-host or --public-url."
            )
    origin = _header(scope, b"origin")
    if origin is not None and _origin(origin, alike=True) != _origin(f"{scope['scheme']}://{host}", alike=True):
        raise Forbidden(
            "Requests from other web pages are refused. Use the address that `serve` printed. "
            "A reverse proxy needs --trust-proxy, and must send X-Forwarded-Proto and X-Forwarded-Host."
        )
    if (length := _header(scope, b"content-length") or "").isdecimal() and int(length) > REQUEST_BYTES:
        raise too_large()


def has_body(scope: "Scope") -> bool:
    return not dict(scope["headers"]).keys().isdisjoint((b"content-length", b"transfer-encoding"))


def bearer_token(scope: "Scope") -> str:
    scheme, _, token = (_header(scope, b"authorization") or "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def token_holder(context: Context, scope: "Scope") -> Caller | None:
    """The caller that the request's token names. Nothing is remembered, so a revoked token names no one."""
    return context.vault.tokens.caller(token) if (token := bearer_token(scope)) else None


def _header(scope: "Scope", name: bytes) -> str | None:
    value: bytes | None = dict(scope["headers"]).get(name)
    return None if value is None else value.decode("latin-1")


@lru_cache(64)
def _origin(url: str, *, alike: bool = False) -> tuple[str, str, int | None]:
    """The scheme, name and port. With `alike`, the loopback names are all one."""
    try:
        parts = urlsplit(url)
        name = "" if parts.username is not None else parts.hostname or ""
        port = parts.port or _USUAL_PORTS.get(parts.scheme)
    except ValueError:
        return "", "", None
    return parts.scheme, LOOPBACK_NAMES[0] if alike and name in LOOPBACK_NAMES else name, port


def _is_ours(name: str, context: Context) -> bool:
    """A page can point its own host name at us, but not an address."""
    if name in (*LOOPBACK_NAMES, context.host.lower(), *context.allowed_hosts):
        return True
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return context.host not in LOOPBACK_NAMES
