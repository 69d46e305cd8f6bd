"""The Whoosh index on disk: segments of postings, read a term at a time."""

import shutil
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from secrets import token_hex
from typing import Any

import numpy as np

from vault_memory.index.postings import NOTE_SHIFT, Analysed, Ints
from vault_memory.index.term_files import TermFiles

with warnings.catch_warnings():
    # Its source draws warnings from today's compiler.
    warnings.simplefilter("ignore")
    from whoosh import columns, fields, formats
    from whoosh.codec.whoosh3 import W3Codec, W3FieldWriter, W3PostingsWriter
    from whoosh.filedb.filestore import FileStorage

TERMS, FORMS = "terms", "forms"
_FEW = 16
_LARGE = 1000
_COLUMNS = ("note", "stamp", "length")


class Damaged(Exception):
    """The files cannot be read or written. They hold nothing that the notes do not."""


@contextmanager
def _guarded() -> Iterator[None]:
    # Whoosh unpickles whatever it finds, so damage can raise anything.
    try:
        yield
    except Exception as error:
        raise Damaged(repr(error)) from error


class _Prepared(fields.FieldType):  # type: ignore[misc]
    """A field given as a mapping from term to posting value."""

    def __init__(self, layout: Any) -> None:
        super().__init__(layout, analyzer=None)

    def index(self, value: Mapping[str, bytes], **_: Any) -> list[tuple[bytes, int, float, bytes]]:
        return [(term.encode(), 1, 1.0, places) for term, places in value.items()]


class _TermWriter(W3FieldWriter):  # type: ignore[misc]
    def add_postings(self, schema: Any, lengths: Any, items: Any) -> None:
        # Our fields keep no lengths, and Whoosh would look for their file once for every posting.
        super().add_postings(schema, None, items)


class _Block:
    """The values of a block of postings, in one piece: unpickling them one by one is most of a term's first read."""

    def __init__(self, values: list[bytes]) -> None:
        self.joined = b"".join(values)
        self.edges = [0, *accumulate(map(len, values))]

    def __getitem__(self, at: int) -> bytes:
        return self.joined[self.edges[at] : self.edges[at + 1]]


class _PostingsWriter(W3PostingsWriter):  # type: ignore[misc]
    def _mini_values(self) -> Any:
        values = super()._mini_values()
        return _Block(values) if values and len(values) > _FEW else values


class _Codec(W3Codec):  # type: ignore[misc]
    def postings_writer(self, dbfile: Any, byteids: bool = False) -> _PostingsWriter:
        return _PostingsWriter(dbfile, blocklimit=2048, byteids=byteids, compression=0)

    def field_writer(self, storage: Any, segment: Any) -> _TermWriter:
        return _TermWriter(self, storage, segment)


class Segment:
    """One segment. Not for two threads at once."""

    def __init__(self, reader: Any, offset: int, known: Mapping[str, "Segment"]) -> None:
        self._reader = reader
        self.name: str = reader.segment().segment_id()
        self._files = TermFiles(reader)
        self.offset = offset
        self.table: Ints = known[self.name].table if self.name in known else self._read_table()
        """A row for each column, over all its documents, deleted ones too."""
        self.alive = np.ones(self.table.shape[1], bool)
        self.alive[list(reader.segment().deleted_docs())] = False

    def _read_table(self) -> Ints:
        return np.array([list(self._reader.column_reader(name, translate=False)) for name in _COLUMNS], np.int64)

    def places(self, terms: Collection[str]) -> Ints:
        """Of any of them, in deleted documents too."""
        with _guarded():
            return np.frombuffer(self._files.values(TERMS, terms), np.int64)

    def starting_with(self, field: str, prefix: str) -> list[str]:
        with _guarded():
            return self._files.starting_with(field, prefix)


class Segments:
    """The index in a folder. One thread commits; `open` gives what it committed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reader: Any = None
        self._index: Any = None

    def load(self) -> None:
        with _guarded():
            (current,) = self._folder.iterdir()
            # A commit that was cut short leaves these.
            shutil.rmtree(current / "MAIN.tmp", ignore_errors=True)
            for unfinished in current.glob("*.toc.*"):
                unfinished.unlink()
            self._index = FileStorage(str(current), supports_mmap=False).open_index()

    def start_afresh(self) -> None:
        """In a new folder, as files that are still open cannot be replaced everywhere."""
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        schema = fields.Schema(
            **{TERMS: _Prepared(formats.Format()), FORMS: _Prepared(formats.Existence())},
            **{name: fields.COLUMN(columns.NumericColumn("q")) for name in _COLUMNS},
        )
        current = self._folder / token_hex(4)
        current.mkdir(parents=True)
        self._index = FileStorage(str(current), supports_mmap=False).create_index(schema)

    def open(self, previous: Collection[Segment]) -> list[Segment]:
        """The current segments. The previous ones stop working."""
        known = {segment.name: segment for segment in previous}
        with _guarded():
            reader = self._index.reader()
            segments = [Segment(leaf, at, known) for leaf, at in reader.leaf_readers() if leaf.doc_count_all()]
        self.close()
        self._reader = reader
        return segments

    def commit(self, dropped: Collection[int], added: Mapping[int, Analysed], *, purge: bool) -> None:
        """`dropped` holds document numbers. `purge` rewrites the segments that still carry dropped words."""
        with _guarded():
            writer = self._index.writer(codec=_Codec(), limitmb=256)
            try:
                for document in dropped:
                    writer.delete_document(document)
                for note, analysed in added.items():
                    writer.add_document(
                        terms=_numbered(analysed.places, note),
                        forms=dict.fromkeys(analysed.forms, b""),
                        note=note,
                        stamp=analysed.stamp,
                        length=analysed.length,
                    )
            except BaseException:
                writer.cancel()
                raise
            writer.commit(mergetype=_merge_those_with_deletions if purge else _merge_small_ones)

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()
            self._reader = None


def _numbered(places: Mapping[str, bytes], note: int) -> dict[str, bytes]:
    joined = (np.frombuffer(b"".join(places.values()), np.int64) | note << NOTE_SHIFT).tobytes()
    numbered, at = {}, 0
    for term, value in places.items():
        numbered[term] = joined[at : (at := at + len(value))]
    return numbered


def _merge_small_ones(writer: Any, segments: list[Any]) -> list[Any]:
    """Left to itself, Whoosh rewrites the whole index from time to time, even on the commit of one note."""
    from whoosh.writing import MERGE_SMALL

    small = [segment for segment in segments if segment.doc_count_all() < _LARGE]
    large = [segment for segment in segments if segment.doc_count_all() >= _LARGE]
    worn = [segment for segment in large if 2 * segment.doc_count() < segment.doc_count_all()]
    _rewrite(writer, worn)
    return [*MERGE_SMALL(writer, small), *(segment for segment in large if segment not in worn)]


def _merge_those_with_deletions(writer: Any, segments: list[Any]) -> list[Any]:
    _rewrite(writer, [segment for segment in segments if segment.has_deletions()])
    return [segment for segment in segments if not segment.has_deletions()]


def _rewrite(writer: Any, segments: list[Any]) -> None:
    """Adds their remaining documents to the segment that is being written."""
    from whoosh.reading import SegmentReader

    for segment in segments:
        if segment.doc_count():
            with SegmentReader(writer.storage, writer.schema, segment) as reader:
                writer.add_reader(reader)
