"""Calls to one vault, from any number of threads."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from vault_memory.client.line import BROKEN, Line
from vault_memory.client.manifest import operations
from vault_memory.client.owner import reach_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.errors import InvalidArgument, TooLarge, Unavailable, VaultError
from vault_memory.model.limits import REQUEST_BYTES

AGENT_HEADER = "X-Vault-Agent"
_TRIES = 3


class Connection:
    def __init__(self, dial: Callable[[], Line], agent: str) -> None:
        self._dial = dial
        self.agent = agent
        self._idle: list[Line] = []

    @staticmethod
    def to_folder(root: Path, agent: str) -> "Connection":
        seat = Seat(root, Places.of_user())
        return Connection(lambda: reach_owner(seat), agent)

    @staticmethod
    def to_url(url: str, token: str | None, agent: str) -> "Connection":
        if token and not (token.isascii() and token.isprintable()):
            raise InvalidArgument("The token holds a character that no token has. Copy it again.")

        def dial() -> Line:
            try:
                return Line(url, token)
            except BROKEN as error:
                raise Unavailable(f"Cannot reach {url}: {error}. Check that it is being served.") from error

        return Connection(dial, agent)

    def open(self) -> None:
        """Connects ahead of the first call. An owner stays for as long as a connection is open."""
        self._idle.append(self._line())

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        reads = name in operations() and operations()[name]["effect"] == "read"
        return json.loads(self.post(f"/api/ops/{quote(name, safe='')}", arguments, repeatable=reads))

    def post(self, path: str, message: object, *, repeatable: bool) -> bytes:
        """If the owner dies, a repeatable request goes to the next one. Any other is never sent twice."""
        try:
            body = json.dumps(message).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidArgument(f"The arguments are not plain JSON: {error}.") from None
        if len(body) > REQUEST_BYTES:
            raise TooLarge(f"The request is over {REQUEST_BYTES // 2**20} MB. Split the content into several notes.")
        for _ in range(_TRIES if repeatable else 1):
            line = self._line()
            try:
                status, answer = line.post(path, body, {AGENT_HEADER: quote(self.agent, errors="replace")})
            except BROKEN:
                line.close()
                continue
            self._idle.append(line)
            if status >= 300:
                raise _error(status, answer)
            return answer
        if repeatable:
            raise Unavailable("The vault's owner process keeps going away. See `vault-memory doctor`.")
        raise Unavailable("The connection broke after the request was sent: outcome unknown. Read before you retry.")

    def _line(self) -> Line:
        while True:
            try:
                line = self._idle.pop()
            except IndexError:
                return self._dial()
            if line.is_open:
                return line
            line.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def _error(status: int, body: bytes) -> VaultError:
    try:
        return VaultError.from_wire(json.loads(body))
    except (ValueError, KeyError, TypeError):
        return Unavailable(
            f"The server answered HTTP {status}, not as vault-memory does: outcome unknown. Check its URL."
        )
