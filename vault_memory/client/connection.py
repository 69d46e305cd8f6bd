"""Calls to one vault, from any number of threads."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vault_memory.client.line import Line, NotTaken
from vault_memory.client.manifest import operations
from vault_memory.client.owner import reach_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.errors import Unavailable, VaultError

URL_VARIABLE = "VAULT_MEMORY_URL"
_TRIES = 3
_RUN_GIT = ("memory_sync", "sync_setup", "sync_allow")


class Connection:
    def __init__(self, dial: Callable[[], Line], agent: str, url: str | None = None, root: Path | None = None) -> None:
        self._dial = dial
        self.url = url
        """The server's address. None for a vault that is reached by its folder."""
        self.root = root
        """The real path of the vault's folder, where it is known."""
        self.agent = agent
        self._idle: list[Line] = []

    @staticmethod
    def to_folder(root: Path, agent: str) -> "Connection":
        seat = Seat(root, Places.of_user())
        return Connection(lambda: reach_owner(seat), agent, root=seat.root)

    @staticmethod
    def to_url(url: str, token: str | None, agent: str, cacert: str | os.PathLike[str] | None = None) -> "Connection":
        """The environment gives the token, and the certificate to trust, where they are left out."""
        from vault_memory.client.http_line import HttpLine, RemoteVault

        token, cacert = token or os.environ.get("VAULT_MEMORY_TOKEN"), cacert or os.environ.get("VAULT_MEMORY_CACERT")
        remote = RemoteVault.checked(url, token, cacert)
        return Connection(lambda: HttpLine(remote), agent, remote.url)

    def open(self) -> None:
        """Connects ahead of the first call. An owner stays for as long as a connection is open."""
        self._idle.append(self._line())

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        request: dict[str, Any] = {"kind": "operation", "name": name, "arguments": arguments}
        if name in _RUN_GIT:
            # It goes no further than this computer: a line over HTTP sends the arguments alone.
            request["environment"] = dict(os.environ)
        return json.loads(self.send(request, repeatable=only_reads(name)))

    def send(self, request: dict[str, Any], *, repeatable: bool) -> bytes:
        """If the owner dies, a repeatable request goes to the next one. Any other is never applied twice."""
        for _ in range(_TRIES):
            line = self._line()
            try:
                answer = line.exchange({**request, "agent": self.agent, "directory": _directory()})
            except VaultError:
                self._idle.append(line)
                raise
            except BaseException as error:
                line.close()
                if not isinstance(error, OSError):
                    raise
                if not (repeatable or isinstance(error, NotTaken)):
                    raise outcome_unknown() from error
            else:
                self._idle.append(line)
                return answer
        if self.url:
            raise Unavailable(f"{self.url} keeps closing the connection. Check the URL: the server may need https.")
        raise Unavailable("The vault's owner process keeps going away. See `vault-memory doctor`.")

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


def outcome_unknown() -> Unavailable:
    return Unavailable("The connection broke after the request was sent: outcome unknown. Read before you retry.")


def only_reads(operation: str) -> bool:
    return operations().get(operation, {}).get("effect") == "read"


def _directory() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None
