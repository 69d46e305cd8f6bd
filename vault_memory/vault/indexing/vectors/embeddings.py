"""One model's vectors: by the text embedded, so that nothing is embedded twice, and by note, as Chroma has them."""

import hashlib
import json
import logging
import shutil
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vault_memory.index.cache import Cache
from vault_memory.index.condensing import principal_axes
from vault_memory.index.embedder import Vectors
from vault_memory.index.postings import Mask
from vault_memory.index.ranking import NoteVectors
from vault_memory.index.vectors import VectorIndex
from vault_memory.vault.indexing.vectors.chroma_collections import Collections
from vault_memory.vault.store.database import Database

if TYPE_CHECKING:
    from vault_memory.vault.indexing.vectors.remote_vectors import RemoteVectors

log = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE texts (digest BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE notes (
    note INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, passages INTEGER NOT NULL, digests BLOB NOT NULL,
    vectors BLOB NOT NULL)
"""
_DIGEST_BYTES = 16
_SAMPLES = 20
_RECENT_BYTES = 4 * 2**20
_STAMPS = "CREATE INDEX IF NOT EXISTS stamps ON notes (stamp, passages)"
"""With it, opening a store reads no vectors. It is no part of the format, so that none has to be embedded again."""
_FEWEST_TO_FIT, _MOST_TO_FIT = 2000, 8000
_REORDERED = 80


class Embedded(NamedTuple):
    stamp: int
    digests: list[bytes]
    vectors: Vectors


def text_digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:_DIGEST_BYTES]


def sample_to_fit(notes: list[int]) -> list[int]:
    """Notes from all over the list, and enough for `Embeddings.axes_of` even if each has a single passage."""
    return notes[:: max(1, len(notes) // _FEWEST_TO_FIT)]


def _room_for(note: NoteVectors) -> int:
    """A few very long notes stay whatever their size. Most searches meet them, and would read each anew."""
    return min(note.passages.nbytes + 2000, _RECENT_BYTES // 8)


class Embeddings:
    """Chroma is either in this process, as `index`, or on a server, as `remote`. The other is None."""

    def __init__(self, home: Path, identity: str, collections: Collections | None, *, distrust: bool = False) -> None:
        """Other models' folders under `home` are removed. `distrust` rebuilds Chroma whatever its state."""
        folder = home / identity
        for other in home.glob("*"):
            if other != folder:
                shutil.rmtree(other, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        self._database = Database.cache(folder / "embeddings.sqlite", _SCHEMA, 1)
        if distrust and not self._database.is_sound():
            self._database.start_afresh()
        self._database.run(_STAMPS)
        self._chroma = folder / "chroma"
        self._recent: Cache[NoteVectors] = Cache(_RECENT_BYTES, _room_for)
        self._writing, self._writing_mark = threading.Condition(), folder / "writing"
        self._in_hand: set[int] = set()
        """The notes that are being written. A long one takes many seconds, in which others may be written too."""
        self._is_torn = False
        self.index = None if collections else self._open_index(folder, distrust=distrust)
        self.stamps: dict[int, int] = dict(self._database.rows("SELECT note, stamp FROM notes"))
        self.remote: RemoteVectors | None = None
        if collections:
            # Its HTTP client is slow to import, and most vaults have no server.
            from vault_memory.vault.indexing.vectors import remote_vectors

            shutil.rmtree(self._chroma, ignore_errors=True)
            self.remote = remote_vectors.RemoteVectors(self, collections, identity, fresh=distrust)

    def _open_index(self, folder: Path, *, distrust: bool) -> VectorIndex:
        # A damaged store can hang or crash the process that opens it. The mark stops it doing so twice.
        opening = folder / "opening"
        distrust |= opening.exists() or self._writing_mark.exists()
        opening.touch()
        index = None if distrust else self._open_if_sound(self._chroma)
        if index is None:
            self._database.run("DELETE FROM notes")
        index = index or VectorIndex(self._chroma, fresh=True)
        self._writing_mark.unlink(missing_ok=True)
        opening.unlink()
        return index

    def _open_if_sound(self, folder: Path) -> VectorIndex | None:
        index = None
        try:
            index = VectorIndex(folder, fresh=False)
            notes = sorted(self._database.column("SELECT note FROM notes WHERE passages"))
            sample = self.of_notes(notes[:: max(1, len(notes) // _SAMPLES)] + notes[-1:])
            if index.count() == self._database.value("SELECT total(passages) FROM notes") and index.holds(sample):
                return index
        # Chroma's core reports a panic as a BaseException.
        except BaseException as error:
            log.warning("Chroma's store is damaged: %r", error)
        if index:
            index.close()
        return None

    def axes_of(self, notes: Collection[int]) -> Vectors | None:
        """The axes to condense a vault's vectors to, from a sample of its notes. None if that has too few passages."""
        each = max(1, _MOST_TO_FIT // max(1, len(notes)))
        held = (vectors for note in notes for vectors in self.of_notes([note]).values())
        rows = [vectors[:: -(-len(vectors) // each)].copy() for vectors in held]
        return principal_axes(np.concatenate(rows)) if sum(map(len, rows)) >= _FEWEST_TO_FIT else None

    def condense(self, axes: Vectors) -> None:
        """Starts an empty store, which is to be filled from the kept texts. The caller holds the view lock."""
        with self._alone():
            self._writing_mark.touch()
            if self.index:
                self.index.close()
            self._database.run("DELETE FROM notes")
            self.stamps.clear()
            self.index = VectorIndex(self._chroma, fresh=True, axes=axes)
            self._writing_mark.unlink()

    def nearest(self, vector: Vectors, passages: int, admitted: Mask) -> tuple[list[int], bool]:
        """The admitted notes among the owners of the nearest passages, nearest first, and whether there are no others.

        A condensed store is asked for twice as many, of which the first are put in order by their whole vectors.
        """
        assert self.index
        passages *= 1 + self.index.is_condensed
        found = self.index.nearest(vector, passages)
        notes = [note for note in dict.fromkeys(found) if note < len(admitted) and admitted[note]]
        if self.index.is_condensed:
            whole = self.recent(notes[:_REORDERED])
            notes[:_REORDERED] = sorted(whole, key=lambda note: -float(whole[note].passages.dot(vector).max()))
        return notes, len(found) < passages

    def of_texts(self, digests: Iterable[bytes]) -> dict[bytes, Vectors]:
        found = ((d, self._database.value("SELECT vector FROM texts WHERE digest = ?", d)) for d in digests)
        return {digest: np.frombuffer(vector, np.float32) for digest, vector in found if vector}

    def keep_texts(self, vectors: Mapping[bytes, Vectors]) -> None:
        with self._database.transaction():
            self._database.run_each("REPLACE INTO texts VALUES (?, ?)", ((d, v.tobytes()) for d, v in vectors.items()))

    def of_notes(self, notes: Collection[int]) -> dict[int, Vectors]:
        """The vectors of those of the notes that have any, with a row for each passage."""
        rows = self._database.rows(
            "SELECT note, passages, vectors FROM notes JOIN json_each(?) ON note = value WHERE passages",
            json.dumps(list(notes)),
        )
        return {note: np.frombuffer(vectors, np.float32).reshape(count, -1) for note, count, vectors in rows}

    def recent(self, notes: Collection[int]) -> dict[int, NoteVectors]:
        """As `of_notes`, kept in memory for the next search. The caller holds the view lock."""
        stamps = {note: stamp for note in notes if (stamp := self.stamps.get(note))}
        known = {note: self._recent.peek((note, stamp)) for note, stamp in stamps.items()}
        for note, vectors in self.of_notes([note for note, found in known.items() if found is None]).items():
            known[note] = self._recent.put((note, stamps[note]), NoteVectors(vectors))
        return {note: found for note, found in known.items() if found is not None}

    def mirror(self, notes: Mapping[int, Embedded]) -> None:
        """Chroma is sent only what differs from this store, so a crash between the two has it filled afresh.

        A server gets them later, and is compared with this store at each start.
        """
        with self._holding(notes):
            if self.index:
                self.index.replace({note: e.vectors for note, e in notes.items()}, self.of_notes(notes))
            with self._database.transaction():
                for note, (stamp, digests, vectors) in notes.items():
                    if stamp:
                        values = (note, stamp, len(vectors), b"".join(digests), vectors.tobytes())
                        self._database.run("REPLACE INTO notes VALUES (?,?,?,?,?)", *values)
                        self.stamps[note] = stamp
                    else:
                        self._database.run("DELETE FROM notes WHERE note = ?", note)
                        self.stamps.pop(note, None)
            if self.remote:
                self.remote.changed(notes)

    @contextmanager
    def _holding(self, notes: Collection[int]) -> Iterator[None]:
        """The mark is there until every write has ended, and for good if one failed."""
        with self._writing:
            self._writing.wait_for(lambda: self._in_hand.isdisjoint(notes))
            if self.index:
                self._writing_mark.touch()
            self._in_hand.update(notes)
        is_done = False
        try:
            yield
            is_done = True
        finally:
            with self._writing:
                self._in_hand.difference_update(notes)
                self._writing.notify_all()
                self._is_torn |= not is_done
                if not (self._in_hand or self._is_torn):
                    self._writing_mark.unlink(missing_ok=True)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._writing:
            self._writing.wait_for(lambda: not self._in_hand)
            yield

    def drop_unused(self, *, beyond: int) -> None:
        """Forgets the texts that no note holds, if there are more than `beyond`."""
        with self._alone(), self._database.transaction():
            spare = self._database.value("SELECT (SELECT count(*) FROM texts) - total(passages) FROM notes")
            if beyond and spare <= beyond:
                return
            used = b"".join(self._database.column("SELECT digests FROM notes"))
            unused = set(self._database.column("SELECT digest FROM texts"))
            unused.difference_update(used[at : at + _DIGEST_BYTES] for at in range(0, len(used), _DIGEST_BYTES))
            self._database.run_each("DELETE FROM texts WHERE digest = ?", ((digest,) for digest in unused))
        self._database.scrub()

    def close(self) -> None:
        with self._alone():
            if chroma := self.index or self.remote:
                chroma.close()
            self._database.close()
