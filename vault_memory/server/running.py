"""The owner's life: open the vault, serve, and close it cleanly."""

import gc
import selectors
import signal
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path

from vault_memory.client.seat import Address
from vault_memory.config.places import Places
from vault_memory.server.context import Context
from vault_memory.server.direct import DirectServer
from vault_memory.server.exposure import Exposure
from vault_memory.team.webhooks.registry import resume_webhooks
from vault_memory.vault.vault import Vault

IDLE_SECONDS = 600
_TICK_SECONDS = 1.0


class _Lifetime:
    def __init__(self, context: Context, direct: DirectServer) -> None:
        self._context, self._direct = context, direct
        self._last_needed, self._connections_made = time.monotonic(), 0

    def is_over(self, used_over_http: bool = False) -> bool:
        context, vault, direct, now = self._context, self._context.vault, self._direct, time.monotonic()
        working = (vault.indexer.building and not vault.indexer.worker.failure) or vault.meaning.building
        working = working or vault.displaced.are_held
        if used_over_http or working or direct.has_clients or direct.connections_made != self._connections_made:
            self._last_needed, self._connections_made = now, direct.connections_made
        if (context.address.background and now - self._last_needed > IDLE_SECONDS) or not vault.root.is_dir():
            context.stopping.set()
        return context.stopping.is_set()


def run(
    root: Path,
    places: Places,
    listeners: tuple[socket.socket, socket.socket],
    host: str,
    exposure: Exposure,
    address: Address,
    on_ready: Callable[[Context], None] | None,
) -> None:
    """`listeners` are for HTTP and for the owner's own clients."""
    # What the imports made lives for good, and need not be looked through at every collection.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    vault = Vault(root, places)
    vault.url = exposure.public_url or address.url
    context = Context(vault, address, host, exposure)
    direct = DirectServer(context, listeners[1])
    try:
        # uvicorn raises a signal again once it has stopped, which must not cut the closing short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: context.stopping.set())
        resume_webhooks(vault)
        if on_ready:
            on_ready(context)
        _serve_http(context, listeners[0], _Lifetime(context, direct))
    finally:
        context.stopping.set()
        direct.close()
        vault.close()


def _serve_http(context: Context, listener: socket.socket, lifetime: _Lifetime) -> None:
    """The HTTP server starts with its first visitor. An owner that only serves agents over stdio never has one."""
    with selectors.DefaultSelector() as selector, _readable_after(context.stopping) as stopped:
        for source in (listener, stopped):
            selector.register(source, selectors.EVENT_READ)
        while not any(key.fileobj is listener for key, _ in selector.select(_TICK_SECONDS)):
            if lifetime.is_over():
                return
    from vault_memory.server.http import HttpServer

    HttpServer(context, lifetime.is_over, _TICK_SECONDS).run([listener])


def _readable_after(event: threading.Event) -> socket.socket:
    """A socket that becomes readable once the event is set, so that one wait can cover sockets and the event."""
    near, far = socket.socketpair()

    def close_then() -> None:
        with far:
            event.wait()

    threading.Thread(target=close_then, name="stop signal", daemon=True).start()
    return near
