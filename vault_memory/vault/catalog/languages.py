"""Which languages a vault's notes are in."""

import numpy as np

from vault_memory.index.languages import ENGLISH
from vault_memory.index.postings import Ints, Mask
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.records import FOREIGN, STEMMED

_LEAST_WORDS = 20


def stemmed_languages(catalog: Catalog) -> dict[str, int]:
    """How many notes are stemmed in each language besides English."""

    def counted() -> dict[str, int]:
        _, codes, names = catalog.labels(f"SELECT note, value FROM facets WHERE kind = '{STEMMED}'")
        return {str(names[code][0]): count for code, count in enumerate(np.bincount(codes).tolist()) if count}

    return catalog.remembered(STEMMED, counted)


def foreign_notes(catalog: Catalog, size: int) -> Mask:
    """Gives a mask, by file number, of the notes that are mostly in another language than English."""
    mask = np.zeros(size, bool)
    mask[catalog.numbers("SELECT note FROM facets WHERE kind = ?", FOREIGN)] = True
    return mask


def notes_in_other_languages(catalog: Catalog, size: int, language: str) -> Mask:
    """Gives a mask of the notes that are not in this language. One that shows no language counts as English."""
    if language == ENGLISH:
        return foreign_notes(catalog, size)
    mask = np.ones(size, bool)
    mask[catalog.numbers("SELECT note FROM facets WHERE kind = ? AND value = ?", FOREIGN, language)] = False
    mask[catalog.numbers("SELECT note FROM facets WHERE kind = ? AND value = ?", STEMMED, language)] = False
    return mask


def foreign_share(catalog: Catalog, lengths: Ints) -> float:
    """Gives the share of all words that are in foreign notes, given each note's length. A few words count as none."""
    words = int(lengths[foreign_notes(catalog, len(lengths))].sum())
    return words / int(lengths.sum()) if words >= _LEAST_WORDS else 0
