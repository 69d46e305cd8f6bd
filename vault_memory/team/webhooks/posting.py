"""One signed request to a receiver."""

import http.client
import ipaddress
import socket
import ssl
from contextlib import closing, suppress
from datetime import UTC, datetime
from urllib.parse import SplitResult

from vault_memory.errors import InvalidArgument
from vault_memory.llm.calling import web_address
from vault_memory.model.release import VERSION

_SECONDS = 15
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_METADATA = {ipaddress.ip_address(address) for address in ("fd00:ec2::254", "100.100.100.200")}
"""Cloud hosts serve their credentials at link-local addresses, and some at these."""


def parts_of(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = web_address(url)
        if (parts.hostname or "").encode("idna") and all("!" <= letter <= "~" for letter in url):
            return parts
    raise InvalidArgument("The url must be like https://host/path, in ASCII, with no spaces and no user name in it.")


def addresses_of(parts: SplitResult) -> list[str]:
    """Returns the host's addresses.

    Raises InvalidArgument if any is forbidden, and OSError if the host is not known.
    """
    found = [str(one[4][0]) for one in socket.getaddrinfo(parts.hostname, None, type=socket.SOCK_STREAM)]
    for address in map(ipaddress.ip_address, found):
        plain = address
        if isinstance(address, ipaddress.IPv6Address):
            embedded = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
            plain = address.ipv4_mapped or address.sixtofour or embedded or address
        if plain.is_link_local or plain.is_multicast or plain.is_unspecified or plain in _METADATA:
            kind = "a link-local address" if plain.is_link_local else "an address that no receiver has"
            raise InvalidArgument(f"{parts.hostname} is {kind} ({plain}), to which no webhook is sent. Use another.")
    return found


def post(url: str, secret: str, message_id: str, body: str) -> int:
    """Sends a signed event, and returns the HTTP status.

    It goes to an address that was just checked, through no proxy and no redirect.
    """
    # It takes megabytes to import, and most vaults have no webhook.
    from standardwebhooks import Webhook

    parts, now = parts_of(url), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "Host": parts.netloc,
        "User-Agent": f"vault-memory/{VERSION}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body),
    }
    with closing(http.client.HTTPConnection(parts.netloc)) as connection:
        connection.sock = _connected(addresses_of(parts), parts.port or (443 if parts.scheme == "https" else 80))
        if parts.scheme == "https":
            connection.sock = ssl.create_default_context().wrap_socket(connection.sock, server_hostname=parts.hostname)
        connection.request("POST", (parts.path or "/") + f"?{parts.query}" * bool(parts.query), body.encode(), headers)
        with connection.getresponse() as response:
            return response.status


def _connected(addresses: list[str], port: int) -> socket.socket:
    for address in addresses[:-1]:
        try:
            return socket.create_connection((address, port), _SECONDS)
        except OSError:
            continue
    return socket.create_connection((addresses[-1], port), _SECONDS)
