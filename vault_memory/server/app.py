"""The ASGI application: the guard, then our own clients' routes, MCP, or Flask.

Flask and the MCP SDK are imported on their first request, since an agent over stdio needs neither.
"""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from vault_memory.client.seat import proof
from vault_memory.errors import Forbidden, InvalidArgument, NotFound, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.operations.fitting import to_json
from vault_memory.server.context import Context
from vault_memory.server.guard import CALLER, admit, token_needed, too_large
from vault_memory.server.mcp_service import MCP_SERVICE, McpService

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

_MCP_PATHS = ("/mcp", "/sse", "/messages")
_THREADS = 32


class Application:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._pool = ThreadPoolExecutor(_THREADS, "request")
        self._loaded: dict[Callable[[], ASGIApp], asyncio.Future[ASGIApp]] = {}

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        path = scope["path"].rstrip("/")
        try:
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
            caller = scope[CALLER] = admit(self._context, headers)
            if path.startswith("/internal/"):
                await _respond(send, 200, await self._internal(path, caller, receive))
                return
            if path in _MCP_PATHS:
                options = dict(parse_qsl(scope["query_string"].decode("latin-1")))
                scope[MCP_SERVICE] = McpService.for_connection(self._context.vault, _known(caller), options)
        except VaultError as error:
            await _respond(send, error.status, error.to_wire())
            return
        load = self._load_mcp if path in _MCP_PATHS else self._load_flask
        if load not in self._loaded:
            self._loaded[load] = asyncio.get_running_loop().run_in_executor(self._pool, load)
        await (await asyncio.shield(self._loaded[load]))(scope, receive, send)

    def _load_mcp(self) -> "ASGIApp":
        from vault_memory.server.mcp_http import McpOverHttp

        return McpOverHttp(self._pool)

    def _load_flask(self) -> "ASGIApp":
        from a2wsgi import WSGIMiddleware

        from vault_memory.server.web import create_app

        flask = create_app(self._context)

        def application(environ: Any, start_response: Any) -> Any:
            # Without this, Flask takes a body that is sent in chunks for an empty one.
            environ["wsgi.input_terminated"] = True
            return flask(environ, start_response)

        return WSGIMiddleware(application, workers=_THREADS)  # type: ignore[return-value]

    async def _internal(self, path: str, caller: Caller | None, receive: "Receive") -> dict[str, Any]:
        """Between an owner and its own clients, and no part of the public API."""
        context = self._context
        if path == "/internal/hello":
            return {"proof": proof(context.address.secret, (await _body(receive, 256)).decode("latin-1"))}
        caller = _known(caller)
        if path == "/internal/mcp":
            try:
                request = dict(json.loads(await _body(receive, REQUEST_BYTES)))
                method, params = request["method"], dict(request["params"])
            except (ValueError, KeyError, TypeError, RecursionError):
                raise InvalidArgument("The body is not a relayed MCP request.") from None
            service = McpService.for_connection(context.vault, caller, request)
            return await asyncio.get_running_loop().run_in_executor(self._pool, service.answer, method, params)
        if not caller.local:
            raise Forbidden("Only the vault's own user may do that, on its own machine.")
        if path == "/internal/stop":
            context.stopping.set()
            return {}
        if path == "/internal/sign-in-links":
            return context.sign_in_links()
        raise NotFound("There is no such route. Upgrade the owner by running `vault-memory stop`.")


def _known(caller: Caller | None) -> Caller:
    if caller is None:
        raise token_needed()
    return caller


async def _body(receive: "Receive", limit: int) -> bytes:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > limit:
            raise too_large()
        if not message.get("more_body"):
            return bytes(body)


async def _respond(send: "Send", status: int, value: dict[str, Any]) -> None:
    body = to_json(value).encode(errors="replace")
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    headers += [(b"www-authenticate", b"Bearer")] if status == 401 else []
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
