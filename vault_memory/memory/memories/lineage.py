"""How a memory stands to other notes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import is_id, memory_table
from vault_memory.memory.memories.note import Memory, read_memories
from vault_memory.memory.taxonomy import RELATIONS
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.supersession import entry_named, targets_in
from vault_memory.vault.reading.lookup import missing
from vault_memory.vault.vault import Vault

SAME_SESSION, LINKED = "same_session", "links_to"


class Tie(NamedTuple):
    kind: str
    written: str
    entry: CatalogEntry | None
    """The note at the other end, if there is one."""


def opened(vault: Vault, card: Card) -> Memory:
    if not (memories := read_memories(vault, [card])):
        raise missing(vault, card.path)
    return memories[0]


def chain_of(vault: Vault, card: Card) -> list[Card]:
    """Returns the memories that this one supersedes, itself, and those that supersede it, oldest first."""
    steps = {card.entry.id: 0}

    def walk(neighbours: Callable[[int], list[int]], direction: int) -> None:
        waiting = [card.entry.id]
        for note in waiting:
            for other in neighbours(note):
                if other not in steps:
                    steps[other] = steps[note] + direction
                    waiting.append(other)

    with memory_table(vault) as table:
        walk(vault.supersession.predecessors, -1)
        walk(vault.supersession.successors, 1)
        cards = [table.cards[note] for note in steps if note in table.cards]
    return sorted(cards, key=lambda one: (steps[one.entry.id], one.start, one.path))


def cards_behind(vault: Vault, card: Card) -> list[Card]:
    """Returns all the memories that this one supersedes, directly or not, newest first."""
    with memory_table(vault) as table:
        notes = _reached([card.entry.id], vault.supersession.predecessors) - {card.entry.id}
        cards = [table.cards[note] for note in notes if note in table.cards]
    return sorted(cards, key=lambda one: (-one.start, one.path))


def relations_from(vault: Vault, memory: Memory) -> list[Tie]:
    stated = [
        (kind, target) for kind in RELATIONS for value in memory.properties.texts(kind) for target in targets_in(value)
    ]
    with vault.view_lock:
        linker = Linker(vault.catalog)
        return [Tie(kind, target, entry_named(vault.catalog, linker, target, memory.path)) for kind, target in stated]


def relations_to(vault: Vault, memory: Memory) -> list[Tie]:
    catalog = vault.catalog
    with vault.view_lock:
        found: set[tuple[str, str]] = {
            ((edge.property or "").lower(), edge.source) for edge in Linker(catalog).arriving(memory.path)
        }
        for kind in RELATIONS:
            for name in (memory.path.name, memory.path.wire, *[memory.id] * is_id(memory.id)):
                found.update((kind, source) for source in catalog.having(f":{kind}", caseless(name)))
        return [Tie(kind, source, catalog.entry(source)) for kind, source in sorted(found) if kind in RELATIONS]


def bundle_of(vault: Vault, memory: Memory) -> list[Tie]:
    """Returns the notes that a memory links to, then its neighbours in its session. Each note comes once."""
    ties = relations_from(vault, memory)
    with memory_table(vault) as table:
        edges = Linker(vault.catalog).leaving(memory.path)
        ties += [Tie(LINKED, edge.text, vault.catalog.entry(edge.target)) for edge in edges if edge.target]
        mates = [card.entry for card in table.cards_with("session", memory.card.label("session"))]
    mates.sort(key=lambda entry: (entry.created, entry.path))
    at = next((at for at, entry in enumerate(mates) if entry.path == memory.path), 0)
    ties += [Tie(SAME_SESSION, entry.path, entry) for entry in mates[max(at - 1, 0) : at + 2]]
    first: dict[str, Tie] = {}
    for tie in ties:
        if tie.entry and tie.entry.stamp and tie.entry.path != memory.path:
            first.setdefault(tie.entry.path, tie)
    return list(first.values())


def siblings_of(vault: Vault, card: Card) -> list[Card]:
    """The other memories that hold and descend from one that it supersedes, as when it was split in two."""
    with memory_table(vault) as table:
        family = _reached(_reached([card.entry.id], vault.supersession.predecessors), vault.supersession.successors)
        others = [table.cards[note] for note in sorted(family) if note != card.entry.id and note in table.cards]
        return [other for other in others if table.state_of(other) == "current"]


def _reached(start: Iterable[int], neighbours: Callable[[int], list[int]]) -> set[int]:
    reached = set(waiting := list(start))
    for note in waiting:
        waiting += (new := set(neighbours(note)) - reached)
        reached |= new
    return reached
