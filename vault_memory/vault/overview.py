"""The vault's folders and tags, counted."""

from collections import Counter
from collections.abc import Iterable

from vault_memory.index.postings import Mask
from vault_memory.vault.catalog import Catalog


def folder_counts(catalog: Catalog, selected: Mask) -> dict[str, int]:
    """Each folder that holds selected documents, with their number, subfolders included. The root is left out."""
    rows = catalog.remembered("folders", lambda: catalog.database.rows("SELECT id, folder FROM files WHERE stamp"))
    chosen = selected.tolist()
    return _with_parents(folder for note, folder in rows if chosen[note])


def subfolders(catalog: Catalog, parent: str) -> list[str]:
    """Those directly below `parent` that hold documents."""
    sql = "SELECT DISTINCT folder FROM files WHERE stamp"
    folders = catalog.remembered("folder names", lambda: _with_parents(catalog.database.column(sql)))
    return [folder for folder in folders if folder.rpartition("/")[0] == parent]


def _with_parents(folders: Iterable[str]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for folder, count in Counter(folders).items():
        segments = folder.split("/") if folder else []
        counts.update({"/".join(segments[:depth]): count for depth in range(1, len(segments) + 1)})
    return dict(sorted(counts.items(), key=lambda item: item[0].casefold().split("/")))


def tag_counts(catalog: Catalog, selected: Mask) -> list[tuple[str, int]]:
    """Commonest first, each spelled as in the oldest note that has it."""
    sql = "SELECT note, value, label FROM facets JOIN files ON id = note WHERE kind = 'tag' ORDER BY created, file"
    chosen = selected.tolist()
    labels: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for note, tag, label in catalog.remembered("tags", lambda: catalog.database.rows(sql)):
        if chosen[note]:
            labels.setdefault(tag, label)
            counts[tag] += 1
    return [(labels[tag], count) for tag, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))]
