"""Which memories other notes supersede or invalidate. It follows the catalog change by change."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import agent_folder_of, is_private
from vault_memory.model.text import caseless
from vault_memory.notes.links.resolve import link_name
from vault_memory.notes.structure import inline_links
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry
from vault_memory.vault.catalog.claims import Claim, Fate, Mark, Notes, Verdict, mark_in
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.memory_notes import (
    COPY,
    ID_END,
    NAME_END,
    SUPERSEDED,
    VERSION_OF,
    id_end_in,
    is_memory,
    time_in,
)
from vault_memory.vault.disk.conflict_copies import is_conflict_copy, original_named_by

_SAYING = f"':supersedes', ':invalidates', ':{SUPERSEDED}', '{COPY}'"
_CLAIMING = f"SELECT DISTINCT note FROM facets WHERE kind IN ({_SAYING})"
_FACETS = "SELECT note, kind, value FROM facets WHERE note IN (SELECT value FROM json_each(?)) AND value NOT NULL"
_CLAIMS = f"{_FACETS} AND +kind IN ({_SAYING}, ':valid_from', ':valid_to', ':id', ':{VERSION_OF}')"
_NAMES = f"{_FACETS} AND +kind IN (':id', 'alias', '{ID_END}')"


def targets_in(value: str) -> list[str]:
    """What a relation's value names. People also type a bare name, path or id."""
    return [link.target for link in inline_links(value)] or [value.strip()]


def holder_of(catalog: Catalog, memory_id: str) -> str | None:
    """Gives the file that has this id. Of a memory and its copies, that is the one named for the id."""
    holders = catalog.having(":id", key := caseless(memory_id))

    def unlikeliness(file: str) -> tuple[bool, bool]:
        return not link_name(file).endswith(key[-NAME_END:]), is_conflict_copy(NotePath(file))

    return min(holders, key=unlikeliness, default=None)


def entry_named(catalog: Catalog, linker: Linker, target: str, source: str) -> CatalogEntry | None:
    """Finds the note that a target names, as an id or as a link in the note `source`."""
    if target and (path := holder_of(catalog, target) or linker(target, source)):
        return catalog.entry(path)
    renamed = catalog.having(ID_END, end) if (end := id_end_in(link_name(target))) else []
    return catalog.entry(renamed[0]) if len(renamed) == 1 else None


class Supersession:
    """Every method is for a caller that holds the view lock."""

    def __init__(self, catalog: Catalog, own: str | None = None) -> None:
        """`own` is the private folder of the agent that it is for."""
        self._own = own
        self._catalog, self._changes = catalog, catalog.follow()
        self._notes = Notes({}, {}, {})
        self._naming: defaultdict[str, set[int]] = defaultdict(set)
        self._aiming: defaultdict[int, set[int]] = defaultdict(set)
        """The notes to look at again when a name, or a note, comes or goes. They may hold more than need be."""
        self._now: tuple[float, float, Verdict] | None = None

    def verdict(self, now: float) -> Verdict:
        """Gives what is retired now. `created` is no start here, since a teammate's clock may be ahead of ours."""
        self._refresh()
        if self._now is None or not self._now[0] <= now < self._now[1]:
            times = [moment for claim in self._notes.claims.values() for moment in (claim.valid_from, claim.valid_to)]
            times += [mark.time for marks in self._notes.marks.values() for mark, _ in marks]
            until = min((moment for moment in times if moment is not None and moment > now), default=math.inf)
            self._now = now, until, self._notes.verdict(now)
        return self._now[2]

    def retired(self, now: float) -> dict[int, Fate]:
        return self.verdict(now).fates

    def retired_as_of(self, moment: float) -> dict[int, Fate]:
        self._refresh()
        return self._notes.verdict(moment, by_creation=True).fates

    def retired_without(self, notes: Collection[int], now: float) -> dict[int, Fate]:
        """Gives what is retired for someone who does not have these notes."""
        self._refresh()
        return self._notes.without(notes).verdict(now).fates

    def retired_elsewhere(self, as_of: float | None) -> list[str]:
        """Lists the targets, as written, that this vault's notes would retire in a parent vault."""
        self._refresh()
        moment, by_creation = time.time() if as_of is None else as_of, as_of is not None
        claims = (claim for claim in self._notes.claims.values() if claim.holds_at(moment, by_creation=by_creation))
        return [target for claim in claims for target in claim.elsewhere]

    def is_marked(self, note: int, moment: float, by: str | None = None) -> bool:
        """Whether a mark retires it at that time, and would if its successor were gone. `by` is a caseless id."""
        self._refresh()
        standing = {mark.by for mark in self._notes.standing_marks(note) if mark.counts_at(moment)}
        written = (mark for mark, _ in self._notes.marks.get(note, ()) if by in (None, mark.by))
        return any(mark.by in standing and mark.counts_at(moment) for mark in written)

    def marked_by(self, successor: int) -> list[int]:
        """The memories with a mark that names this one."""
        self._refresh()
        marks = self._notes.marks
        return sorted(n for n in self._aiming.get(successor, ()) if any(by == successor for _, by in marks.get(n, ())))

    def orphaned_plans(self, now: float) -> list[tuple[int, Mark]]:
        """The marks that are yet to count, and whose successors have gone."""
        self._refresh()
        marks = ((note, mark) for note, marks in self._notes.marks.items() for mark, by in marks if by is None)
        return [(note, mark) for note, mark in marks if not mark.counts_at(now)]

    def predecessors(self, note: int) -> list[int]:
        self._refresh()
        return self._notes.claims[note].supersedes if note in self._notes.claims else []

    def successors(self, note: int) -> list[int]:
        self._refresh()
        return sorted(source for source in self._aiming.get(note, ()) if note in self.predecessors(source))

    def _refresh(self) -> None:
        changed = self._changes.take()
        if changed is None:
            for held in (*self._notes, self._naming, self._aiming):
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
            stated[note][kind.removeprefix(":")].append(value)
        kinds = ("supersedes", "invalidates", SUPERSEDED, COPY)
        saying = [note for note, values in stated.items() if any(values[kind] for kind in kinds)]
        if [held.pop(note) for held in self._notes for note in notes if note in held] or saying:
            self._now = None
        for entry in catalog.entries(saying):
            values = stated[entry.id]
            if values[COPY] and (original := self._watched(original_named_by(entry.path), entry)):
                self._notes.copies[entry.id] = original.id
            elif values["supersedes"] or values["invalidates"]:
                self._notes.claims[entry.id] = self._claim(values, entry, linker)
            if is_memory(entry.type) and (marks := list(filter(None, map(mark_in, values[SUPERSEDED])))):
                self._notes.marks[entry.id] = [(mark, self._successor(mark, entry)) for mark in marks]

    def _claim(self, values: dict[str, list[str]], entry: CatalogEntry, linker: Linker) -> Claim:
        elsewhere, is_successor = list[str](), any(values["supersedes"])
        is_update = is_successor and is_memory(entry.type) and values[VERSION_OF] and values["id"]
        # A copy of an update's file is a memory of its own.
        holder = self._holder(min(values["id"]), entry) if is_update else None
        return Claim(
            self._resolved(values["supersedes"], entry, linker, elsewhere),
            self._resolved(values["invalidates"], entry, linker, elsewhere),
            time_in("".join(values["valid_from"])),
            time_in("".join(values["valid_to"]), end_of_day=True),
            entry.created,
            elsewhere,
            is_successor,
            min(values[VERSION_OF]) if holder and holder.id == entry.id else "",
            entry.path,
            folder if (folder := agent_folder_of(entry.path)) != self._own else None,
        )

    def _watched(self, path: str | None, source: CatalogEntry, name: str = "") -> CatalogEntry | None:
        """The memory at this path. `source` is looked at again when that changes, or a note of its name does."""
        self._naming[link_name(name or path or "")].add(source.id)
        if entry := self._catalog.entry(path) if path else None:
            self._aiming[entry.id].add(source.id)
        return entry if entry and is_memory(entry.type) else None

    def _holder(self, memory_id: str, source: CatalogEntry) -> CatalogEntry | None:
        return self._watched(holder_of(self._catalog, memory_id), source, memory_id)

    def _successor(self, mark: Mark, source: CatalogEntry) -> int | None:
        """A private note has no say in a shared one's mark, since the team does not have it."""
        entry = self._holder(mark.by, source) if mark.by else None
        return entry.id if entry and (is_private(source.path) or not is_private(entry.path)) else None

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
