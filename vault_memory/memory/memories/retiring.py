"""Writing into a memory that it is superseded, so that it stays so whatever becomes of its successor.

`vault/catalog/claims.py` reads these marks. A successor that ends sooner, or that fewer people have, leaves none.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from vault_memory.errors import Forbidden, InvalidArgument, TooLarge
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import MemoryTable, memory_table
from vault_memory.memory.memories.note import Memory, must_stay_private, read_memories
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import PRIVATE, agent_folder_of, is_private
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.properties.splice import set_properties
from vault_memory.vault.catalog.claims import Mark, mark_in
from vault_memory.vault.catalog.memory_notes import SUPERSEDED, time_in
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import save_note
from vault_memory.vault.vault import Vault

_TEAM = ""


class Successor(NamedTuple):
    """What decides whether a memory replaces an earlier one for good."""

    audience: str
    end: float
    mark: Mark

    @staticmethod
    def of_new(path: NotePath, properties: Mapping[str, Any], now: float) -> "Successor":
        start, end = time_in(properties.get("valid_from")), time_in(properties.get("valid_to"), end_of_day=True)
        end, created = float("inf") if end is None else end, time_in(properties["created"]) or now
        session = properties.get("session") if properties["scope"] == "session" else None
        audience = _audience(path, not (is_private(path) or must_stay_private(properties)), session)
        mark = Mark(min(created if start is None else start, end), start is not None, properties["id"])
        return Successor(audience, end, mark)

    @staticmethod
    def of(memory: Memory) -> "Successor":
        card, name = memory.card, memory.id if memory.id != memory.path.wire and " " not in memory.id else ""
        mark = Mark(min(card.start, card.valid_to), card.valid_from is not None, name)
        return Successor(_audience_of(card), card.valid_to, mark)

    def reaches(self, earlier: Card) -> bool:
        """Whether all who have the earlier memory get this one too."""
        return self.audience == _TEAM or f"{_audience_of(earlier)}/".startswith(f"{self.audience}/")

    def replaces(self, earlier: Card) -> bool:
        return self.reaches(earlier) and self.end >= earlier.valid_to


def _audience(path: NotePath, is_shared: bool, session: str | None) -> str:
    """A name that starts with the name of every wider audience but the team."""
    if is_shared:
        return _TEAM
    return (agent_folder_of(path) or f"/{PRIVATE}") + (f"/{caseless(session)}" if session else "")


def _audience_of(card: Card) -> str:
    return _audience(card.path, card.is_shared, card.label("session") if card.label("scope") == "session" else None)


class Retirement(NamedTuple):
    """What a new memory does to those before it."""

    targets: list[Card]
    """The memories that the new one must name.

    One that is only behind another, and unmarked, would return if that were deleted.
    """
    marks: dict[NotePath, Mark]
    unnamed: set[NotePath]
    """Private memories that have no id for a shared one to name them by. Their marks alone retire them."""


def retirement(vault: Vault, new: Successor, text: str, named: Sequence[Card]) -> Retirement:
    """Works out what a new memory retires: the memories `named` for it to supersede, and their rivals."""
    marks, unnamed = dict[NotePath, Mark](), set[NotePath]()
    with memory_table(vault) as table:
        targets = {card.path: card for one in named for card in (one, *table.rivals_of(one))}
        begins = new.mark.time if new.mark.is_planned else max(new.mark.time, time.time())
        steps = list(_unmarked_behind(vault, table, list(targets.values()), begins))
    for later, earlier in _with_successors(vault, steps):
        if later.replaces(earlier) and later.mark.counts_at(begins):
            marks.setdefault(earlier.path, later.mark)
        else:
            targets[earlier.path] = earlier
    for old in read_memories(vault, targets.values()):
        # The same words with an end are no exception to the old ones, but their end.
        if new.replaces(old.card) or (new.reaches(old.card) and old.text == text):
            marks[old.path] = new.mark
            if new.audience == _TEAM and not old.card.is_shared and old.id == old.path.wire:
                marks[old.path] = new.mark._replace(by="")
                unnamed.add(old.path)
    return Retirement(list(targets.values()), marks, unnamed)


def _unmarked_behind(vault: Vault, table: MemoryTable, cards: list[Card], moment: float) -> Iterator[tuple[Card, Card]]:
    """Yields each memory behind these that no mark retires by then, as the pair of its successor and itself."""
    seen = {card.entry.id for card in cards}
    for later in (waiting := list(cards)):
        for note in vault.supersession.predecessors(later.entry.id):
            if note not in seen and (earlier := table.cards.get(note)):
                seen.add(note)
                waiting.append(earlier)
                if not vault.supersession.is_marked(note, moment):
                    yield later, earlier


def _with_successors(vault: Vault, steps: list[tuple[Card, Card]]) -> Iterator[tuple[Successor, Card]]:
    for later, earlier in steps:
        yield from ((Successor.of(memory), earlier) for memory in read_memories(vault, [later]))


def write_marks(draft: Draft, marks: Mapping[NotePath, Mark]) -> list[str]:
    """Writes into each of these memories that it is superseded.

    Returns a warning for each note that cannot be changed.
    """
    warnings = []
    for path, mark in marks.items():
        try:
            _change_marks(draft, path, partial(_with, str(mark)))
        except (Forbidden, InvalidArgument, TooLarge) as error:
            warnings.append(f"{path.wire} will hold again if what supersedes it is deleted. {error.message}")
    return warnings


def keep_retired(vault: Vault, draft: Draft, card: Card) -> list[str]:
    """Prepares a memory's deletion, so that what it has replaced stays retired and what it has not goes on holding."""
    now = time.time()
    with memory_table(vault) as table:
        steps = [
            step for step in _unmarked_behind(vault, table, [card], now) if table.state_of(step[1]) == "superseded"
        ]
        is_last = not vault.supersession.successors(card.entry.id)
        marked = [table.cards[note] for note in vault.supersession.marked_by(card.entry.id) if note in table.cards]
        spared = [one for one in marked if is_last and not vault.supersession.is_marked(one.entry.id, now, card.key)]
    for one in spared:
        _change_marks(draft, one.path, lambda items: [item for item in items if not _is_by(item, card.key)])
    finals = ((later, earlier) for later, earlier in _with_successors(vault, steps) if later.replaces(earlier))
    return write_marks(draft, {earlier.path: later.mark for later, earlier in finals})


def _with(item: str, items: list[Any]) -> list[Any]:
    return items if item in items else [*items, item]


def _is_by(item: object, key: str) -> bool:
    return (mark := mark_in(item)) is not None and caseless(mark.by) == key


def _change_marks(draft: Draft, origin: NotePath, changed: Callable[[list[Any]], list[Any]]) -> None:
    """Rewrites a note's `superseded` property. An earlier step of the draft may have moved or deleted the note."""
    if (file := draft.from_disk(origin)).is_gone or (note := draft.current(file.path)) is None:
        return
    properties = parse_document(note.text).properties
    name = next((key for key in properties if key.lower() == SUPERSEDED), SUPERSEDED)
    items = value if isinstance(value := properties.get(name), list) else [value] * (value is not None)
    save_note(draft, file.path, lambda _: set_properties(note.text, {name: changed(items) or None}))
