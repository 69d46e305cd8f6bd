"""The notes nearest to a vector."""

import logging

import numpy as np

from vault_memory.errors import Unavailable
from vault_memory.index.embedder import Vectors
from vault_memory.index.postings import Mask
from vault_memory.index.ranking import chance_similarity
from vault_memory.index.vectors import Proposal
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.indexing.vectors.meaning import Model
from vault_memory.vault.reading.readable import ReadableVault
from vault_memory.vault.search.selection import Scope, in_scope

log = logging.getLogger(__name__)

_NOTES = 40
_FIRST_FETCH, _LAST_FETCH = 80, 5000
_NARROW = 300
"""Up to this many notes, a filter's notes are compared one by one."""


def floor_of(vault: ReadableVault, model: Model) -> float:
    """The similarity below which two texts count as unrelated."""
    return chance_similarity(len(model.store.stamps)) if model.settings.floor is None else model.settings.floor


def ask_server(model: Model, vector: Vectors) -> Proposal | None:
    """For `nearest_notes`, before the view lock is taken. None with no Chroma server; `Unavailable` if that fails."""
    return model.store.remote.propose(vector) if model.store.remote else None


def nearest_notes(
    vault: ReadableVault, model: Model, vector: Vectors, admitted: Mask, proposal: Proposal | None = None
) -> list[int]:
    """Chroma knows no filters, so it is asked for more until enough of its answers are admitted.

    A server is never asked from here. If its proposal is not enough, the admitted notes are compared one by one.
    """
    count, indexed = int(admitted.sum()), int(np.count_nonzero(vault.whole.keyword.stamps))
    if count > _NARROW or count == indexed:
        if proposal:
            notes = _admitted(proposal.nearest, admitted)
            if len(notes) >= min(_NOTES // 2, count) or proposal.is_all:
                unsent = _admitted(proposal.unsent, admitted)
                return _closest(model, vector, list({*notes[:_NOTES], *unsent})) if unsent else notes[:_NOTES]
        fetch = _FIRST_FETCH * indexed // max(count, 1)
        while model.store.index and 0 < fetch <= _LAST_FETCH:
            try:
                notes, is_all = model.store.nearest(vector, fetch, admitted)
            except Exception:
                log.exception("Chroma failed")
                vault.meaning.rebuild()
                break
            if len(notes) >= min(_NOTES // 2, count) or is_all:
                return notes[:_NOTES]
            fetch *= 4
    return _closest(model, vector, np.flatnonzero(admitted).tolist())


def _admitted(notes: list[int], admitted: Mask) -> list[int]:
    return [note for note in dict.fromkeys(notes) if note < len(admitted) and admitted[note]]


def _closest(model: Model, vector: Vectors, notes: list[int]) -> list[int]:
    similarities = [
        (note, float((vectors @ vector).max()))
        for start in range(0, len(notes), 1000)
        for note, vectors in model.store.of_notes(notes[start : start + 1000]).items()
    ]
    return [note for note, _ in sorted(similarities, key=lambda pair: -pair[1])[:_NOTES]]


def related(vault: ReadableVault, entry: CatalogEntry, limit: int) -> list[tuple[CatalogEntry, float]]:
    """The notes most like this one as a whole. None while there are no vectors."""
    model = vault.meaning.catch_up()
    with vault.view_lock:
        if model is None or not (own := model.store.recent([entry.id])):
            return []
    whole = own[entry.id].whole
    try:
        proposal = ask_server(model, whole)
    except Unavailable:
        return []
    with vault.view_lock:
        if model is not vault.meaning.model:
            return []
        admitted = in_scope(vault, Scope(archived=False)) & (vault.keyword.stamps != 0)
        admitted[entry.id] = False
        others = model.store.recent(nearest_notes(vault, model, whole, admitted, proposal))
        scores = {note: min(1.0, float(model.similarity(other.whole, whole))) for note, other in others.items()}
        entries = vault.catalog.entries(note for note, score in scores.items() if score >= floor_of(vault, model))
    return sorted(((other, scores[other.id]) for other in entries), key=lambda pair: (-pair[1], pair[0].path))[:limit]
