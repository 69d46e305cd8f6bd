"""Calling a vault by its URL: operations through the REST API, and MCP through `/mcp`."""

import http.client
import json
import os
import ssl
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from vault_memory.client.line import ANSWER_SECONDS, encoded, is_quiet
from vault_memory.errors import InvalidArgument, TooLarge, Unauthorized, Unavailable, VaultError

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 4
"""Proxies and routers drop idle connections, some after 5 s, and a write that meets one has an unknown outcome."""
_HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": "2025-11-25",
}


@dataclass(frozen=True)
class RemoteVault:
    url: str
    token: str | None = field(repr=False)
    tls: ssl.SSLContext | None

    @staticmethod
    def checked(url: str, token: str | None, cacert: str | os.PathLike[str] | None) -> "RemoteVault":
        """With `cacert`, the certificates in that file are trusted in place of the system's."""
        if token and not (token.isascii() and token.isprintable()):
            raise InvalidArgument("The token holds a character that no token has. Copy it again.")
        if not _is_plain(url):
            # It is not repeated, since it may be a sign-in link.
            raise InvalidArgument("The URL must be a server's address alone, such as https://HOST:8765.")
        try:
            trusted = os.path.expanduser(cacert) if cacert else None
            tls = ssl.create_default_context(cafile=trusted) if url.startswith("https:") else None
        except OSError as error:
            reason = "it holds none in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
            raise InvalidArgument(f"Cannot read a certificate from {cacert}: {reason}. Copy it again.") from None
        return RemoteVault(url.rstrip("/"), token, tls)


def _is_plain(url: str) -> bool:
    try:
        parts = urlsplit(url)
        extras = parts.query or parts.fragment or parts.username is not None or parts.port == 0
    except ValueError:
        return False
    return url.startswith(("http://", "https://")) and url.isascii() and bool(parts.hostname) and not extras


class HttpLine:
    def __init__(self, remote: RemoteVault) -> None:
        """Connects at once, so that a failure here is known to have sent nothing."""
        parts = urlsplit(remote.url)
        self._url, self._base = remote.url, parts.path
        self._headers = _HEADERS | ({"Authorization": f"Bearer {remote.token}"} if remote.token else {})
        try:
            self._http = (
                http.client.HTTPSConnection(parts.netloc, timeout=_CONNECT_SECONDS, context=remote.tls)
                if remote.tls
                else http.client.HTTPConnection(parts.netloc, timeout=_CONNECT_SECONDS)
            )
            self._http.connect()
        except ssl.SSLCertVerificationError as error:
            raise Unavailable(
                f"The certificate of {remote.url} is not trusted: {error.verify_message.rstrip('.')}. If the server "
                "signs its own, copy the file that `serve` names, and give it as --cacert or $VAULT_MEMORY_CACERT. "
                "It covers the names given to `serve --allow-host`."
            ) from error
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unavailable(f"Cannot reach {remote.url}: {error}. Check that it is being served.") from error
        self._http.sock.settimeout(ANSWER_SECONDS)
        self._last_used = time.monotonic()

    @property
    def is_open(self) -> bool:
        is_fresh = time.monotonic() - self._last_used < _IDLE_SECONDS
        return is_fresh and self._http.sock is not None and is_quiet(self._http.sock)

    def exchange(self, request: dict[str, Any]) -> bytes:
        if request["kind"] != "mcp":
            return self._post(f"/api/ops/{quote(request['name'], safe='')}", request["arguments"])
        # The relay has settled the protocol's version with its own client, which `_meta` would bring up again.
        params = {name: value for name, value in request["params"].items() if name != "_meta"}
        options = urlencode({"tools": request["tools"], "readOnly": str(request["readOnly"]).lower()})
        message = {"jsonrpc": "2.0", "id": 1, "method": request["method"], "params": params}
        match json.loads(self._post(f"/mcp?{options}", message)):
            case {"result": result}:
                return json.dumps(result).encode()
            case {"error": {"data": {"error": _} as ours}}:
                raise VaultError.from_wire(ours)
            case {"error": {"code": -32602, "message": reason}}:
                raise InvalidArgument(f"The server refused the request's parameters: {reason}.")
        raise Unavailable(f"{self._url} gave no MCP result: outcome unknown. See the server's log.")

    def _post(self, path: str, value: object) -> bytes:
        try:
            self._http.request("POST", self._base + path, encoded(value), self._headers)
            response = self._http.getresponse()
            body = response.read()
        except http.client.HTTPException as error:
            raise ConnectionError(error) from error
        self._last_used = time.monotonic()
        if response.status < 300 and response.headers.get_content_type() == "application/json":
            return body
        if response.status == 401:
            raise Unauthorized(
                f"{self._url} needs a valid token: give one as --token or $VAULT_MEMORY_TOKEN. "
                "`vault-memory token create NAME` makes one, on the vault's machine."
            )
        try:
            failure = VaultError.from_wire(json.loads(body))
        except (ValueError, KeyError, TypeError):
            failure = self._foreign(response.status)
        raise failure

    def _foreign(self, status: int) -> VaultError:
        """An answer from a proxy, or from some other server. A redirect is not followed: the token would go along."""
        if status == 413:
            return TooLarge(f"A proxy in front of {self._url} refused the request as too large. Have its limit raised.")
        if status >= 500:
            return Unavailable(
                f"{self._url} answered HTTP {status}: outcome unknown. Check that its server is running."
            )
        return Unavailable(
            f"{self._url} answered HTTP {status}, and not as a vault does. Check the URL and its scheme."
        )

    def close(self) -> None:
        self._http.close()
