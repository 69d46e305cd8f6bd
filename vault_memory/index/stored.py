"""The postings of some terms in one segment. Their places are read only as far as they are asked for."""

from functools import cached_property

import numpy as np

from vault_memory.index.postings import NOTE_SHIFT, Counts, Ints, Postings, in_order
from vault_memory.index.term_files import Rows, TermFiles


class Stored:
    """The postings include those of deleted documents. Damage to the segment may raise any error."""

    def __init__(self, files: TermFiles, notes: Ints, pieces: list[Rows]) -> None:
        """`notes` has the note of each of the segment's documents."""
        self._files, self._notes_by_document, self._pieces = files, notes, pieces
        self._spans = [(rows["start"].item(0), rows["start"].item(-1)) for rows in pieces]
        self.size = sum(end - start for start, end in self._spans)
        """How many places there are."""
        self.postings = sum(map(len, pieces))

    def _notes_of(self, rows: Rows) -> Ints:
        return self._notes_by_document.take(rows["document"][:-1])

    @cached_property
    def _notes(self) -> Ints | None:
        """The note of each posting. None unless each note comes once and in order, as is so for one term."""
        notes = self._notes_of(self._pieces[0])
        return notes if len(self._pieces) == 1 and (notes[1:] > notes[:-1]).all() else None

    def places(self) -> Ints:
        """Reads all the places, which come a term at a time."""
        parts = [
            _checked(self._files.places([span]), self._notes_of(rows), rows["start"][1:] - rows["start"][:-1])
            for rows, span in zip(self._pieces, self._spans, strict=True)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def counts(self) -> Counts:
        if self._notes is None:
            return Postings(in_order(self.places())).counts
        return Counts(self._notes, self._pieces[0]["in_text"][:-1], self._pieces[0]["in_rest"][:-1])

    def within(self, notes: Ints) -> Ints:
        """The places in these notes."""
        if self._notes is None:
            found = [np.flatnonzero(np.isin(self._notes_of(rows), notes)) for rows in self._pieces]
        else:
            at = self._notes.searchsorted(notes)
            found = [at[self._notes.take(at, mode="clip") == notes]]
        parts = []
        for rows, at in zip(self._pieces, found, strict=True):
            starts, ends = rows["start"][at], rows["start"][at + 1]
            places = self._files.places(zip(starts.tolist(), ends.tolist(), strict=True))
            parts.append(_checked(places, self._notes_by_document.take(rows["document"][at]), ends - starts))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _checked(places: Ints, notes: Ints, counts: Ints) -> Ints:
    """Each place names its note, as its posting does, which shows damage to either."""
    if counts.sum() != len(places) or (places >> NOTE_SHIFT).tobytes() != notes.repeat(counts).tobytes():
        raise ValueError("The places are not those of their postings")
    return places
