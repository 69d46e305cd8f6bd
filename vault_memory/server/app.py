"""The ASGI application: the guard, then MCP, OAuth or Flask.

Each is imported on its first request, since many an owner needs only one.
"""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from vault_memory.errors import VaultError
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.operations.fitting import to_json
from vault_memory.server.base_path import below, checked_base_path
from vault_memory.server.bodies import Bodies
from vault_memory.server.context import Context
from vault_memory.server.guard import CALLER, admit, bearer_token, has_body, token_holder, token_needed
from vault_memory.server.mcp_paths import MCP_PATH
from vault_memory.server.mcp_service import MCP_SERVICE, McpService
from vault_memory.server.proxies import FORWARDED_PREFIX
from vault_memory.server.rates import METER, Allowances, Meter
from vault_memory.server.relay import Relay
from vault_memory.server.turns import Turns
from vault_memory.vault.tokens import ACCESS_PREFIX

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIEnvironment

    from starlette.types import ASGIApp, Message, Receive, Scope, Send

_OAUTH_PATHS = ("/.well-known/", "/oauth/register", "/oauth/token", "/oauth/revoke")
_THREADS = 64
_ROOM_FOR_BODIES = 16 * REQUEST_BYTES


class Application:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._pool = ThreadPoolExecutor(_THREADS, "request")
        self._allowances, self._turns = Allowances(context.vault), Turns()
        # Strangers must not be able to take the room of those who have a token.
        self._bodies, self._bodies_without_token = Bodies(_ROOM_FOR_BODIES), Bodies(_ROOM_FOR_BODIES)
        self._loaded: dict[Callable[[], ASGIApp], asyncio.Future[ASGIApp]] = {}
        self._route_names = {"mcp", "sse", "messages"}

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        try:
            admit(self._context, scope)
            if has_body(scope):
                bodies = self._bodies if token_holder(self._context, scope) else self._bodies_without_token
                receive = await bodies.received(receive)
            path = await self._mount(scope)
        except VaultError as error:
            await _refuse(send, error)
            return
        meter = scope[METER] = Meter(self._allowances)
        send = _telling(meter, send)
        if mcp := MCP_PATH.fullmatch(path):
            answer = partial(self._answer_mcp, mcp["tools"], scope, receive, send)
            # A stream stays open, and only the messages that are posted to it are work.
            await (answer() if scope["method"] == "GET" else self._turns.take(answer))
        elif path.startswith(_OAUTH_PATHS):
            await self._turns.take(partial(await self._ready(self._load_oauth), scope, receive, send))
        else:
            await (await self._ready(self._load_flask))(scope, receive, send)

    async def _answer_mcp(self, tools: str | None, scope: "Scope", receive: "Receive", send: "Send") -> None:
        try:
            # Looked up after all the waiting, during which the token may have been revoked.
            if (caller := token_holder(self._context, scope)) is None:
                await self._ask_for_token(scope, send)
                return
            options = {"tools": tools} if tools else {}
            options.update(parse_qsl(scope["query_string"].decode("latin-1")))
            scope[MCP_SERVICE] = McpService.for_connection(self._context.vault, caller, options)
        except VaultError as error:
            await _refuse(send, error)
            return
        await (await self._ready(self._load_mcp))(scope, receive, send)

    async def _ask_for_token(self, scope: "Scope", send: "Send") -> None:
        from vault_memory.server.oauth.addresses import challenge

        await _refuse(send, token_needed(), challenge(self._context, scope, had_token=bool(bearer_token(scope))))

    async def _mount(self, scope: "Scope") -> str:
        """Gives the request its base path, whether or not a proxy took that off, and returns the path below it."""
        forwarded = checked_base_path(scope.get(FORWARDED_PREFIX, ""), "X-Forwarded-Prefix")
        base_path = self._context.exposure.base_path or forwarded
        rest = below(base_path, scope["path"])
        if rest and forwarded:
            # Under /notes, the path /notes/Kiln could be whole or not. The header usually means that it is not.
            await self._ready(self._load_flask)
            rest = None if base_path.split("/")[1] in self._route_names else rest
        path: str = rest or scope["path"]
        scope.update(root_path=base_path, path=base_path + path)
        return path

    async def _ready(self, load: Callable[[], "ASGIApp"]) -> "ASGIApp":
        if load not in self._loaded:
            self._loaded[load] = asyncio.get_running_loop().run_in_executor(self._pool, load)
        return await asyncio.shield(self._loaded[load])

    def _load_mcp(self) -> "ASGIApp":
        from vault_memory.server.mcp_http import McpOverHttp

        return McpOverHttp(self._context, self._pool)

    def _load_oauth(self) -> "ASGIApp":
        from vault_memory.server.oauth.endpoints import OAuthEndpoints

        return OAuthEndpoints(self._context)

    def _load_flask(self) -> "ASGIApp":
        from vault_memory.server.web import create_app
        from vault_memory.server.wsgi import WsgiBridge

        flask = create_app(self._context)
        self._route_names |= {rule.rule.split("/")[1] for rule in flask.url_map.iter_rules()}

        def with_caller(environ: "WSGIEnvironment", start_response: "StartResponse") -> Iterable[bytes]:
            """The token is looked up after all the waiting. What OAuth grants is for MCP alone."""
            token = bearer_token(scope := environ["asgi.scope"])
            scope[CALLER] = None if token.startswith(ACCESS_PREFIX) else token_holder(self._context, scope)
            return flask(environ, start_response)

        return WsgiBridge(with_caller, Relay(self._pool))


def _telling(meter: Meter, send: "Send") -> "Send":
    """Adds to the answer what is left of the token's allowance."""

    async def tell(message: "Message") -> None:
        if message["type"] == "http.response.start":
            added = [(name.lower().encode(), value.encode()) for name, value in meter.headers.items()]
            message["headers"] = [*message.get("headers", ()), *added]
        await send(message)

    return tell


async def _refuse(send: "Send", error: VaultError, challenge: str = "Bearer") -> None:
    status, body = error.status, to_json(error.to_wire()).encode(errors="replace")
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    headers += [(b"www-authenticate", challenge.encode())] if status == 401 else []
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
