"""A memory as a note: its id, its name, its place and its text."""

import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from vault_memory.errors import Conflict, VaultError
from vault_memory.index.analysis import words_of
from vault_memory.memory.memories.cards import ID_PREFIX, Card, items_in
from vault_memory.memory.memories.memory_table import is_id
from vault_memory.memory.places import private_folder, sessions_folder
from vault_memory.memory.taxonomy import RELATIONS
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import agent_folder, is_private
from vault_memory.model.text import nfc
from vault_memory.notes.document import Document, parse_document
from vault_memory.notes.endings import with_newline
from vault_memory.notes.properties.stated import Stated
from vault_memory.notes.secrets import REDACTED, redact, redact_values
from vault_memory.vault.catalog.memory_notes import NAME_END, VERSION_OF, private_marking
from vault_memory.vault.catalog.supersession import holder_of
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import Saved, save_note
from vault_memory.vault.disk.files import decode, snapshot
from vault_memory.vault.reading.current import Current
from vault_memory.vault.vault import Vault

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_NAME_CHARACTERS = 48
_NAMING = ("id", VERSION_OF, *RELATIONS)
"""The properties that name notes. They are not redacted, since a name's random end may look like a credential."""


@dataclass(frozen=True)
class Memory:
    """A memory's card and note. All but `document` has its credentials redacted, since a person may have typed some."""

    card: Card
    document: Document
    is_copy: bool = False
    """Whether the file was copied from another memory's, id and all."""

    @property
    def path(self) -> NotePath:
        return self.card.path

    @cached_property
    def properties(self) -> Stated:
        stated = self.document.properties
        names = {name: value for name, value in stated.items() if name.lower() in _NAMING}
        return Stated(redact_values({name: stated[name] for name in stated if name not in names})[0] | names)

    @property
    def id(self) -> str:
        stated = self.properties.get("id")
        return stated.strip() if isinstance(stated, str) and is_id(stated) and not self.is_copy else self.path.wire

    @cached_property
    def text(self) -> str:
        """The memory's body, or its title if the note has nothing under its header."""
        return redact(trimmed(self.document.body) or self.card.entry.title)[0]

    @property
    def title(self) -> str | None:
        """The title if a person chose it and the text lacks it. It may be all that says what the text is about."""
        title = redact(self.card.entry.title)[0]
        is_named = self.id == self.path.wire or title != self.path.name
        return title if is_named and title not in self.text else None

    def items(self, name: str) -> list[str]:
        """Returns a list of labels, such as `entities`, as it is written or else as it was inferred."""
        return items_in(self.properties.texts(name)) or list(self.card.labels.get(name, ()))


def titled(title: str | None, text: str) -> str:
    return f"{title}\n{text}" if title else text


def trimmed(text: str) -> str:
    """Strips blank lines and outer space. The first line keeps its indentation, which may make it code."""
    return re.sub(r"\A\s*\n", "", with_newline(text.removeprefix("\ufeff")).rstrip())


def read_memories(vault: Vault, cards: Iterable[Card]) -> list[Memory]:
    """Reads the notes of these cards, without those that have gone or become unreadable since they were indexed."""
    memories = []
    for card in cards:
        with suppress(OSError, VaultError):
            if content := snapshot(vault.root / card.path):
                memory = Memory(card, parse_document(decode(content.data)))
                is_copy = holder_of(vault.catalog, memory.id) not in (None, card.path)
                memories.append(replace(memory, is_copy=True) if is_copy else memory)
    return memories


def new_id(kind: str, now: float) -> str:
    """Returns a new memory's id, which ends in a ULID: 48 bits of time, and 80 of chance."""
    number = int(now * 1000) << 80 | secrets.randbits(80)
    return f"{ID_PREFIX}{kind}-" + "".join(_CROCKFORD[number >> shift & 31] for shift in range(125, -1, -5))


def home_of(vault: Vault, caller: Caller, properties: Mapping[str, Any]) -> str:
    """The folder of all memories with this audience."""
    folder, scope = vault.settings.shared.folders.memory, properties.get("scope")
    if scope == "session":
        return f"{sessions_folder(caller)}/{properties['session']}"
    if scope == "agent":
        return f"{agent_folder(caller.agent)}/{folder}"
    return f"{private_folder(caller)}/{folder}" if must_stay_private(properties) else folder


def must_stay_private(properties: Mapping[str, Any]) -> bool:
    return private_marking(properties) is not None


def new_path(vault: Vault, home: str, properties: Mapping[str, Any], text: str) -> NotePath:
    words = words_of(nfc(str(properties.get("title") or text)[:400]).replace(REDACTED, " ").lower())
    name = "-".join(words)
    if len(name) > _NAME_CHARACTERS:
        name = name[: _NAME_CHARACTERS + 1].rpartition("-")[0] or name[:_NAME_CHARACTERS]
    return vault.names.file(
        f"{home}/{properties['kind']}/{name or properties['kind']}-{properties['id'][-NAME_END:]}.md"
    )


def link_to(target: Memory | NotePath, *, from_private: bool) -> str:
    """Returns a link to a note.

    A shared note names a private memory by its id, since the file's name gives away its first words.
    """
    path = target.path if isinstance(target, Memory) else target
    if isinstance(target, Memory) and is_id(target.id) and is_private(path) and not from_private:
        return target.id
    if re.search(r"[][|#^]", path):
        return path.wire
    return f"[[{path.wire[1:]}]]"


def create(draft: Draft, path: NotePath, text: str) -> Saved:
    """Drafts a new memory's note. The id and relations in the text must be the vault's own, or its own user's."""

    def compute(note: Current | None) -> str:
        if note:
            raise Conflict(f"{path.wire} already exists, so nothing was written. Try again.")
        return text

    return save_note(draft, path, compute, is_vouched=True)
