"""The Whoosh index on disk: segments of postings, read a term at a time."""

import shutil
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from itertools import accumulate
from pathlib import Path
from secrets import token_hex
from typing import Any

import numpy as np

from vault_memory.index.codec import ROW, Codec
from vault_memory.index.damage import guarded
from vault_memory.index.inversion import Table, merged, table_of_forms, table_of_terms
from vault_memory.index.postings import Analysed, Ints
from vault_memory.index.term_files import TermFiles

with warnings.catch_warnings():
    # Its source draws warnings from today's compiler.
    warnings.simplefilter("ignore")
    from whoosh import columns, fields, formats
    from whoosh.filedb.filestore import FileStorage
    from whoosh.index import clean_files
    from whoosh.reading import SegmentReader

TERMS, FORMS = "terms", "forms"
_LARGEST = 2**26
"""The bytes of the segments that are merged at once, which is done in memory."""
_FEWEST_MERGED, _LEAST_GROWTH = 4, 3
_COLUMNS = ("note", "stamp", "length")


class Segment:
    """One segment. Not for two threads at once."""

    def __init__(self, reader: Any, offset: int, known: Mapping[str, "Segment"]) -> None:
        self._reader = reader
        self.name: str = reader.segment().segment_id()
        self.files = TermFiles(reader)
        self.offset = offset
        self.table: Ints = known[self.name].table if self.name in known else self._read_table()
        """A row for each column, over all its documents, deleted ones too."""
        self.alive = np.ones(self.table.shape[1], bool)
        self.alive[list(reader.segment().deleted_docs())] = False

    def _read_table(self) -> Ints:
        table = np.zeros((len(_COLUMNS), self._reader.doc_count_all()), np.int64)
        for row, name in zip(table, _COLUMNS, strict=True):
            # Whoosh would go to the file for each number. It leaves out the zeros at the end.
            column = self._reader.column_reader(name, translate=False)
            row[: column._count] = np.frombuffer(
                column._dbfile.get(column._basepos, column._count * row.itemsize), ">i8"
            )
        return table

    def remaining(self, field: str) -> Table:
        """The postings of the documents that are not deleted."""
        table = self.files.table(field)
        notes = table.notes
        if not np.isin(notes, self.table[0]).all():
            raise ValueError("The places are not those of the segment's documents")
        return table if self.alive.all() else table.only(np.isin(notes, self.table[0, self.alive]))


class Segments:
    """The index in a folder. One thread commits; `open` gives what it committed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reader: Any = None
        self._index: Any = None

    def load(self) -> None:
        with guarded():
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
            **{name: fields.FieldType(formats.Existence(), analyzer=None) for name in (TERMS, FORMS)},
            **{name: fields.COLUMN(columns.NumericColumn("q")) for name in _COLUMNS},
        )
        current = self._folder / token_hex(4)
        current.mkdir(parents=True)
        self._index = FileStorage(str(current), supports_mmap=False).create_index(schema)

    def open(self, previous: Collection[Segment]) -> list[Segment]:
        """The current segments. The previous ones stop working."""
        known = {segment.name: segment for segment in previous}
        with guarded():
            reader = self._index.reader()
            segments = [Segment(leaf, at, known) for leaf, at in reader.leaf_readers() if leaf.doc_count_all()]
        self.close()
        self._reader = reader
        if known.keys() - {segment.name for segment in segments}:
            # Windows did not let the commit delete the files that were still open, and they may hold erased words.
            with guarded():
                contents = self._index._read_toc()
                clean_files(self._index.storage, self._index.indexname, contents.generation, contents.segments)
        return segments

    def commit(self, dropped: Collection[int], added: Mapping[int, Analysed], *, purge: bool) -> None:
        """`dropped` holds document numbers. `purge` rewrites the segments that still carry dropped words."""
        with guarded():
            while self._commit(dropped, added, purge):
                dropped, added = (), {}

    def _commit(self, dropped: Collection[int], added: Mapping[int, Analysed], purge: bool) -> bool:
        """Writes at most one segment. Returns whether others remain to be rid of their deleted documents."""
        writer = self._index.writer(codec=Codec())
        try:
            for document in dropped:
                writer.delete_document(document)
            sizes = {one: _size_of(one, writer.storage) for one in writer.segments if one.doc_count()}
            worn = [one for one in sizes if one.deleted_count() > (0 if purge else one.doc_count())]
            taken = worn[: max(1, sum(size <= _LARGEST for size in accumulate(map(sizes.__getitem__, worn))))]
            if not taken:
                by_size, new = sorted(sizes, key=sizes.__getitem__), sum(len(one.places) for one in added.values())
                taken = by_size[: worth_merging(sorted(sizes.values()), new * ROW.itemsize)]
            _write(writer, added, taken)
        except BaseException:
            writer.cancel()
            raise
        writer.commit(mergetype=lambda *_: [one for one in sizes if one not in taken])
        return any(one not in taken for one in worn)

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()
            self._reader = None


def _size_of(segment: Any, storage: Any) -> int:
    return int(storage.file_length(segment.make_filename(segment.COMPOUND_EXT)))


def worth_merging(sizes: Sequence[int], new: int) -> int:
    """How many of the segments, which are given smallest first, are merged with a new one.

    A merge multiplies the size of even its largest segment, so a posting is rewritten only a few times.
    """
    totals = enumerate(accumulate(sizes, initial=new))
    worthwhile = (
        n for n, total in totals if n + 1 >= _FEWEST_MERGED and _LEAST_GROWTH * sizes[n - 1] <= total <= _LARGEST
    )
    return max(worthwhile, default=0)


def _write(writer: Any, added: Mapping[int, Analysed], merging: Sequence[Any]) -> None:
    """Gives the writer's segment these notes, and the documents that remain in those segments."""
    documents = [[note, one.stamp, one.length] for note, one in added.items()]
    with ExitStack() as opened:
        readers = (opened.enter_context(SegmentReader(writer.storage, writer.schema, one)) for one in merging)
        segments = [Segment(reader, 0, {}) for reader in readers]
        for segment in segments:
            documents += segment.table[:, segment.alive].T.tolist()
        documents.sort()
        for document in documents:
            writer.add_document(**dict(zip(_COLUMNS, document, strict=True)))
        notes = np.array([note for note, _, _ in documents], np.int64)
        for field, table_of in ((FORMS, table_of_forms), (TERMS, table_of_terms)):
            table = merged([table_of(added), *(segment.remaining(field) for segment in segments)])
            writer.fieldwriter.add_table(field, table, notes)
