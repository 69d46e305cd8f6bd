"""The HTTP server."""

from collections.abc import Callable

import uvicorn

from vault_memory.server.app import Application
from vault_memory.server.context import Context
from vault_memory.server.proxies import BehindProxies

_KEEP_ALIVE_SECONDS = 3600
"""A client cannot tell whether a write that meets a closing connection was taken, so they close rarely."""


class HttpServer(uvicorn.Server):
    def __init__(self, context: Context, is_over: Callable[[bool], bool]) -> None:
        """`is_over` is told whether anyone has used the server since it was last asked."""
        self._context, self._is_over, self._requests = context, is_over, 0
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

    async def on_tick(self, counter: int) -> bool:
        state = self.server_state
        used, self._requests = bool(state.connections) or state.total_requests != self._requests, state.total_requests
        if await super().on_tick(counter):
            self._context.stopping.set()
        return self._is_over(used)
