"""The vault at a glance: its map, its index of notes, its folders and its tags."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic import Field

from vault_memory.index.snippets import plain
from vault_memory.model.caller import Caller
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.find.filters import folder_warning
from vault_memory.operations.notes.find.vault_map import (
    MAP_BYTES,
    DailyNotes,
    Property,
    cost_of,
    daily_notes,
    properties_in,
    shared_out,
)
from vault_memory.operations.wire import Count, Ordinal, Request, Result, Shape, Summary, summary_of
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.catalog.overview import bases, folder_counts, tag_counts
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.vault import Vault

_SNIPPET = 100
_SMALLEST_SUMMARY = 80
_MORE = "The map has the largest folders, commonest tags and newest notes. For the rest, give a folder or a limit."
_OTHER_KEYS = {
    "stats": 0,
    "dailyNotes": 0,
    "warnings": 0,
    "leftOut": 0,
    "nextOffset": 0,
    "truncated": True,
    "latencyMs": 1e5,
}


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
    properties: list[Property] | None = None
    bases: list[str] | None = None
    daily_notes: DailyNotes | None = None
    left_out: dict[str, int] | None = None
    """In the map, how many of each list did not fit."""


def index(vault: Vault, caller: Caller, request: IndexRequest) -> IndexResult:
    """Map the vault's folders, tags, properties and bases. A good first call. With arguments, list its notes."""
    return _listing(vault, caller, request) if request.model_fields_set else _map(vault)


def _map(vault: Vault) -> IndexResult:
    warnings, catalog = [warning[:200] for warning in unfinished_warning(vault)], vault.catalog
    with vault.view_lock:
        selected, newest = in_scope(vault, Scope(archived=False)), catalog.ordered("-updated")
        counts, tags, newest = folder_counts(catalog, selected), tag_counts(catalog, selected), newest[selected[newest]]
        base_files, (property_count, properties) = bases(catalog), properties_in(vault, selected)
        totals = {"folders": len(counts), "tags": len(tags), "properties": property_count, "bases": len(base_files)}
        totals["documents"] = len(newest)
        stats = Stats(total_documents=len(newest), total_folders=len(counts), total_tags=len(tags))
        daily, entries = (
            daily_notes(vault, warnings),
            catalog.entries(newest[: MAP_BYTES // _SMALLEST_SUMMARY].tolist()),
        )
        # With every count at its longest.
        frame = [stats.to_wire(), daily and daily.to_wire(), warnings, _MORE, totals, totals, _OTHER_KEYS]
        largest = sorted(counts, key=lambda path: (path.count("/"), -counts[path]))
        lists = {
            # A folder is also named among its parent's children.
            "folders": (4, ([_folder(path, counts, ()).to_wire(), *[f"/{path}"] * ("/" in path)] for path in largest)),
            "tags": (2, (Tag(name=name, count=count) for name, count in tags)),
            "properties": (3, properties),
            "bases": (1.5, (path.wire for path in base_files)),
            "documents": (0.5, (Document(**summary_of(entry)) for entry in entries)),
        }
        shown = shared_out(MAP_BYTES - cost_of(frame), lists)
    left_out = {name: total - len(shown[name]) for name, total in totals.items() if total > len(shown[name])}
    fitting = set(largest[: len(shown["folders"])])
    shown["folders"] = list(_folders({path: count for path, count in counts.items() if path in fitting}))
    return IndexResult(
        **shown,
        stats=stats,
        daily_notes=daily,
        left_out=left_out or None,
        next_offset=next_offset(0, len(shown["documents"]), len(newest)),
        warnings=warnings + [_MORE] * bool(left_out) or None,
        truncated=bool(left_out) or None,
    )


def _listing(vault: Vault, caller: Caller, request: IndexRequest) -> IndexResult:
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
    """Gives each folder with its children and its count, the shallowest first."""
    children = _children(counts)
    return (_folder(path, counts, children[path]) for path in sorted(counts, key=lambda path: path.count("/")))


def _folder(path: str, counts: dict[str, int], children: Iterable[str]) -> Folder:
    return Folder(path=f"/{path}", children=[f"/{child}" for child in children], document_count=counts[path])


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
