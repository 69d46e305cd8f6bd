"""Listing a folder, or the trash."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import Field

from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.index.snippets import plain
from vault_memory.model.caller import Caller
from vault_memory.model.collation import natural_key
from vault_memory.model.text import caseless, counted, nfc
from vault_memory.model.times import iso
from vault_memory.notes.structure import scan
from vault_memory.operations import wire
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.find.fields import SORTS, Fields, check_fields, fields_of, listing_order
from vault_memory.operations.notes.find.filters import Filtered, folder_warning
from vault_memory.operations.wire import Result, summary_of
from vault_memory.query.tags import is_within
from vault_memory.vault.catalog.overview import subfolders
from vault_memory.vault.catalog.records import as_document, bare_record, facts_of
from vault_memory.vault.disk.files import decode, snapshot
from vault_memory.vault.reading.trash import Trashed, trash_contents
from vault_memory.vault.search.ordering import in_order, sort_property
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.vault import Vault

_SNIPPET = 100


class ListRequest(Filtered):
    recursive: bool = Field(False, description="Include the notes of subfolders")
    sort: str | None = Field(None, description=SORTS)
    fields: Fields = None
    trash: bool = Field(False, description="List the trash instead, last deleted first")
    limit: int = Field(50, ge=1, le=200, description="How many notes")


class Summary(wire.Summary):
    trashed_as: str | None = None
    """Of a file in the trash: its name there, which tells it from others that had its path."""
    version: int | None = None
    """Of a note in the trash: its last."""
    size: int | None = None
    """Of a file in the trash, in bytes."""
    snippet: str | None = None
    """Of a note in the trash: its first words."""
    metadata: dict[str, Any] | None = None
    """Those of `fields` that the note has."""


class ListResult(Result):
    documents: list[Summary]
    folders: list[str]
    total: int
    limit: int
    offset: int
    next_offset: int | None = None


def list_notes(vault: Vault, caller: Caller, request: ListRequest) -> ListResult:
    """List the notes and subfolders of a folder, or what is in the trash."""
    scope, room = request.scope(vault, recursive=request.recursive), Room(caller)
    page = slice(request.offset, request.offset + request.limit)
    if request.trash:
        if request.fields or sort_property(request.sort or None):
            raise InvalidArgument("The trash has no fields, and is sorted only by path, title or updated.")
        warnings, folders = [], []
        total, documents = _trashed(vault, scope, request.sort, page)
    else:
        warnings = unfinished_warning(vault) + folder_warning(vault, scope)
        warnings += check_fields(vault, request.sort or None, request.fields)
        with vault.view_lock:
            ordered = in_order(vault.catalog, listing_order(request.sort))
            chosen = ordered[in_scope(vault, scope)[ordered]]
            entries = vault.catalog.entries(chosen[page].tolist())
            total, folders = len(chosen), [f"/{folder}" for folder in subfolders(vault.catalog, scope.folder)]
            if scope.filters and not (total or request.recursive):
                warnings += _matches_below(vault, scope)
        documents = [Summary(**summary_of(e), metadata=fields_of(vault, e.path, request.fields)) for e in entries]
    shown_folders = room.take(folders, 0.4)
    if room.cut:
        warnings.append(
            f"Only {len(shown_folders)} of {len(folders)} folders fit. List recursively to reach every note."
        )
    documents = room.take(documents)
    return ListResult(
        documents=documents,
        folders=shown_folders,
        total=total,
        limit=request.limit,
        offset=request.offset,
        next_offset=next_offset(request.offset, len(documents), total),
        warnings=warnings or None,
        truncated=room.cut,
    )


def _matches_below(vault: Vault, scope: Scope) -> list[str]:
    """Warns of matches in subfolders, so that an empty list misleads nobody. The caller holds the view lock."""
    count = int(in_scope(vault, replace(scope, recursive=True)).sum())
    return [f"Subfolders hold {counted(count, 'matching note')}. List recursively to get them."] if count else []


def _trashed(vault: Vault, scope: Scope, sort: str | None, page: slice) -> tuple[int, list[Summary]]:
    """Returns the trash's total and a page of it. A file has the path that it had, and its deletion as its update."""
    if scope.properties:
        raise InvalidArgument("The trash cannot be filtered by properties. Filter it by folder, tags, type or time.")
    items = [
        item
        for item in trash_contents(vault)
        if (not scope.folder or nfc(item.path).startswith(f"{nfc(scope.folder)}/"))
        and (scope.since is None or item.at >= scope.since)
        and (scope.until is None or item.at <= scope.until)
    ]
    if not (scope.tags or scope.type or sort):
        return len(items), [trashed_summary(vault, item) for item in items[page]]
    summaries = [summary for summary in (trashed_summary(vault, item) for item in items) if _passes(summary, scope)]
    if sort:
        field = {"path": "path", "title": "title"}.get(sort.removeprefix("-"), "updated_at")
        summaries.sort(key=lambda summary: natural_key(getattr(summary, field)), reverse=sort.startswith("-"))
    return len(summaries), summaries[page]


def trashed_summary(vault: Vault, item: Trashed) -> Summary:
    facts, size, snippet = bare_record(item.path).facts, 0, ""
    with suppress(OSError, VaultError):
        size = (vault.root / item.stored).lstat().st_size
        if item.path.is_note and (found := snapshot(vault.root / item.stored)):
            document = as_document(item.path, decode(found.data))
            facts = facts_of(item.path, document, scan(document.body))
            snippet = plain(document.body[: 20 * _SNIPPET])
    return Summary(
        trashed_as=item.name,
        size=size,
        snippet=snippet[:_SNIPPET] + "…" * (len(snippet) > _SNIPPET) or None,
        version=item.head.version if item.head else None,
        path=item.path.wire,
        title=facts.title,
        tags=facts.tags,
        type=facts.type,
        updated_at=iso(item.at),
    )


def _passes(summary: Summary, scope: Scope) -> bool:
    has_tags = all(any(is_within(tag, wanted.rstrip("/")) for tag in summary.tags) for wanted in scope.tags)
    return has_tags and caseless(scope.type or summary.type) == caseless(summary.type)
