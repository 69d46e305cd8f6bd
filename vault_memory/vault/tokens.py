"""Bearer tokens and browser sessions, kept only as hashes."""

import hashlib
import secrets
import time
from pathlib import Path
from typing import NamedTuple

from vault_memory.errors import Conflict, NotFound
from vault_memory.model.caller import Caller, Role
from vault_memory.vault.database import Database

SESSION_SECONDS = 30 * 86_400

_SCHEMA = """
CREATE TABLE tokens (name TEXT PRIMARY KEY, hash BLOB NOT NULL UNIQUE, role TEXT NOT NULL, created REAL NOT NULL);
CREATE TABLE sessions (hash BLOB PRIMARY KEY, token TEXT, expires REAL NOT NULL)
"""


class Token(NamedTuple):
    name: str
    role: Role
    created: float


def _hash(secret: str) -> bytes:
    # The secrets are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def new_secret() -> str:
    return f"mem_{secrets.token_hex(32)}"


class Tokens:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "tokens.sqlite", _SCHEMA, 1, precious=True)

    def create(self, name: str, role: Role) -> str:
        with self.database.transaction():
            if self.database.row("SELECT 1 FROM tokens WHERE name = ?", name):
                raise Conflict(f"A token named {name} exists. Revoke it first, or choose another name.")
            self.database.run(
                "INSERT INTO tokens VALUES (?,?,?,?)", name, _hash(secret := new_secret()), role, time.time()
            )
        return secret

    def revoke(self, name: str) -> None:
        with self.database.transaction():
            if not self.database.row("DELETE FROM tokens WHERE name = ? RETURNING 1", name):
                raise NotFound(f"There is no token named {name}. See `vault-memory token list`.")
            self.database.run("DELETE FROM sessions WHERE token = ?", name)

    def all(self) -> list[Token]:
        return [Token(*row) for row in self.database.rows("SELECT name, role, created FROM tokens ORDER BY name")]

    def caller(self, secret: str) -> Caller | None:
        row = self.database.row("SELECT name, role FROM tokens WHERE hash = ?", _hash(secret))
        return Caller(row[0], row[1], token=row[0]) if row else None

    def open_session(self, token: str | None) -> str:
        """A browser's secret, with the rights of the token so named, or else of the vault's own user."""
        with self.database.transaction():
            self.database.run("DELETE FROM sessions WHERE expires < ?", time.time())
            secret = secrets.token_urlsafe(32)
            self.database.run(
                "INSERT INTO sessions VALUES (?,?,?)", _hash(secret), token, time.time() + SESSION_SECONDS
            )
        return secret

    def session_caller(self, secret: str) -> Caller | None:
        row = self.database.row(
            "SELECT coalesce(token, 'web'), iif(token IS NULL, 'admin', role), token FROM sessions"
            " LEFT JOIN tokens ON name = token WHERE sessions.hash = ? AND expires > ?",
            *(_hash(secret), time.time()),
        )
        return Caller(row[0], row[1], token=row[2]) if row else None

    def close_session(self, secret: str) -> None:
        self.database.run("DELETE FROM sessions WHERE hash = ?", _hash(secret))
