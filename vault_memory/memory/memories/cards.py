"""What recall needs to know of a memory, without opening its file."""

import math
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import get_args

from vault_memory.memory.inference.entities import entities_in, refs_in
from vault_memory.memory.inference.kinds import infer
from vault_memory.memory.projects import ALWAYS, EVERY, PROJECT, REPOSITORY
from vault_memory.memory.taxonomy import CATEGORIES, KINDS, LABELS, SUBTYPES, Scope, Sensitivity
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import AGENTS, is_private
from vault_memory.model.text import caseless
from vault_memory.notes.secrets import redact
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry
from vault_memory.vault.catalog.memory_notes import SHAREABLE, SHARES, VERSION_OF, is_memory, share_in, time_in

ID_PREFIX = "mem:"
IMPORTANCE, CONFIDENCE = 0.5, 1.0
LISTS = ("concepts", "entities", "refs")
CLASSES = ("kind", "category", "subtype", "topic", "role", "scope", "sensitivity", "severity")
KEY = "key"
"""The label by which a card is found from its key."""
_ORIGINS = ("branch", "agent", "session", VERSION_OF, REPOSITORY)
_READ = (*LISTS, *CLASSES, *_ORIGINS, *SHARES, PROJECT, ALWAYS, "id", "valid_from", "valid_to", "event_time")


@dataclass(frozen=True, slots=True)
class Card:
    entry: CatalogEntry
    key: str
    """The memory's caseless id, or its wire path if it has none."""
    labels: dict[str, tuple[str, ...]]
    """The caseless values, by property.

    Every card has a kind, category, subtype, role, scope, sensitivity and project.
    """
    importance: float
    confidence: float
    valid_from: float | None
    valid_to: float
    happened: float
    """The memory's `event_time`, or else when it was created."""

    @property
    def path(self) -> NotePath:
        return self.entry.path

    @property
    def start(self) -> float:
        return self.entry.created if self.valid_from is None else self.valid_from

    @property
    def is_shared(self) -> bool:
        return not is_private(self.path) and all(self.label(name) in known for name, known in SHAREABLE.items())

    @property
    def project(self) -> str | None:
        """The names of the memory's projects, or None if it holds in every project."""
        return None if self.label(PROJECT) == EVERY else ", ".join(self.labels[PROJECT])

    def label(self, name: str) -> str:
        return self.labels.get(name, ("",))[0]


def cards_of(catalog: Catalog, notes: Collection[int]) -> Iterator[Card]:
    """Makes a card for each of these files that is a memory."""
    entries = [entry for entry in catalog.entries(notes) if entry.stamp and is_memory(entry.type)]
    stated: defaultdict[int, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for note, kind, value in catalog.facets_of((entry.id for entry in entries), (f":{name}" for name in _READ)):
        stated[note][kind[1:]].append(value.strip())
    return (_card(catalog, entry, stated[entry.id]) for entry in entries)


def items_in(values: Collection[str]) -> list[str]:
    """Splits values at their commas, since a list may be typed on one line."""
    return [item for value in values for part in value.split(",") if (item := part.strip())]


def _card(catalog: Catalog, entry: CatalogEntry, stated: dict[str, list[str]]) -> Card:
    first = {name: min(values) for name, values in stated.items()}
    classes = {"role": "memory", "sensitivity": "internal", "scope": _scope_by_place(entry.path)}
    lists = {name: items_in(stated.get(name, ())) for name in LISTS}
    importance = IMPORTANCE
    if not {"id", "kind", "category", "subtype"} <= first.keys():
        # By rules alone, so that every clone classes a hand-written memory alike.
        text = redact("\n".join(passage.text for passage in catalog.passages(entry.id)[:8]) or entry.title)[0]
        kind, category = first.get("kind"), CATEGORIES.get(first.get("subtype", ""), first.get("category"))
        found = infer(
            text,
            None,
            kind=kind if kind in (*KINDS, *LABELS) else None,
            category=category if category in SUBTYPES else None,
        )
        classes |= {"kind": found.kind, "category": found.category, "subtype": found.subtype}
        classes |= {"severity": found.severity} if found.severity else {}
        lists["entities"] = lists["entities"] or [caseless(entity) for entity in entities_in(text)]
        lists["refs"] = lists["refs"] or [caseless(ref) for ref in refs_in(text)]
        importance = found.importance
    classes |= {name: first[name] for name in (*CLASSES, *_ORIGINS) if name in first}
    if classes["scope"] not in get_args(Scope):
        classes["scope"] = "user"
    if classes["sensitivity"] not in get_args(Sensitivity):
        classes["sensitivity"] = "secret"
    # A link is to a note about some undertaking, and names no repository.
    projects = items_in([name for name in stated.get(PROJECT, ()) if not name.startswith("[[")])
    lists[PROJECT] = [EVERY] if EVERY in projects or not projects else projects
    classes |= {ALWAYS: "true"} if first.get(ALWAYS) in ("true", "yes") else {}
    key = first["id"] if first.get("id", "").startswith(ID_PREFIX) else entry.path.wire
    labels = {name: (value,) for name, value in classes.items()} | lists | {KEY: (caseless(key),)}
    return Card(
        entry,
        key,
        {name: tuple(map(sys.intern, values)) for name, values in labels.items() if values},
        _given(share_in(first.get("importance")), importance),
        _given(share_in(first.get("confidence")), CONFIDENCE),
        time_in(first.get("valid_from")),
        _given(time_in(first.get("valid_to"), end_of_day=True), math.inf),
        _given(time_in(first.get("event_time")), entry.created),
    )


def _given(value: float | None, default: float) -> float:
    return default if value is None else value


def _scope_by_place(path: NotePath) -> str:
    return "agent" if path.startswith(f"{AGENTS}/") else "user" if is_private(path) else "repo"
