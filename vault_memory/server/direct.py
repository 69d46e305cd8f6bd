"""Serving the owner's own clients, a thread for each connection. `client.line` describes the protocol."""

import json
import logging
import secrets
import socket
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

from vault_memory.client.hook_events import AGENT, output_if_prompt
from vault_memory.client.quick_command import packed, unpacked
from vault_memory.client.quick_line import FAILURE, FAREWELL, RESULT
from vault_memory.client.seat import proof
from vault_memory.errors import NotFound, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.operations.dispatch import call
from vault_memory.operations.fitting import to_json
from vault_memory.server.context import Context
from vault_memory.server.mcp_service import McpService

log = logging.getLogger(__name__)

_GREETING_SECONDS, _GREETING_BYTES = 10, 100
_LAST_ANSWER_SECONDS, _FAREWELL_SECONDS = 30, 1


class DirectServer:
    def __init__(self, context: Context, listener: socket.socket) -> None:
        self._context, self._listener = context, listener
        self._clients: dict[socket.socket, threading.Lock] = {}
        """Each connection, with a lock that is held while a request of its own is answered."""
        self.connections_made, self._is_closing = 0, False
        self._acceptor = threading.Thread(target=self._accept, name="direct", daemon=True)
        self._acceptor.start()

    @property
    def has_clients(self) -> bool:
        return bool(self._clients)

    def close(self) -> None:
        """Lets the requests in hand finish, and bids every client farewell. The context must be stopping.

        The threads of idle clients are left waiting, since on Windows no shutdown of a socket ends a read.
        """
        self._is_closing = True
        with suppress(OSError):
            socket.create_connection(self._listener.getsockname(), 1).close()
        self._acceptor.join(1)
        self._listener.close()
        for connection, answering in self._clients.copy().items():
            if answering.acquire(timeout=_LAST_ANSWER_SECONDS):
                with suppress(OSError):
                    connection.settimeout(_FAREWELL_SECONDS)
                    connection.sendall(FAREWELL + b"\n")
                answering.release()

    def _accept(self) -> None:
        while not self._context.stopping.is_set():
            try:
                connection, _ = self._listener.accept()
            except OSError:
                log.exception("Cannot accept a client")
                self._context.stopping.wait(1)
                continue
            self.connections_made += 1
            self._clients[connection] = threading.Lock()
            threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        try:
            with suppress(OSError), connection, connection.makefile("rb") as requests:
                if self._greet(connection, requests):
                    while (line := requests.readline(REQUEST_BYTES + 1)).endswith(b"\n"):
                        with self._clients[connection]:
                            connection.sendall((FAREWELL if self._is_closing else self._answer(line)) + b"\n")
        finally:
            del self._clients[connection]

    def _greet(self, connection: socket.socket, requests: BinaryIO) -> bool:
        """Each side shows that it has read the address file, which only the vault's user can."""
        secret = self._context.address.secret
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(_GREETING_SECONDS)
        challenge = requests.readline(_GREETING_BYTES).strip().decode("latin-1")
        connection.sendall(f"{proof(secret, challenge)}\n".encode())
        known = secrets.compare_digest(requests.readline(_GREETING_BYTES).strip(), secret.encode())
        connection.settimeout(None)
        return known

    def _answer(self, line: bytes) -> bytes:
        try:
            mark, value = RESULT, self._result(json.loads(line))
        except VaultError as error:
            mark, value = FAILURE, error.to_wire()
        except Exception:
            log.exception("Cannot answer a client")
            mark, value = (
                FAILURE,
                VaultError("The request failed unexpectedly; the owner's log has the details.").to_wire(),
            )
        return mark + to_json(value).encode(errors="replace")

    def _result(self, request: dict[str, Any]) -> object:
        context = self._context
        agent, directory = request.get("agent") or "local", request.get("directory")
        caller = Caller(agent, "admin", directory=directory, local=True, environment=request.get("environment"))
        if "for" in request:
            caller = Caller.from_wire(request["for"])
        match request["kind"]:
            case "mcp":
                service = McpService.for_connection(context.vault, caller, request)
                return service.answer(request["method"], request["params"])
            case "operation":
                return call(context.vault, caller, request["name"], request["arguments"])
            case "command":
                from vault_memory.cli.in_owner import run_command

                is_indexed = partial(context.vault.indexer.catch_up, patience=0.25)
                return run_command(request["fields"], self._answer, is_indexed, context.vault.root)
            case "prompt hook":
                directory, event = unpacked(request["fields"])
                caller = replace(caller, agent=AGENT, directory=directory)
                output = output_if_prompt(event.encode("latin-1"), partial(call, context.vault, caller))
                return None if output is None else packed(output)
            case "sign-in links":
                return context.sign_in_links()
            case "stop":
                context.stopping.set()
                return {}
        raise NotFound("The running owner is of an older release. Restart it.")
