"""Calling a vault by its URL, through the REST API."""

import http.client
import json
from typing import Any
from urllib.parse import quote, urlsplit

from vault_memory.client.line import ANSWER_SECONDS, CONNECT_SECONDS, encoded, is_quiet
from vault_memory.errors import Unavailable, VaultError


class HttpLine:
    def __init__(self, url: str, token: str | None) -> None:
        """Connects at once, so that a failure here is known to have sent nothing."""
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            parts = urlsplit(url)
            kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
            self._http, self._base = kind(parts.netloc, timeout=CONNECT_SECONDS), parts.path.rstrip("/")
            self._http.connect()
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unavailable(f"Cannot reach {url}: {error}. Check that it is being served.") from error
        self._http.sock.settimeout(ANSWER_SECONDS)

    @property
    def is_open(self) -> bool:
        return self._http.sock is not None and is_quiet(self._http.sock)

    def exchange(self, request: dict[str, Any]) -> bytes:
        path = f"{self._base}/api/ops/{quote(request['name'], safe='')}"
        try:
            self._http.request("POST", path, encoded(request["arguments"]), self._headers)
            response = self._http.getresponse()
            body = response.read()
        except http.client.HTTPException as error:
            raise ConnectionError(error) from error
        if response.status < 300:
            return body
        try:
            failure = VaultError.from_wire(json.loads(body))
        except (ValueError, KeyError, TypeError):
            failure = Unavailable(f"The answer was HTTP {response.status}, not ours: outcome unknown. Check the URL.")
        raise failure

    def close(self) -> None:
        self._http.close()
