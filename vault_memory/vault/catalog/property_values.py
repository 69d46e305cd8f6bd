"""The values that the notes give to one property. Inline fields are no part of this."""

import json
from collections import Counter

from vault_memory.index.postings import Ints, Mask
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.records import scalars_in


def notes_with(catalog: Catalog, name: str, value: str | None) -> Ints:
    """Finds the notes that have the property with this caseless name, and with just this value if one is given."""
    sql = "SELECT note FROM facets WHERE kind = ? AND coalesce(coalesce(value, '') = ?, TRUE)"
    return catalog.numbers(sql, f":{name}", value and caseless(value))


def value_counts(catalog: Catalog, name: str, selected: Mask, page: slice) -> tuple[int, list[tuple[str, int]]]:
    """Gives how many values the selected notes have, and a page of them with their counts, commonest first."""
    rows = catalog.database.rows("SELECT DISTINCT note, coalesce(value, '') FROM facets WHERE kind = ?", f":{name}")
    counts = Counter(value for note, value in rows if selected[note])
    examples = {value: note for note, value in reversed(rows) if selected[note]}
    listed = sorted(counts, key=lambda value: (-counts[value], value))[page]
    spellings: dict[str, str] = {}
    for note in dict.fromkeys(examples[value] for value in listed):
        stored = json.loads(catalog.database.value("SELECT json FROM properties WHERE note = ?", note) or "{}")
        texts = scalars_in([value for key, value in stored.items() if caseless(key) == name])
        spellings = {caseless(text): text for text in texts} | spellings
    return len(counts), [(spellings.get(value, value), counts[value]) for value in listed]
