"""Delivering one webhook's events. It follows the journal from a stored place, so a restart loses none."""

import http.client
import json
import time
from typing import NamedTuple

from vault_memory.errors import InvalidArgument
from vault_memory.model.caller import Caller
from vault_memory.team.webhooks.events import GRACE_MS, event_of
from vault_memory.team.webhooks.posting import post
from vault_memory.vault.access import seen_by
from vault_memory.vault.store.database import Database
from vault_memory.vault.store.worker import Worker
from vault_memory.vault.vault import Vault

_GONE = 410
_AT_ONCE = 100


class Hook(NamedTuple):
    id: str
    url: str
    events: str
    """The names of the events that the receiver wants, with spaces between."""
    secret: str
    agent: str
    token: str | None
    """The token that registered the webhook. The receiver is told only of what that token could see."""
    created: float
    position: int
    """The last journal entry that was looked at."""
    delivered: int = 0
    failed: int = 0
    error: str | None = None
    disabled: bool = False


class Sender:
    """Delivers one webhook's events in a thread of its own, so that a slow receiver holds up no other."""

    def __init__(self, vault: Vault, database: Database, hook: Hook) -> None:
        self._vault, self._database, self._hook, self._position = vault, database, hook, hook.position
        self.worker = Worker(f"webhook {hook.id}", self._step)

    def _step(self) -> float | None:
        hook = self._hook
        rest = self._queue_new_events()
        sql = "SELECT entry, body, tries, due FROM deliveries WHERE hook = ? ORDER BY due, entry LIMIT 1"
        if (delivery := self._database.row(sql, hook.id)) is None:
            return rest
        entry, body, tries, due = delivery
        if (wait := due - time.time()) > 0:
            return wait if rest is None else min(wait, rest)
        status, error = None, None
        try:
            status = post(hook.url, hook.secret, f"msg_{hook.id}_{entry}", body)
            error = None if 200 <= status < 300 else f"The receiver answered {status}."
        except InvalidArgument as refusal:
            error = refusal.message
        except (OSError, http.client.HTTPException) as failure:
            error = f"The receiver was not reached: {failure!r}."
        if not self.worker.stopping.is_set():
            self._note(entry, tries + 1, error, is_gone=status == _GONE)
        return 0

    def _queue_new_events(self) -> float | None:
        """Queues the events of new journal entries. Returns the seconds until there are more, if it knows of any."""
        hook, whole = self._hook, self._vault.history.journal
        if (head := whole.head[0]) == self._position:
            return None
        journal = seen_by(self._vault, Caller(hook.agent, "admin", token=hook.token)).history.journal
        entries = journal.entries("number > ? AND number <= ?", self._position, head, limit=_AT_ONCE)
        position, rest = (entries[-1].number, 0.0) if len(entries) == _AT_ONCE else (head, None)
        for entry in entries:
            if entry.action == "deleted" and 0 <= (age := time.time() * 1000 - entry.at) <= GRACE_MS:
                position, rest = entry.number - 1, (GRACE_MS - age + 1) / 1000
                break
        events = {entry.number: event_of(whole, entry) for entry in entries if entry.number <= position}
        wanted = {number: event for number, event in events.items() if event and event["event"] in hook.events.split()}
        with self._database.transaction():
            if not self.worker.stopping.is_set():
                rows = ((hook.id, number, json.dumps(event), time.time()) for number, event in wanted.items())
                self._database.run_each("REPLACE INTO deliveries VALUES (?,?,?,0,?)", rows)
                self._database.run("UPDATE hooks SET position = ? WHERE id = ?", position, hook.id)
        self._position = position
        return rest

    def _note(self, entry: int, tries: int, error: str | None, *, is_gone: bool) -> None:
        database, hook, waits = self._database, self._hook.id, self._vault.settings.user.webhooks.retry_seconds
        with database.transaction():
            if error and tries <= len(waits) and not is_gone:
                sql = "UPDATE deliveries SET tries = ?, due = ? WHERE hook = ? AND entry = ?"
                database.run(sql, tries, time.time() + waits[tries - 1], hook, entry)
            else:
                count = "failed" if error else "delivered"
                database.run("DELETE FROM deliveries WHERE hook = ? AND (entry = ? OR ?)", hook, entry, is_gone)
                database.run(f"UPDATE hooks SET {count} = {count} + 1 WHERE id = ?", hook)
            database.run("UPDATE hooks SET error = ?, disabled = ? WHERE id = ?", error, is_gone, hook)
        if is_gone:
            self.worker.stopping.set()
