"""Bearer tokens and browser sessions, kept only as hashes; and which agents and keys this server trusts."""

import hashlib
import json
import secrets
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from vault_memory.errors import Conflict, NotFound
from vault_memory.model.caller import Caller, Role
from vault_memory.vault.store.database import Database

SESSION_SECONDS = 30 * 86_400
ACCESS_PREFIX = "access.mem_"
"""It begins an access token of OAuth, whose other secrets are in `grants.py`."""
_FORMATS = (
    """
    CREATE TABLE tokens (name TEXT PRIMARY KEY, hash BLOB NOT NULL UNIQUE, role TEXT NOT NULL, created REAL NOT NULL);
    CREATE TABLE sessions (hash BLOB PRIMARY KEY, token TEXT, expires REAL NOT NULL)
    """,
    """
    ALTER TABLE tokens ADD agent TEXT;
    ALTER TABLE tokens ADD folders TEXT;
    UPDATE tokens SET agent = name;
    CREATE TABLE keys (agent TEXT NOT NULL, key TEXT NOT NULL, revoked INTEGER NOT NULL, PRIMARY KEY (agent, key));
    CREATE TABLE disabled (agent TEXT PRIMARY KEY)
    """,
    """
    ALTER TABLE tokens ADD app TEXT;
    CREATE TABLE grants (token TEXT PRIMARY KEY, id BLOB NOT NULL UNIQUE, client BLOB NOT NULL, scope TEXT NOT NULL);
    CREATE TABLE grant_secrets (
        access BLOB PRIMARY KEY, refresh BLOB NOT NULL UNIQUE, token TEXT NOT NULL, parent BLOB,
        issued REAL NOT NULL, expires REAL NOT NULL, used INTEGER NOT NULL
    )
    """,
)
_TOKEN = "SELECT name, agent, role, folders, created, app FROM tokens"


class Token(NamedTuple):
    name: str
    agent: str
    role: Role
    folders: tuple[str, ...] | None
    created: float
    app: str | None
    """For one that was granted by OAuth, the host of the app that has it."""

    @property
    def caller(self) -> Caller:
        return Caller(self.agent, self.role, self.folders, token=self.name)


def _token(row: Any) -> Token:
    name, agent, role, folders, created, app = row
    return Token(name, agent, role, None if folders is None else tuple(json.loads(folders)), created, app)


def secret_hash(secret: str) -> bytes:
    # The secrets are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def new_secret() -> str:
    return f"mem_{secrets.token_hex(32)}"


class Tokens:
    def __init__(self, folder: Path) -> None:
        self.database = Database.precious(folder / "tokens.sqlite", _FORMATS)

    def require_unused(self, name: str) -> None:
        if self.named(name):
            raise Conflict(f"A token named {name} exists. Revoke it first, or choose another name.")

    def create(self, name: str, agent: str, role: Role, folders: tuple[str, ...] | None, app: str | None = None) -> str:
        with self.database.transaction():
            self.require_unused(name)
            values = (name, secret_hash(secret := new_secret()), role, time.time(), agent)
            limit = None if folders is None else json.dumps(folders)
            self.database.run("INSERT INTO tokens VALUES (?,?,?,?,?,?,?)", *values, limit, app)
        return secret

    def revoke(self, name: str) -> None:
        with self.database.transaction():
            if not self.database.row("DELETE FROM tokens WHERE name = ? RETURNING 1", name):
                raise NotFound(f"There is no token named {name}. See `vault-memory token list`.")
            for table in ("sessions", "grants", "grant_secrets"):
                self.database.run(f"DELETE FROM {table} WHERE token = ?", name)

    def all(self) -> list[Token]:
        return [_token(row) for row in self.database.remembered_rows(f"{_TOKEN} ORDER BY name")]

    def named(self, name: str) -> Token | None:
        rows = self.database.remembered_rows(f"{_TOKEN} WHERE name = ?", name)
        return _token(rows[0]) if rows else None

    def folders(self) -> set[str]:
        """Gives the folders to which any token is limited."""
        sql = "SELECT DISTINCT value FROM tokens, json_each(folders)"
        return {folder for (folder,) in self.database.remembered_rows(sql)}

    def move_folder(self, folder: str, to: str) -> list[str]:
        """Has the tokens that are limited to a folder follow it to a new path, and returns their names."""
        with self.database.transaction():
            tokens = [token for token in self.all() if folder in (token.folders or ())]
            for token in tokens:
                folders = dict.fromkeys(to if one == folder else one for one in token.folders or ())
                self.database.run("UPDATE tokens SET folders = ? WHERE name = ?", json.dumps([*folders]), token.name)
        return [token.name for token in tokens]

    def caller(self, secret: str) -> Caller | None:
        if secret.startswith(ACCESS_PREFIX):
            return self._granted(secret_hash(secret))
        rows = self.database.remembered_rows(f"{_TOKEN} WHERE hash = ?", secret_hash(secret))
        return _token(rows[0]).caller if rows else None

    def _granted(self, access: bytes) -> Caller | None:
        """An access token's first use is recorded, since it shows that the answer which held it has arrived."""
        with self.database.lock:
            sql = "SELECT token, used FROM grant_secrets WHERE access = ? AND expires > ?"
            if (row := self.database.row(sql, access, time.time())) is None:
                return None
            if not row[1]:
                # A full disk need not stop a reader.
                with suppress(sqlite3.OperationalError):
                    self.database.run("UPDATE grant_secrets SET used = 1 WHERE access = ?", access)
            return token.caller if (token := self.named(row[0])) else None

    def open_session(self, token: str | None) -> str:
        """A browser's secret, with the rights of the token so named, or else of the vault's own user."""
        with self.database.transaction():
            self.database.run("DELETE FROM sessions WHERE expires < ?", time.time())
            secret = secrets.token_urlsafe(32)
            self.database.run(
                "INSERT INTO sessions VALUES (?,?,?)", secret_hash(secret), token, time.time() + SESSION_SECONDS
            )
        return secret

    def session_caller(self, secret: str) -> Caller | None:
        session = self.database.row(
            "SELECT token FROM sessions WHERE hash = ? AND expires > ?", secret_hash(secret), time.time()
        )
        if session is None:
            return None
        if session[0] is None:
            return Caller("web", "admin")
        return token.caller if (token := self.named(session[0])) else None

    def close_session(self, secret: str) -> None:
        self.database.run("DELETE FROM sessions WHERE hash = ?", secret_hash(secret))

    def known_keys(self, agent: str) -> dict[str, bool]:
        """Gives the agent's keys that an admin has accepted or revoked here, each with whether it is revoked."""
        return dict(self.database.rows("SELECT key, revoked FROM keys WHERE agent = ?", agent))

    def record_key(self, agent: str, key: str, *, revoked: bool) -> None:
        self.database.run("REPLACE INTO keys VALUES (?,?,?)", agent, key, revoked)

    def is_disabled(self, agent: str) -> bool:
        return (agent,) in self.database.remembered_rows("SELECT agent FROM disabled")

    def set_disabled(self, agent: str, *, disabled: bool) -> None:
        sql = "REPLACE INTO disabled VALUES (?)" if disabled else "DELETE FROM disabled WHERE agent = ?"
        self.database.run(sql, agent)
