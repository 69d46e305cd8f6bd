"""Superseding and forgetting."""

import time
from typing import Any

from vault_memory.errors import Conflict, Forbidden, NotFound
from vault_memory.index.analysis import terms_of
from vault_memory.index.english import FUNCTION_WORDS
from vault_memory.memory.inference.entities import entities_in, refs_in
from vault_memory.memory.memories.adding import Added, NewMemory, add, as_duplicate
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.lineage import cards_behind, chain_of, opened, relations_from
from vault_memory.memory.memories.memory_table import find_card, is_id, memory_table, writing_lock
from vault_memory.memory.memories.note import Memory, link_to, must_stay_private, read_memories, trimmed
from vault_memory.memory.memories.twins import repeats_of
from vault_memory.memory.projects import ALWAYS, EVERY, PROJECT, REPOSITORY
from vault_memory.memory.removal import remove
from vault_memory.memory.taxonomy import CATEGORIES, KINDS, LABELS, RELATIONS
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.notes.secrets import redact
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.memory_notes import SUPERSEDED, VERSION_OF, time_in
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.take_over import take_from_parent
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.parents import path_in_parents
from vault_memory.vault.vault import Vault

_ITS_OWN = ("type", "id", "created", "agent", "branch", "aliases", "source_episode", SUPERSEDED, VERSION_OF, *RELATIONS)
_REASONS = ("rationale", "alternatives")


def update(vault: Vault, caller: Caller, memory_id: str, text: str | None, changes: NewMemory) -> Added:
    """Adds a memory that supersedes the old one, with the old one's properties and relations but for the changes.

    It also supersedes what is in conflict with the old one, which settles that, and what only repeats it.
    """
    with writing_lock(vault):
        old = opened(vault, own_card(vault, caller, memory_id))
        _require_latest(vault, old)
        text = old.text if text is None else trimmed(text)
        reworded = redact(text)[0] != old.text
        kept = inherited_properties(old, text, changes)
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
            text,
            kept | dict(changes.properties),
            [
                *(("supersedes", one.path.wire) for one in (old, *repeats_of(vault, old))),
                *relations,
                *changes.relations,
            ],
        )
        with memory_table(vault) as table:
            rivals = [card.path.wire for card in table.rivals_of(old.card)]
        first = first_version(vault, old, is_shared=not must_stay_private(new.properties))
        added = add(vault, caller, new, even_if_known=True, version_of=first)
        end = time_in(changes.properties.get("valid_to"), end_of_day=True)
        if (
            end is not None
            and end < old.card.valid_to
            and (reworded or (old.card.is_shared and is_private(added.path)))
        ):
            added.warnings.append(f"After its validTo, {old.id} holds again. If it should not, forget that one.")
    if rivals:
        added.warnings.append(f"It also supersedes {', '.join(rivals)}, which was in conflict with the old one.")
    unchanged = [name for name in ("title", *_REASONS) if kept.get(name) and name not in changes.properties]
    if reworded and unchanged:
        added.warnings.append(f"It keeps the old {' and '.join(unchanged)}. If that no longer fits, update it too.")
    if reworded and old.title and not new.properties.get("title"):
        added.warnings.append(f"The title {old.title[:80]!r} spoke of the old text, and is left out.")
    return added


def first_version(vault: Vault, old: Memory, *, is_shared: bool) -> str | None:
    """Returns the name of the first version of the memory that is updated.

    A shared memory never names a private one so.
    """
    if is_shared and not old.card.is_shared:
        shared = read_memories(vault, [card for card in cards_behind(vault, old.card) if card.is_shared][:1])
        return first_version(vault, shared[0], is_shared=True) if shared else None
    if (stated := old.properties.text(VERSION_OF)) and old.properties.text("supersedes") and not old.is_copy:
        return stated
    return old.id if is_id(old.id) else link_to(old.path, from_private=True)


def own_card(vault: Vault, caller: Caller, memory_id: str) -> Card:
    """Finds a memory that this vault may change. A branch first takes over a memory that only its parent has."""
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


def latest_after(vault: Vault, card: Card) -> Card | None:
    """The last memory in the chain of one that is superseded, unless that is superseded too."""
    with memory_table(vault) as table:
        if table.state_of(card) != "superseded":
            return None
        chain = chain_of(vault, card)
        later = [one for one in chain[chain.index(card) + 1 :] if table.state_of(one) != "superseded"]
    return next(reversed(later), None)


def _require_latest(vault: Vault, old: Memory) -> None:
    """Refuses to update a superseded memory, since both of its successors would then be recalled."""
    for latest in read_memories(vault, filter(None, [latest_after(vault, old.card)])):
        message = f"{old.id} has been superseded by {latest.id}, which says {latest.text[:200]!r}. Update that one."
        raise Conflict(message, details={"latest": latest.id})


def inherited_properties(old: Memory, text: str, changes: NewMemory) -> dict[str, Any]:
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
        PROJECT,
        REPOSITORY,
        ALWAYS,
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
    dropped += [REPOSITORY] * (PROJECT in given)
    # It stays with its project, or with none, wherever it is updated from.
    kept[PROJECT] = kept.get(PROJECT) or EVERY
    kept.setdefault(REPOSITORY, "") if card.project else kept.pop(REPOSITORY, None)
    if kept["kind"] not in (*KINDS, *LABELS):
        kept.setdefault("topic", kept.pop("kind"))
    if any(name in given and given[name] != kept.get(name) for name in ("kind", "category", "subtype")):
        dropped += ["category", "subtype", *["severity"] * ("kind" in given)]
    if not kept["category"]:
        dropped += ["category", "subtype"]
    return {name: value for name, value in kept.items() if name not in dropped}


def _lasting_title(old: Memory, text: str) -> str | None:
    """Returns the old title if it only names the subject, and None if it repeats what the new text takes back."""
    outdated = set(terms_of(old.text)).difference(terms_of(" ".join([text, *FUNCTION_WORDS])))
    return old.title if old.title and outdated.isdisjoint(terms_of(old.title)) else None


def forget(vault: Vault, caller: Caller, memory_id: str, warnings: list[str], *, permanent: bool) -> NotePath:
    """Deletes a memory's note, as the operation `delete` does, but finds it by its id too."""
    with writing_lock(vault):
        card = own_card(vault, caller, memory_id)

        def fill(draft: Draft) -> list[str]:
            remove(vault, draft, card.path, said := list[str](), permanent=permanent)
            return said

        with vault.view_lock:
            links = Linker(vault.catalog).arriving(card.path) if permanent else []
        warnings += change(vault, Writer(caller.agent), fill)
        if naming := sorted({NotePath(link.source).wire for link in links}):
            warnings.append(f"Its name, which repeats its first words, is still in {', '.join(naming[:5])}.")
        return card.path
