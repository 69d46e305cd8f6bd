"""`search` and `fetch`, in the shapes that ChatGPT's connectors require."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.operations.fitting import ENVELOPE, Room
from vault_memory.operations.notes.find import searching
from vault_memory.operations.notes.read import reading
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.vault.vault import Vault

_LATER_PART = re.compile(r"#L([1-9]\d{0,8})(?:C(\d{1,9}))?\Z", re.ASCII)
"""The end of an id that continues a long note from a line and a column."""


def _page_of(vault: Vault, path: str) -> str:
    return f"{vault.url or ''}/notes{quote(path, errors='replace')}"


class ConnectorSearchRequest(Request):
    query: str = Field(description="Words or a whole question")


class ConnectorHit(Shape):
    id: str
    title: str
    url: str
    text: str
    """The passage that matches."""


class ConnectorSearchResult(Result):
    results: list[ConnectorHit]


def search(vault: Vault, caller: Caller, request: ConnectorSearchRequest) -> ConnectorSearchResult:
    """Search the user's notes and memories. Pass a result's id to fetch for its whole text."""
    found, room = searching.search(vault, caller, searching.SearchRequest(query=request.query)), Room(caller)
    hits = room.take(
        ConnectorHit(id=hit.path, title=hit.title, url=_page_of(vault, hit.path), text=hit.snippet)
        for hit in found.results
    )
    return ConnectorSearchResult(results=hits, warnings=found.warnings, truncated=found.truncated or room.cut)


class FetchRequest(Request):
    id: str = Field(description="The id of a search result, or a nextId")


class FetchResult(Result):
    id: str
    title: str
    text: str
    url: str
    metadata: dict[str, Any]
    """The note's properties, with its `tags`, `type` and `updatedAt`."""
    next_id: str | None = None


def fetch(vault: Vault, caller: Caller, request: FetchRequest) -> FetchResult:
    """Get a note's text, with the address to cite. A long note comes in parts: fetch nextId for the next."""
    part = _LATER_PART.search(request.id)
    path = request.id[: part.start()] if part else request.id
    start = {"startLine": part[1], "startColumn": part[2] or 0} if part else {}
    if caller.result_bytes:
        # A read's result does not hold the address, nor the path twice.
        caller = replace(caller, result_bytes=caller.result_bytes - ENVELOPE - 2 * len(_page_of(vault, path[:1000])))
    note = reading.read(vault, caller, reading.ReadRequest.model_validate({"path": path, **start}))
    column = f"C{note.next_column}" if note.next_column else ""
    return FetchResult(
        id=note.path + (part[0] if part else ""),
        title=note.title,
        text=note.content,
        url=_page_of(vault, note.path),
        metadata={**(note.metadata or {}), "tags": note.tags, "type": note.type, "updatedAt": note.updated_at},
        next_id=f"{note.path}#L{note.next_line}{column}" if note.next_line else None,
        warnings=note.warnings,
        truncated=note.truncated,
    )
