"""An agent's side of a signature, as the manual describes it."""

import base64
import hashlib

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


class Signer:
    def __init__(self):
        self.private = Ed25519PrivateKey.generate()
        self.public = base64.b64encode(self.private.public_key().public_bytes_raw()).decode()

    def sign(self, path, content):
        digest = hashlib.sha256(path.encode() + b"\0" + content.encode()).digest()
        return base64.b64encode(self.private.sign(digest)).decode()


def signing_agent(vault, name="bot"):
    """Its client, and a key that the vault trusts."""
    client, signer = vault.as_token(name), Signer()
    vault.agent_add_key(name, signer.public)
    return client, signer
