"""Superseding and forgetting."""

import time
from typing import Any

from vault_memory.errors import Conflict, Forbidden, NotFound
from vault_memory.index.analysis import terms_of
from vault_memory.index.english import FUNCTION_WORDS
from vault_memory.memory.inference.entities import entities_in, refs_in
from vault_memory.memory.memories.adding import Added, NewMemory, add, as_duplicate
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.lineage import chain_of, opened, relations_from
from vault_memory.memory.memories.memory_table import find_card, memory_table, writing_lock
from vault_memory.memory.memories.note import Memory, read_memories, trimmed
from vault_memory.memory.removal import remove
from vault_memory.memory.taxonomy import CATEGORIES, KINDS, LABELS, RELATIONS
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.model.times import iso, to_milliseconds
from vault_memory.notes.document import parse_document
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.secrets import redact
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.memory_notes import time_in
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import save_note
from vault_memory.vault.changes.take_over import take_from_parent
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.parents import path_in_parents
from vault_memory.vault.vault import Vault

_ITS_OWN = ("type", "id", "created", "agent", "branch", "aliases", "source_episode", *RELATIONS)
_REASONS = ("rationale", "alternatives")


def update(vault: Vault, caller: Caller, memory_id: str, text: str | None, changes: NewMemory) -> Added:
    """A new memory with the old one's properties and relations, but for the changes.

    The old file is touched only to end it as well, where the same statement is given an end.
    """
    with writing_lock(vault):
        old = opened(vault, _own_card(vault, caller, memory_id))
        _require_latest(vault, old)
        text = old.text if text is None else trimmed(text)
        reworded = redact(text)[0] != old.text
        kept = _inherited(old, text, changes)
        if not (reworded or changes.relations) and all(kept.get(k) == v for k, v in changes.properties.items()):
            with memory_table(vault) as table:
                if table.state_of(old.card) == "current":
                    return as_duplicate(old, [])
        relations = [
            (link.kind, link.entry.path.wire if link.entry else link.written)
            for link in relations_from(vault, old)
            if link.kind != "supersedes" and (link.entry or path_in_parents(vault, caller, link.written))
        ]
        new = NewMemory(
            text, kept | dict(changes.properties), [("supersedes", old.path.wire), *relations, *changes.relations]
        )
        end = time_in(changes.properties.get("valid_to"), end_of_day=True)
        behind = [] if end is None else _ends(vault, old.card)
        is_ended = end is not None and end < old.card.valid_to

        def is_revived(path: NotePath) -> bool:
            return is_ended and (reworded or (old.card.is_shared and is_private(path)))

        def end_earlier(draft: Draft, path: NotePath) -> None:
            if end is not None and is_ended and not is_revived(path):
                for earlier, its_end in [*behind, (old.card, end)]:
                    _end(draft, earlier.path, its_end)

        added = add(vault, caller, new, always=True, also=end_earlier)
        if is_revived(added.path):
            added.warnings.append(f"After its validTo, {old.id} holds again. If it should not, forget that one.")
    unchanged = [name for name in ("title", *_REASONS) if kept.get(name) and name not in changes.properties]
    if reworded and unchanged:
        added.warnings.append(f"It keeps the old {' and '.join(unchanged)}. If that no longer fits, update it too.")
    if reworded and old.title and not new.properties.get("title"):
        added.warnings.append(f"The title {old.title[:80]!r} spoke of the old text, and is left out.")
    return added


def _own_card(vault: Vault, caller: Caller, memory_id: str) -> Card:
    """A branch first takes over a memory that only its parent has."""
    try:
        return find_card(vault, memory_id)
    except NotFound:
        if (found := path_in_parents(vault, caller, memory_id)) is None:
            raise
    path, parent = found
    if not parent.is_origin:
        raise Forbidden(
            f"That memory is in the parent vault {parent.name}. Change it there, or add one that supersedes it."
        )
    change(vault, Writer(caller.agent), lambda draft: take_from_parent(draft, path))
    return find_card(vault, path.wire)


def _require_latest(vault: Vault, old: Memory) -> None:
    """Two successors of one memory would both be recalled."""
    with memory_table(vault) as table:
        if table.state_of(old.card) != "superseded":
            return
        chain = chain_of(vault, old.card)
        later = [card for card in chain[chain.index(old.card) + 1 :] if table.state_of(card) != "superseded"]
    for latest in read_memories(vault, later[-1:]):
        message = f"{old.id} has been superseded by {latest.id}, which says {latest.text[:200]!r}. Update that one."
        raise Conflict(message, details={"latest": latest.id})


def _inherited(old: Memory, text: str, changes: NewMemory) -> dict[str, Any]:
    card, given = old.card, changes.properties
    kept = {name: value for name, value in old.document.properties.items() if name.lower() not in _ITS_OWN}
    classes = ("kind", "subtype", "role", "scope", "sensitivity", "severity")
    ours = (
        *classes,
        "category",
        "importance",
        "confidence",
        "entities",
        "refs",
        "valid_from",
        "valid_to",
        "tags",
        "title",
        "session",
    )
    kept = {name.lower() if name.lower() in (*ours, *_REASONS) else name: value for name, value in kept.items()}
    kept |= {name: card.label(name) for name in classes if card.label(name) not in ("", "memory")}
    kept |= {"importance": card.importance, "confidence": card.confidence, "category": CATEGORIES.get(kept["subtype"])}
    if is_private(old.path) and kept["scope"] in ("repo", "global") and kept["sensitivity"] != "secret":
        # A person moved it there.
        kept["scope"] = "user"
    for name, named_in in (("entities", entities_in), ("refs", refs_in)):
        outdated = {item.casefold() for item in named_in(old.text)} if text != old.text else set()
        stated = [item for item in old.items(name) if item.casefold() not in outdated]
        kept[name] = list(dict.fromkeys([*stated, *(named_in(redact(text)[0]) if text != old.text else ())]))
    if text != old.text:
        kept["title"] = _lasting_title(old, text)
    dropped = ["valid_to"] * (card.valid_to <= time.time())
    dropped += ["valid_from"] * ((card.valid_from or 0) <= time.time())
    dropped += ["session"] * (kept["scope"] != "session")
    if kept["kind"] not in (*KINDS, *LABELS):
        kept.setdefault("topic", kept.pop("kind"))
    if any(name in given and given[name] != kept.get(name) for name in ("kind", "category", "subtype")):
        dropped += ["category", "subtype", *["severity"] * ("kind" in given)]
    if not kept["category"]:
        dropped += ["category", "subtype"]
    return {name: value for name, value in kept.items() if name not in dropped}


def _lasting_title(old: Memory, text: str) -> str | None:
    """One that names the subject stays. One that repeats what the new text takes back does not."""
    outdated = set(terms_of(old.text)).difference(terms_of(" ".join([text, *FUNCTION_WORDS])))
    return old.title if old.title and outdated.isdisjoint(terms_of(old.title)) else None


def forget(vault: Vault, caller: Caller, memory_id: str, warnings: list[str], *, permanent: bool) -> NotePath:
    """What it superseded gets an end first, so that it does not come back."""
    with writing_lock(vault):
        card = _own_card(vault, caller, memory_id)
        ends = _ends(vault, card)

        def fill(draft: Draft) -> list[str]:
            for earlier, end in ends:
                _end(draft, earlier.path, end)
            remove(vault, draft, card.path, said := list[str](), permanent=permanent)
            return said

        with vault.view_lock:
            links = Linker(vault.catalog).arriving(card.path) if permanent else []
        warnings += change(vault, Writer(caller.agent), fill)
        if naming := sorted({NotePath(link.source).wire for link in links}):
            warnings.append(f"Its name, which repeats its first words, is still in {', '.join(naming[:5])}.")
        return card.path


def _ends(vault: Vault, card: Card) -> list[tuple[Card, float]]:
    """Each memory behind this one with the time that it was superseded, oldest first.

    One not yet retired has none. Nor has a shared one behind a private one, since it still holds for the team.
    """
    ends: dict[int, tuple[Card, float]] = {}
    with memory_table(vault) as table:
        waiting = [card]
        while waiting:
            later = waiting.pop()
            for note in vault.supersession.predecessors(later.entry.id):
                earlier = table.cards.get(note)
                if not earlier or (earlier.is_shared and not later.is_shared):
                    continue
                if note not in ends and earlier != card and table.state_of(earlier) == "superseded":
                    ends[note] = earlier, min(later.start, time.time())
                    waiting.append(earlier)
    return list(ends.values())[::-1]


def _end(draft: Draft, path: NotePath, end: float) -> None:
    def compute(note: Current | None) -> str:
        if note is None:
            raise draft.missing(path)
        properties = parse_document(note.text).properties
        name = next((key for key in properties if key.lower() == "valid_to"), "valid_to")
        stated = time_in(properties.get(name), end_of_day=True)
        return (
            note.text
            if stated is not None and stated <= end
            else set_properties(note.text, {name: iso(to_milliseconds(end))})
        )

    save_note(draft, path, compute)
