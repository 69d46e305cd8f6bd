"""One vault's feedback logs and retrieval counts, and the moves of the notes that they name by path."""

import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vault_memory.memory.utility.entries import LogEntry
from vault_memory.memory.utility.ledger import Ledger
from vault_memory.memory.utility.logs import Logs
from vault_memory.memory.utility.retrievals import Retrievals
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.model.times import iso, parse_time
from vault_memory.vault.history.history import History
from vault_memory.vault.vault import Vault


class Books:
    def __init__(self, vault: Vault) -> None:
        self.lock = threading.RLock()
        self.logs = Logs(vault.root, vault.checkout.id)
        self.retrievals = Retrievals(vault.checkout.data)
        self._history: History = vault.history
        self._sequence = 0
        self._moves: list[LogEntry] = []
        self._unlogged: dict[LogEntry, None] = {}
        self._followed: object = None
        self._last = 0.0

    def ledger(self) -> Ledger:
        """Returns the ledger as of now. A note's move counts at once, and is logged with the next vote or outcome."""
        ledger = self.logs.ledger()
        if ledger.names_paths:
            self._follow_moves(ledger)
        return ledger

    def _follow_moves(self, ledger: Ledger) -> None:
        if (last := self._history.last_sequence) != self._sequence:
            for one in self._history.changes_after(self._sequence):
                if one.previous_file and one.sequence <= last:
                    old, to = NotePath(one.previous_file).wire, ((NotePath(one.file).wire, 0),)
                    self._moves.append(LogEntry(parse_time(iso(one.at)), "move", "move", task=old, records=to))
            self._sequence = last
        if self._followed == (ledger, len(ledger.entries), len(self._moves)):
            return
        for move in self._moves:
            if ledger.first_named(move.task) <= move.at and move not in ledger.entries:
                ledger.add([move])
                self._unlogged[move] = None
        self._followed = (ledger, len(ledger.entries), len(self._moves))

    def new_entry(self, event: str, verdict: str = "", task: str = "", *, after: float = 0) -> LogEntry:
        """Makes an entry that is always later than this checkout's last, since the later verdict stands."""
        self._last = parse_time(iso(max(time.time(), self._last + 0.001, after + 0.001)))
        return LogEntry(self._last, secrets.token_hex(6), event, verdict, task)

    def publish(self, entry: LogEntry, records: Sequence[str] = (), *, private: bool) -> None:
        """Logs an entry, with the retrievals of these records that no line holds yet."""
        self.ledger()
        for move in list(self._unlogged):
            self.logs.append(move, private=is_private(move.task) or is_private(move.records[0][0]))
            del self._unlogged[move]
        counts = {record: self.retrievals.unpublished[record] for record in sorted(records)}
        self.logs.append(entry._replace(records=tuple(counts.items())), private=private)
        self.retrievals.published(counts)


@contextmanager
def books_of(vault: Vault) -> Iterator[Books]:
    """Gives the vault's books to this thread alone, until the block ends."""
    with (books := vault.kept(Books, lambda: Books(vault.whole))).lock:
        yield books
