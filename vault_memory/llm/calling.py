"""What any call to a server from the user's settings needs: a checked address and key, a deadline, and discretion."""

import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import SplitResult, urlsplit

from vault_memory.model.release import VERSION

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")


def web_address(url: str) -> SplitResult:
    """Parses a URL. Raises ValueError unless it is http or https, with a host and no login."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or "@" in parts.netloc:
        raise ValueError
    return parts


def is_this_computer(address: SplitResult) -> bool:
    return address.hostname in ("localhost", "127.0.0.1", "::1")


def fits_header(key: str) -> bool:
    return key.isascii() and key.isprintable()


def http_client(address: SplitResult, headers: Mapping[str, str]) -> "httpx.Client":
    """A client that follows no redirect, which would carry the key and the notes to a host that the user did not name.

    It trusts the system's certificates too, and takes the environment's proxy for any computer but this one. Raises
    ValueError if the environment names a proxy or certificates that cannot be used.
    """
    import ssl

    import httpx

    # It would log each address, and some hold a key.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    try:
        # Loading certificates is slow, and plain HTTP needs none.
        trusted = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if address.scheme == "https":
            (trusted := httpx.create_ssl_context()).load_default_certs()
        headers = {"User-Agent": f"vault-memory/{VERSION}", **headers}
        return httpx.Client(headers=headers, verify=trusted, trust_env=not is_this_computer(address))
    except (ImportError, OSError, httpx.InvalidURL) as error:
        raise ValueError(error) from None


def begun(name: str, work: Callable[[], T]) -> Future[T]:
    """Starts work in a thread, so that the caller can stop waiting.

    A socket's time-out would cover neither the name look-up nor a reply that keeps dripping.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return outcome


def quoted(words: object, *secrets: str) -> str:
    """Returns a server's words on one line and without these secrets, since servers echo a key that they refuse."""
    text = str(words)
    for secret in filter(None, secrets):
        text = text.replace(secret, "[REDACTED]")
    return " ".join(text[:300].split())
