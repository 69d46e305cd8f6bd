"""Emptying a session, and keeping what matters of it."""

from vault_memory.config.settings import LlmSettings
from vault_memory.errors import Forbidden, Unavailable
from vault_memory.llm.disclosure import may_send
from vault_memory.memory import assistant
from vault_memory.memory.memories.adding import Added, NewMemory, add
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.note import read_memories
from vault_memory.memory.places import sessions_folder
from vault_memory.memory.sessions import store
from vault_memory.memory.sessions.items import Item
from vault_memory.memory.sessions.note import SessionNote
from vault_memory.memory.taxonomy import RELATIONS
from vault_memory.model.caller import Caller
from vault_memory.vault.catalog.markings import privacy_given
from vault_memory.vault.vault import Vault

IMPORTANT = 0.7
_SUMMARY_TOKENS = 400


def clear(
    vault: Vault, caller: Caller, session_id: str, *, checkpoint: bool, summarize: bool, warnings: list[str]
) -> tuple[int, list[Added]]:
    """Empties a session.

    Returns how many items went, and the memories that were made first, which are as private as the session was.
    """
    session = store.read(vault, caller, session_id)
    items = [item for item in session.items if not item.loose]
    if summarize and items:
        _require_sendable(vault.settings.user.llm, session)
    common = {"scope": "user", "role": "checkpoint", "session": session_id}
    drafts = [NewMemory(item.content, common) for item in items if checkpoint and _is_worth_keeping(item)]
    own = store.memories_of(vault, sessions_folder(caller), session_id)
    with memory_table(vault) as table:
        valid = table.valid()
    important = [one for one in own if checkpoint and one.importance >= IMPORTANT and valid[one.entry.id]]
    for memory in read_memories(vault, important):
        stated = {name: value for name, value in memory.properties.items() if name not in RELATIONS}
        drafts.append(NewMemory(memory.text, stated | common))
    if dropped := len(own) - len(important):
        warnings.append(f"Memories of the scope session that went to the trash with it: {dropped:,}.")
    if summarize and items:
        try:
            summary = assistant.summarise(vault.settings.user.llm, [item.content for item in items], _SUMMARY_TOKENS)
        except Unavailable as error:
            warnings.append(f"{error.message} No summary was saved.")
        else:
            drafts.append(NewMemory(summary, common | {"kind": "summary", "role": "summary"}))
    memories = [add(vault, caller, draft) for draft in drafts]
    # What was added meanwhile has not been weighed, and stays.
    store.change(vault, caller, session_id, lambda latest: latest.changed(without=items))
    store.drop_memories(vault, caller.agent, sessions_folder(caller), session_id)
    return len(items), memories


def _require_sendable(llm: LlmSettings, session: SessionNote) -> None:
    """Refuses to summarise a session that the LLM may not be sent. Every session lies in `private/`."""
    if privacy_given(session.properties) == "secret" and not may_send(llm, "secret"):
        raise Forbidden("No LLM is sent a session that is marked secret, so nothing was cleared. Omit summarize.")
    if not may_send(llm, "private"):
        raise Forbidden(
            "A session is private, and this LLM is not sent private notes, so nothing was cleared. Omit summarize, or"
            " set llm.send_private."
        )


def _is_worth_keeping(item: Item) -> bool:
    is_new = item.content_type != "retrieved_memory" and bool(item.content.strip())
    return is_new and (item.pinned or item.relevance >= IMPORTANT)
