"""The one JSON POST to an OpenAI-compatible endpoint."""

import json
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from vault_memory.errors import Unavailable
from vault_memory.llm.calling import begun, fits_header, http_client, quoted, web_address

_REPLY_BYTES = 16 << 20
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 3600.0
_INVALID = (400, 413, 422)
_ADVICE = {
    401: "Check {}.key.",
    403: "Check {}.key.",
    404: "Check {0}.url, which usually ends in /v1, and {0}.model.",
    429: "Try again later, or check the account's limits.",
}


class Refused(Unavailable):
    """The endpoint answered with an error that something in the request may have caused."""

    def __init__(self, message: str, reason: str, *, is_invalid: bool) -> None:
        """`reason` is its status and its own words. `is_invalid` means that the status itself blames the request."""
        super().__init__(message)
        self.reason, self.is_invalid = reason, is_invalid


class Busy(Unavailable):
    """The endpoint works, and wants to be asked later."""

    def __init__(self, message: str, seconds: float) -> None:
        """`seconds` is zero if it did not say when."""
        super().__init__(message)
        self.seconds = seconds


class _Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Endpoint:
    def __init__(self, section: str, url: str, route: str, key: str | None) -> None:
        """`url` may already end in `route`. Messages name `section`, the table of the settings that holds both."""
        self._section, self._key = section, (key or "").strip()
        try:
            parts = web_address(url)
        except ValueError:
            raise Unavailable(f"{section}.url is not an http(s) address without a login. Correct it.") from None
        if not fits_header(self._key):
            raise Unavailable(f"{section}.key holds a character that no key has. Copy it again.")
        parts = parts._replace(path=f"{parts.path.rstrip('/').removesuffix(route)}{route}", fragment="")
        self.url = parts.geturl()
        self._shown, self._query = parts._replace(query="").geturl(), parts.query
        try:
            self._http = http_client(parts, {"Authorization": f"Bearer {self._key}"} if self._key else {})
        except ValueError as error:
            advice = "Check the proxy and certificate variables, then run `vault-memory stop`."
            raise self.failure(f"cannot be reached ({self._quoted(error)})", advice) from None
        weakref.finalize(self, self._http.close)

    def post(self, body: dict[str, Any], *, seconds: float, retries: int = 0) -> Any:
        """The JSON of the reply, within `seconds` for all tries together. Raises `Unavailable`, never with the key.

        Only a reply that says the endpoint is busy or broken is tried again, and only if the wait fits in the time.
        """
        deadline, data = time.monotonic() + seconds, json.dumps(body).encode()
        reply = self._try(data, deadline)
        for attempt in range(retries):
            wait = max(_wait_asked(reply.headers), _FIRST_WAIT * 2**attempt)
            if not _is_passing(reply) or time.monotonic() + wait >= deadline:
                break
            time.sleep(wait)
            reply = self._try(data, deadline)
        if reply.status >= 300:
            raise self._refusal(reply)
        try:
            return json.loads(reply.body)
        except (ValueError, RecursionError):
            raise self.failure("did not answer in JSON") from None

    def failure(self, cause: str, advice: str = "Check {0}.url and {0}.model.") -> Unavailable:
        return Unavailable(f"The {self._section} endpoint {self._shown} {cause}. {advice.format(self._section)}")

    def _try(self, data: bytes, deadline: float) -> _Reply:
        import httpx

        outcome = begun("endpoint", lambda: self._exchange(data, deadline))
        try:
            return outcome.result(deadline - time.monotonic())
        except (TimeoutError, httpx.TimeoutException):
            raise self.failure("did not answer in time", "Check that it is running and not overloaded.") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            raise self.failure(f"failed ({self._quoted(error)})", "Check that it is running, and {}.url.") from None

    def _exchange(self, data: bytes, deadline: float) -> _Reply:
        headers, seconds = {"Content-Type": "application/json"}, max(deadline - time.monotonic(), 0.001)
        body = bytearray()
        with self._http.stream("POST", self.url, content=data, headers=headers, timeout=seconds) as response:
            for part in response.iter_bytes():
                body += part
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > _REPLY_BYTES:
                    raise self.failure(f"sent more than {_REPLY_BYTES >> 20} MB")
        return _Reply(response.status_code, response.headers, bytes(body))

    def _refusal(self, reply: _Reply) -> Unavailable:
        if reply.status < 400:
            return self.failure(f"redirects (HTTP {reply.status})", "Set {}.url to the final address.")
        error = _error_in(reply)
        reason = f"HTTP {reply.status}" + (f" ({self._quoted(error['message'])})" if error.get("message") else "")
        failure = self.failure(
            f"answered {reason}", _ADVICE.get(reply.status, "Check {}.model and the endpoint's log.")
        )
        wait = min(_wait_asked(reply.headers), _LONGEST_WAIT)
        if _is_passing(reply) and (reply.status == 429 or wait > 0):
            return Busy(failure.message, wait)
        # A gateway's filter answers 403, and llama.cpp and Ollama answer 500 for a text that they cannot embed.
        if reply.status in (*_INVALID, 403, 500):
            return Refused(failure.message, reason, is_invalid=reply.status in _INVALID)
        return failure

    def _quoted(self, words: object) -> str:
        """Returns a server's words without the key and the URL's query, where some endpoints take their key."""
        return quoted(words, self._key, self._query)


def _error_in(reply: _Reply) -> dict[str, Any]:
    with suppress(ValueError, RecursionError, AttributeError):
        body = json.loads(reply.body)
        error = body.get("error", body)
        return error if isinstance(error, dict) else {"message": error}
    return {}


def _is_passing(reply: _Reply) -> bool:
    return (reply.status in (408, 409, 429) or reply.status >= 500) and (
        _error_in(reply).get("code") != "insufficient_quota"
    )


def _wait_asked(headers: Mapping[str, str]) -> float:
    """Returns the seconds that a reply asks us to wait. `Retry-After` holds either seconds or a date."""
    with suppress(ValueError):
        return max(0, float(headers.get("Retry-After-Ms", "")) / 1000)
    with suppress(ValueError):
        return max(0, float(headers.get("Retry-After", "")))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(headers.get("Retry-After", "")).timestamp() - time.time()
    return 0
