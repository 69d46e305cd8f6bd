"""How Whoosh stores our postings: a codec that writes a segment's worth at once, as arrays.

Whoosh's own codec spends more time on each posting than it takes to parse the words. This one keeps its dictionary of
terms and its columns. In the file of postings, each field has a row for each posting, by term, and then their places.
"""

import warnings
import zlib
from itertools import chain
from typing import Any

import numpy as np

from vault_memory.index.inversion import PLACE_BYTES, Table
from vault_memory.index.postings import Ints, frequencies_of, run_starts

with warnings.catch_warnings():
    # Its source draws warnings from today's compiler.
    warnings.simplefilter("ignore")
    from whoosh.codec.whoosh3 import W3Codec, W3FieldWriter
    from whoosh.filedb.filetables import HashWriter, OrderedHashWriter
    from whoosh.matching import ListMatcher
    from whoosh.util.numlists import GrowableArray

ROW = np.dtype([("document", "<u4"), ("start", "<u4"), ("in_text", "<f4"), ("in_rest", "<f4")])
"""`start` is where the posting's places are, counted in places from the top of the file. They end where those of the
next row start, so a field has one more row than postings.
"""
_TERM_INFO = np.dtype(
    [
        *[("is_inlined", "u1"), ("weight", ">f4"), ("documents", ">u4"), ("lengths", ">u2"), ("most_weight", ">f4")],
        *[("first_document", ">u4"), ("last_document", ">u4"), ("offset", ">i8"), ("size", ">i4")],
    ]
)
"""A term's entry in the dictionary, as Whoosh's `W3TermInfo` packs it."""
_SLOT = np.dtype([("hash", ">u4"), ("position", ">i8")])
_CRC32, _HASH_TABLES = 1, 256
_TERMS_AT_ONCE = 30_000
"""No other thread runs while entries of the dictionary are joined."""


class _Dictionary(OrderedHashWriter):  # type: ignore[misc]
    def __init__(self, file: Any) -> None:
        HashWriter.__init__(self, file, hashtype=_CRC32)
        self.index, self._hashes = GrowableArray("q"), list[int]()

    def add_sorted(self, keys: list[bytes], values: "np.ndarray[Any, Any]") -> None:
        """As `add` for each key and its value."""
        lengths = np.full((len(keys), 2), values.itemsize, ">i4")
        lengths[:, 0] = list(map(len, keys))
        sizes = lengths.sum(axis=1) + 2 * lengths.itemsize
        positions = (self.tell() + sizes.cumsum() - sizes).tolist()
        entries = zip(lengths.view("V8")[:, 0].tolist(), keys, values.view(f"V{values.itemsize}").tolist(), strict=True)
        self.dbfile.write(b"".join(chain.from_iterable(entries)))
        self.index.array.extend(positions)
        self._hashes += map(zlib.crc32, keys)

    def _write_hashes(self) -> None:
        """The same tables as Whoosh's, in which a key has the first free slot from the one that its hash names."""
        hashes = np.array(self._hashes, np.int64)
        sizes = 2 * np.bincount(tables := hashes % _HASH_TABLES, minlength=_HASH_TABLES)
        tops, slots = sizes.cumsum() - sizes, np.zeros(2 * len(hashes), _SLOT)
        waiting, tried = np.arange(len(hashes)), hashes // _HASH_TABLES
        positions = np.array(self.index.array, np.int64)
        while len(waiting):
            wanted = tops[own := tables[waiting]] + tried[waiting] % sizes[own]
            # Of several keys that want one free slot, one gets it.
            free = slots["position"][wanted] == 0
            slots["position"][wanted[free]] = positions[waiting[free]]
            placed = slots["position"][wanted] == positions[waiting]
            slots["hash"][wanted[placed]] = hashes[waiting[placed]]
            waiting, tried = waiting[~placed], tried + 1
        self.directory += zip((self.tell() + tops * _SLOT.itemsize).tolist(), sizes.tolist(), strict=True)
        self.dbfile.write(slots.tobytes())


class FieldWriter(W3FieldWriter):  # type: ignore[misc]
    def __init__(self, codec: "Codec", storage: Any, segment: Any) -> None:
        self._codec, self._storage, self._segment, self.is_closed = codec, storage, segment, False
        self._tindex = _Dictionary(self._create_file(codec.TERMS_EXT))
        self._fieldmap: dict[str, int] = self._tindex.extras.setdefault("fieldmap", {})
        self._postfile = self._create_file(codec.POSTS_EXT)

    def add_table(self, field: str, table: Table, notes: Ints) -> None:
        """`table` is in order, and `notes` has the note of each of the segment's documents, also in order."""
        number = self._fieldmap.setdefault(field, len(self._fieldmap)).to_bytes(2)
        if not len(table.codes):
            return
        rows, top, starts = np.zeros(len(table.codes) + 1, ROW), self._postfile.tell(), table.starts
        rows["start"] = np.append(starts, len(table.places)) + (top + rows.nbytes) // PLACE_BYTES
        rows["document"][:-1] = notes.searchsorted(table.notes)
        rows["in_text"][:-1], rows["in_rest"][:-1] = frequencies_of(table.places, starts)
        self._postfile.write(rows.data)
        self._postfile.write(table.places.data)

        firsts = run_starts(table.codes)
        infos, counts = np.zeros(len(firsts), _TERM_INFO), np.diff(firsts, append=len(table.codes))
        infos["weight"], infos["documents"], infos["most_weight"] = counts, counts, 1
        infos["first_document"], infos["last_document"] = rows["document"][[firsts, firsts + counts - 1]]
        infos["offset"], infos["size"] = top + firsts * ROW.itemsize, counts * ROW.itemsize
        for at in range(0, len(firsts), _TERMS_AT_ONCE):
            some = slice(at, at + _TERMS_AT_ONCE)
            keys = [number + table.terms[code].encode() for code in table.codes[firsts[some]].tolist()]
            self._tindex.add_sorted(keys, infos[some])


class Codec(W3Codec):  # type: ignore[misc]
    def field_writer(self, storage: Any, segment: Any) -> FieldWriter:
        return FieldWriter(self, storage, segment)

    def postings_reader(self, dbfile: Any, terminfo: Any, format_: Any, term: Any = None, scorer: Any = None) -> Any:
        """Reads a term's documents for Whoosh's own queries."""
        rows = dbfile.get(terminfo.extent()[0], terminfo.doc_frequency() * ROW.itemsize)
        documents = np.frombuffer(rows, ROW)["document"].tolist()
        return ListMatcher(documents, format=format_, scorer=scorer, term=term, terminfo=terminfo)
