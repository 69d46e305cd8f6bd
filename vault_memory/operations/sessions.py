"""Sessions, which are an agent's working memory for one task."""

import secrets
import time

from pydantic import Field

from vault_memory.errors import InvalidArgument
from vault_memory.memory.redaction import redaction_warning
from vault_memory.memory.sessions import clearing, store
from vault_memory.memory.sessions.items import RELEVANCE, ContentType, Item, total_tokens, within
from vault_memory.memory.sessions.note import MAX_TOKENS
from vault_memory.model.caller import Caller
from vault_memory.model.times import iso
from vault_memory.notes.endings import with_newline
from vault_memory.notes.secrets import redact, redact_values
from vault_memory.operations.fitting import Room
from vault_memory.operations.notes.write.writing import require_small
from vault_memory.operations.wire import Ordinal, Request, Result, Shape, Share
from vault_memory.vault.vault import Vault

_MOST_TOKENS = 1_000_000


class StartRequest(Request):
    session_id: str | None = Field(None, description="The session to resume, or a name for a new one")
    user_id: str | None = Field(None, max_length=200, description="Whose work it is")
    org_id: str | None = Field(None, max_length=200, description="Their organisation")
    max_tokens: int | None = Field(None, ge=1, le=_MOST_TOKENS, description=f"Its budget; {MAX_TOKENS} if never given")


class SessionStartResult(Result):
    session_id: str
    created: bool


def start(vault: Vault, caller: Caller, request: StartRequest) -> SessionStartResult:
    """Start or resume a session: private working memory for one task, which expires when it is idle."""
    given = {"user_id": request.user_id, "org_id": request.org_id, "max_tokens": request.max_tokens}
    properties, kinds = redact_values({name: value for name, value in given.items() if value})
    session_id, created = store.start(vault, caller, request.session_id, properties)
    return SessionStartResult(session_id=session_id, created=created, warnings=redaction_warning(kinds) or None)


class SessionRequest(Request):
    session_id: str = Field(description="As session_start gave it")


class ItemRequest(SessionRequest):
    content: str = Field(description="The text to keep at hand")
    content_type: ContentType = Field("message", description="What it is")
    pinned: bool = Field(False, description="Never evict it")
    relevance: Share = Field(RELEVANCE, description="The least relevant items are evicted first, then the oldest")


class SessionAddResult(Result):
    item_id: str
    tokens: int
    evicted: list[str]


def add(vault: Vault, caller: Caller, request: ItemRequest) -> SessionAddResult:
    """Add an item to a session. Over its budget, unpinned items are evicted."""
    require_small(request.content)
    content, kinds = redact(with_newline(request.content))
    if not content.strip():
        raise InvalidArgument("The content is empty. Give the text to keep.")
    item = Item(
        secrets.token_hex(4), content, request.content_type, request.pinned, round(request.relevance, 4), time.time()
    )
    evicted, warnings = store.add_item(vault, caller, request.session_id, item), redaction_warning(kinds)
    if item in evicted:
        warnings.append("The session is full of more relevant items, so this one was not kept. Pin it to keep it.")
    return SessionAddResult(
        item_id=item.id, tokens=item.tokens, evicted=[one.id for one in evicted], warnings=warnings or None
    )


class ItemsRequest(SessionRequest):
    token_budget: Ordinal | None = Field(None, description="Give only what fits: pinned, most relevant, then newest")


class SessionItem(Shape):
    item_id: str
    content: str
    content_type: ContentType
    pinned: bool
    relevance: float
    tokens: int
    added_at: str | None = None


class SessionGetResult(Result):
    items: list[SessionItem]
    total_tokens: int


def get(vault: Vault, caller: Caller, request: ItemsRequest) -> SessionGetResult:
    """Get a session's items, in the order that they were added."""
    every = store.read(vault, caller, request.session_id).items
    fitting = {
        one.item_id: one
        for one in Room(caller).take(map(_shown, within(every, request.token_budget or total_tokens(every))))
    }
    items = [fitting[item.id] for item in every if item.id in fitting]
    return SessionGetResult(
        items=items, total_tokens=sum(item.tokens for item in items), truncated=len(items) < len(every)
    )


def _shown(item: Item) -> SessionItem:
    return SessionItem(
        item_id=item.id,
        content=item.content,
        content_type=item.content_type,
        pinned=item.pinned,
        relevance=item.relevance,
        tokens=item.tokens,
        added_at=iso(item.added) if item.added else None,
    )


class ClearRequest(SessionRequest):
    checkpoint: bool = Field(
        True, description=f"First save pinned items, and those of relevance {clearing.IMPORTANT} or more, as memories"
    )
    summarize: bool = Field(False, description="First save the LLM's summary of it as a memory")


class SessionClearResult(Result):
    session_id: str
    cleared: int
    memories: list[str]


def clear(vault: Vault, caller: Caller, request: ClearRequest) -> SessionClearResult:
    """Empty a session, and trash the memories of its scope."""
    warnings: list[str] = []
    count, saved = clearing.clear(
        vault, caller, request.session_id, checkpoint=request.checkpoint, summarize=request.summarize, warnings=warnings
    )
    warnings += [warning for one in saved if one.action != "duplicate" for warning in one.warnings]
    return SessionClearResult(
        session_id=request.session_id,
        cleared=count,
        memories=list(dict.fromkeys(one.id for one in saved)),
        warnings=list(dict.fromkeys(warnings)) or None,
    )
