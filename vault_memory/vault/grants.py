"""The secrets of tokens that were granted by OAuth: access tokens that expire, and refresh tokens that rotate.

A refresh token names its grant, so one of any age is known again without being stored. It stays good until its answer
is known to have arrived, since a client that lost the answer has nothing else to retry with.
"""

import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

from vault_memory.vault.tokens import ACCESS_PREFIX, Tokens, secret_hash

ACCESS_SECONDS = 3600
_IDLE_DAYS = 90
_OVERLAP_SECONDS = 60
"""Two workers of one client may refresh at nearly the same time."""
_MOST_ANSWERS = 8
"""So many of the answers to one refresh token are kept."""
_REFRESH_PREFIX = "refresh.mem_"
"""Like `ACCESS_PREFIX`, it ends as a token begins, so that sync holds back a note with such a secret."""


class Grant(NamedTuple):
    token: str
    """The name of its token."""
    scope: str
    """The scope as the client asked for it. It means nothing here: the token's role and folders count."""


class Secrets(NamedTuple):
    access: str
    refresh: str


class Dead(Exception):
    """The refresh token shows that its grant must end. The message says why."""


class Grants:
    def __init__(self, tokens: Tokens, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = tokens.database, clock

    def open(self, token: str, grant_id: str, client_id: str, scope: str) -> Secrets:
        """Gives the token of this name its first secrets."""
        with self._database.transaction():
            values = (token, secret_hash(grant_id), secret_hash(client_id), scope)
            self._database.run("INSERT INTO grants VALUES (?,?,?,?)", *values)
            return self._issue(token, grant_id, None)

    def with_id(self, grant_id: str) -> Grant | None:
        row = self._database.row("SELECT token, scope FROM grants WHERE id = ?", secret_hash(grant_id))
        return Grant(*row) if row else None

    def find(self, secret: str, client_id: str) -> Grant | None:
        """Finds that client's grant, by an access token or by any refresh token that the grant ever had."""
        row = self._database.row(
            "SELECT token, scope FROM grants WHERE client = ?"
            " AND (id = ? OR token = (SELECT token FROM grant_secrets WHERE access = ?))",
            *map(secret_hash, (client_id, _grant_id(secret), secret)),
        )
        return Grant(*row) if row else None

    def refresh(self, secret: str) -> Secrets | None:
        """New secrets, or None if this is no grant's refresh token. Raises Dead."""
        database, given, now = self._database, secret_hash(secret), self._clock()
        with database.transaction():
            if (grant := self.with_id(_grant_id(secret))) is None:
                return None
            issued = database.value("SELECT issued FROM grant_secrets WHERE refresh = ?", given)
            answered = database.value("SELECT min(issued) FROM grant_secrets WHERE parent = ? AND used", given)
            if issued is None or (answered is not None and now - answered > _OVERLAP_SECONDS):
                raise Dead("a refresh token was used again after it had been replaced")
            if now - issued > _IDLE_DAYS * 86_400:
                raise Dead(f"it was not used for {_IDLE_DAYS} days")
            database.run(
                "DELETE FROM grant_secrets WHERE token = ?1 AND refresh != ?2 AND refresh NOT IN"
                " (SELECT refresh FROM grant_secrets WHERE parent = ?2 ORDER BY used DESC, rowid DESC LIMIT ?3)",
                *(grant.token, given, _MOST_ANSWERS - 1),
            )
            return self._issue(grant.token, _grant_id(secret), given)

    def _issue(self, token: str, grant_id: str, parent: bytes | None) -> Secrets:
        made = Secrets(ACCESS_PREFIX + secrets.token_hex(32), f"{_REFRESH_PREFIX}{secrets.token_hex(32)}.{grant_id}")
        values = (*map(secret_hash, made), token, parent, (now := self._clock()), now + ACCESS_SECONDS)
        self._database.run("INSERT INTO grant_secrets VALUES (?,?,?,?,?,?,0)", *values)
        return made


def _grant_id(secret: str) -> str:
    return secret.rpartition(".")[2] if secret.startswith(_REFRESH_PREFIX) else ""
