"""What goes into the map of a vault, which is small however large the vault is."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from vault_memory.config.obsidian import DailyNoteSettings, PropertyTypes
from vault_memory.index.postings import Mask
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.properties.types import type_of_property
from vault_memory.operations.notes.find.fields import text_of
from vault_memory.operations.wire import Shape
from vault_memory.vault.catalog.overview import property_counts, with_property
from vault_memory.vault.reading.parents import settings_of
from vault_memory.vault.vault import Vault

MAP_BYTES = 3900
_SAMPLED = 5
_LONGEST_SETTING = 150


class Property(Shape):
    name: str
    type: str
    """`text`, `list`, `number`, `checkbox`, `date`, `datetime`, `tags` or `aliases`."""
    count: int


class DailyNotes(Shape):
    folder: str
    format: str
    template: str | None = None


def cost_of(value: Any) -> int:
    """Returns the bytes that a value adds to the map as JSON, even with spaces and escapes."""
    return len(json.dumps(value.to_wire() if isinstance(value, Shape) else value)) + len(", ")


def shared_out(room: int, lists: Mapping[str, tuple[float, Iterable[Any]]]) -> dict[str, list[Any]]:
    """Returns the start of each list that fits. Lists take turns by weight, so what one leaves goes to the rest."""
    taken: dict[str, list[Any]] = {name: [] for name in lists}
    waiting, spent = {name: iter(items) for name, (_, items) in lists.items()}, Counter[str]()
    while waiting:
        name = min(waiting, key=lambda one: spent[one] / lists[one][0])
        if (item := next(waiting[name], None)) is None or (cost := cost_of(item)) > room - spent.total():
            del waiting[name]
        else:
            taken[name].append(item)
            spent[name] += cost
    return taken


def properties_in(vault: Vault, selected: Mask) -> tuple[int, Iterator[Property]]:
    """How many properties these notes have, and each of them, commonest first. The caller holds the view lock."""
    counts = property_counts(vault.catalog, selected)
    return len(counts), described_properties(vault, selected, counts)


def stated_types(vault: Vault) -> dict[str, str]:
    """Returns the types that Obsidian's settings give to properties, by their caseless names."""
    return {caseless(name): kind for name, kind in PropertyTypes.read(vault.root).types.items()}


def described_properties(vault: Vault, selected: Mask, counts: Iterable[tuple[str, int]]) -> Iterator[Property]:
    """Gives the spelling and type of each of these caseless names, going by a few of the selected notes."""
    stated = stated_types(vault)

    def described(key: str, count: int) -> Property:
        notes = (parse_document(text_of(vault, path)) for path in with_property(vault.catalog, key, selected, _SAMPLED))
        found = [(name, value) for note in notes for name, value in note.properties.items() if caseless(name) == key]
        kind = type_of_property(key, stated.get(key), [value for _, value in found])
        return Property(name=found[0][0] if found else key, type=kind, count=count)

    return (described(key, count) for key, count in counts)


def daily_notes(vault: Vault, warnings: list[str]) -> DailyNotes | None:
    """Returns Obsidian's settings for daily notes, or its defaults, unless the caller cannot see their folder."""
    settings = settings_of(vault, DailyNoteSettings)
    folder, template = settings.folder.strip("/"), settings.template.strip("/")
    if settings.fault:
        warnings.append(settings.fault[: 2 * _LONGEST_SETTING])
    if settings.fault or not vault.access.sees(folder) or cost_of([folder, settings.format]) > 2 * _LONGEST_SETTING:
        return None
    is_shown = template and vault.access.sees(template) and cost_of(template) <= _LONGEST_SETTING
    return DailyNotes(folder=f"/{folder}", format=settings.format, template=f"/{template}" if is_shown else None)
