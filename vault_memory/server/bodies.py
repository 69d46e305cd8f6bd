"""Reading a request's body before anything acts on it.

So a slow sender holds none of the threads that answer, and a token that is revoked meanwhile is found out.
"""

import asyncio
from typing import TYPE_CHECKING

from vault_memory.client.line import too_large
from vault_memory.errors import Unavailable
from vault_memory.model.limits import REQUEST_BYTES

if TYPE_CHECKING:
    from starlette.types import Message, Receive

_SILENCE_SECONDS = 60


class Bodies:
    def __init__(self, room: int) -> None:
        """`room` is the bytes that unfinished bodies may take up together."""
        self._room = room

    async def received(self, receive: "Receive") -> "Receive":
        """Gives the whole body as its first message. Raises VaultError if that does not arrive."""
        waiting: list[Message] = [{"type": "http.request", "body": await self._read(receive)}]

        async def replay() -> "Message":
            return waiting.pop() if waiting else await receive()

        return replay

    async def _read(self, receive: "Receive") -> bytes:
        body, taken = bytearray(), 0
        try:
            while True:
                async with asyncio.timeout(_SILENCE_SECONDS):
                    message = await receive()
                if message["type"] != "http.request":
                    raise _cut_short()
                body += (chunk := message.get("body", b""))
                if len(body) > REQUEST_BYTES:
                    raise too_large()
                if not message.get("more_body"):
                    return bytes(body)
                if len(chunk) > self._room:
                    raise Unavailable("Too many large requests are arriving at once. Nothing was done; retry.")
                self._room -= len(chunk)
                taken += len(chunk)
        except TimeoutError:
            raise _cut_short() from None
        finally:
            self._room += taken


def _cut_short() -> Unavailable:
    return Unavailable("The request's body stopped arriving. Nothing was done; send it again.")
