"""How `serve` was asked to open the vault to others."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ssl import SSLContext

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""The addresses that stand for every interface, each with the loopback address that then reaches the server."""


@dataclass(frozen=True)
class Exposure:
    """The hosts and proxies here count beside those in the settings, which may change while the server runs."""

    allowed_hosts: tuple[str, ...] = ()
    trusted_proxies: tuple[str, ...] = ()
    tls: "SSLContext | None" = None
    self_signed: bool = False
    pin: str | None = field(default=None, repr=False)
    name: str | None = None
    """The host name for links, in place of the address that the server listens on."""
    base_path: str = ""
    public_url: str | None = None
    """Where others reach the server through a tunnel or proxy, with the base path and no last slash."""

    def url(self, host: str, port: int) -> str:
        name = self.name or EVERY_ADDRESS.get(host, host)
        return f"{'https' if self.tls else 'http'}://{f'[{name}]' if ':' in name else name}:{port}{self.base_path}"
