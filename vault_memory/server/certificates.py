"""The server's TLS certificate: one that is given, or one that it signs itself."""

import ipaddress
import os
import secrets
import ssl
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NoReturn

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from vault_memory.errors import InvalidArgument

_LIFE = timedelta(days=800)
"""Apple's systems refuse one that lasts over 825 days."""
_RENEWED_WITHIN = timedelta(days=30)
_CLOCK_SKEW = timedelta(days=1)


@dataclass(frozen=True)
class Certificate:
    path: Path
    content: x509.Certificate
    tls: ssl.SSLContext

    @property
    def fingerprint(self) -> str:
        """SHA-256, as browsers and OpenSSL show it."""
        return self.content.fingerprint(hashes.SHA256()).hex(":").upper()


def load_certificate(path: Path, key: Path) -> Certificate:
    """Raises InvalidArgument, naming the file at fault, unless the two can be served with."""

    def refuse_passphrase() -> NoReturn:
        raise InvalidArgument(f"{key} needs a passphrase. Write a copy without one with `openssl pkey`, and give that.")

    try:
        content = x509.load_pem_x509_certificates(path.read_bytes())[0]
    except OSError as error:
        raise InvalidArgument(f"Cannot read the certificate {path}: {error.strerror}. Check --cert.") from None
    except ValueError:
        raise InvalidArgument(f"{path} holds no certificate in PEM form. Check --cert.") from None
    if (end := content.not_valid_after_utc) < datetime.now(UTC):
        raise InvalidArgument(f"The certificate in {path} expired on {end:%Y-%m-%d}. Renew it.")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        tls.load_cert_chain(path, key, refuse_passphrase)
    except ssl.SSLError as error:
        reason = error.reason.replace("_", " ").lower() if error.reason else "none is in PEM form"
        raise InvalidArgument(
            f"{key} holds no usable private key: {reason}. Give the certificate's own as --key."
        ) from None
    except OSError as error:
        raise InvalidArgument(f"Cannot read the key {key}: {error.strerror}. Check --key.") from None
    return Certificate(path, content, tls)


def self_signed(folder: Path, hosts: Iterable[str], now: datetime) -> tuple[Certificate, bool]:
    """The certificate kept in `folder`, and whether it is new: it is remade for other hosts, or near its end."""
    path, key, names = folder / "certificate.pem", folder / "key.pem", list(dict.fromkeys(map(_name, hosts)))
    with suppress(InvalidArgument, x509.ExtensionNotFound):
        kept = load_certificate(path, key)
        covered = kept.content.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if set(covered) == set(names) and kept.content.not_valid_after_utc > now + _RENEWED_WITHIN:
            return kept, False
    private = ec.generate_private_key(ec.SECP256R1())
    pem = serialization.Encoding.PEM
    key.unlink(missing_ok=True)
    with open(key, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(private.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    path.write_bytes(_signed(private, names, now).public_bytes(pem))
    return load_certificate(path, key), True


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.lower())


def _signed(private: ec.EllipticCurvePrivateKey, names: list[x509.GeneralName], now: datetime) -> x509.Certificate:
    # Trust stores find a certificate by its subject, so two servers must not share one.
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"vault-memory {secrets.token_hex(4)}")])
    public = private.public_key()
    return (
        x509.CertificateBuilder(subject, subject, public, x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + _LIFE)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        # It is no authority: whoever trusts it trusts it for these names alone.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(public), critical=False)
        .sign(private, hashes.SHA256())
    )
