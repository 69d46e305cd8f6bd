"""The addresses that OAuth tells to clients. They come from how `serve` was started, and never from a request."""

import re
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from vault_memory.server.context import Context
from vault_memory.server.exposure import LOOPBACK_NAMES
from vault_memory.server.mcp_paths import MCP_PATH

if TYPE_CHECKING:
    from starlette.types import Scope

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
NO_ISSUER = "This server does not know its public address. Start `vault-memory serve` with --public-url."
_PLAIN_QUERY = re.compile(r"[\w=&,%.-]{1,200}", re.ASCII)


def issuer_for(context: Context, host: str) -> str | None:
    """Returns the public address, or else the server's own if the request's `Host` names it. None means no OAuth."""
    if context.exposure.public_url:
        return context.exposure.public_url
    own = urlsplit(context.address.url)
    if own.hostname in LOOPBACK_NAMES:
        names = [f"[{name}]" if ":" in name else name for name in LOOPBACK_NAMES]
    else:
        names = [own.netloc.rpartition(":")[0]] if own.scheme == "https" else []
    port = "" if own.port in (None, 443 if own.scheme == "https" else 80) else f":{own.port}"
    return next((f"{own.scheme}://{name}{port}{own.path}" for name in names if name + port == host.lower()), None)


def host_of(scope: "Scope") -> str:
    return str(dict(scope["headers"]).get(b"host", b"").decode("latin-1"))


def with_query(address: str, scope: "Scope") -> str:
    """Adds the request's query to an address, since one such as `?tools=notes` is part of what the user typed."""
    query = scope["query_string"].decode("latin-1")
    return f"{address}?{query}" if _PLAIN_QUERY.fullmatch(query) else address


def challenge(context: Context, scope: "Scope", *, had_token: bool) -> str:
    """Returns the `WWW-Authenticate` header for a request to MCP that has no valid token."""
    if (issuer := issuer_for(context, host_of(scope))) is None:
        return "Bearer"
    path = scope["path"].removeprefix(scope["root_path"])
    rest = "/sse" if path.startswith("/messages") else with_query(path, scope)
    return f'Bearer resource_metadata="{issuer}{RESOURCE_METADATA}{rest}"' + ', error="invalid_token"' * had_token


def is_own_resource(issuer: str, resource: str) -> bool:
    """Whether an RFC 8707 `resource` is this server or its MCP endpoint, and not another server that names us."""
    address = resource.partition("?")[0]
    path = address[len(issuer) :]
    return address.lower().startswith(issuer.lower()) and (path in ("", "/") or bool(MCP_PATH.fullmatch(path)))
