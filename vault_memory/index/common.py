"""The postings of a common word, whose places stay on disk but for the few notes that a search looks at closely."""

from collections.abc import Callable, Mapping

from vault_memory.index.postings import Counts, Ints, Mask, Postings

_FEW = 400
"""For more notes than this, it is quicker to read all the places."""


class CommonPostings(Postings):
    def __init__(self, counts: Counts, whole: Callable[[], Postings], some: Callable[[Ints], Ints]) -> None:
        """`whole` reads every place, and `some` those in the notes that it is given."""
        self.counts, self._whole, self._some = counts, whole, some

    @property
    def size(self) -> int:
        return 3 * len(self.notes)

    @property
    def places(self) -> Ints:  # type: ignore[override]
        return self._whole().places

    def within(self, notes: Ints) -> Ints:
        if not len(self.notes):
            return self.notes
        if len(notes) > _FEW:
            return self._whole().within(notes)
        return self._some(notes[self.notes.take(self.notes.searchsorted(notes), mode="clip") == notes])

    def beside(self, other: Postings) -> Postings:
        return self._whole() if len(other.notes) > _FEW else Postings(self.within(other.notes))

    def only(self, visible: Mask) -> Postings:
        return CommonPostings(self.counts.only(visible), lambda: self._whole().only(visible), self._some)

    def replacing(self, changed: Mapping[int, bytes]) -> Postings:
        notes, new = Postings.of_notes(changed)
        return CommonPostings(self.counts.replacing(notes, new.counts), self._whole, self._some)
