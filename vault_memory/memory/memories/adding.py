"""Adding a memory, unless it is there already."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.git.head import branch_at
from vault_memory.llm.disclosure import may_send
from vault_memory.memory.memories.cards import CONFIDENCE, Card
from vault_memory.memory.memories.classing import classed
from vault_memory.memory.memories.memory_table import find_note, is_id, memory_table, writing_lock
from vault_memory.memory.memories.note import (
    Memory,
    create,
    home_of,
    link_to,
    must_stay_private,
    new_id,
    new_path,
    read_memories,
    trimmed,
)
from vault_memory.memory.memories.retiring import Successor, retirement, write_marks
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.memories.twins import SIMILAR, near_text, on_the_same_subject, same_text
from vault_memory.memory.projects import PROJECT, REPOSITORY, Workplace, is_unplaced, workplace_of
from vault_memory.memory.redaction import redaction_warning
from vault_memory.memory.taxonomy import RELATIONS
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.model.text import caseless
from vault_memory.model.times import iso, to_milliseconds
from vault_memory.notes.properties.splice import new_note_text
from vault_memory.notes.secrets import redact_values
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.catalog.markings import privacy_given
from vault_memory.vault.catalog.memory_notes import SUPERSEDED, TYPE, VERSION_OF, time_in
from vault_memory.vault.catalog.supersession import targets_in
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.parents import path_in_parents
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault

_ORDER = ("type", "id", "title", "kind", "category", "subtype", "topic", "role", "scope", "sensitivity", "severity")
_DATES = ("valid_from", "valid_to", "event_time")
_MOST_SIMILAR = 3
_EVERYWHERE = "Your project is unknown, so this holds in all. If it is about one, forget it and add it with project."


@dataclass(frozen=True)
class NewMemory:
    text: str
    properties: Mapping[str, Any] = field(default_factory=dict)
    """The properties, by their names in the note. None counts as not given."""
    relations: Sequence[tuple[str, str]] = ()
    """Each relation as its kind and the id or path of its target."""


@dataclass(frozen=True)
class Added:
    id: str
    path: NotePath
    classes: dict[str, Any]
    """The memory's kind, category, subtype, entities and project."""
    action: Literal["created", "duplicate", "superseded"]
    similar: list[tuple[Memory, float]]
    warnings: list[str]


def add(
    vault: Vault, caller: Caller, new: NewMemory, *, even_if_known: bool = False, version_of: str | None = None
) -> Added:
    """Stores a memory.

    `even_if_known` stores a duplicate too, and an update names the first version in `version_of`.
    """
    branch = branch_at(caller.directory)
    stated = {name: value for name, value in new.properties.items() if value is not None}
    (text, given, origin), secrets = redact_values([new.text, stated, {"branch": branch}])
    if not (text := trimmed(text)):
        raise InvalidArgument("The text is empty. Say what is to be remembered.")
    _require_sound(given)
    warnings = redaction_warning(secrets)
    properties = {"scope": "repo", "sensitivity": "internal", "confidence": CONFIDENCE} | origin
    properties |= classed(vault, text, given, warnings)
    workplace = _workplace(vault, caller, properties)
    properties |= {} if REPOSITORY in given or isinstance(given.get(PROJECT), list) else workplace.properties()
    home = home_of(vault, caller, properties)

    def looked_up() -> tuple[list[tuple[str, CatalogEntry]], list[tuple[str, str]], Added | None]:
        """Returns the relations to notes here, those to notes in parents, and the result if this is a duplicate."""
        targets = [(kind, _target(vault, caller, kind, target)) for kind, target in new.relations]
        related = [(kind, target) for kind, target in targets if isinstance(target, CatalogEntry)]
        inherited = [(kind, target) for kind, target in targets if not isinstance(target, CatalogEntry)]
        twin = None if even_if_known or inherited else _twin(vault, text, home, given, related, workplace)
        return related, inherited, as_duplicate(twin, warnings + _unapplied(twin, given, related)) if twin else None

    # A duplicate is spared the search by meaning, which may ask a server and so is not made under the lock.
    if not even_if_known and vault.indexer.catch_up() and (duplicate := looked_up()[-1]):
        return duplicate
    is_compared = not even_if_known and may_send(vault.settings.user.embedding, privacy_given(properties))
    alike = on_the_same_subject(vault, caller, text, workplace) if is_compared else []
    with writing_lock(vault):
        warnings += unfinished_warning(vault)
        related, inherited, duplicate = looked_up()
        if duplicate:
            return duplicate
        threshold = vault.settings.shared.memory.supersede_above
        near = near_text(vault, text, min(SIMILAR, threshold or 1), workplace)
        named_already = {entry.id for _, entry in related}
        near = [(card, share) for card, share in near if card.entry.id not in named_already]
        if threshold and not any(kind == "supersedes" for kind, _ in related):
            outdated = [card for card, share in near if share >= threshold and _is_in(card, home, given)]
            outdated = [card for card in outdated if (card.project is None) == (not workplace.names)]
            related += [("supersedes", card.entry) for card in outdated[:1]]
        now = time_after([entry for kind, entry in related if kind == "supersedes"])
        properties = {"created": iso(now), **properties, "type": TYPE, "agent": caller.source}
        properties["id"] = new_id(properties["kind"], now)
        properties = {name: value for name, value in properties.items() if _is_given_freely(name)}
        properties[VERSION_OF] = version_of
        path = new_path(vault, home, properties, text)
        with memory_table(vault) as table:
            named = [table.cards[one.id] for kind, one in related if kind == "supersedes" and one.id in table.cards]
        retired = retirement(vault, Successor.of_new(path, properties, now), text, named)
        linked = related + [("supersedes", card.entry) for card in retired.targets]
        linked = [(kind, one) for kind, one in linked if one.path not in retired.unnamed]
        link_relations(vault, properties, linked, warnings)
        for kind, link in inherited:
            properties[kind] = list(dict.fromkeys([*properties.get(kind, ()), link]))

        def fill(draft: Draft) -> list[str]:
            saved = create(draft, path, new_note_text(_arranged(properties), f"{text}\n"))
            return saved.warnings + write_marks(draft, retired.marks)

        warnings += change(vault, Writer(caller.agent), fill)
    is_everywhere = is_unplaced(caller, given.get(PROJECT)) and not (_is_for_all(properties) or even_if_known)
    if is_everywhere and Sieve().takes_projects(vault, caller):
        warnings.append(_EVERYWHERE)
    listed = named_already.union(card.entry.id for card, _ in near)
    near += [(card, share) for card, share in alike if card.entry.id not in listed]
    shares = {card.path: share for card, share in near[:_MOST_SIMILAR]}
    return Added(
        properties["id"],
        path,
        {name: properties[name] for name in ("kind", "category", "subtype", "entities")}
        | {PROJECT: ", ".join(workplace.names[:1]) or None},
        "superseded" if any(kind == "supersedes" for kind, _ in (*related, *inherited)) else "created",
        [(one, shares[one.path]) for one in read_memories(vault, (card for card, _ in near[:_MOST_SIMILAR]))],
        warnings,
    )


def as_duplicate(memory: Memory, warnings: list[str]) -> Added:
    classes: dict[str, Any] = {name: memory.card.label(name) for name in ("kind", "category", "subtype")}
    classes |= {"entities": memory.items("entities"), PROJECT: memory.card.project}
    return Added(memory.id, memory.path, classes, "duplicate", [], warnings)


def _is_for_all(properties: Mapping[str, Any]) -> bool:
    """Whether a memory holds in every project unless one is named: it is global, or says how to answer the user."""
    return bool(properties["scope"] == "global" or properties["subtype"] == "communication")


def _workplace(vault: Vault, caller: Caller, properties: Mapping[str, Any]) -> Workplace:
    stated = properties.get(PROJECT)
    if not stated and _is_for_all(properties):
        return Workplace()
    if REPOSITORY in properties or isinstance(stated, list):
        names = stated if isinstance(stated, list) else [stated] * bool(stated)
        commit = str(properties.get(REPOSITORY) or "").rpartition("@")[2]
        return Workplace(tuple(map(str, names)), (commit,) if commit else ())
    return workplace_of(vault, caller, stated and str(stated)) or Workplace()


def _is_given_freely(name: str) -> bool:
    """Whether a caller may set this property. One that acts on other memories is the vault's, however it is spelled."""
    return name == "id" or caseless(name) not in ("id", "supersedes", "invalidates", SUPERSEDED, VERSION_OF)


def _require_sound(given: Mapping[str, Any]) -> None:
    if given.get("scope") == "session" and not given.get("session"):
        raise InvalidArgument("A memory of the scope session needs its sessionId. Start a session first.")
    start, end = time_in(given.get("valid_from")), time_in(given.get("valid_to"), end_of_day=True)
    if start is not None and end is not None and end <= start:
        raise InvalidArgument("validTo is not after validFrom, so the memory would never hold. Swap or mend them.")


def _target(vault: Vault, caller: Caller, kind: str, target: str) -> CatalogEntry | str:
    """Returns the catalog's entry for a relation's target, or the link to it if the note is in a parent vault."""
    try:
        return find_note(vault, target)
    except NotFound as error:
        if found := path_in_parents(vault, caller, targets_in(target)[0]):
            return target.strip() if is_id(target) and is_private(found[0]) else link_to(found[0], from_private=True)
        hint = " A global memory can be no target, since it is in another vault." * is_id(target)
        raise NotFound(f"The target of {kind} is missing. {error.message}{hint}", details=error.details) from None


def _is_in(card: Card, home: str, given: Mapping[str, Any]) -> bool:
    """Whether a memory has the audience that the new one would. A shared memory may be filed anywhere."""
    if card.label("scope") != given.get("scope", "repo"):
        return False
    return card.path.startswith(f"{home}/") if is_private(home) else not is_private(card.path)


def _twin(
    vault: Vault,
    text: str,
    home: str,
    given: Mapping[str, Any],
    related: list[tuple[str, CatalogEntry]],
    workplace: Workplace,
) -> Memory | None:
    """Finds the memory that a new one would duplicate.

    The same words say something new if they are about another time, or retire another memory.
    """
    retired = {entry.id for kind, entry in related if kind in ("supersedes", "invalidates")}
    with memory_table(vault) as table:
        allowed = ("current", *(("pending", "expired") if given.keys() & _DATES else ()))
        twins = [
            card for card in same_text(vault, text) if _is_in(card, home, given) and table.state_of(card) in allowed
        ]
        here = table.holding_in(workplace)
        twins = [card for card in twins if here[card.entry.id]]
        twins = [card for card in twins if retired <= set(vault.supersession.predecessors(card.entry.id))]
    for twin in read_memories(vault, twins):
        if all(time_in(twin.properties.get(name)) == time_in(given[name]) for name in _DATES if name in given):
            return twin
    return None


def _unapplied(twin: Memory, given: Mapping[str, Any], related: list[tuple[str, CatalogEntry]]) -> list[str]:
    names = [
        name
        for name, value in given.items()
        if name not in ("session", PROJECT) and value != twin.properties.get(name, [])
    ]
    names += ["relations"] * any(kind != "supersedes" for kind, _ in related)
    return [f"The stored memory keeps its own {', '.join(names)}. To change that, update it."] if names else []


def time_after(predecessors: list[CatalogEntry]) -> float:
    """Returns the time now, but never the very millisecond of a predecessor, which `asOf` could then not reach."""
    while (now := to_milliseconds(time.time())) in [round(entry.created, 3) for entry in predecessors]:
        time.sleep(0.001)
    return now


def link_relations(
    vault: Vault, properties: dict[str, Any], related: list[tuple[str, CatalogEntry]], warnings: list[str]
) -> None:
    private = must_stay_private(properties)
    with memory_table(vault) as table:
        cards = [table.cards[entry.id] for _, entry in related if entry.id in table.cards]
    memories = {memory.path: memory for memory in read_memories(vault, cards)}
    for kind, entry in {(kind, entry.id): (kind, entry) for kind, entry in related}.values():
        link = link_to(memories.get(entry.path, entry.path), from_private=private)
        properties[kind] = list(dict.fromkeys([*properties.get(kind, ()), link]))
        if private and kind in ("supersedes", "invalidates") and not is_private(entry.path):
            warnings.append(
                f"This memory is private, but {entry.path.wire} is still shared, and holds for teammates."
                " To withdraw that text, forget it."
            )
        if not private and is_private(entry.path) and not is_id(link):
            warnings.append(f"This memory is shared, so teammates will see the name {entry.path.wire}.")


def _arranged(properties: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the properties in the order that a person would read them, without the empty ones."""
    last = ("created", *_DATES, "agent", PROJECT, REPOSITORY, "branch", "session", VERSION_OF, *RELATIONS)
    names = [*_ORDER, *(name for name in properties if name not in last), *last]
    return {name: properties[name] for name in names if properties.get(name) not in (None, "", [])}
