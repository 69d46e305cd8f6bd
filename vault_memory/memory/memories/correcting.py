"""Correcting a memory by editing its note. The edited text becomes a memory that supersedes it, as an update does."""

from contextlib import suppress
from typing import Any

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.memory.memories.adding import NewMemory, link_relations, time_after
from vault_memory.memory.memories.lineage import opened
from vault_memory.memory.memories.memory_table import find_card, is_id, memory_table
from vault_memory.memory.memories.note import create, must_stay_private, new_id, new_path, trimmed
from vault_memory.memory.memories.retiring import Successor, retirement, write_marks
from vault_memory.memory.memories.revising import first_version, inherited_properties, latest_after, own_card
from vault_memory.memory.memories.twins import repeats_of
from vault_memory.memory.projects import PROJECT, REPOSITORY
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.properties.stated import Stated
from vault_memory.notes.secrets import redact
from vault_memory.vault.catalog.memory_notes import SUPERSEDED, VERSION_OF, is_memory
from vault_memory.vault.changes.credentials import credential_warning
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.reach import within_reach
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.reading.current import Current
from vault_memory.vault.vault import Vault

_FOLLOWING_THE_TEXT = ("entities", "refs", "title", "valid_from", "valid_to", "session")
"""The properties that an update works out afresh. So does a correction, unless it has changed them itself."""
_OF_THE_OLD_ONE = ("branch", "aliases", "source_episode")


def is_correctable(vault: Vault, caller: Caller, path: NotePath, text: str) -> bool:
    """Whether the note is a memory with an id or an agent, and stays one. One that was typed by hand has neither."""
    document = parse_document(text)
    if path.is_note and is_memory(type_of(document)):
        with suppress(NotFound, InvalidArgument):
            card = own_card(vault, caller, path.wire)
            return is_id(card.key) or bool(card.label("agent"))
    return False


def is_reworded(before: str, after: str) -> bool:
    old, new = (trimmed(parse_document(text).body) for text in (before, after))
    return new not in (old, "")


def to_correct(vault: Vault, draft: Draft, note: Current, base: str) -> Current | None:
    """Gives the note or, if it has been updated since it had the text `base`, its latest version.

    None if it was superseded before that, and so is only a record of the past.
    """
    card = find_card(vault, note.path.wire)
    with memory_table(vault) as table:
        if table.state_of(card) != "superseded":
            return note
    then, now = (Stated(parse_document(text).properties).texts(SUPERSEDED) for text in (base, note.text))
    latest = latest_after(vault, card) if then != now else None
    return draft.current(latest.path) if latest else None


def correct(vault: Vault, draft: Draft, note: Current, text: str) -> Saved:
    """Drafts `text` as the writer's own memory, beside the old one. Its header stays as typed, but for what is ours."""
    old, warnings = opened(vault, find_card(vault, note.path.wire)), credential_warning(note.text, text)
    document = parse_document(text := within_reach(draft, note.path, note.text, text))
    before, typed, words = Stated(parse_document(note.text).properties), Stated(document.properties), document.body
    inherited, now = inherited_properties(old, trimmed(words), NewMemory(words)), time_after([old.card.entry])
    changes: dict[str, Any] = {name: inherited.get(name) or None for name in _FOLLOWING_THE_TEXT}
    changes |= dict.fromkeys(_OF_THE_OLD_ONE)
    if typed.get(PROJECT) != before.get(PROJECT):
        changes[REPOSITORY] = None
    changes = {name: value for name, value in changes.items() if typed.get(name) == before.get(name)}
    kind = old.card.label("kind")
    changes |= {"id": new_id(kind, now), "created": iso(now), "agent": draft.writer.agent, SUPERSEDED: None}
    properties = {"scope": old.card.label("scope"), **typed, **changes, "kind": kind}
    changes[VERSION_OF] = first_version(vault, old, is_shared=not must_stay_private(properties))
    name = new_path(vault, note.path.folder, properties, redact(words)[0]).rpartition("/")[2]
    path = draft.path_named(f"{note.path.folder}/{name}")
    named = [one.card for one in (old, *repeats_of(vault, old))]
    retired = retirement(vault, Successor.of_new(path, properties, now), trimmed(words), named)
    properties["supersedes"] = [one for one in typed.texts("supersedes") if one not in before.texts("supersedes")]
    targets = [("supersedes", card.entry) for card in retired.targets if card.path not in retired.unnamed]
    link_relations(vault, properties, targets, warnings)
    changes["supersedes"] = properties["supersedes"] or None
    spelled = {key.lower(): key for key in document.properties}
    saved = create(draft, path, set_properties(text, {spelled.get(key, key): value for key, value in changes.items()}))
    saved.warnings.extend([*warnings, *write_marks(draft, retired.marks)])
    return saved
