"""Which memories other notes supersede or invalidate. It follows the catalog change by change."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from vault_memory.model.privacy import agent_folder_of
from vault_memory.model.text import caseless
from vault_memory.notes.links.resolve import link_name
from vault_memory.notes.structure import inline_links
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.memory_notes import ID_END, NAME_END, id_end_in, is_memory, time_in

Fate = Literal["superseded", "invalidated"]
_CLAIMING = "SELECT DISTINCT note FROM facets WHERE kind IN (':supersedes', ':invalidates')"
_FACETS = "SELECT note, kind, value FROM facets WHERE note IN (SELECT value FROM json_each(?)) AND value NOT NULL"
_CLAIMS = f"{_FACETS} AND +kind IN (':supersedes', ':invalidates', ':valid_from', ':valid_to')"
_NAMES = f"{_FACETS} AND +kind IN (':id', 'alias', '{ID_END}')"


class Claim(NamedTuple):
    """What one note retires, and when it is valid."""

    supersedes: list[int]
    invalidates: list[int]
    valid_from: float | None
    valid_to: float | None
    created: float
    elsewhere: list[str]
    """The targets that name nothing in this vault."""

    def holds_at(self, moment: float, *, by_creation: bool) -> bool:
        start = self.start if by_creation else self.valid_from
        return (start is None or start <= moment) and (self.valid_to is None or moment < self.valid_to)

    @property
    def start(self) -> float:
        return self.created if self.valid_from is None else self.valid_from


def targets_in(value: str) -> list[str]:
    """What a relation's value names. People also type a bare name, path or id."""
    return [link.target for link in inline_links(value)] or [value.strip()]


def holder_of(catalog: Catalog, memory_id: str) -> str | None:
    """Of a memory and its copies, the id means the one named for it."""
    holders = catalog.having(":id", key := caseless(memory_id))
    return min(holders, key=lambda file: not link_name(file).endswith(key[-NAME_END:]), default=None)


def entry_named(catalog: Catalog, linker: Linker, target: str, source: str) -> CatalogEntry | None:
    """By id, or as a link in the note `source`."""
    if target and (path := holder_of(catalog, target) or linker(target, source)):
        return catalog.entry(path)
    renamed = catalog.having(ID_END, end) if (end := id_end_in(link_name(target))) else []
    return catalog.entry(renamed[0]) if len(renamed) == 1 else None


def _fates(claims: dict[int, Claim], moment: float, *, by_creation: bool = False) -> dict[int, Fate]:
    """A valid note retires the whole chain behind it. Newest first, so that one of a circle stays."""
    fates: dict[int, Fate] = {}
    for source, claim in sorted(claims.items(), key=lambda pair: -pair[1].start):
        if not claim.holds_at(moment, by_creation=by_creation):
            continue
        for target in claim.invalidates:
            fates.setdefault(target, "invalidated")
        waiting = [] if fates.get(source) == "superseded" else list(claim.supersedes)
        while waiting:
            if (target := waiting.pop()) != source and fates.get(target) != "superseded":
                fates[target] = "superseded"
                waiting += claims[target].supersedes if target in claims else ()
    return fates


class Supersession:
    """Every method is for a caller that holds the view lock."""

    def __init__(self, catalog: Catalog, own: str | None = None) -> None:
        """`own` is the private folder of the agent that it is for."""
        self._own = own
        self._catalog, self._changes = catalog, catalog.follow()
        self._claims: dict[int, Claim] = {}
        self._naming: defaultdict[str, set[int]] = defaultdict(set)
        self._aiming: defaultdict[int, set[int]] = defaultdict(set)
        """The notes to look at again when a name, or a note, comes or goes. They may hold more than need be."""
        self._now: tuple[float, float, dict[int, Fate]] | None = None

    def retired(self, now: float) -> dict[int, Fate]:
        """`created` is no start here, since a teammate's clock may be ahead of ours."""
        self._refresh()
        if self._now is None or not self._now[0] <= now < self._now[1]:
            times = (moment for claim in self._claims.values() for moment in (claim.valid_from, claim.valid_to))
            until = min((moment for moment in times if moment is not None and moment > now), default=math.inf)
            self._now = now, until, _fates(self._claims, now)
        return self._now[2]

    def retired_as_of(self, moment: float) -> dict[int, Fate]:
        self._refresh()
        return _fates(self._claims, moment, by_creation=True)

    def retired_without(self, notes: Collection[int], now: float) -> dict[int, Fate]:
        """For someone who does not have these notes."""
        self._refresh()
        return _fates({note: claim for note, claim in self._claims.items() if note not in notes}, now)

    def retired_elsewhere(self, as_of: float | None) -> list[str]:
        """What it would retire in a parent vault, as written."""
        self._refresh()
        moment, by_creation = time.time() if as_of is None else as_of, as_of is not None
        claims = (claim for claim in self._claims.values() if claim.holds_at(moment, by_creation=by_creation))
        return [target for claim in claims for target in claim.elsewhere]

    def predecessors(self, note: int) -> list[int]:
        self._refresh()
        return self._claims[note].supersedes if note in self._claims else []

    def successors(self, note: int) -> list[int]:
        self._refresh()
        return sorted(source for source in self._aiming.get(note, ()) if note in self.predecessors(source))

    def _refresh(self) -> None:
        changed = self._changes.take()
        if changed is None:
            for held in (self._claims, self._naming, self._aiming):
                held.clear()
            self._now = None
            self._load(self._catalog.database.column(_CLAIMING))
        elif changed:
            naming = (self._naming.get(name, ()) for name in self._names_of(changed)) if self._naming else ()
            self._load(changed.union(*naming, *(self._aiming.get(note, ()) for note in changed)))

    def _names_of(self, notes: set[int]) -> Iterator[str]:
        yield from (link_name(entry.path) for entry in self._catalog.entries(notes))
        yield from (link_name(value) for _, _, value in self._catalog.database.rows(_NAMES, json.dumps(list(notes))))

    def _load(self, notes: Iterable[int]) -> None:
        catalog, linker = self._catalog, Linker(self._catalog)
        stated: defaultdict[int, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for note, kind, value in catalog.database.rows(_CLAIMS, json.dumps(notes := list(notes))):
            stated[note][kind[1:]].append(value)
        claiming = [note for note, values in stated.items() if values["supersedes"] or values["invalidates"]]
        if [self._claims.pop(note) for note in notes if note in self._claims] or claiming:
            self._now = None
        for entry in catalog.entries(claiming):
            values, elsewhere = stated[entry.id], list[str]()
            self._claims[entry.id] = Claim(
                self._resolved(values["supersedes"], entry, linker, elsewhere),
                self._resolved(values["invalidates"], entry, linker, elsewhere),
                time_in("".join(values["valid_from"])),
                time_in("".join(values["valid_to"]), end_of_day=True),
                entry.created,
                elsewhere,
            )

    def _binds(self, source: CatalogEntry, target: CatalogEntry) -> bool:
        """What an agent keeps to itself retires nothing outside its folder for anyone else."""
        folder = agent_folder_of(source.path)
        return folder in (None, self._own, agent_folder_of(target.path))

    def _resolved(self, values: list[str], source: CatalogEntry, linker: Linker, elsewhere: list[str]) -> list[int]:
        memories = []
        for target in (target for value in values for target in targets_in(value)):
            for name in filter(None, (link_name(target), id_end_in(link_name(target)))):
                self._naming[name].add(source.id)
            if entry := entry_named(self._catalog, linker, target, source.path):
                self._aiming[entry.id].add(source.id)
                if is_memory(entry.type) and entry.id != source.id and self._binds(source, entry):
                    memories.append(entry.id)
            else:
                elsewhere.append(target)
        return memories
