"""The checks that every request passes, whether Flask or MCP will answer it."""

import ipaddress
from collections.abc import Mapping
from urllib.parse import urlsplit

from vault_memory.client.line import too_large
from vault_memory.errors import Forbidden, Unauthorized
from vault_memory.model.caller import Caller
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.server.context import Context

CALLER = "vault_memory.caller"
"""The key, in a request's ASGI scope, of the caller that its bearer token names. None without one."""
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def token_needed() -> Unauthorized:
    return Unauthorized("Send `Authorization: Bearer` with a valid token. `vault-memory token create NAME` makes one.")


def admit(context: Context, headers: Mapping[str, str]) -> Caller | None:
    """Refuses what a foreign web page could have sent. Header names are in lower case."""
    host = _endpoint(f"//{headers.get('host', '')}")
    if not _is_ours(host[0], context.host):
        raise Forbidden("This server does not answer to that host name. Use the address that `serve` printed.")
    if "origin" in headers:
        name, port = _endpoint(headers["origin"])
        if port != host[1] or not (name == host[0] or {name, host[0]} <= set(_LOOPBACK_NAMES)):
            raise Forbidden("Requests from other web pages are refused. Use the address that `serve` printed.")
    if (length := headers.get("content-length", "")).isdecimal() and int(length) > REQUEST_BYTES:
        raise too_large()
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return context.vault.tokens.caller(token.strip()) if scheme.lower() == "bearer" else None


def _endpoint(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url)
        return "" if parts.username is not None else parts.hostname or "", parts.port
    except ValueError:
        return "", None


def _is_ours(name: str, listening_on: str) -> bool:
    """A page can point its own host name at us, but not an address."""
    if name in (*_LOOPBACK_NAMES, listening_on.lower()):
        return True
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return listening_on not in _LOOPBACK_NAMES
