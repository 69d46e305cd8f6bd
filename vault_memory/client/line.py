"""One open connection to an owner: directly, for its own user's clients, or over HTTP.

The direct protocol is a line of JSON each way, which costs a call half of what HTTP does. It is no public API, but
its greeting and `stop` must stay as they are: that is how a newer release takes over from an older one.
"""

import json
import os
import selectors
import socket
from typing import Any, Protocol

from vault_memory.client.quick_line import FAILURE, FAREWELL
from vault_memory.client.seat import Address, proof
from vault_memory.errors import InvalidArgument, TooLarge, VaultError
from vault_memory.model.limits import REQUEST_BYTES

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS, ANSWER_SECONDS = 60, 300


class NotTaken(ConnectionError):
    """The request is known to have had no effect."""


class Line(Protocol):
    @property
    def is_open(self) -> bool: ...

    def exchange(self, request: dict[str, Any]) -> bytes:
        """The result as JSON. Raises the VaultError that the owner reports, or OSError if the line breaks."""

    def close(self) -> None: ...


def encoded(request: object) -> bytes:
    try:
        body = json.dumps(request).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidArgument(f"The arguments are not plain JSON: {error}.") from None
    if len(body) > REQUEST_BYTES:
        raise too_large()
    return body


def result_in(answer: bytes) -> bytes:
    """Raises the VaultError that the answer reports."""
    if answer.startswith(FAILURE):
        raise VaultError.from_wire(json.loads(answer[1:]))
    return answer[1:]


def too_large() -> TooLarge:
    return TooLarge(f"The request is over {REQUEST_BYTES // 2**20} MB. Split the content into several notes.")


def is_quiet(connection: socket.socket) -> bool:
    """Between answers, anything to read means that the other end has closed."""
    with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
        selector.register(connection, selectors.EVENT_READ)
        return not selector.select(0)


class DirectLine:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection((LOOPBACK, port), CONNECT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._answers = self._socket.makefile("rb", 2**16)

    @staticmethod
    def to_owner(address: Address) -> "DirectLine | None":
        """Connects, or gives None if that owner is not there. One that is starting answers when it is ready."""
        line, challenge = None, os.urandom(16).hex()
        try:
            line = DirectLine(address.port)
            line._socket.sendall(f"{challenge}\n".encode())
            if line._answers.readline(100) == f"{proof(address.secret, challenge)}\n".encode():
                line._socket.sendall(f"{address.secret}\n".encode())
                line._socket.settimeout(ANSWER_SECONDS)
                return line
        except OSError:
            pass
        if line:
            line.close()
        return None

    @property
    def is_open(self) -> bool:
        return is_quiet(self._socket)

    def exchange(self, request: dict[str, Any]) -> bytes:
        self._socket.sendall(encoded(request) + b"\n")
        answer = self._answers.readline()
        if answer.startswith(FAREWELL):
            raise NotTaken
        if not answer.endswith(b"\n"):
            raise ConnectionResetError
        return result_in(answer[:-1])

    def close(self) -> None:
        self._answers.close()
        self._socket.close()
