"""`serve`'s options for reaching the vault from other machines."""

import os
import secrets
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.errors import InvalidArgument
from vault_memory.server.base_path import checked_base_path
from vault_memory.server.exposure import EVERY_ADDRESS, LOOPBACK_NAMES, Exposure

if TYPE_CHECKING:
    from vault_memory.server.certificates import Certificate

_PIN_VARIABLE = "VAULT_MEMORY_PIN"
_PIN_LENGTH = 8


@dataclass(frozen=True)
class Plan:
    exposure: Exposure
    facts: tuple[str, ...] = ()
    """Lines to print once the vault is served."""
    warnings: tuple[str, ...] = ()


def checked_plan(
    hosts: tuple[str, ...],
    proxies: tuple[str, ...],
    base_path: str,
    public_url: str | None,
    *,
    tls: bool,
    cert: Path | None,
    key: Path | None,
    pin: bool,
) -> Plan:
    """Finds what is wrong with the options, and changes nothing."""
    if key and not cert:
        raise InvalidArgument("--key needs its certificate. Give --cert too.")
    hosts, proxies = _spelled(hosts, proxies) if hosts or proxies else ((), ())
    plan = Plan(
        Exposure(hosts, proxies, self_signed=tls and not cert, base_path=checked_base_path(base_path, "--base-path"))
    )
    if chosen := os.environ.get(_PIN_VARIABLE, "").strip():
        if len(chosen) < _PIN_LENGTH:
            raise InvalidArgument(f"${_PIN_VARIABLE} could be guessed. Give it at least {_PIN_LENGTH} characters.")
        plan = Plan(replace(plan.exposure, pin=chosen), (f"PIN: as in ${_PIN_VARIABLE}",))
    elif pin:
        drawn = f"{secrets.randbelow(10**_PIN_LENGTH):0{_PIN_LENGTH}}"
        plan = Plan(replace(plan.exposure, pin=drawn), (f"PIN: {drawn}",))
    if cert:
        from vault_memory.server.certificates import load_certificate

        plan = _with_certificate(plan, load_certificate(cert, key or cert))
    return plan if public_url is None else _with_public_url(plan, public_url)


def _with_public_url(plan: Plan, given: str) -> Plan:
    """Adds `--public-url` to the plan: the URL's host is allowed, and its path is the base path."""
    from pydantic import HttpUrl, ValidationError

    try:
        url = HttpUrl(given.strip())
    except ValidationError:
        url = None
    host = (url.host or "").strip("[]") if url else ""
    if not url or (url.scheme != "https" and host not in LOOPBACK_NAMES) or url.username or url.query or url.fragment:
        raise InvalidArgument(f"--public-url: {given[:100]!a} is not an address such as https://notes.example.com.")
    base_path = checked_base_path(url.path or "", "--public-url") or plan.exposure.base_path
    if base_path.endswith(("/mcp", "/sse", "/mcp/connector")):
        raise InvalidArgument("--public-url is the address of the whole server. Leave out /mcp and what follows it.")
    if plan.exposure.base_path not in ("", base_path):
        raise InvalidArgument(f"--public-url has the path {base_path}, and --base-path another. Give one of them.")
    public = f"{url.scheme}://{urlsplit(str(url)).netloc}{base_path}"
    exposure = replace(
        plan.exposure, allowed_hosts=(*plan.exposure.allowed_hosts, host), base_path=base_path, public_url=public
    )
    return Plan(exposure, (*plan.facts, f"For claude.ai: {public}/mcp", f"For ChatGPT: {public}/mcp/connector"))


def completed(plan: Plan, seat: Seat, places: Places, host: str) -> Plan:
    """Adds the server's own certificate, if it is to have one, and warnings. Only the seat's holder may call it."""
    exposure, warnings = plan.exposure, []
    is_open = host not in LOOPBACK_NAMES
    if not (is_open or exposure.tls or exposure.self_signed):
        return plan
    from vault_memory.config.settings import load_settings

    hosts = exposure.allowed_hosts + load_settings(seat.root, places).user.server.allowed_hosts
    if exposure.self_signed:
        from vault_memory.server.certificates import self_signed

        names = [*hosts, *([] if host in EVERY_ADDRESS else [host]), *LOOPBACK_NAMES]
        certificate, is_new = self_signed(seat.folder, names, datetime.now(UTC))
        plan = _with_certificate(plan, certificate)
        if is_new:
            warnings.append("the certificate is new. Give each client a copy of it.")
        if host in EVERY_ADDRESS and not hosts:
            warnings.append(
                "the certificate is for loopback names only. Add the one that others use with --allow-host."
            )
    elif not exposure.tls:
        warnings.append(f"other machines can reach {host}, and this connection is not encrypted. Add --tls.")
    # A given certificate is seldom good for a loopback name.
    name = hosts[0] if hosts and (is_open or exposure.tls) else None
    return Plan(replace(plan.exposure, name=name), plan.facts, tuple(warnings))


def _with_certificate(plan: Plan, certificate: "Certificate") -> Plan:
    facts = (
        f"Certificate: {certificate.path} (until {certificate.content.not_valid_after_utc:%Y-%m-%d})",
        f"SHA-256: {certificate.fingerprint}",
    )
    return Plan(replace(plan.exposure, tls=certificate.tls), plan.facts + facts)


def _spelled(hosts: tuple[str, ...], proxies: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    from pydantic import ValidationError

    from vault_memory.config.settings import ServerSettings

    try:
        given = ServerSettings(allowed_hosts=hosts, trusted_proxies=proxies)
    except ValidationError as error:
        fault = error.errors()[0]
        flag = "--allow-host" if fault["loc"][0] == "allowed_hosts" else "--trust-proxy"
        raise InvalidArgument(f"{flag}: {fault['ctx']['error']}.") from None
    return given.allowed_hosts, given.trusted_proxies
