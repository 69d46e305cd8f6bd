"""Taking memories out of a vault, and into one."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from vault_memory.errors import InvalidArgument, InvalidPath
from vault_memory.memory.memories.adding import NewMemory, add
from vault_memory.memory.memories.cards import items_in
from vault_memory.memory.memories.memory_table import is_id, memory_table, writing_lock
from vault_memory.memory.memories.note import Memory, create, must_stay_private, new_id, read_memories
from vault_memory.memory.memories.twins import same_text
from vault_memory.memory.places import private_folder
from vault_memory.memory.projects import EVERY, PROJECT
from vault_memory.memory.redaction import redaction_warning
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.model.text import caseless
from vault_memory.model.times import iso
from vault_memory.notes.properties.splice import new_note_text
from vault_memory.notes.properties.stated import Stated
from vault_memory.notes.secrets import redact_values
from vault_memory.vault.catalog.memory_notes import NAME_END, TEXT, TYPE, is_memory, text_key
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.vault import Vault

_FORMAT, _VERSION = "vault-memory", 1


class Packed(BaseModel):
    """One memory in an export or an import. Without a path it is a text to be added."""

    path: str | None = None
    properties: dict[str, Any] = {}
    text: str


class _Placed(Packed):
    path: str


class _Export(BaseModel):
    version: int = _VERSION
    memories: list[_Placed]


@dataclass(frozen=True)
class Imported:
    paths: list[NotePath]
    skipped: int
    warnings: list[str]
    texts: list[str]
    """In a dry run, the texts of the memories that would get their paths only when added."""


def all_memories(vault: Vault, *, everything: bool) -> list[Memory]:
    """Returns the memories, oldest first. Without `everything`, it gives only those that hold now and may be shared."""
    with memory_table(vault) as table:
        cards = list(table.cards.values()) if everything else table.valid_for_team()
    return read_memories(vault, sorted(cards, key=lambda card: (card.start, card.path)))


def packed(memory: Memory) -> Packed:
    """Packs a memory for export.

    It gets a `created` if it has none, since only this vault knows when it was first seen.
    """
    created = {} if "created" in memory.properties else {"created": iso(memory.card.entry.created)}
    return Packed(path=memory.path.wire, properties=memory.document.properties | created, text=memory.document.body)


def as_json(memories: list[Memory]) -> str:
    head = {"format": _FORMAT, "version": _VERSION, "private": not all(one.card.is_shared for one in memories)}
    content = head | {"memories": [packed(one).model_dump() for one in memories]}
    return json.dumps(content, ensure_ascii=False, indent=2) + "\n"


def from_json(text: str) -> list[Packed]:
    try:
        export = _Export.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = f" at {'.'.join(map(str, fault['loc']))}" if fault["loc"] else ""
        raise InvalidArgument(
            f"The file is no export of memories{where}: {fault['msg']}. Nothing was imported."
        ) from None
    if export.version > _VERSION:
        raise InvalidArgument("The file was written by a newer vault-memory. Upgrade.")
    return list(export.memories)


def import_memories(vault: Vault, caller: Caller, arriving: list[Packed], *, dry_run: bool = False) -> Imported:
    """Adds memories, and overwrites nothing. One is skipped if its id is here or, having no id, its text is."""
    paths, secrets, warnings = list[NotePath](), dict[str, None](), list[str]()
    with writing_lock(vault):
        vault.indexer.catch_up_with_disk()
        fresh = list(_unseen(vault, arriving, secrets, warnings))
        notes = [_note_of(vault, caller, one, one.path) for one in fresh if one.path]
        if notes:
            writer = Writer(caller.agent)
            paths += change(vault, writer, lambda draft: [_place(draft, *note) for note in notes], dry_run=dry_run)
        # Each of these is compared with the ones before it.
        for one in (one for one in fresh if not (one.path or dry_run)):
            added = add(vault, caller, NewMemory(one.text, {PROJECT: EVERY, **one.properties}), even_if_known=True)
            paths.append(added.path)
            warnings += added.warnings
    warnings = redaction_warning(list(secrets)) + list(dict.fromkeys(warnings))
    return Imported(
        paths, len(arriving) - len(fresh), warnings, [one.text for one in fresh if dry_run and not one.path]
    )


def _place(draft: Draft, path: NotePath, text: str) -> NotePath:
    if draft.exists(path):
        path = NotePath(f"{path.rpartition('.')[0]}-{new_id('', time.time())[-NAME_END:]}{path.extension}")
    return create(draft, path, text).path


def _unseen(vault: Vault, arriving: list[Packed], secrets: dict[str, None], warnings: list[str]) -> Iterator[Packed]:
    seen = set()
    for raw in arriving:
        values, kinds = redact_values(raw.model_dump())
        one, stated = Packed(**values), Stated(values["properties"])
        secrets.update(dict.fromkeys(kinds))
        title = caseless(str(stated.get("title") or ""))
        key = text_key(one.text)
        if is_id(name := str(stated.get("id"))):
            known = bool(holders := vault.catalog.having(":id", caseless(name)))
            if known and set(holders).isdisjoint(vault.catalog.having(TEXT, key)):
                warnings.append(f"{name} is here with another text, which stays. To change that, update it.")
            key += caseless(name)
        else:
            key += f"{title} {one.path}"
            twins = read_memories(vault, same_text(vault, one.text))
            known = any(_is_same(twin, one, title) for twin in twins)
        if not known and key not in seen and (one.path or one.text.strip()):
            seen.add(key)
            yield one


def _is_same(twin: Memory, one: Packed, title: str) -> bool:
    """Whether an arriving memory without an id is this one, which has the same text.

    Two sections or projects may say the same of different things, and two empty notes have only their names.
    """
    if not one.text.strip():
        return twin.path.name.startswith(NotePath(one.path or "").name)
    projects = {caseless(name) for name in items_in(Stated(one.properties).texts(PROJECT)) if not name.startswith("[[")}
    is_elsewhere = projects and twin.card.project and not projects <= set(twin.card.labels[PROJECT])
    return not is_elsewhere and caseless(str(twin.properties.get("title") or title)) == title


def _note_of(vault: Vault, caller: Caller, one: Packed, given: str) -> tuple[NotePath, str]:
    stated = {name.lower(): str(value).strip().lower() for name, value in one.properties.items()}
    if not (path := vault.names.file(given)).is_note:
        raise InvalidPath(f"{path.wire} is no note, so nothing was imported. Mend that path in the file.")
    if must_stay_private(one.properties) and not is_private(path):
        path = NotePath(f"{private_folder(caller)}/{path}")
    return path, new_note_text(one.properties | ({} if is_memory(stated.get("type", "")) else {"type": TYPE}), one.text)
