"""MCP over standard input and output.

It answers the handshake and the tool list itself, so that a client never waits for the owner to start, and relays
the rest. The SDK is not used here because importing it takes longer than some clients will wait.
"""

import json
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from vault_memory.client.connection import Connection, only_reads
from vault_memory.client.manifest import tools
from vault_memory.client.mcp_texts import INSTRUCTIONS, NAME, TEMPLATES
from vault_memory.errors import Unavailable, VaultError
from vault_memory.model.release import VERSION

_WITH_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_WITHOUT_HANDSHAKE = "2026-07-28"
_META = "io.modelcontextprotocol/"
_SERVER = {"name": NAME, "version": VERSION}
_ABOUT = {"capabilities": {"tools": {}, "resources": {}}, "instructions": INSTRUCTIONS}
_ENVELOPE = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}}
_COMPLETE = json.dumps(_ENVELOPE).encode()
_NOT_TO_BE_KEPT = json.dumps({**_ENVELOPE, "ttlMs": 0, "cacheScope": "private"}).encode()
_THREADS = 16
_RELAYED = ("tools/call", "resources/list", "resources/read")
_PARSE_ERROR, _INVALID_REQUEST, _NO_METHOD, _INVALID_PARAMS, _INTERNAL, _UNSUPPORTED = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32603,
    -32022,
)


class _Refusal(Exception):
    def __init__(self, code: int, message: str, data: object = None) -> None:
        self.error = {"code": code, "message": message} | ({} if data is None else {"data": data})


def _encoded(value: object) -> bytes:
    return json.dumps(value).encode()


class StdioServer:
    def __init__(self, connection: Connection, toolsets: Sequence[str], *, read_only: bool, output: BinaryIO) -> None:
        self._connection, self._toolsets, self._read_only = connection, toolsets, read_only
        # Only a server knows what its release and the token allow.
        self._relayed_methods = (*_RELAYED, "tools/list") if connection.url else _RELAYED
        self._output, self._writing = output, threading.Lock()
        self._wanted: set[str] = set()
        """The ids of the requests in hand that have not been cancelled."""

    def serve(self, lines: BinaryIO) -> None:
        """Returns at the end of input, once every request has its answer."""
        threading.Thread(target=self._open, daemon=True).start()
        reading = threading.Lock()
        threads = [threading.Thread(target=self._work, args=[lines, reading], daemon=True) for _ in range(_THREADS)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def _work(self, lines: BinaryIO, reading: threading.Lock) -> None:
        """The thread that reads a request relays it, while the next one reads on."""
        while True:
            with reading:
                job = next(filter(None, map(self._take, lines)), None)
            if job is None:
                return
            job()

    def _take(self, line: bytes) -> Callable[[], None] | None:
        """Answers at once what it can, and returns the rest as a job."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._send(_failure(None, _Refusal(_PARSE_ERROR, "The line is not JSON")) if line.strip() else None)
            return None
        if not isinstance(message, dict):
            return partial(self._answer_batch, message)
        if message.get("method") not in self._relayed_methods:
            self._send(self._answer(message))
            return None
        self._wanted.add(key := repr(message.get("id")))
        return partial(self._answer_later, message, key)

    def _open(self) -> None:
        try:
            self._connection.open()
        except VaultError as error:
            print(error.message, file=sys.stderr)

    def _send(self, answer: bytes | None) -> None:
        if answer:
            with self._writing, suppress(BrokenPipeError):
                self._output.write(answer + b"\n")
                self._output.flush()

    def _answer_later(self, message: dict[str, Any], key: str) -> None:
        answer = self._answer(message) if key in self._wanted else None
        if key in self._wanted:
            self._wanted.discard(key)
            self._send(answer)

    def _answer_batch(self, messages: object) -> None:
        if not isinstance(messages, list) or not messages:
            self._send(self._answer(None))
        elif answers := list(filter(None, map(self._answer, messages))):
            self._send(b"[%s]" % b",".join(answers))

    def _answer(self, message: object) -> bytes | None:
        if not isinstance(message, dict) or not message.keys() & {"method", "result", "error"}:
            return _failure(None, _Refusal(_INVALID_REQUEST, "That is no JSON-RPC message"))
        method, params = message.get("method"), message.get("params") or {}
        if method is None or "id" not in message:
            if method == "notifications/cancelled" and isinstance(params, dict):
                self._wanted.discard(repr(params.get("requestId")))
            return None
        try:
            if not isinstance(params, dict) or not isinstance(params.get("_meta") or {}, dict):
                raise _Refusal(_INVALID_PARAMS, "params and its _meta must be objects")
            return b'{"jsonrpc":"2.0","id":%s,"result":%s}' % (_encoded(message["id"]), self._result(method, params))
        except _Refusal as refusal:
            return _failure(message["id"], refusal)
        except Exception as error:
            return _failure(message["id"], _Refusal(_INTERNAL, repr(error)))

    def _result(self, method: str, params: dict[str, Any]) -> bytes:
        meta = params.get("_meta") or {}
        version = meta.get(f"{_META}protocolVersion")
        if version not in (None, _WITHOUT_HANDSHAKE):
            versions = {"supported": [_WITHOUT_HANDSHAKE], "requested": version}
            raise _Refusal(_UNSUPPORTED, "Unsupported protocol version", versions)
        client = meta.get(f"{_META}clientInfo") or params.get("clientInfo")
        if isinstance(client, dict) and isinstance(client.get("name"), str):
            self._connection.agent = "".join(filter(str.isprintable, client["name"][:100]))
        result = (
            self._relayed(method, params) if method in self._relayed_methods else _encoded(self._own(method, params))
        )
        if version is None:
            return result
        extra = _COMPLETE if method == "tools/call" else _NOT_TO_BE_KEPT
        # Joined as text, since parsing a long result only to write it again would double the relay's cost.
        return extra if result == b"{}" else extra[:-1] + b"," + result[1:]

    def _own(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        match method:
            case "initialize":
                asked = params.get("protocolVersion")
                agreed = asked if asked in _WITH_HANDSHAKE else _WITH_HANDSHAKE[-1]
                return {"protocolVersion": agreed, "serverInfo": _SERVER, **_ABOUT}
            case "server/discover":
                return {"supportedVersions": [_WITHOUT_HANDSHAKE], **_ABOUT}
            case "ping":
                return {}
            case "tools/list":
                return {"tools": tools(self._toolsets, read_only=self._read_only)}
            case "resources/templates/list":
                return {"resourceTemplates": TEMPLATES}
        raise _Refusal(_NO_METHOD, "Method not found", method)

    def _relayed(self, method: str, params: dict[str, Any]) -> bytes:
        reads = method != "tools/call" or only_reads(str(params.get("name")))
        request = {"method": method, "params": params, "tools": ",".join(self._toolsets), "readOnly": self._read_only}
        try:
            return self._connection.send({"kind": "mcp", **request}, repeatable=reads)
        except VaultError as error:
            if method == "tools/call":
                return _encoded(tool_result(error.to_wire(), json.dumps(error.to_wire())))
            if method == "tools/list" and isinstance(error, Unavailable):
                # Clients ask once, and would be left with no tools when the server is back.
                return _encoded(self._own(method, params))
            raise _Refusal(rpc_code(error), error.message, error.to_wire()) from error


def tool_result(value: dict[str, Any], text: str) -> dict[str, Any]:
    """`text` is `value` as JSON."""
    return {"content": [{"type": "text", "text": text}], "structuredContent": value, "isError": "error" in value}


def rpc_code(error: VaultError) -> int:
    return _INVALID_PARAMS if error.status < 500 else _INTERNAL


def _failure(request: object, refusal: _Refusal) -> bytes:
    return _encoded({"jsonrpc": "2.0", "id": request, "error": refusal.error})
