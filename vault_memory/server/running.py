"""The owner's life: open the vault, serve, and close it cleanly."""

import gc
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path

import uvicorn

from vault_memory.client.seat import Address
from vault_memory.config.places import Places
from vault_memory.server.app import Application
from vault_memory.server.context import Context
from vault_memory.vault.vault import Vault

IDLE_SECONDS = 600
_KEEP_ALIVE_SECONDS = 7 * 86_400
"""An open connection is how a quiet client keeps its owner."""


class _Server(uvicorn.Server):
    def __init__(self, context: Context) -> None:
        self._context, self._last_needed = context, time.monotonic()
        self._requests = 0
        super().__init__(
            uvicorn.Config(
                Application(context),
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
        context, vault, state = self._context, self._context.vault, self.server_state
        working = (vault.indexer.building and not vault.indexer.worker.failure) or vault.meaning.building
        now = time.monotonic()
        if state.connections or working or state.total_requests != self._requests:
            self._last_needed, self._requests = now, state.total_requests
        unneeded = context.address.background and now - self._last_needed > IDLE_SECONDS
        if await super().on_tick(counter) or unneeded or (counter % 10 == 0 and not vault.root.is_dir()):
            context.stopping.set()
        return context.stopping.is_set()


def run(
    root: Path,
    places: Places,
    listener: socket.socket,
    host: str,
    address: Address,
    on_ready: Callable[[Context], None] | None,
) -> None:
    # What the imports made lives for good, and need not be looked through at every collection.
    gc.freeze()
    gc.set_threshold(20_000)
    vault = Vault(root, places)
    vault.url = address.url
    context = Context(vault, address, host)
    try:
        # uvicorn raises a signal again once it has stopped, which must not cut the closing short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: context.stopping.set())
        if on_ready:
            on_ready(context)
        _Server(context).run([listener])
    finally:
        context.stopping.set()
        vault.close()
