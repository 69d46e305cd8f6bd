"""Reading a Whoosh segment's terms and postings in bulk.

Whoosh's own readers go to the file for every few bytes, which a prefix in a large vault would repeat millions of times.
Its version is pinned for this reason. Both files are in the terms' order, so the terms with one prefix lie together.
"""

from collections.abc import Callable, Iterator
from itertools import compress, groupby
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vault_memory.index.codec import ROW
from vault_memory.index.inversion import PLACE_BYTES, Table
from vault_memory.index.postings import Ints, Mask
from vault_memory.system.files import read_at

Rows = NDArray[np.void]
"""Postings that lie together in the file, and the row after them."""

_FIELD, _LENGTHS = Struct("!H"), Struct("!II")
"""An entry is the lengths of its key and its value, then those. A key is the field's number, then the term."""
_EXTENT = Struct("!qi")
"""The end of a value: where the term's postings are."""
_LONGEST_VALUE = 64
_SLOT = Struct("!Iq")
"""A slot in one of the 256 hash tables: a key's hash, and where its entry is."""
_NO_FIELD = 0xFFFF
_FEW = 8
"""Fewer terms than this are quicker looked up than picked from a range."""
_INITIAL = 2
"""Terms that start with the same so many bytes are picked from one range."""


class TermFiles:
    def __init__(self, reader: Any) -> None:
        terms = reader._terms
        self._dictionary, self._fields = terms._tindex, terms._fieldmap
        self._from_dictionary, self._from_postings = _reading(terms._dbfile), _reading(terms._postfile)

    def starting_with(self, field: str, prefix: str) -> list[str]:
        return [term.decode() for term, _ in self._entries(field, prefix.encode(), prefix.encode())]

    def held_by(self, documents: Mask, field: str, prefix: str) -> list[str]:
        """As `starting_with`, of the terms that one of these documents has."""
        if not (entries := list(self._entries(field, prefix.encode(), prefix.encode()))):
            return []
        rows, counts = self._rows_of(entries)
        held = np.logical_or.reduceat(documents[rows["document"][:-1]], counts.cumsum() - counts)
        return [term.decode() for term, _ in compress(entries, held.tolist())]

    def rows(self, field: str, terms: list[bytes]) -> list[bytes]:
        """The `Rows` of these sorted terms, as bytes. Of many terms, those of neighbours are read in one piece."""
        extents: list[list[int]] = []
        for value in filter(None, self._look_up(field, terms)):
            offset, size = _EXTENT.unpack(value[-_EXTENT.size :])
            if extents and len(terms) >= _FEW and sum(extents[-1]) == offset:
                extents[-1][1] += size
            else:
                extents.append([offset, size])
        return [self._read(offset, size + ROW.itemsize) for offset, size in extents]

    def places(self, start: int, end: int) -> bytes:
        """Reads the places from the start to the end."""
        return self._read(start * PLACE_BYTES, (end - start) * PLACE_BYTES)

    def table(self, field: str) -> Table:
        """Every posting of the field."""
        entries = list(self._entries(field, b"", b""))
        if not entries:
            return Table([], *np.empty((3, 0), np.int64))
        rows, counts = self._rows_of(entries)
        starts, codes = rows["start"].astype(np.int64), np.arange(len(entries)).repeat(counts)
        places = np.frombuffer(self.places(int(starts[0]), int(starts[-1])), np.int64)
        return Table([term.decode() for term, _ in entries], codes, np.diff(starts), places)

    def _rows_of(self, entries: list[tuple[bytes, bytes]]) -> tuple[Rows, Ints]:
        """The postings of neighbouring entries of the dictionary, and how many each has."""
        extents = np.frombuffer(b"".join(value[-_EXTENT.size :] for _, value in entries), ">i8, >i4")
        data = self._read(int(extents["f0"][0]), int(extents["f1"].sum()) + ROW.itemsize)
        return np.frombuffer(data, ROW), extents["f1"] // ROW.itemsize

    def _read(self, offset: int, size: int) -> bytes:
        if size <= 0 or len(data := self._from_postings(offset, size)) != size:
            raise ValueError("No postings are where the term says")
        return data

    def _look_up(self, field: str, terms: list[bytes]) -> list[bytes | None]:
        """The dictionary's value for each of these sorted terms, or None for one that it lacks."""
        if len(terms) < _FEW:
            return [self._value(self._key(field, term)) for term in terms]
        if terms[0][:_INITIAL] != terms[-1][:_INITIAL]:
            alike = groupby(terms, lambda term: term[:_INITIAL])
            return [value for _, some in alike for value in self._look_up(field, list(some))]
        entries = dict(self._entries(field, terms[0], terms[-1]))
        return [entries.get(term) for term in terms]

    def _value(self, key: bytes) -> bytes | None:
        """It reads several slots of the hash table at once, so that an absent term costs one read and another two."""
        dictionary, code = self._dictionary, self._dictionary.hashfn(key)
        start, slots = dictionary.tables[code & 255]
        at, left = (code >> 8) % max(slots, 1), slots
        while left:
            count = min(_FEW, slots - at, left)
            for own, place in _SLOT.iter_unpack(self._from_dictionary(start + at * _SLOT.size, count * _SLOT.size)):
                if not place:
                    return None
                if own == code:
                    entry = self._from_dictionary(place, (middle := _LENGTHS.size + len(key)) + _LONGEST_VALUE)
                    key_length, value_length = _LENGTHS.unpack_from(entry)
                    if entry[_LENGTHS.size : _LENGTHS.size + key_length] == key:
                        return bytes(entry[middle : middle + value_length])
            at, left = (at + count) % slots, left - count
        return None

    def _key(self, field: str, term: bytes) -> bytes:
        return _FIELD.pack(self._fields.get(field, _NO_FIELD)) + term

    def _entries(self, field: str, first: bytes, last: bytes) -> Iterator[tuple[bytes, bytes]]:
        """Each term with its value, from `first` to the last that starts with `last`."""
        # No UTF-8 holds the byte 255.
        dictionary, edges = self._dictionary, (self._key(field, first), self._key(field, last + b"\xff"))
        start, end = (dictionary.closest_key_pos(edge) or dictionary.endofdata for edge in edges)
        data, at = self._from_dictionary(start, end - start), 0
        while at < end - start:
            key_length, value_length = _LENGTHS.unpack_from(data, at)
            middle = (term := at + _LENGTHS.size) + key_length
            yield data[term + _FIELD.size : middle], data[middle : (at := middle + value_length)]


def _reading(part: Any) -> Callable[[int, int], bytes]:
    """Gives the bytes at an offset in one part of a segment's file, without Whoosh's three layers of wrappers."""
    file, top, length = part.file._file, part.file._offset, part.file._length

    def read(offset: int, size: int) -> bytes:
        return read_at(file, top + offset, max(0, min(size, length - offset)))

    return read
