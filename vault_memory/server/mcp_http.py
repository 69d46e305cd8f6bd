"""MCP over streamable HTTP and legacy SSE, by the SDK."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from vault_memory.client.mcp_texts import INSTRUCTIONS, NAME
from vault_memory.client.stdio import rpc_code
from vault_memory.errors import VaultError
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.model.release import VERSION
from vault_memory.server.mcp_service import MCP_SERVICE, McpService

# Our own guard has checked Host and Origin, for Flask as well.
_GUARDED = TransportSecuritySettings(enable_dns_rebinding_protection=False)
R = TypeVar("R", bound=BaseModel)
Context = ServerRequestContext[Any, Any]


class McpOverHttp:
    def __init__(self, pool: Executor) -> None:
        self._pool = pool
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
        match scope["path"].strip("/"):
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
        """An SSE stream keeps the options that it was opened with, while each message brings its own token."""

        def handler(kind: type[R]) -> Callable[[Context, Any], Awaitable[R]]:
            async def handle(context: Context, _: Any) -> R:
                assert context.request is not None
                service: McpService = context.request.scope[MCP_SERVICE]
                if stream:
                    service = stream if stream.caller.role == "read" else replace(service, toolsets=stream.toolsets)
                loop = asyncio.get_running_loop()
                try:
                    answer = await loop.run_in_executor(
                        self._pool, service.answer, context.method, context.params or {}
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
