"""What OAuth clients call without a browser: discovery, registration, the token endpoint and revocation.

The SDK's handler for `/authorize` is not used. It redirects a faulty request with no user asked, which is an open
redirect where anyone can register.
"""

import logging
import sqlite3
from typing import Any

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata
from pydantic import AnyHttpUrl, BaseModel
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from vault_memory.client.mcp_texts import NAME
from vault_memory.server.context import Context
from vault_memory.server.mcp_paths import MCP_PATH
from vault_memory.server.oauth.addresses import (
    NO_ISSUER,
    RESOURCE_METADATA,
    host_of,
    is_own_resource,
    issuer_for,
    with_query,
)
from vault_memory.server.oauth.provider import ByHashedSecret, Provider

log = logging.getLogger(__name__)

_BODY_BYTES = 16_384
_REGISTRATIONS = RateLimitItemPerMinute(120)
"""The limit for one address. What a client with a grant needs has no such limit, as a tunnel's users share one."""
_SERVER_METADATA, _OPENID_METADATA = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"


class OAuthEndpoints:
    def __init__(self, context: Context) -> None:
        provider: Any = Provider(context.vault)
        self._context, self._limiter = context, FixedWindowRateLimiter(MemoryStorage())
        self._registration = RegistrationHandler(provider, ClientRegistrationOptions(enabled=True))
        self._tokens = TokenHandler(provider, ByHashedSecret(provider))
        self._revocation = RevocationHandler(provider, ByHashedSecret(provider))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(Request(scope, receive))
        except MultiPartException:
            response = _refusal(400, "invalid_request", "The form has too many fields.")
        except (sqlite3.Error, OSError):
            # Any answer of the 400s could make the client throw away a grant that is still good.
            log.exception("The tokens could not be stored")
            response = _refusal(503, "temporarily_unavailable", "The server could not store the token. Retry.")
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        if (issuer := issuer_for(self._context, host_of(request.scope))) is None:
            return _refusal(404, "not_found", NO_ISSUER)
        path = request.scope["path"].removeprefix(request.scope["root_path"])
        if path not in ("/oauth/register", "/oauth/token", "/oauth/revoke"):
            found = _metadata(issuer, path, request.scope) if request.method in ("GET", "HEAD") else None
            return JSONResponse(found.model_dump(mode="json", exclude_none=True)) if found else _no_such_document()
        if request.method != "POST":
            return _refusal(405, "invalid_request", "Use POST.", Allow="POST")
        if len(await request.body()) > _BODY_BYTES:
            return _refusal(413, "invalid_request", f"The request is larger than {_BODY_BYTES:,} bytes.")
        return await (self._register(request) if path == "/oauth/register" else self._take_form(issuer, path, request))

    async def _register(self, request: Request) -> Response:
        if not self._limiter.hit(_REGISTRATIONS, request.client.host if request.client else ""):
            wait = {"Retry-After": "60"}
            return _refusal(429, "temporarily_unavailable", "Too many registrations. Retry in a minute.", **wait)
        return await self._registration.handle(request)

    async def _take_form(self, issuer: str, path: str, request: Request) -> Response:
        if not request.headers.get("Content-Type", "").lower().startswith("application/x-www-form-urlencoded"):
            return _refusal(400, "invalid_request", "Send a form, as application/x-www-form-urlencoded.")
        resources = (await request.form()).getlist("resource")
        if not all(is_own_resource(issuer, str(one)) for one in resources if one):
            return _refusal(400, "invalid_target", f"This server gives tokens only for {issuer}/mcp.")
        response: Response = await (self._tokens if path == "/oauth/token" else self._revocation).handle(request)
        return response


def _metadata(issuer: str, path: str, scope: Scope) -> BaseModel | None:
    """Returns the discovery document at `path`. Under a base path, each is both at the host's root and below it."""
    base = scope["root_path"]
    if path.rstrip("/") in (_SERVER_METADATA, _SERVER_METADATA + base, _OPENID_METADATA if base else None):
        return _server_metadata(issuer)
    rest = path.removeprefix(RESOURCE_METADATA)
    paths = [one for one in (rest or "/mcp", rest.removeprefix(base)) if MCP_PATH.fullmatch(one)]
    if not paths:
        return None
    resource = with_query(issuer + paths[0], scope)
    return ProtectedResourceMetadata.model_validate(
        {"resource": resource, "authorization_servers": [issuer], "resource_name": NAME}
    )


def _server_metadata(issuer: str) -> OAuthMetadata:
    options = (ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True))
    usual = build_metadata(AnyHttpUrl(f"{issuer}/oauth"), None, *options).model_dump()
    return OAuthMetadata.model_validate(
        usual | {"issuer": issuer, "authorization_response_iss_parameter_supported": True}
    )


def _no_such_document() -> Response:
    return _refusal(404, "not_found", "There is no such document.")


def _refusal(status: int, error: str, description: str, **headers: str) -> Response:
    return JSONResponse({"error": error, "error_description": description}, status, headers)
