"""Replacing a large note's rows a portion at a time, since every search waits while the catalog is written.

The old rows are thinned out, `Catalog.put` swaps the first portions, and the other new rows are added. So no row is
ever there without the privacy of its own text.
"""

from collections.abc import Iterator

from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.markings import PRIVACY
from vault_memory.vault.catalog.rows import Rows, Tables

PORTION = 2000
UNFINISHED = 2
"""The stamp of a note that lacks some rows. No text has an even one, so after a crash the note is indexed again."""
_THINNED = {"facets": f"kind != '{PRIVACY}'", "passages": "1", "tasks": "1", "links": "1"}


def thin_out(catalog: Catalog, note: int) -> Iterator[None]:
    """Deletes all but a portion of the note's rows in each table. It yields between portions, with no lock held."""
    for table, condition in _THINNED.items():
        surplus = f"SELECT rowid FROM {table} WHERE note = ? AND {condition} LIMIT {PORTION} OFFSET {PORTION}"
        while catalog.database.value(f"SELECT EXISTS ({surplus})", note):
            with catalog.database.transaction():
                catalog.database.run(f"DELETE FROM {table} WHERE rowid IN ({surplus})", note)
                catalog.restamp(note, UNFINISHED)
            yield


def split(rows: Rows) -> tuple[Rows, list[Tables]]:
    """Gives the rows with only the first portion of each table, and the other portions."""
    tables = dict(rows.tables)
    # The facets go last, since a search reads all of a note's again after each change to it.
    tables["facets"] = sorted(tables.pop("facets"), key=lambda facet: facet[0] != PRIVACY)
    rest = [{name: own[at : at + PORTION]} for name, own in tables.items() for at in range(PORTION, len(own), PORTION)]
    return rows._replace(tables={name: own[:PORTION] for name, own in tables.items()}), rest
