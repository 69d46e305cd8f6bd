"""The vault's folders, tags, properties and bases, counted."""

from collections import Counter

import numpy as np

from vault_memory.index.postings import Mask
from vault_memory.model.collation import natural_key
from vault_memory.model.paths import NotePath
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.extracts import Labels, Order

_FOLDERS = "SELECT id, folder FROM files WHERE stamp"
_TAGS = "SELECT note, value, label FROM facets WHERE kind = 'tag'"
_PROPERTIES = "SELECT DISTINCT note, substr(kind, 2) FROM facets WHERE kind > ':' AND kind < ';'"
_BY_AGE = Order("created", False, "file")


def folder_counts(catalog: Catalog, selected: Mask) -> dict[str, int]:
    """Each folder that holds selected documents, with their number, subfolders included. The root is left out."""
    counts: dict[str, int] = {}
    for label, count in _counted(catalog.labels(_FOLDERS).among(selected)):
        (folder,) = label
        while folder:
            counts[folder] = counts.get(folder, 0) + count
            folder = folder.rpartition("/")[0]
    return {folder: counts[folder] for folder in sorted(counts, key=_in_tree_order)}


def subfolders(catalog: Catalog, parent: str) -> list[str]:
    """Lists the folders directly below `parent` that hold documents."""
    return folders_below(catalog.labels(_FOLDERS), parent)


def folders_below(folders: Labels, parent: str) -> list[str]:
    """Lists the folders directly below `parent` that are, or hold, one of `folders`."""
    prefix = f"{parent}/" if parent else ""
    inside = (folder[len(prefix) :] for (folder,), _ in _counted(folders) if folder.startswith(prefix))
    names = {rest.partition("/")[0] for rest in inside if rest}
    return sorted((prefix + name for name in names), key=_in_tree_order)


def _in_tree_order(folder: str) -> list[tuple[str, str]]:
    return [(natural_key(name), name) for name in folder.split("/")]


def _counted(labels: Labels) -> list[tuple[tuple[str, ...], int]]:
    return [
        (name, count) for name, count in zip(labels.names, np.bincount(labels.codes).tolist(), strict=False) if count
    ]


def tag_counts(catalog: Catalog, selected: Mask) -> list[tuple[str, int]]:
    """Counts the selected notes' tags, commonest first, each spelled as in the oldest note that has it."""
    tags = catalog.labels(_TAGS).among(selected)
    counted = _counted(tags)
    if len({tag for (tag, _), _ in counted}) < len(counted):
        oldest, ranks = catalog.ordered(_BY_AGE), np.zeros(len(selected), np.int64)
        ranks[oldest] = np.arange(len(oldest))
        firsts = np.full(len(tags.names), len(oldest))
        np.minimum.at(firsts, tags.codes, ranks[tags.notes])
        first_use = dict(zip(tags.names, firsts.tolist(), strict=True))
        counted.sort(key=lambda pair: first_use[pair[0]])
    labels: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for (tag, label), count in counted:
        labels.setdefault(tag, label)
        counts[tag] += count
    return [(labels[tag], count) for tag, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))]


def property_names(catalog: Catalog) -> list[str]:
    """The caseless names of all the notes' properties."""
    return [name for (name,), _ in _counted(catalog.labels(_PROPERTIES))]


def property_counts(catalog: Catalog, selected: Mask) -> list[tuple[str, int]]:
    """Each caseless name with the number of selected notes that have that property, commonest first."""
    counted = _counted(catalog.labels(_PROPERTIES).among(selected))
    return sorted(((name, count) for (name,), count in counted), key=lambda item: (-item[1], item[0]))


def with_property(catalog: Catalog, name: str, selected: Mask, most: int) -> list[NotePath]:
    """Some of the selected notes that have this property, from all over the vault: those with a value, if any has."""
    for condition in ("value != ''", "1"):
        having = np.zeros_like(selected)
        having[catalog.numbers(f"SELECT note FROM facets WHERE kind = ? AND {condition}", f":{name}")] = True
        if len(notes := np.flatnonzero(having & selected)):
            break
    return sorted(entry.path for entry in catalog.entries(notes[:: len(notes) // most + 1].tolist()))


def bases(catalog: Catalog) -> list[NotePath]:
    """The `.base` files, shallowest first."""
    entries = catalog.entries(catalog.numbers("SELECT id FROM files WHERE file LIKE '%.base'").tolist())
    return sorted((entry.path for entry in entries), key=lambda path: (path.count("/"), _in_tree_order(path)))
