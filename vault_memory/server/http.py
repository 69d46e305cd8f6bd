"""The HTTP server."""

import asyncio
from collections.abc import Callable
from types import FrameType

import uvicorn

from vault_memory.server.app import Application
from vault_memory.server.context import Context
from vault_memory.server.proxies import BehindProxies

_KEEP_ALIVE_SECONDS = 3600
"""A client cannot tell whether a write that meets a closing connection was taken, so they close rarely."""


class HttpServer(uvicorn.Server):
    def __init__(self, context: Context, is_over: Callable[[bool], bool], tick_seconds: float) -> None:
        """`is_over` is told whether anyone has used the server since it was last asked."""
        self._context, self._is_over, self._requests = context, is_over, 0
        self._tick_seconds = tick_seconds
        tls = context.exposure.tls
        super().__init__(
            uvicorn.Config(
                BehindProxies(context, Application(context)),
                ssl_context_factory=(lambda *_: tls) if tls else None,
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=2,
            )
        )

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, which would be half of what an idle owner costs."""
        # Tick zero is one at which it renews the Date header.
        while not await self.on_tick(0) and not self._is_over(self._was_used()):
            await asyncio.to_thread(self._context.stopping.wait, self._tick_seconds)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self._context.stopping.set()

    def _was_used(self) -> bool:
        state = self.server_state
        used, self._requests = bool(state.connections) or state.total_requests != self._requests, state.total_requests
        return used
