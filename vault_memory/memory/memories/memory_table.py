"""The cards of all of a vault's memories. They follow the catalog, so a change costs the same in any vault."""

import copy
import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

import numpy as np

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.index.postings import Mask
from vault_memory.memory.memories.cards import ID_PREFIX, KEY, Card, cards_of
from vault_memory.memory.projects import EVERY, PROJECT, REPOSITORY, Workplace
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.memory_notes import TYPE
from vault_memory.vault.catalog.supersession import Supersession, entry_named, targets_in
from vault_memory.vault.reading import lookup
from vault_memory.vault.vault import Vault

State = Literal["current", "superseded", "invalidated", "conflicting", "expired", "pending"]
_NUMBERS = ("valid_from", "start", "valid_to", "happened", "importance", "confidence")
_COLUMNS = np.dtype([("held", bool), *((name, float) for name in _NUMBERS)], align=True)


class _SeenCards(Mapping[int, Card]):
    def __init__(self, cards: dict[int, Card], held: Mask) -> None:
        self._cards, self._held = cards, held

    def __getitem__(self, note: int) -> Card:
        if note not in self._cards or not self._held[note]:
            raise KeyError(note)
        return self._cards[note]

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self._held).tolist())

    def __len__(self) -> int:
        return int(self._held.sum())


class MemoryTable:
    """The cards of a vault's memories, by their labels.

    Masks and `columns` are indexed by the catalog's file numbers.
    """

    def __init__(self, catalog: Catalog, supersession: Supersession) -> None:
        self._catalog, self._supersession, self._changes = catalog, supersession, catalog.follow()
        self._cards: dict[int, Card] = {}
        self.cards: Mapping[int, Card] = self._cards
        self.columns = np.zeros(0, _COLUMNS)
        self.held: Mask = self.columns["held"]
        self._holders: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        """The memories with each value of each property."""
        self.writing = threading.RLock()
        """Held from deciding on a change to saving it, so that two agents cannot both add one text."""

    def seen_in(self, vault: Vault) -> "MemoryTable":
        """Returns the table without the memories that are out of this caller's sight."""
        seen, visible = copy.copy(self), vault.visible()
        seen._supersession, seen.held = vault.supersession, self.held & visible
        seen.cards = _SeenCards(self._cards, seen.held)
        return seen

    def values_of(self, name: str) -> list[str]:
        """Returns every value that a property has. Some may belong to no memory in sight."""
        return list(self._holders[name])

    def cards_with(self, name: str, value: str) -> list[Card]:
        return [self._cards[note] for note in self._holders[name].get(caseless(value), ()) if self.held[note]]

    def holding(self, name: str, values: Iterable[str]) -> Mask:
        """The memories with any of these values."""
        mask = np.zeros(len(self.columns), bool)
        for value in values:
            mask[np.fromiter(self._holders[name].get(caseless(value.strip()), ()), np.int64)] = True
        return mask & self.held

    def holding_in(self, workplace: Workplace) -> Mask:
        """Marks the memories of the workplace's project, and those of no project."""
        of_namesakes = self.holding(REPOSITORY, filter(workplace.is_namesake, self.values_of(REPOSITORY)))
        return (self.holding(PROJECT, workplace.names) & ~of_namesakes) | self.holding(PROJECT, [EVERY])

    def valid(self, as_of: float | None = None) -> Mask:
        """Marks the memories that are not superseded, invalidated, conflicting, expired or yet to hold."""
        moment, columns = time.time() if as_of is None else as_of, self.columns
        begun = columns["valid_from" if as_of is None else "start"] <= moment
        mask: Mask = self.held & begun & (moment < columns["valid_to"])
        retired = self._supersession.retired(moment) if as_of is None else self._supersession.retired_as_of(moment)
        mask[np.fromiter(retired, np.int64)] = False
        return mask

    def valid_for_team(self) -> list[Card]:
        """Returns the memories that hold for a teammate, whom no private memory reaches."""
        now, kept = time.time(), {note for note, card in self.cards.items() if not card.is_shared}
        gone = kept.union(self._supersession.retired_without(kept, now))
        return [c for note, c in self.cards.items() if note not in gone and (c.valid_from or 0) <= now < c.valid_to]

    def state_of(self, card: Card) -> State:
        now = time.time()
        if fate := self._supersession.retired(now).get(card.entry.id):
            return fate
        return "expired" if card.valid_to <= now else "pending" if (card.valid_from or 0) > now else "current"

    def conflicts(self) -> list[tuple[Card, Card]]:
        """Each conflicting memory, with the one that is preferred to it."""
        pairs = self._supersession.verdict(time.time()).preferred.items()
        return [(self.cards[a], self.cards[b]) for a, b in pairs if a in self.cards and b in self.cards]

    def rivals_of(self, card: Card) -> list[Card]:
        """Returns the other versions of a memory that is in a conflict, whichever of them holds."""
        conflicts = self.conflicts()
        holding = next((holding for other, holding in conflicts if other == card), card)
        sides = [holding, *(other for other, preferred in conflicts if preferred == holding)]
        return [side for side in sides if side != card]

    def card_keyed(self, key: str) -> Card | None:
        """Returns the card with this key. Of a memory and its copies, that is the first by path."""
        return min((card for card in self.cards_with(KEY, key) if card.key == key), key=lambda c: c.path, default=None)

    def refresh(self, size: int) -> None:
        if (changed := self._changes.take()) is None:
            self._cards.clear()
            self._holders.clear()
            self.columns = np.zeros(0, _COLUMNS)
            changed = set(self._catalog.numbers_having("type", TYPE))
        for note in changed & self.cards.keys() if changed else ():
            self._remove(note)
        if size != len(self.columns):
            self.columns = np.concatenate([self.columns[:size], np.zeros(max(0, size - len(self.columns)), _COLUMNS)])
        for card in cards_of(self._catalog, changed) if changed else ():
            self._put(card)
        self.held = self.columns["held"]

    def _put(self, card: Card) -> None:
        note, valid_from = card.entry.id, -math.inf if card.valid_from is None else card.valid_from
        self._cards[note] = card
        self.columns[note] = (
            True,
            valid_from,
            card.start,
            card.valid_to,
            card.happened,
            card.importance,
            card.confidence,
        )
        for name, values in card.labels.items():
            for value in values:
                self._holders[name][value].add(note)

    def _remove(self, note: int) -> None:
        self.columns["held"][note] = False
        for name, values in self._cards.pop(note).labels.items():
            for value in values:
                self._holders[name][value].discard(note)
                if not self._holders[name][value]:
                    del self._holders[name][value]


@contextmanager
def memory_table(vault: Vault) -> Iterator[MemoryTable]:
    """Holds the view lock, with the table as the catalog now stands."""
    with vault.view_lock:
        whole = vault.whole
        whole.keyword.reserve(whole.catalog.last_number + 1)
        (table := whole.kept(MemoryTable, lambda: MemoryTable(whole.catalog, whole.supersession))).refresh(
            len(whole.keyword.stamps)
        )
        yield table if vault is whole else table.seen_in(vault)


def writing_lock(vault: Vault) -> threading.RLock:
    with memory_table(vault) as table:
        return table.writing


def is_id(text: str) -> bool:
    return text.strip().lower().startswith(ID_PREFIX)


def find_note(vault: Vault, text: str) -> CatalogEntry:
    """The note that a caller means by a memory's id, a path, a name or a wikilink."""
    vault.indexer.catch_up()
    if is_id(text) or text.lstrip().startswith("[["):
        with vault.view_lock:
            entry = entry_named(vault.catalog, Linker(vault.catalog), targets_in(text)[0], "")
        if entry is None:
            raise NotFound(
                f"There is no memory {text[:100]!a}. It may have been forgotten: recall it by its words.", path=text
            )
        return entry
    path = lookup.find(vault, text)
    if vault.names.exactly(path) and not vault.catalog.entry(path):
        vault.indexer.saved([path])
        vault.indexer.catch_up()
    if (entry := vault.catalog.entry(path)) is None:
        raise lookup.missing(vault, path)
    return entry


def find_card(vault: Vault, text: str) -> Card:
    entry = find_note(vault, text)
    with memory_table(vault) as table:
        if card := table.cards.get(entry.id):
            return card
    step = entry.problem or f"To make it one, give it the property type: {TYPE}."
    raise InvalidArgument(f"{entry.path.wire} is a note, but no memory. {step}", path=entry.path.wire)


def counts_by(vault: Vault, name: str) -> dict[str, int]:
    """Counts the memories that hold now by their values of a property, the commonest value first."""
    with memory_table(vault) as table:
        valid = table.valid()
        counts = {value: int((valid & table.holding(name, [value])).sum()) for value in table.values_of(name)}
    return {value: count for value, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])) if count}
