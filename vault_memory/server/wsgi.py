"""Calling Flask from the event loop, with one trip to a thread and back for all but a long file.

Each trip hands the interpreter from thread to thread. The middleware of a2wsgi makes one for each part of an answer.
"""

import io
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, cast
from wsgiref.types import WSGIApplication

from a2wsgi.wsgi import build_environ

from vault_memory.server.guard import has_body
from vault_memory.server.relay import Relay

if TYPE_CHECKING:
    from starlette.types import Message, Receive, Scope, Send

_BYTES_A_TRIP = 2**18


class WsgiBridge:
    def __init__(self, application: WSGIApplication, relay: Relay) -> None:
        self._application, self._relay = application, relay

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        """A request's body must come whole in its first message. A slow reader of the answer holds no thread."""
        body = (await receive())["body"] if has_body(scope) else b""
        # Without the last key, Flask takes a body that was sent in chunks for an empty one.
        environ = {**build_environ(cast(Any, scope), cast(Any, io.BytesIO(body))), "wsgi.input_terminated": True}
        next_trip, has_more = partial(next, self._trips(environ)), True
        while has_more:
            for message in await self._relay.run(next_trip):
                await send(message)
            has_more = message["more_body"]

    def _trips(self, environ: dict[str, Any]) -> Iterator[list["Message"]]:
        """The messages of the answer, as many at a time as one trip brings. Each list ends with a part of the body."""
        start: list[Message] = []

        def start_response(status: str, headers: list[tuple[str, str]], _: object = None) -> Any:
            encoded = [(name.lower().encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
            start[:] = [{"type": "http.response.start", "status": int(status[:3]), "headers": encoded}]

        chunks, body = self._application(environ, start_response), b""
        try:
            for chunk in chunks:
                if len(body) >= _BYTES_A_TRIP:
                    yield [*start, {"type": "http.response.body", "body": body, "more_body": True}]
                    start.clear()
                    body = b""
                body += chunk
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
        yield [*start, {"type": "http.response.body", "body": body, "more_body": False}]
