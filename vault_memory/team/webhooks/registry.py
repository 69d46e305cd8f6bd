"""A vault's webhooks. They are kept in the data folder, since their secrets must not travel with the notes."""

import base64
import secrets
import time
from collections.abc import Sequence

from vault_memory.errors import NotFound, TooLarge
from vault_memory.model.caller import Caller
from vault_memory.team.webhooks.sending import Hook, Sender
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.store.database import Database
from vault_memory.vault.vault import Vault

_FILE = "webhooks.sqlite"
_MOST = 50
_FORMATS = (
    """
    CREATE TABLE hooks (
        id TEXT PRIMARY KEY, url TEXT NOT NULL, events TEXT NOT NULL, secret TEXT NOT NULL, agent TEXT NOT NULL,
        token TEXT, created REAL NOT NULL, position INTEGER NOT NULL, delivered INTEGER NOT NULL,
        failed INTEGER NOT NULL, error TEXT, disabled INTEGER NOT NULL);
    CREATE TABLE deliveries (
        hook TEXT NOT NULL, entry INTEGER NOT NULL, body TEXT NOT NULL, tries INTEGER NOT NULL, due REAL NOT NULL,
        PRIMARY KEY (hook, entry));
    CREATE INDEX deliveries_by_time ON deliveries (hook, due, entry)
    """,
)


class Webhooks:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._journal = vault, vault.history.journal
        self._database = Database.precious(vault.checkout.data / _FILE, _FORMATS)
        self._senders: dict[str, Sender] = {}
        self._journal.listeners.append(self._wake)
        vault.before_closing.append(self._close)
        for hook, _ in self.all():
            if not hook.disabled:
                self._start(hook)

    def all(self) -> list[tuple[Hook, int]]:
        """Returns each webhook with the number of its events that wait."""
        sql = "SELECT *, (SELECT count(*) FROM deliveries WHERE hook = id) FROM hooks ORDER BY created"
        return [(Hook(*row[:-1]), row[-1]) for row in self._database.rows(sql)]

    def register(self, caller: Caller, url: str, events: Sequence[str]) -> Hook:
        if len(self.all()) >= _MOST:
            raise TooLarge(f"There are {_MOST} webhooks already. Delete one first.")
        name, secret = f"wh_{secrets.token_hex(8)}", f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        hook = Hook(name, url, " ".join(events), secret, caller.agent, caller.token, time.time(), self._journal.head[0])
        self._database.run(f"INSERT INTO hooks VALUES ({','.join('?' * len(hook))})", *hook)
        self._journal.append(Writer(caller.source), "webhook.registered", subject=name)
        self._start(hook)
        return hook

    def delete(self, caller: Caller, name: str) -> None:
        if sender := self._senders.pop(name, None):
            sender.worker.stop(0)
        with self._database.transaction():
            if not self._database.row("DELETE FROM hooks WHERE id = ? RETURNING 1", name):
                raise NotFound(f"There is no webhook {name}. List them, and give an id.")
            self._database.run("DELETE FROM deliveries WHERE hook = ?", name)
        self._journal.append(Writer(caller.source), "webhook.deleted", subject=name)

    def _start(self, hook: Hook) -> None:
        sender = self._senders[hook.id] = Sender(self._vault, self._database, hook)
        sender.worker.start()

    def _wake(self) -> None:
        for sender in list(self._senders.values()):
            sender.worker.wake()

    def _close(self) -> None:
        """Stops the senders. A delivery under way is not waited for, and is made again at the next start."""
        for wait in (0, 0.5):
            for sender in list(self._senders.values()):
                sender.worker.stop(wait)
        self._database.close()


def webhooks_of(vault: Vault) -> Webhooks:
    return vault.kept(Webhooks, lambda: Webhooks(vault.whole))


def end_webhooks_of(vault: Vault, caller: Caller, token: str) -> list[Hook]:
    """Deletes the webhooks that this token registered, and returns them."""
    if not (vault.checkout.data / _FILE).exists():
        return []
    hooks = [hook for hook, _ in webhooks_of(vault).all() if hook.token == token]
    for hook in hooks:
        webhooks_of(vault).delete(caller, hook.id)
    return hooks


def resume_webhooks(vault: Vault) -> None:
    """Starts the senders of the stored webhooks. The owner calls this when it starts."""
    if (vault.checkout.data / _FILE).exists():
        webhooks_of(vault)
