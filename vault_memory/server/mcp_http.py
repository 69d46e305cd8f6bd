"""MCP over streamable HTTP and legacy SSE, by the SDK."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.context import ServerRequestContext
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.types import Message, Receive, Scope, Send

from vault_memory.client.mcp_texts import INSTRUCTIONS, NAME
from vault_memory.client.stdio import rpc_code, tool_result
from vault_memory.errors import RateLimited, VaultError
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.model.release import VERSION
from vault_memory.operations.fitting import to_json
from vault_memory.server.context import Context
from vault_memory.server.guard import bearer_token, token_holder
from vault_memory.server.mcp_service import MCP_SERVICE, McpService
from vault_memory.server.rates import METER, Meter, kind_of

# Our own guard has checked Host and Origin, for Flask as well.
_GUARDED = TransportSecuritySettings(enable_dns_rebinding_protection=False)
_TOKEN_CHECK_SECONDS = 0.5
R = TypeVar("R", bound=BaseModel)
Call = ServerRequestContext[Any, Any]


class McpOverHttp:
    def __init__(self, context: Context, pool: Executor) -> None:
        self._context, self._pool = context, pool
        self._streamable = StreamableHTTPSessionManager(
            self._server(None),
            json_response=True,
            stateless=True,
            security_settings=_GUARDED,
            max_request_body_size=REQUEST_BYTES,
        )
        self._sse = SseServerTransport("/messages/", _GUARDED, REQUEST_BYTES)
        self._running = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._stream_while_token_holds if scope["method"] == "GET" else self._serve)(scope, receive, send)

    async def _stream_while_token_holds(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Ends a stream whose token is revoked. Its messages are refused from the first moment, as any request is."""
        is_open = False

        async def watched(message: Message) -> None:
            nonlocal is_open
            is_open = message["type"] == "http.response.start" or message.get("more_body", False)
            await send(message)

        task = asyncio.create_task(self._serve(scope, receive, watched))
        try:
            while not (await asyncio.wait([task], timeout=_TOKEN_CHECK_SECONDS))[0]:
                if token_holder(self._context, scope) is None:
                    task.cancel()
                    await asyncio.wait([task])
                    # The SDK may have ended the answer itself, as it was cancelled.
                    if is_open:
                        await send({"type": "http.response.body", "body": b""})
                    return
            task.result()
        finally:
            task.cancel()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The SDK takes a message for a stream only from the client that opened it. A name could be reused.
        client = secret = bearer_token(scope)
        route = scope["path"].removeprefix(scope["root_path"]).split("/")[1]
        if route != "mcp":
            # A grant's secret changes at each refresh, while its token stays.
            token = self._context.vault.tokens.named(scope[MCP_SERVICE].caller.token)
            client = f"{token.name} {token.created}" if token else secret
        scope["user"] = AuthenticatedUser(AccessToken(token=secret, client_id=client, scopes=[]))
        match route:
            case "mcp":
                self._task = self._task or asyncio.create_task(self._run_streamable())
                await self._running.wait()
                await self._streamable.handle_request(scope, receive, send)
            case "sse":
                server = self._server(scope[MCP_SERVICE])
                async with self._sse.connect_sse(scope, receive, send) as (incoming, outgoing):
                    await server.run(incoming, outgoing, server.create_initialization_options())
            case _:
                await self._sse.handle_post_message(scope, receive, send)

    async def _run_streamable(self) -> None:
        async with self._streamable.run():
            self._running.set()
            await asyncio.Future()

    def _server(self, stream: McpService | None) -> Server[Any]:
        """An SSE stream keeps the options that it was opened with, while each message brings the token again."""

        def handler(kind: type[R]) -> Callable[[Call, Any], Awaitable[R]]:
            async def handle(call: Call, _: Any) -> R:
                assert call.request is not None
                service: McpService = call.request.scope[MCP_SERVICE]
                if stream:
                    service = stream if stream.caller.role == "read" else replace(service, toolsets=stream.toolsets)
                loop, meter = asyncio.get_running_loop(), call.request.scope[METER]
                try:
                    answer = await loop.run_in_executor(
                        self._pool, _metered, service, meter, call.method, call.params or {}
                    )
                except VaultError as error:
                    raise MCPError(code=rpc_code(error), message=error.message, data=error.to_wire()) from error
                return kind.model_validate(answer)

            return handle

        return Server(
            NAME,
            version=VERSION,
            instructions=INSTRUCTIONS,
            on_list_tools=handler(types.ListToolsResult),
            on_call_tool=handler(types.CallToolResult),
            on_list_resources=handler(types.ListResourcesResult),
            on_list_resource_templates=handler(types.ListResourceTemplatesResult),
            on_read_resource=handler(types.ReadResourceResult),
        )


def _metered(service: McpService, meter: Meter, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """Listing the tools is free, so that a client can always start. A tool's refusal is a result, for the agent."""
    if method == "tools/call":
        try:
            meter.charge(service.caller, kind_of(params.get("name")))
        except RateLimited as error:
            return tool_result(error.to_wire(), to_json(error.to_wire()))
    elif method in ("resources/list", "resources/read"):
        meter.charge(service.caller, "reads")
    return service.answer(method, params)
