"""One kept-alive HTTP connection to an owner."""

import http.client
import json
import secrets
import selectors
from urllib.parse import urlsplit

from vault_memory.client.seat import Address, proof

BROKEN = (OSError, http.client.HTTPException)
_CONNECT_SECONDS, _ANSWER_SECONDS = 60, 300


class Line:
    def __init__(self, url: str, token: str | None) -> None:
        """Connects at once, so that a failure here is known to have sent nothing."""
        parts = urlsplit(url)
        kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        self._http = kind(parts.netloc, timeout=_CONNECT_SECONDS)
        self._base, self._token = parts.path.rstrip("/"), token
        self._http.connect()

    @staticmethod
    def to_owner(address: Address) -> "Line | None":
        """None unless that owner is there. An owner that is starting listens already, and answers when it is ready."""
        line, challenge = None, secrets.token_hex(16)
        try:
            line = Line(address.url, None)
            _, body = line.post("/internal/hello", challenge.encode(), {})
            if json.loads(body) == {"proof": proof(address.secret, challenge)}:
                line._token = address.secret
                return line
        except (*BROKEN, ValueError):
            pass
        if line:
            line.close()
        return None

    @property
    def is_open(self) -> bool:
        """Between answers, anything to read means that the other end has closed."""
        if self._http.sock is None:
            return False
        with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
            selector.register(self._http.sock, selectors.EVENT_READ)
            return not selector.select(0)

    def post(self, path: str, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json", **headers}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
            self._http.sock.settimeout(_ANSWER_SECONDS)
        self._http.request("POST", self._base + path, body, headers)
        response = self._http.getresponse()
        return response.status, response.read()

    def close(self) -> None:
        self._http.close()
