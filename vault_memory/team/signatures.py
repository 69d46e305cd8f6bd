"""Ed25519 keys and signatures. A key is spelled as its 32 bytes in Base64.

Most vaults have no key, so the library, which takes 8 MB, is imported when it is needed.
"""

import base64
import hashlib
import re
from contextlib import suppress

from vault_memory.errors import InvalidArgument


def signed_digest(path: str, content: str) -> bytes:
    """Returns the bytes that an agent signs for a note of this path and content."""
    return hashlib.sha256(path.encode() + b"\0" + content.encode()).digest()


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _decoded(text: str, size: int) -> bytes | None:
    """Decodes Base64, which a tool may have wrapped, or hexadecimal. Returns None unless that gives `size` bytes."""
    text = "".join(text.split())
    with suppress(ValueError):
        is_hex = re.fullmatch(f"[0-9a-fA-F]{{{2 * size}}}", text)
        data = bytes.fromhex(text) if is_hex else base64.b64decode(text.rstrip("=") + "==", b"-_")
        return data if len(data) == size else None
    return None


def key_in(text: str) -> str | None:
    """Our spelling of a public key, which may also be in hexadecimal or PEM."""
    if "-----BEGIN" not in text:
        return encoded(raw) if (raw := _decoded(text, 32)) else None
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    with suppress(ValueError, UnsupportedAlgorithm):
        if isinstance(key := load_pem_public_key(text.encode()), Ed25519PublicKey):
            return encoded(key.public_bytes_raw())
    return None


def key_id(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def signature_in(text: str) -> bytes:
    if signature := _decoded(text, 64):
        return signature
    raise InvalidArgument("The signature is not 64 bytes in Base64. Give the Ed25519 signature alone.")


def is_signed_by(key: str, digest: bytes, signature: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        Ed25519PublicKey.from_public_bytes(base64.b64decode(key)).verify(signature, digest)
    except (InvalidSignature, ValueError, TypeError):
        return False
    return True
