"""Taking a request as its client made it, when a trusted reverse proxy has passed it on."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from vault_memory.server.context import Context

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

DIALLED_HOST = "vault_memory.dialled_host"
"""The key, in a request's ASGI scope, of its own `Host`, where `X-Forwarded-Host` has taken the place of that."""
FORWARDED_PREFIX = "vault_memory.forwarded_prefix"
"""The key, in a request's ASGI scope, of the `X-Forwarded-Prefix` that a trusted proxy sent."""


class BehindProxies:
    """uvicorn sets the client's address and the scheme. The host is set here, and the prefix is noted."""

    def __init__(self, context: Context, application: "ASGIApp") -> None:
        self._context = context
        if context.exposure.public_url:
            application = _at_public_address(context.exposure.public_url, application)
        self._trusting: Any = lru_cache(1)(partial(ProxyHeadersMiddleware, application))  # type: ignore[arg-type]

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        forwarding = self._trusting(",".join(self._context.trusted_proxies))
        if scope["client"] and scope["client"][0] in forwarding.trusted_hosts:
            headers = dict(scope["headers"])
            scope[FORWARDED_PREFIX] = headers.get(b"x-forwarded-prefix", b"").decode("latin-1").partition(",")[0]
            if host := headers.get(b"x-forwarded-host", b"").partition(b",")[0].strip():
                scope[DIALLED_HOST] = headers.get(b"host", b"").decode("latin-1")
                scope["headers"] = [*(header for header in scope["headers"] if header[0] != b"host"), (b"host", host)]
        await forwarding(scope, receive, send)


def _at_public_address(url: str, application: "ASGIApp") -> "ASGIApp":
    """A request that names the public address came by it, whatever scheme and `Host` a tunnel passed it on with."""
    public = urlsplit(url)
    host, origin = public.netloc.encode(), f"{public.scheme}://{public.netloc}".encode()

    async def as_sent(scope: "Scope", receive: "Receive", send: "Send") -> None:
        headers = dict(scope["headers"])
        if headers.get(b"host") == host or headers.get(b"origin") == origin:
            scope.setdefault(DIALLED_HOST, headers.get(b"host", b"").decode("latin-1"))
            scope["headers"] = [*(header for header in scope["headers"] if header[0] != b"host"), (b"host", host)]
            scope["scheme"] = public.scheme
        await application(scope, receive, send)

    return as_sent
