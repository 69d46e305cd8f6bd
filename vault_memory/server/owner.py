"""Becoming a vault's owner. It listens before the slow imports, so that clients can wait on the socket."""

import gc
import logging
import os
import secrets
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from filelock import BaseFileLock, Timeout

from vault_memory.client.line import LOOPBACK
from vault_memory.client.owner import SEAT_TAKEN
from vault_memory.client.seat import Address, Seat
from vault_memory.config.places import Places
from vault_memory.errors import Unavailable, VaultError
from vault_memory.model.release import VERSION
from vault_memory.server.exposure import Exposure
from vault_memory.system.processes import allow_many_connections

if TYPE_CHECKING:
    from vault_memory.server.context import Context

_LOG_BYTES = 5 * 2**20


def take_seat(seat: Seat) -> BaseFileLock | None:
    lock = seat.lock()
    try:
        # Whoever checks that the seat is free holds the lock for a moment.
        lock.acquire(timeout=0.1, poll_interval=0.01)
    except Timeout:
        return None
    return lock


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error


def own(
    seat: Seat,
    places: Places,
    listener: socket.socket,
    host: str,
    exposure: Exposure,
    on_ready: "Callable[[Context], None] | None" = None,
) -> None:
    """Serves until stopped. With no `on_ready` it is a background owner, which also stops when it is not needed."""
    url = exposure.url(host, listener.getsockname()[1])
    direct = listen(LOOPBACK, 0)
    address = Address(url, os.getpid(), secrets.token_hex(32), VERSION, on_ready is None, direct.getsockname()[1])
    seat.publish(address)
    _keep_log(seat.log)
    allow_many_connections()
    # A request gives up the interpreter at each system call, and would wait 5 ms each time while indexing runs.
    sys.setswitchinterval(0.0005)
    # Our matrices are too small to gain from threads, which would spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    try:
        from vault_memory.server.running import run

        run(seat.root, places, (listener, direct), host, exposure, address, on_ready)
    finally:
        seat.withdraw()


def run_in_background(root: Path) -> NoReturn:
    places = Places.of_user()
    seat = Seat(root, places)
    if (lock := take_seat(seat)) is None:
        sys.exit(SEAT_TAKEN)
    try:
        own(seat, places, listen(LOOPBACK, 0), LOOPBACK, Exposure())
    except VaultError as error:
        seat.leave_failure(error)
        leave(1, lock)
    leave(0, lock)


def leave(code: int, lock: BaseFileLock) -> NoReturn:
    """Exits still holding the lock, so that a free seat means a finished process; a stuck download cannot delay it."""
    logging.shutdown()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)


def _copy_and_empty(log: str, older: str) -> None:
    Path(older).write_bytes(Path(log).read_bytes())
    os.truncate(log, 0)


def _keep_log(path: Path) -> None:
    from logging.handlers import RotatingFileHandler

    handler = RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace")
    # The log is our standard output too, and Windows renames no open file.
    handler.rotator = _copy_and_empty
    logging.basicConfig(handlers=[handler], level=logging.WARNING, format="%(asctime)s %(name)s: %(message)s")
    logging.getLogger("vault_memory").setLevel(logging.INFO)
    logging.captureWarnings(True)
