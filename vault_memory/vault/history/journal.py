"""Who changed what: entries that are only ever appended, each holding the hash of the one before."""

import hashlib
import json
import random
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from vault_memory.vault.store.database import Database

ORIGIN = bytes(32)
"""What the first entry follows."""
_PAGE = 1000
_LAST_AT = "(file = ?1 OR previous_file = ?1) AND NOT (action = 'erased' AND note IS -number)"
"""Erasing a file that the journal never followed says nothing of the one at its path."""
_RANDOM = random.Random()
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda data: [data.hex()])


def new_change_id() -> str:
    """Makes the id of a change set. It starts with the time, so that new ones go to the end of an index."""
    return f"chg-{time.time_ns() // 10**6:011x}{_RANDOM.getrandbits(32):08x}"


class Writer(NamedTuple):
    """Who really made a change, with their signature if they gave one."""

    agent: str
    key: str | None = None
    signed: bytes | None = None
    signature: bytes | None = None
    source: str | None = None
    """What they asked history to call them."""
    change: str | None = None
    """The id of the change set."""

    @property
    def name(self) -> str:
        return self.source or self.agent


class Entry(NamedTuple):
    number: int
    at: int
    """Unix milliseconds."""
    agent: str
    action: str
    file: str | None = None
    previous_file: str | None = None
    version: int | None = None
    """None for a file that has no history."""
    digest: bytes | None = None
    source: str | None = None
    """What history calls the writer, if not the agent."""
    subject: str | None = None
    """The token, key or webhook, in an entry that is about no file."""
    key: str | None = None
    signed: bytes | None = None
    signature: bytes | None = None
    previous: bytes = ORIGIN
    hash: bytes = b""
    change: str | None = None
    """The id of the change set."""
    note: int | None = None
    """The id of the note. An attachment has a negative one, which only the journal knows."""

    def own_hash(self) -> bytes:
        # Entries from before the last two columns have neither, and keep their hashes.
        covered = self[:-3] if self[-2:] == (None, None) else (*self[:-3], *self[-2:])
        fields = _ENCODER.encode(covered)
        return hashlib.sha256(fields.encode()).digest()


_NUMBERS, _BYTES = ("number", "at", "version", "note"), ("digest", "signed", "signature", "previous", "hash")


def _typed(name: str) -> str:
    """A column that was tampered with may hold anything, and its entry must still be read, so as to be named."""
    kind, wrong = ("integer", "-1") if name in _NUMBERS else ("blob" if name in _BYTES else "text", "x'ff'")
    value = f"CAST({name} AS BLOB)" if kind == "text" else name
    return f"iif(typeof({name}) IN ('{kind}', 'null'), {value}, {wrong})"


def _entry(row: Any) -> Entry:
    values = zip(Entry._fields, row, strict=True)
    return Entry._make(v.decode(errors="replace") if isinstance(v, bytes) and n not in _BYTES else v for n, v in values)


_ENTRY = f"SELECT {', '.join(map(_typed, Entry._fields))} FROM journal"


class Journal:
    """The journal shares history's database, so a change and its entry are one transaction."""

    def __init__(self, database: Database, listeners: list[Callable[[], None]]) -> None:
        self.database = database
        self.listeners = listeners
        """These functions are called at each new entry. They must not wait."""

    @property
    def head(self) -> tuple[int, bytes]:
        """The last entry's number and hash. They are kept apart, so that taking entries off the end shows."""
        number, last = self.database.row("SELECT number, hash FROM journal_head") or (0, ORIGIN)
        return number, last

    def append(
        self,
        by: Writer,
        action: str,
        file: str | None = None,
        *,
        previous_file: str | None = None,
        version: int | None = None,
        digest: bytes | None = None,
        subject: str | None = None,
        note: int | None = None,
    ) -> int:
        """Adds an entry to the chain, and returns its number."""
        with self.database.transaction():
            number, previous = self.head
            what = (action, file, previous_file, version, digest, None if by.source == by.agent else by.source, subject)
            entry = Entry(
                number + 1, int(time.time() * 1000), by.agent, *what, *by[1:4], previous, b"", by.change, note
            )
            entry = entry._replace(hash=entry.own_hash())
            # A row that someone planted past the head must not stop every write.
            self.database.run(f"REPLACE INTO journal VALUES ({','.join('?' * len(entry))})", *entry)
            self.database.run(
                "REPLACE INTO journal_head (rowid, number, hash) VALUES (1,?,?)", entry.number, entry.hash
            )
        for listener in self.listeners:
            listener()
        return entry.number

    def attachment_at(self, file: str) -> int:
        """The id under which the journal follows the attachment at this path. It is a new one if there is none."""
        for last in self.entries(_LAST_AT, file, limit=1, newest_first=True):
            if last.note and last.note < 0 and last.file == file and last.action not in ("trashed", "erased"):
                return last.note
        return self.new_attachment()

    def new_attachment(self) -> int:
        """An id for the attachment that the next entry is about."""
        return -self.head[0] - 1

    def entries(self, condition: str, *values: object, limit: int, newest_first: bool = False) -> list[Entry]:
        sql = f"{_ENTRY} WHERE {condition} ORDER BY number {'DESC' if newest_first else ''} LIMIT ?"
        return [_entry(row) for row in self.database.rows(sql, *values, limit)]

    def every_entry(self) -> Iterator[Entry]:
        """Gives all entries in order. It reads a page at a time, so that writers are not kept waiting."""
        after = float("-inf")
        while page := self.entries("number > ?", after, limit=_PAGE):
            yield from page
            after = page[-1].number
