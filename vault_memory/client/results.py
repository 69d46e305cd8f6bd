"""The shapes of results. Generated from the operation table by `just generate`; do not edit."""

from typing import Any, Literal, NotRequired, TypedDict


class AttachResult(TypedDict):
    path: str
    link: str
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Backlink(TypedDict):
    path: str
    line: int
    context: str


class Branch(TypedDict):
    path: str
    documentCount: int
    children: list["Branch"]


class ChangesResult(TypedDict):
    changes: list["NoteChange"]
    revision: str
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class CompleteResult(TypedDict):
    notes: list["Completion"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Completion(TypedDict):
    path: str
    title: str
    link: str
    alias: NotRequired[str]


class ConflictCopy(TypedDict):
    path: str
    copyPath: str


class DeleteResult(TypedDict):
    path: str
    action: Literal["trashed", "deleted"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class DoctorResult(TypedDict):
    ok: bool
    findings: list["Finding"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Document(TypedDict):
    path: str
    title: str
    tags: list[str]
    type: str
    updatedAt: str
    snippet: NotRequired[str]


class Download(TypedDict):
    bytes: int
    totalBytes: int


class Explanation(TypedDict):
    signals: dict[str, "Signal"]
    matches: list["Match"]


class Finding(TypedDict):
    path: str
    message: str
    kind: Literal["index", "settings", "store", "file", "conflict", "name", "link"]
    line: NotRequired[int]


class Folder(TypedDict):
    path: str
    children: list[str]
    documentCount: int


class FoldersResult(TypedDict):
    folders: list["Branch"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Heading(TypedDict):
    level: int
    text: str
    line: int


class HealthResult(TypedDict):
    status: Literal["healthy", "degraded"]
    database: Literal["connected"]
    replicaSync: Literal["up-to-date", "indexing"]
    documentCount: int
    lastSyncAt: str
    metrics: "Metrics"
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Held(TypedDict):
    path: str
    message: str
    allowable: bool


class Highlights(TypedDict):
    title: list[list[int]]
    snippet: list[list[int]]


class HistoryResult(TypedDict):
    path: str
    versions: list["Version"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    events: NotRequired[list["Version"]]
    diff: NotRequired[str]
    nextOffset: NotRequired[int]


class Hit(TypedDict):
    path: str
    title: str
    tags: list[str]
    type: str
    updatedAt: str
    snippet: str
    score: float
    line: int
    heading: NotRequired[str]
    explanation: NotRequired["Explanation"]
    highlights: NotRequired["Highlights"]


class IndexResult(TypedDict):
    documents: list["Document"]
    stats: "Stats"
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    folders: NotRequired[list["Folder"]]
    tags: NotRequired[list["Tag"]]
    nextOffset: NotRequired[int]


class IndexState(TypedDict):
    state: Literal["building", "ready", "unavailable"]
    pending: int
    reason: NotRequired[str]
    download: NotRequired["Download"]


class Indexes(TypedDict):
    keyword: "IndexState"
    vectors: "IndexState"


class LinksResult(TypedDict):
    path: str
    outgoing: list["Outgoing"]
    backlinks: list["Backlink"]
    unresolved: list[str]
    related: list["Related"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class ListResult(TypedDict):
    documents: list["Summary"]
    folders: list[str]
    total: int
    limit: int
    offset: int
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class Match(TypedDict):
    term: str
    fields: list[str]


class Metrics(TypedDict):
    readLatencyP50Ms: float
    readLatencyP99Ms: float
    searchLatencyP50Ms: float
    searchLatencyP99Ms: float


class MoveResult(TypedDict):
    path: str
    previousPath: str
    updatedLinks: list[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class NewTokenResult(TypedDict):
    name: str
    role: Literal["read", "write", "admin"]
    token: str
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class NoteChange(TypedDict):
    version: int
    at: str
    source: str
    action: str
    path: str
    previousPath: NotRequired[str]
    commit: NotRequired[str]
    author: NotRequired[str]


class Outgoing(TypedDict):
    path: str
    line: int


class Problem(TypedDict):
    path: str
    message: str


class ReadResult(TypedDict):
    path: str
    title: str
    content: str
    tags: list[str]
    type: str
    source: str
    createdAt: str
    updatedAt: str
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    metadata: NotRequired[dict[str, Any]]
    version: NotRequired[int]
    startLine: NotRequired[int]
    nextLine: NotRequired[int]
    nextColumn: NotRequired[int]
    outline: NotRequired[list["Heading"]]


class Related(TypedDict):
    path: str
    score: float


class ResolveResult(TypedDict):
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    file: NotRequired[str]


class RevokedResult(TypedDict):
    name: str
    action: Literal["revoked"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SaveResult(TypedDict):
    path: str
    version: int
    action: Literal["created", "updated", "unchanged"]
    text: str
    merged: bool
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    previousVersion: NotRequired[int]


class SearchResult(TypedDict):
    results: list["Hit"]
    total: int
    mode: Literal["keyword", "hybrid", "semantic"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]
    suggestion: NotRequired[str]


class Signal(TypedDict):
    value: float
    contribution: float


class SourceResult(TypedDict):
    path: str
    file: str
    kind: str
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    text: NotRequired[str]
    version: NotRequired[int]
    conflictCopies: NotRequired[list[str]]


class Stats(TypedDict):
    totalDocuments: int
    totalFolders: int
    totalTags: int


class StatusResult(TypedDict):
    vault: str
    pid: int
    documentCount: int
    index: "Indexes"
    problems: list["Problem"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    url: NotRequired[str]
    sync: NotRequired["SyncStatus"]


class Summary(TypedDict):
    path: str
    title: str
    tags: list[str]
    type: str
    updatedAt: str


class SyncAllowResult(TypedDict):
    path: str
    action: Literal["allowed"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SyncResult(TypedDict):
    committed: list["SyncedChange"]
    pulled: list["SyncedChange"]
    pushed: bool
    conflicts: list["ConflictCopy"]
    held: list["Held"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SyncSetupResult(TypedDict):
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    sync: NotRequired["SyncStatus"]


class SyncStatus(TypedDict):
    state: Literal["idle", "syncing", "failed"]
    embedded: bool
    auto: bool
    held: list["Held"]
    conflicts: list["ConflictCopy"]
    branch: NotRequired[str]
    remote: NotRequired[str]
    lastSyncAt: NotRequired[str]
    error: NotRequired[str]


class SyncedChange(TypedDict):
    path: str
    action: str
    previousPath: NotRequired[str]


class Tag(TypedDict):
    name: str
    count: int


class TagsResult(TypedDict):
    tags: list["Tag"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Token(TypedDict):
    name: str
    role: Literal["read", "write", "admin"]
    createdAt: str


class TokensResult(TypedDict):
    tokens: list["Token"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Version(TypedDict):
    version: int
    at: str
    source: str
    action: str
    previousPath: NotRequired[str]
    commit: NotRequired[str]
    author: NotRequired[str]


class WriteResult(TypedDict):
    path: str
    version: int
    action: Literal["created", "updated", "unchanged"]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    previousVersion: NotRequired[int]
