"""The vault at a glance."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import Field

from vault_memory.index.snippets import plain
from vault_memory.model.caller import Caller
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.filters import folder_warning
from vault_memory.operations.wire import Count, Ordinal, Request, Result, Shape, Summary, summary_of
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.catalog.overview import folder_counts, tag_counts
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.vault import Vault

_SNIPPET = 100
_SMALLEST_SUMMARY = 80


class IndexRequest(Request):
    include_snippets: bool = Field(False, description="Include each note's first 100 characters")
    include_tags: bool = Field(True, description="Include the tags, with counts")
    include_folders: bool = Field(True, description="Include the folders, with counts")
    folder: str | None = Field(None, description="Only this folder and those below it")
    limit: Ordinal | None = Field(None, description="How many notes; by default as many as fit")
    offset: Count = Field(0, description="How many notes to skip; pass nextOffset")
    include_archived: bool = Field(False, description="Also include sessions and superseded memories")


class Document(Summary):
    snippet: str | None = None


class Folder(Shape):
    path: str
    children: list[str]
    document_count: int


class Tag(Shape):
    name: str
    count: int


class Stats(Shape):
    total_documents: int
    total_folders: int
    total_tags: int


class IndexResult(Result):
    documents: list[Document]
    folders: list[Folder] | None = None
    tags: list[Tag] | None = None
    stats: Stats
    next_offset: int | None = None


def index(vault: Vault, caller: Caller, request: IndexRequest) -> IndexResult:
    """Get an overview of the vault: its folders, its tags and its notes, newest first. A good first call."""
    scope = Scope(vault.names.folder(request.folder or ""), archived=request.include_archived)
    warnings, room = unfinished_warning(vault) + folder_warning(vault, scope), Room(caller)
    with vault.view_lock:
        selected = in_scope(vault, scope)
        counts = folder_counts(vault.catalog, selected)
        counts = {path: count for path, count in counts.items() if not scope.folder.startswith(f"{path}/")}
        tags = tag_counts(vault.catalog, selected)
        newest = vault.catalog.ordered("-updated")
        newest = newest[selected[newest]]
        folders = room.take(_folders(counts), 0.3) if request.include_folders else None
        shown_tags = room.take((Tag(name=n, count=c) for n, c in tags), 0.3) if request.include_tags else None
        if room.cut:
            warnings.append("Only the shallowest folders and commonest tags fit. Give a folder to see the rest.")
        most = caller.result_bytes and caller.result_bytes // _SMALLEST_SUMMARY
        entries = vault.catalog.entries(newest[request.offset :][: request.limit][:most].tolist())
        documents = room.take(
            Document(**summary_of(entry), snippet=_opening(vault, entry) if request.include_snippets else None)
            for entry in entries
        )
    return IndexResult(
        documents=documents,
        folders=folders,
        tags=shown_tags,
        stats=Stats(total_documents=len(newest), total_folders=len(counts), total_tags=len(tags)),
        next_offset=next_offset(request.offset, len(documents), len(newest)),
        warnings=warnings or None,
        truncated=room.cut,
    )


def _opening(vault: Vault, entry: CatalogEntry) -> str:
    passage = vault.catalog.passage(entry.id, 0)
    return plain(passage.visible)[:_SNIPPET] if passage else ""


def _children(counts: dict[str, int]) -> dict[str, list[str]]:
    children = defaultdict(list)
    for path in counts:
        children[path.rpartition("/")[0]].append(path)
    return children


def _folders(counts: dict[str, int]) -> Iterator[Folder]:
    """Shallowest first."""
    children = _children(counts)
    return (
        Folder(path=f"/{path}", children=[f"/{child}" for child in children[path]], document_count=counts[path])
        for path in sorted(counts, key=lambda path: path.count("/"))
    )


class FolderNode(Shape):
    path: str
    document_count: int
    children: list["FolderNode"]


class FoldersResult(Result):
    folders: list[FolderNode]


def folder_tree(vault: Vault, caller: Caller, request: Request) -> FoldersResult:
    """Get the tree of folders that hold notes."""
    warnings = unfinished_warning(vault)
    with vault.view_lock:
        counts = folder_counts(vault.catalog, in_scope(vault, Scope()))
    children = _children(counts)

    def nodes(parent: str) -> list[FolderNode]:
        return [FolderNode(path=f"/{p}", document_count=counts[p], children=nodes(p)) for p in children[parent]]

    return FoldersResult(folders=nodes(""), warnings=warnings or None)


class TagsResult(Result):
    tags: list[Tag]


def all_tags(vault: Vault, caller: Caller, request: Request) -> TagsResult:
    """Get every tag with the number of notes that have it, commonest first."""
    warnings = unfinished_warning(vault)
    with vault.view_lock:
        tags = tag_counts(vault.catalog, in_scope(vault, Scope()))
    return TagsResult(tags=[Tag(name=name, count=count) for name, count in tags], warnings=warnings or None)
