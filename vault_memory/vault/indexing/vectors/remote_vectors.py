"""Keeping a collection on a Chroma server equal to the kept embeddings, whatever happens to the server.

A record's id is its note's number and a hash of its vector. So the ids alone show what the server lacks or should not
have, and a write can be repeated, or arrive late, without harm.
"""

import hashlib
import logging
import re
import threading
import time
from collections import deque
from collections.abc import Collection, Iterable
from itertools import count, islice
from typing import Protocol

from vault_memory.errors import Unavailable
from vault_memory.index import chroma_server
from vault_memory.index.chroma_server import MOST_RECORDS, ChromaServer
from vault_memory.index.embedder import Vectors
from vault_memory.index.vectors import Proposal
from vault_memory.vault.indexing.vectors.chroma_collections import Collections
from vault_memory.vault.store.worker import Worker

log = logging.getLogger(__name__)

_ID = re.compile(r"([0-9]{1,9}):[0-9a-f]{16}")
_NOTES_AT_ONCE = 64
_FEW_UNSENT = 100
"""Up to this many notes that the server has yet to get, a search makes up for them."""
_CHECK_SECONDS = 10.0
_FIRST_RETRY, _LAST_RETRY = 2.0, 60.0


def _records(note: int, vectors: Iterable[Vectors]) -> dict[str, Vectors]:
    return {f"{note}:{hashlib.sha256(vector.tobytes()).hexdigest()[:16]}": vector for vector in vectors}


class KeptVectors(Protocol):
    """The embeddings that the server's collection is to equal."""

    stamps: dict[int, int]

    def of_notes(self, notes: Collection[int]) -> dict[int, Vectors]: ...


class RemoteVectors:
    """Its own thread makes every write, so that no edit and no embedding waits for the network."""

    def __init__(self, store: KeptVectors, collections: Collections, identity: str, *, fresh: bool) -> None:
        """`fresh` discards what the server has."""
        self._store, self._fresh = store, fresh
        self._prefix, self._name = collections.prefix, collections.prefix + identity
        self._lock = threading.Lock()
        self._tickets = count()
        self._unsent: dict[int, int] = {}
        """The notes to send, each with a ticket, which shows a note that changed again while it was being sent."""
        self._held: dict[int, tuple[str, ...]] = {}
        """The ids that the server has, by note."""
        self._latest: deque[str] = deque(maxlen=MOST_RECORDS)
        self._collection: chroma_server.Collection | None = None
        """None until the server has been compared with the store, and again after any failure."""
        self._check_at, self._retry = 0.0, _FIRST_RETRY
        self._server: ChromaServer | None = None
        self._worker = Worker("chroma server", self._step)
        self.failure: str | None = None
        """Why the server cannot be searched."""
        try:
            self._server = ChromaServer(collections.settings)
        except Unavailable as error:
            self.failure = error.message
        self._worker.start()

    @property
    def pending(self) -> int:
        return len(self._unsent)

    @property
    def building(self) -> bool:
        return self._collection is None or len(self._unsent) > _FEW_UNSENT

    def changed(self, notes: Iterable[int]) -> None:
        """Call it once the store has the change."""
        with self._lock:
            for note in notes:
                self._unsent.pop(note, None)
                self._unsent[note] = next(self._tickets)
        if self._collection:
            self._worker.wake()

    def propose(self, vector: Vectors) -> Proposal | None:
        """None before the first contact. After one failure it raises `Unavailable` unasked, until the server is back.

        It waits for the network, so the caller must not hold the view lock.
        """
        with self._lock:
            collection, failure, unsent = self._collection, self.failure, [*islice(reversed(self._unsent), _FEW_UNSENT)]
        if failure:
            raise Unavailable(failure)
        if collection is None:
            return None
        try:
            ids = collection.nearest(vector)
        except Unavailable as error:
            if self._fail(collection, error.message):
                self._worker.wake()
            raise
        notes = dict.fromkeys(int(found[1]) for name in ids if (found := _ID.fullmatch(name)))
        return Proposal(list(notes), len(ids) < MOST_RECORDS, unsent)

    def close(self) -> None:
        self._worker.stopping.set()
        if self._server:
            self._server.close()
        self._worker.stop()

    def _fail(self, collection: chroma_server.Collection | None, message: str) -> bool:
        """False for the late news of a connection that was given up already."""
        with self._lock:
            if collection is not self._collection or self._worker.stopping.is_set():
                return False
            if message != self.failure:
                log.warning("%s", message)
            self._collection, self.failure = None, message
            return True

    def _step(self) -> float | None:
        if self._server is None:
            return None
        collection, answered = self._collection, False
        try:
            if collection is None:
                found = self._open(self._server)
                answered = True
                self._connect(found)
            elif self._unsent:
                self._send(collection)
            elif (rest := self._check_at - time.monotonic()) > 0:
                return rest
            elif not self._agrees(collection):
                self._compare(collection)
        except Exception as error:
            is_known = isinstance(error, Unavailable)
            if not is_known:
                log.exception("The vector index failed")
            self._fail(collection, str(error) if is_known else f"The vector index failed ({error!r})")
            # Asking whether it is back costs next to nothing. Comparing it all, only to be refused again, does not.
            self._retry = min(2 * self._retry, _LAST_RETRY) if answered else _FIRST_RETRY
            return self._retry
        self._retry = _FIRST_RETRY
        return 0

    def _open(self, server: ChromaServer) -> chroma_server.Collection:
        server.drop_collections(self._prefix, keep=None if self._fresh else self._name)
        self._fresh = False
        return server.collection(self._name)

    def _connect(self, collection: chroma_server.Collection) -> None:
        """A server counts as back only once it takes a write and answers a query as quickly as a search needs."""
        self._compare(collection)
        self._send(collection)
        for vectors in self._store.of_notes(list(islice(self._held, 1))).values():
            collection.nearest(vectors[0])
        with self._lock:
            self._collection, self.failure = collection, None

    def _agrees(self, collection: chroma_server.Collection) -> bool:
        """A server that went back to an older state between two looks has another count, or lacks the last writes."""
        self._check_at = time.monotonic() + _CHECK_SECONDS
        latest = set(filter(self._holds, self._latest))
        return collection.count() == self._total() and collection.among(list(latest)) == latest

    def _compare(self, collection: chroma_server.Collection) -> None:
        """Learns what the server has, removes what is unknown here, and queues every note of which it lacks a part."""
        total, notes = collection.count(), list(self._held.keys() | dict(self._store.stamps).keys())
        for start in range(0, len(notes), _NOTES_AT_ONCE):
            wanted = self._wanted(notes[start : start + _NOTES_AT_ONCE])
            known = {note: {*records, *self._held.get(note, ())} for note, records in wanted.items()}
            present = collection.among([name for names in known.values() for name in names]) if total else set()
            for note, names in known.items():
                self._hold(note, names & present)
            self.changed(note for note, names in known.items() if names & present != wanted[note].keys())
        unknown = (name for name in collection.ids() if not self._holds(name))
        collection.remove(list(islice(unknown, max(0, total - self._total()))))
        self._latest.extend(collection.ids(start=max(0, self._total() - MOST_RECORDS)))
        self._check_at = time.monotonic() + _CHECK_SECONDS

    def _total(self) -> int:
        return sum(map(len, self._held.values()))

    def _holds(self, name: str) -> bool:
        return bool((found := _ID.fullmatch(name)) and name in self._held.get(int(found[1]), ()))

    def _hold(self, note: int, names: Collection[str]) -> None:
        if names:
            self._held[note] = tuple(names)
        else:
            self._held.pop(note, None)

    def _wanted(self, notes: Collection[int]) -> dict[int, dict[str, Vectors]]:
        vectors = self._store.of_notes(notes)
        return {note: _records(note, vectors.get(note, ())) for note in notes}

    def _send(self, collection: chroma_server.Collection) -> None:
        with self._lock:
            tickets = dict(islice(self._unsent.items(), _NOTES_AT_ONCE))
        wanted = self._wanted(tickets)
        records = {name: vector for one in wanted.values() for name, vector in one.items()}
        held = {name for note in tickets for name in self._held.get(note, ())}
        collection.add(added := {name: vector for name, vector in records.items() if name not in held})
        collection.remove(list(held.difference(records)))
        self._latest.extend(added)
        with self._lock:
            for note, ticket in tickets.items():
                self._hold(note, wanted[note])
                if self._unsent[note] == ticket:
                    del self._unsent[note]
