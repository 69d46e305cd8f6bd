"""A LangChain retriever over the Python client. It needs the `langchain` extra."""

import asyncio
import logging
from bisect import bisect_right
from typing import Any, Literal

from pydantic import ConfigDict, Field, field_validator

from vault_memory.client.api import Client
from vault_memory.client.results import Hit
from vault_memory.errors import NotFound
from vault_memory.model.text import lines_of
from vault_memory.notes.structure import scan

try:
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
except ModuleNotFoundError as error:
    raise ImportError(
        'The LangChain retriever needs langchain-core. Install vault-memory with its extra: "vault-memory[langchain]".'
    ) from error

__all__ = ["VaultMemoryRetriever"]

_log = logging.getLogger(__name__)

_FILTERS = ("folder", "tags", "type", "properties", "since", "until", "include_archived")


class VaultMemoryRetriever(BaseRetriever):
    """Searches a vault, and gives one document for each note found, best first.

    A call may override any field for itself: `retriever.invoke(query, k=2)`. The search's warnings are logged, and its
    errors raised as `VaultError`.
    """

    model_config = ConfigDict(extra="forbid")

    client: Client = Field(exclude=True)
    """The client from `vault_memory.connect`. Closing it is left to the caller."""
    k: int = Field(default=4, ge=1, le=50)
    content: Literal["snippet", "section", "note"] = "section"
    """What a document holds: the search's quotation, the Markdown under the match's heading, or the whole body."""
    mode: Literal["auto", "keyword", "hybrid", "semantic"] = "auto"
    filters: dict[str, Any] = Field(default_factory=dict)
    """The search's filters, named as in `Client.search`. They are no fields, since LangChain uses `tags` itself."""

    @field_validator("filters")
    @classmethod
    def _only_known(cls, filters: dict[str, Any]) -> dict[str, Any]:
        if unknown := [name for name in filters if name not in _FILTERS]:
            raise ValueError(f"There is no filter {unknown[0]!r}. Use {', '.join(_FILTERS)}.")
        return filters

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **overrides: Any
    ) -> list[Document]:
        return self._with(overrides)._retrieve(query)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **overrides: Any
    ) -> list[Document]:
        return await asyncio.to_thread(self._with(overrides)._retrieve, query)

    def _with(self, overrides: dict[str, Any]) -> "VaultMemoryRetriever":
        # LangChain reads this one from the call, and passes it on all the same.
        overrides = {name: value for name, value in overrides.items() if name != "verbose"}
        return self.model_validate(dict(self) | overrides) if overrides else self

    def _retrieve(self, query: str) -> list[Document]:
        found = self.client.search(query, limit=self.k, mode=self.mode, **self.filters)
        for warning in found.get("warnings", ()):
            _log.warning("%s", warning)
        documents = []
        for hit in found["results"]:
            try:
                text = self._text(hit)
            except NotFound:
                # It was moved or deleted since the search.
                continue
            documents.append(Document(text or hit["title"], id=hit["path"], metadata=_metadata(hit)))
        return documents

    def _text(self, hit: Hit) -> str:
        if self.content == "snippet":
            return hit["snippet"]
        # Asking for the first line makes the answer say on which line of the file the body starts.
        note = self.client.read(hit["path"], include_metadata=False, start_line=1)
        body = note["content"]
        return (body if self.content == "note" else _section(body, hit["line"] - note["startLine"])).strip("\r\n")


def _section(body: str, line: int) -> str:
    """From the heading above this line, counted from 0, to the next. A heading with no text joins the one below."""
    lines, starts, text_from = lines_of(body), [0], 0
    for heading in scan(body).headings:
        if "".join(lines[text_from : heading.line]).strip():
            starts.append(heading.line)
        text_from = heading.end_line
    after = bisect_right(starts, max(line, 0))
    return "".join(lines[starts[after - 1] : [*starts, len(lines)][after]])


def _metadata(hit: Hit) -> dict[str, Any]:
    return {
        "source": hit["path"],
        "title": hit["title"],
        "heading": hit.get("heading", ""),
        "line": hit["line"],
        "score": hit["score"],
        "tags": hit["tags"],
        "type": hit["type"],
        "updated_at": hit["updatedAt"],
    }
