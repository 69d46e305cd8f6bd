"""Starting, changing and expiring sessions."""

import os
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from vault_memory.errors import Conflict, InvalidArgument, NotFound, TooLarge, VaultError
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.places import sessions_folder
from vault_memory.memory.sessions.items import Item, evictions, total_tokens
from vault_memory.memory.sessions.note import SessionNote, new_note
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.secrets import find_secrets
from vault_memory.vault.changes import change as changing
from vault_memory.vault.changes.change_set import new_receipt
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import save
from vault_memory.vault.changes.trash import trash
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.sessions import is_session
from vault_memory.vault.reading.current import Current, current
from vault_memory.vault.vault import Vault

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}(?<!\.)")


def require_id(session_id: str) -> None:
    if not _ID.fullmatch(session_id) or find_secrets(session_id):
        raise InvalidArgument("A sessionId is up to 100 letters, digits, dashes, dots and underscores, and no secret.")


def _path_of(vault: Vault, caller: Caller, session_id: str) -> NotePath:
    require_id(session_id)
    path = NotePath(f"{sessions_folder(caller)}/{session_id}.md")
    _expire(vault, path)
    return path


def _parsed(path: NotePath, note: Current | None) -> SessionNote:
    if note is None:
        raise NotFound(f"There is no session {path.name}. It may have expired, and be in the trash. Start one.")
    if not is_session(path, note.file.data):
        raise Conflict(f"{path.wire} is a note, but no session. Choose another sessionId.", path=path.wire)
    return SessionNote(note.text)


def _touch(vault: Vault, path: NotePath) -> None:
    """Keeps a session from expiring, since reading it is using it."""
    with suppress(OSError):
        os.utime(vault.root / path)


def start(vault: Vault, caller: Caller, session_id: str | None, properties: dict[str, Any]) -> tuple[str, bool]:
    """Starts or resumes a session. Returns its id, and whether it is new."""
    expire_idle(vault)
    now = time.time()
    session_id = session_id or f"{time.strftime('%Y-%m-%d', time.gmtime(now))}-{secrets.token_hex(5)}"
    path = _path_of(vault, caller, session_id)

    def compute(note: Current | None) -> str:
        if note:
            _parsed(path, note)
        return set_properties(note.text if note else new_note(path.name, now), properties)

    created = save(vault, caller.agent, path, compute).action == "created"
    _touch(vault, path)
    return session_id, created


def read(vault: Vault, caller: Caller, session_id: str) -> SessionNote:
    path = _path_of(vault, caller, session_id)
    session = _parsed(path, current(vault, path))
    _touch(vault, path)
    return session


def change(vault: Vault, caller: Caller, session_id: str, compute: Callable[[SessionNote], str]) -> None:
    path = _path_of(vault, caller, session_id)
    save(vault, caller.agent, path, lambda note: compute(_parsed(path, note)))


def add_item(vault: Vault, caller: Caller, session_id: str, item: Item) -> list[Item]:
    """Returns what was evicted, which is the item itself if all that is there is worth more."""
    going: list[Item] = []

    def compute(session: SessionNote) -> str:
        room = session.max_tokens - total_tokens(one for one in session.items if one.pinned)
        if item.tokens > room:
            raise TooLarge(
                f"The item counts {item.tokens:,} tokens, and the session has room for {max(room, 0):,} beside what is"
                " pinned. Shorten it, clear the session, or resume it with a higher maxTokens."
            )
        going[:] = evictions(session.items, item, session.max_tokens)
        return session.changed(without=going, adding=None if item in going else item)

    change(vault, caller, session_id, compute)
    return going


def memories_of(vault: Vault, folder: str, session_id: str) -> list[Card]:
    """Returns the memories that go with the session whose note is in this folder."""
    vault.indexer.catch_up()
    with memory_table(vault) as table:
        cards = table.cards_with("session", session_id)
    return [one for one in cards if one.label("scope") == "session" and one.path.startswith(f"{folder}/{session_id}/")]


def drop_memories(vault: Vault, agent: str, folder: str, session_id: str, *others: NotePath) -> None:
    """Moves a session's memories to the trash, with any other notes that are named."""
    paths = [*(card.path for card in memories_of(vault, folder, session_id)), *others]

    def fill(draft: Draft) -> None:
        for path in filter(draft.file, paths):
            trash(draft, path)

    changing.change(vault, Writer(agent), fill)


def expire_idle(vault: Vault) -> None:
    cutoff = time.time() - 3600 * vault.settings.user.sessions.idle_hours
    for entry in vault.catalog.entries(vault.catalog.sessions().tolist()):
        if entry.updated < cutoff:
            _expire(vault, entry.path)


def _expire(vault: Vault, path: NotePath) -> None:
    """Moves a session to the trash if it is idle, so that nothing typed into it is lost. A read-only vault keeps it."""
    with suppress(OSError, VaultError):
        if time.time() - (vault.root / path).stat().st_mtime < 3600 * vault.settings.user.sessions.idle_hours:
            return
        if (note := current(vault, path)) and is_session(path, note.file.data):
            # It is no part of the request that came upon it, and is not undone with that.
            with new_receipt():
                drop_memories(vault, "expiry", path.folder, path.name, path)
