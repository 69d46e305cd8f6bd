"""The notes nearest to a vector."""

import logging

import numpy as np

from vault_memory.index.embedder import Vectors
from vault_memory.index.postings import Mask
from vault_memory.index.ranking import chance_similarity
from vault_memory.vault.catalog import Entry
from vault_memory.vault.meaning import Model
from vault_memory.vault.selection import Scope, in_scope
from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)

_NOTES = 40
_FIRST_FETCH, _LAST_FETCH = 80, 5000
_NARROW = 300
"""Up to this many notes, a filter's notes are compared one by one."""


def floor_of(vault: Vault, model: Model) -> float:
    """The similarity below which two texts count as unrelated."""
    return chance_similarity(len(model.store.stamps)) if model.settings.floor is None else model.settings.floor


def nearest_notes(vault: Vault, model: Model, vector: Vectors, admitted: Mask) -> list[int]:
    """Chroma knows no filters, so it is asked for more until enough of its answers are admitted."""
    count, indexed = int(admitted.sum()), int(np.count_nonzero(vault.keyword.stamps))
    if count > _NARROW or count == indexed:
        fetch = _FIRST_FETCH * indexed // max(count, 1)
        while 0 < fetch <= _LAST_FETCH:
            try:
                found = model.store.index.nearest(vector, fetch)
            except Exception:
                log.exception("Chroma failed")
                vault.meaning.rebuild()
                break
            notes = [note for note in dict.fromkeys(found) if note < len(admitted) and admitted[note]]
            if len(notes) >= min(_NOTES // 2, count) or len(found) < fetch:
                return notes[:_NOTES]
            fetch *= 4
    return [note for note, _ in _compared(model, vector, np.flatnonzero(admitted).tolist())[:_NOTES]]


def _compared(model: Model, vector: Vectors, notes: list[int]) -> list[tuple[int, float]]:
    similarities = [
        (note, float((vectors @ vector).max()))
        for start in range(0, len(notes), 1000)
        for note, vectors in model.store.of_notes(notes[start : start + 1000]).items()
    ]
    return sorted(similarities, key=lambda pair: -pair[1])


def related(vault: Vault, entry: Entry, limit: int) -> list[tuple[Entry, float]]:
    """The notes most like this one as a whole. None while there are no vectors."""
    model = vault.meaning.catch_up()
    with vault.view_lock:
        if model is None or not (own := model.store.recent([entry.id])):
            return []
        admitted = in_scope(vault, Scope(archived=False)) & (vault.keyword.stamps != 0)
        admitted[entry.id] = False
        whole = own[entry.id].whole
        others = model.store.recent(nearest_notes(vault, model, whole, admitted))
        scores = {note: min(1.0, float(other.whole @ whole)) for note, other in others.items()}
        entries = vault.catalog.entries(note for note, score in scores.items() if score >= floor_of(vault, model))
    return sorted(((other, scores[other.id]) for other in entries), key=lambda pair: (-pair[1], pair[0].path))[:limit]
