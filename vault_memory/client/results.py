"""The shapes of results. Generated from the operation table by `just generate`; do not edit."""

from typing import Any, Literal, NotRequired, TypedDict


class Activity(TypedDict):
    changes: int
    lastChangeAt: NotRequired[str]


class AddResult(TypedDict):
    id: str
    path: str
    kind: str
    category: str
    subtype: str
    entities: list[str]
    action: Literal["created", "duplicate", "superseded"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    project: NotRequired[str]
    similar: NotRequired[list["SimilarMemory"]]
    vault: NotRequired[str]


class Agent(TypedDict):
    id: str
    status: Literal["active", "disabled"]
    aliases: list[str]
    keys: list["AgentKey"]
    activity: "Activity"
    path: NotRequired[str]
    displayName: NotRequired[str]
    owner: NotRequired[str]
    description: NotRequired[str]


class AgentKey(TypedDict):
    id: str
    publicKey: str
    status: Literal["trusted", "untrusted", "revoked"]


class AgentKeyResult(TypedDict):
    id: str
    status: Literal["active", "disabled"]
    aliases: list[str]
    keys: list["AgentKey"]
    activity: "Activity"
    keyId: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    path: NotRequired[str]
    displayName: NotRequired[str]
    owner: NotRequired[str]
    description: NotRequired[str]


class AgentListResult(TypedDict):
    agents: list["Agent"]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class AgentResult(TypedDict):
    id: str
    status: Literal["active", "disabled"]
    aliases: list[str]
    keys: list["AgentKey"]
    activity: "Activity"
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    path: NotRequired[str]
    displayName: NotRequired[str]
    owner: NotRequired[str]
    description: NotRequired[str]


class AgentUpsertResult(TypedDict):
    id: str
    status: Literal["active", "disabled"]
    aliases: list[str]
    keys: list["AgentKey"]
    activity: "Activity"
    action: Literal["created", "updated", "unchanged"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    path: NotRequired[str]
    displayName: NotRequired[str]
    owner: NotRequired[str]
    description: NotRequired[str]


class AttachResult(TypedDict):
    path: str
    link: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class AttachmentsResult(TypedDict):
    files: list[str]
    folders: list[str]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class Backlink(TypedDict):
    path: str
    line: int
    context: str


class BackupResult(TypedDict):
    file: str
    fileCount: int
    versionCount: int
    bytes: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class BatchResult(TypedDict):
    results: list["StepResult"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    erased: NotRequired[list[str]]
    diffs: NotRequired[list["Diff"]]


class BranchChangeResult(TypedDict):
    path: str
    action: Literal["created", "added", "removed", "unchanged"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class BranchListResult(TypedDict):
    branches: list["ListedBranch"]
    parents: list[str]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    branchOf: NotRequired[str]


class BranchMergeResult(TypedDict):
    parent: str
    merged: list["SyncedChange"]
    conflicts: list["ConflictCopy"]
    left: list[str]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class BriefResult(TypedDict):
    context: str
    ids: list[str]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class BulkEditResult(TypedDict):
    paths: list[str]
    total: int
    skipped: list["Skipped"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    diffs: NotRequired[list["Diff"]]
    previewId: NotRequired[str]


class ChainLink(TypedDict):
    path: str
    title: str
    type: Literal["episode", "memory"]
    depth: int
    outcome: NotRequired[Literal["success", "partial", "failure", "unknown"]]


class ChangeSet(TypedDict):
    key: str
    index: int
    hash: str
    at: str
    beganAt: str
    agent: str
    counts: dict[str, int]
    files: list["ChangedFile"]
    otherFiles: int
    changeId: NotRequired[str]
    source: NotRequired[str]
    action: NotRequired[str]
    subject: NotRequired[str]
    undone: NotRequired[Literal["all", "some"]]
    isUndo: NotRequired[bool]


class ChangeSetsResult(TypedDict):
    changes: list["ChangeSet"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    agents: NotRequired[list[str]]
    nextIndex: NotRequired[int]


class ChangedFile(TypedDict):
    path: str
    action: str
    previousPath: NotRequired[str]
    version: NotRequired[int]
    historyPath: NotRequired[str]
    diff: NotRequired[str]
    noDiff: NotRequired[str]
    signed: NotRequired[bool]


class ChangesResult(TypedDict):
    changes: list["NoteChange"]
    revision: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    total: NotRequired[int]
    nextOffset: NotRequired[int]


class CompleteResult(TypedDict):
    notes: list["Completion"]
    changeId: NotRequired[str]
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


class ConnectorHit(TypedDict):
    id: str
    title: str
    url: str
    text: str


class ConnectorSearchResult(TypedDict):
    results: list["ConnectorHit"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class ContextItem(TypedDict):
    path: str
    source: Literal["session", "memory", "episode", "note"]
    content: str
    tokens: int
    score: float
    why: str
    id: NotRequired[str]
    line: NotRequired[int]
    vault: NotRequired[str]
    truncated: NotRequired[bool]
    subtype: NotRequired[str]
    must: NotRequired[bool]
    always: NotRequired[bool]


class ContextResult(TypedDict):
    items: list["ContextItem"]
    totalTokens: int
    budgetUsedPct: float
    intent: Literal["how_to", "what_happened", "what_is", "debug", "general"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class DailyNotes(TypedDict):
    folder: str
    format: str
    template: NotRequired[str]


class DeleteResult(TypedDict):
    path: str
    action: Literal["trashed", "deleted"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    erasedFrom: NotRequired[Literal["vault", "trash", "history"]]
    trashedAs: NotRequired[str]
    version: NotRequired[int]


class Diff(TypedDict):
    path: str
    diff: str


class DoctorResult(TypedDict):
    ok: bool
    findings: list["Finding"]
    changeId: NotRequired[str]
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


class DraftDoneResult(TypedDict):
    id: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class DraftListResult(TypedDict):
    drafts: list["DraftSummary"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class DraftSummary(TypedDict):
    id: str
    revision: int
    kind: str
    state: Literal["new", "present", "deleted"]
    path: str
    basePath: str
    baseVersion: int
    updatedAt: str
    snippet: str
    baseDigest: NotRequired[str]
    text: NotRequired[str]


class DrawResult(TypedDict):
    layout: str
    options: dict[str, str]
    views: list[str]
    columns: list["DrawnColumn"]
    rows: list["DrawnRow"]
    total: int
    summaries: list[Any]
    groups: list["DrawnGroup"]
    versions: dict[str, int]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    view: NotRequired[str]
    groupedBy: NotRequired[str]
    nextOffset: NotRequired[int]


class DrawnColumn(TypedDict):
    title: str
    summary: NotRequired[str]


class DrawnGroup(TypedDict):
    total: int
    shown: int
    summaries: list[Any]
    group: NotRequired[Any]


class DrawnRow(TypedDict):
    cells: list[Any]
    properties: list["ShownProperty"]
    path: NotRequired[str]
    file: NotRequired[str]
    line: NotRequired[int]
    cover: NotRequired[Any]


class EpisodeCaptureResult(TypedDict):
    id: str
    path: str
    outcome: Literal["success", "partial", "failure", "unknown"]
    action: Literal["created", "updated", "unchanged", "skipped"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    earlier: NotRequired[list["KeptEpisode"]]


class EpisodeListResult(TypedDict):
    episodes: list["EpisodeSummary"]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class EpisodePropagateResult(TypedDict):
    outcomeCount: int
    propagated: bool
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class EpisodePruneResult(TypedDict):
    episodes: list["EpisodeSummary"]
    trashed: bool
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class EpisodeRecallResult(TypedDict):
    episodes: list["RecalledEpisode"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class EpisodeShowResult(TypedDict):
    id: str
    path: str
    title: str
    outcome: Literal["success", "partial", "failure", "unknown"]
    created: str
    utility: float
    brief: str
    content: str
    standing: "Utility"
    helpedBy: list["ChainLink"]
    helped: list["ChainLink"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    project: NotRequired[str]
    taskType: NotRequired[str]
    diff: NotRequired[str]
    agent: NotRequired[str]
    branch: NotRequired[str]
    testsBefore: NotRequired[str]
    testsAfter: NotRequired[str]
    commit: NotRequired[str]
    pullRequest: NotRequired[str]
    filesChanged: NotRequired[list[str]]


class EpisodeStatsResult(TypedDict):
    total: int
    outcomes: dict[str, int]
    projects: dict[str, int]
    taskTypes: dict[str, int]
    retrievals: int
    helpful: int
    unhelpful: int
    meanUtility: dict[str, float]
    mostUseful: list["EpisodeSummary"]
    weeks: list["WeekOfVotes"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    helpfulRate: NotRequired[float]


class EpisodeSummary(TypedDict):
    id: str
    path: str
    title: str
    outcome: Literal["success", "partial", "failure", "unknown"]
    created: str
    utility: float
    project: NotRequired[str]
    taskType: NotRequired[str]


class ExplainResult(TypedDict):
    id: str
    path: str
    chain: list["ListedMemory"]
    relations: list["MemoryRelation"]
    standing: "Utility"
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    vault: NotRequired[str]


class Explanation(TypedDict):
    signals: dict[str, "Signal"]
    matches: list["Match"]


class ExportResult(TypedDict):
    content: str
    count: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class ExtractResult(TypedDict):
    proposals: list["ProposedMemory"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class FeedbackResult(TypedDict):
    utilities: list["Utility"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class FetchResult(TypedDict):
    id: str
    title: str
    text: str
    url: str
    metadata: dict[str, Any]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextId: NotRequired[str]


class FileOutcome(TypedDict):
    path: str
    action: Literal["trashed", "restored", "moved", "edited"]
    previousPath: NotRequired[str]
    edited: NotRequired[bool]


class Finding(TypedDict):
    path: str
    message: str
    kind: Literal["index", "settings", "store", "file", "conflict", "memory", "name", "link", "sync"]
    line: NotRequired[int]


class Folder(TypedDict):
    path: str
    children: list[str]
    documentCount: int


class FolderNode(TypedDict):
    path: str
    documentCount: int
    children: list["FolderNode"]


class FoldersResult(TypedDict):
    folders: list["FolderNode"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class ForgetResult(TypedDict):
    path: str
    action: Literal["trashed", "deleted"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    vault: NotRequired[str]


class FoundSkill(TypedDict):
    name: str
    description: str
    path: str
    status: Literal["active", "deprecated", "revoked"]
    signed: bool
    score: float
    version: NotRequired[int]


class GraphResult(TypedDict):
    rows: list[dict[str, str | int | float | bool]]
    changeId: NotRequired[str]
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
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Held(TypedDict):
    path: str
    message: str
    allowable: bool
    isFile: bool


class Highlights(TypedDict):
    title: list[list[int]]
    snippet: list[list[int]]


class HistoryResult(TypedDict):
    path: str
    versions: list["Version"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    events: NotRequired[list["Version"]]
    earlierNotes: NotRequired[list["Version"]]
    diff: NotRequired[str]
    nextOffset: NotRequired[int]
    vault: NotRequired[str]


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
    vault: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]


class ImportProgressResult(TypedDict):
    done: int
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class ImportResult(TypedDict):
    formats: list[str]
    imported: int
    updated: int
    attachments: int
    skipped: int
    paths: list[str]
    leftOut: list["LeftOut"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    dryRun: NotRequired[bool]
    memories: NotRequired[list[str]]


class IndexResult(TypedDict):
    documents: list["Document"]
    stats: "Stats"
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    folders: NotRequired[list["Folder"]]
    tags: NotRequired[list["Tag"]]
    nextOffset: NotRequired[int]
    properties: NotRequired[list["Property"]]
    bases: NotRequired[list[str]]
    dailyNotes: NotRequired["DailyNotes"]
    leftOut: NotRequired[dict[str, int]]


class IndexState(TypedDict):
    state: Literal["building", "ready", "unavailable"]
    pending: int
    reason: NotRequired[str]
    download: NotRequired["Download"]
    model: NotRequired[str]


class Indexes(TypedDict):
    keyword: "IndexState"
    vectors: "IndexState"


class JournalEntry(TypedDict):
    index: int
    at: str
    agent: str
    action: str
    hash: str
    previousHash: str
    changeId: NotRequired[str]
    path: NotRequired[str]
    previousPath: NotRequired[str]
    historyPath: NotRequired[str]
    version: NotRequired[int]
    contentHash: NotRequired[str]
    source: NotRequired[str]
    subject: NotRequired[str]
    keyId: NotRequired[str]
    signedHash: NotRequired[str]
    signature: NotRequired[str]


class JournalFault(TypedDict):
    message: str
    index: NotRequired[int]


class JournalHeadResult(TypedDict):
    index: int
    hash: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    at: NotRequired[str]


class JournalListResult(TypedDict):
    entries: list["JournalEntry"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextIndex: NotRequired[int]


class JournalVerifyResult(TypedDict):
    ok: bool
    entryCount: int
    hash: str
    faults: list["JournalFault"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class KeptEpisode(TypedDict):
    id: str
    path: str
    outcome: Literal["success", "partial", "failure", "unknown"]
    action: Literal["created", "updated", "unchanged", "skipped"]


class LeftOut(TypedDict):
    file: str
    reason: str


class LinksResult(TypedDict):
    path: str
    outgoing: list["Outgoing"]
    backlinks: list["Backlink"]
    unresolved: list[str]
    related: list["Related"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]
    vault: NotRequired[str]


class ListResult(TypedDict):
    documents: list["Summary"]
    folders: list[str]
    total: int
    limit: int
    offset: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class ListedBranch(TypedDict):
    path: str
    name: str
    createdAt: str


class ListedMemory(TypedDict):
    id: str
    path: str
    text: str
    kind: str
    category: str
    subtype: str
    scope: str
    importance: float
    confidence: float
    created: str
    state: Literal["current", "superseded", "invalidated", "conflicting", "expired", "pending"]
    audience: Literal["repo", "user", "agent", "session", "global", "secret"]
    title: NotRequired[str]
    sensitivity: NotRequired[str]
    severity: NotRequired[str]
    project: NotRequired[str]
    always: NotRequired[bool]
    rationale: NotRequired[str]
    alternatives: NotRequired[list[str]]
    tags: NotRequired[list[str]]
    entities: NotRequired[list[str]]
    refs: NotRequired[list[str]]
    validTo: NotRequired[str]
    truncated: NotRequired[bool]
    agent: NotRequired[str]
    branch: NotRequired[str]


class ListedToken(TypedDict):
    name: str
    agent: str
    role: Literal["read", "write", "admin"]
    createdAt: str
    folders: NotRequired[list[str]]
    app: NotRequired[str]


class Match(TypedDict):
    term: str
    fields: list[str]


class MemoryRelation(TypedDict):
    kind: str
    direction: Literal["outgoing", "incoming"]
    target: str
    path: NotRequired[str]
    text: NotRequired[str]
    vault: NotRequired[str]


class Metrics(TypedDict):
    readLatencyP50Ms: float
    readLatencyP99Ms: float
    searchLatencyP50Ms: float
    searchLatencyP99Ms: float


class MoveResult(TypedDict):
    path: str
    previousPath: str
    updatedLinks: list[str]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    version: NotRequired[int]


class NextTask(TypedDict):
    line: int
    text: str


class NoteChange(TypedDict):
    version: int
    at: str
    source: str
    action: str
    path: str
    previousPath: NotRequired[str]
    commit: NotRequired[str]
    author: NotRequired[str]
    changeId: NotRequired[str]
    linesAdded: NotRequired[int]
    linesRemoved: NotRequired[int]
    sources: NotRequired[list[str]]
    changeIds: NotRequired[list[str]]


class OtherQuery(TypedDict):
    view: str
    line: int
    columns: NotRequired[list[str]]
    rows: NotRequired[list["QueryRow"]]
    total: NotRequired[int]
    warnings: NotRequired[list[str]]
    error: NotRequired[str]


class Outgoing(TypedDict):
    path: str
    line: int


class Problem(TypedDict):
    path: str
    message: str


class PropertiesResult(TypedDict):
    properties: list["Property"]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    values: NotRequired[list["PropertyValue"]]
    documents: NotRequired[list["Document"]]
    nextOffset: NotRequired[int]


class Property(TypedDict):
    name: str
    type: str
    count: int


class PropertyValue(TypedDict):
    value: str
    count: int


class ProposedMemory(TypedDict):
    text: str
    kind: str


class QueryGroup(TypedDict):
    total: int
    group: NotRequired[Any]
    summaries: NotRequired[dict[str, Any]]


class QueryResult(TypedDict):
    columns: list[str]
    rows: list["QueryRow"]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    summaries: NotRequired[dict[str, Any]]
    groupedBy: NotRequired[str]
    groups: NotRequired[list["QueryGroup"]]
    views: NotRequired[list[str]]
    line: NotRequired[int]
    others: NotRequired[list["OtherQuery"]]
    nextOffset: NotRequired[int]


class QueryRow(TypedDict):
    values: list[Any]
    path: NotRequired[str]
    line: NotRequired[int]
    group: NotRequired[Any]


class ReadResult(TypedDict):
    path: str
    title: str
    content: str
    tags: list[str]
    type: str
    source: str
    createdAt: str
    updatedAt: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    metadata: NotRequired[dict[str, Any]]
    version: NotRequired[int]
    startLine: NotRequired[int]
    nextLine: NotRequired[int]
    nextColumn: NotRequired[int]
    outline: NotRequired[list["Heading"]]
    vault: NotRequired[str]


class RecallExplanation(TypedDict):
    relevance: float
    signals: dict[str, float]
    bonuses: dict[str, float]
    utility: NotRequired[float]
    onTrial: NotRequired[bool]


class RecallResult(TypedDict):
    memories: list["RecalledMemory"]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]
    context: NotRequired[str]


class RecalledEpisode(TypedDict):
    id: str
    path: str
    title: str
    outcome: Literal["success", "partial", "failure", "unknown"]
    created: str
    utility: float
    brief: str
    relevance: float
    score: float
    project: NotRequired[str]
    taskType: NotRequired[str]


class RecalledMemory(TypedDict):
    id: str
    path: str
    text: str
    kind: str
    category: str
    subtype: str
    scope: str
    importance: float
    confidence: float
    created: str
    score: float
    title: NotRequired[str]
    sensitivity: NotRequired[str]
    severity: NotRequired[str]
    project: NotRequired[str]
    always: NotRequired[bool]
    rationale: NotRequired[str]
    alternatives: NotRequired[list[str]]
    tags: NotRequired[list[str]]
    entities: NotRequired[list[str]]
    refs: NotRequired[list[str]]
    validTo: NotRequired[str]
    truncated: NotRequired[bool]
    vault: NotRequired[str]
    explanation: NotRequired["RecallExplanation"]
    supporting: NotRequired[list["Supporting"]]


class RecentResult(TypedDict):
    memories: list["ListedMemory"]
    total: int
    kinds: dict[str, int]
    scopes: dict[str, int]
    context: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    summary: NotRequired[str]
    counts: NotRequired[dict[str, dict[str, int]]]
    nextOffset: NotRequired[int]


class Related(TypedDict):
    path: str
    score: float


class ResolveResult(TypedDict):
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    file: NotRequired[str]


class SaveResult(TypedDict):
    path: str
    version: int
    action: Literal["created", "updated", "unchanged"]
    text: str
    merged: bool
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    previousVersion: NotRequired[int]
    linesRemoved: NotRequired[int]
    updatedLinks: NotRequired[list[str]]
    line: NotRequired[int]
    next: NotRequired["NextTask"]
    supersedes: NotRequired[str]
    skill: NotRequired[str]
    skillVersion: NotRequired[int]


class SearchResult(TypedDict):
    results: list["Hit"]
    total: int
    mode: Literal["keyword", "hybrid", "semantic"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]
    suggestion: NotRequired[str]


class SessionAddResult(TypedDict):
    itemId: str
    tokens: int
    evicted: list[str]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SessionClearResult(TypedDict):
    sessionId: str
    cleared: int
    memories: list[str]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SessionGetResult(TypedDict):
    items: list["SessionItem"]
    totalTokens: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SessionItem(TypedDict):
    itemId: str
    content: str
    contentType: Literal["message", "task_state", "scratchpad", "system", "retrieved_memory"]
    pinned: bool
    relevance: float
    tokens: int
    addedAt: NotRequired[str]


class SessionStartResult(TypedDict):
    sessionId: str
    created: bool
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class ShownProperty(TypedDict):
    name: str
    type: str
    text: str


class Signal(TypedDict):
    value: float
    contribution: float


class SimilarMemory(TypedDict):
    id: str
    path: str
    text: str
    similarity: float


class SkillListResult(TypedDict):
    skills: list["SkillSummary"]
    fields: list[str]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class SkillReadResult(TypedDict):
    name: str
    description: str
    path: str
    status: Literal["active", "deprecated", "revoked"]
    signed: bool
    content: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    version: NotRequired[int]
    agent: NotRequired[str]
    reason: NotRequired[str]


class SkillSearchResult(TypedDict):
    skills: list["FoundSkill"]
    total: int
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class SkillSummary(TypedDict):
    name: str
    description: str
    path: str
    status: Literal["active", "deprecated", "revoked"]
    signed: bool
    version: NotRequired[int]


class SkillUploadResult(TypedDict):
    name: str
    version: int
    path: str
    action: Literal["created", "updated", "unchanged"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SkillVersion(TypedDict):
    version: int
    path: str
    status: Literal["active", "deprecated", "revoked"]
    signed: bool
    agent: str
    createdAt: str
    reason: NotRequired[str]


class SkillVersionsResult(TypedDict):
    name: str
    versions: list["SkillVersion"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class SkillWithdrawResult(TypedDict):
    name: str
    status: Literal["active", "deprecated", "revoked"]
    versions: list[int]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Skipped(TypedDict):
    path: str
    reason: str


class SourceResult(TypedDict):
    path: str
    file: str
    kind: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    text: NotRequired[str]
    version: NotRequired[int]
    earlierNote: NotRequired[bool]
    trashed: NotRequired["Summary"]
    conflictCopies: NotRequired[list[str]]
    vault: NotRequired[str]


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
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    url: NotRequired[str]
    leftOut: NotRequired[list["Problem"]]
    memories: NotRequired[dict[str, int]]
    sync: NotRequired["SyncStatus"]


class StepResult(TypedDict):
    path: str
    action: NotRequired[str]
    version: NotRequired[int]
    previousVersion: NotRequired[int]
    linesRemoved: NotRequired[int]
    previousPath: NotRequired[str]
    updatedLinks: NotRequired[list[str]]
    erasedFrom: NotRequired[Literal["vault", "trash", "history"]]
    trashedAs: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]


class Summary(TypedDict):
    path: str
    title: str
    tags: list[str]
    type: str
    updatedAt: str
    trashedAs: NotRequired[str]
    version: NotRequired[int]
    size: NotRequired[int]
    snippet: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]


class Supporting(TypedDict):
    id: str
    path: str
    text: str
    relation: str


class SyncAllowResult(TypedDict):
    path: str
    action: Literal["allowed"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SyncResult(TypedDict):
    committed: list["SyncedChange"]
    pulled: list["SyncedChange"]
    pushed: bool
    conflicts: list["ConflictCopy"]
    held: list["Held"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class SyncSetupResult(TypedDict):
    changeId: NotRequired[str]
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
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class Task(TypedDict):
    path: str
    line: int
    version: int
    text: str
    status: str
    state: Literal["todo", "in_progress", "on_hold", "done", "cancelled", "non_task"]
    done: bool
    tags: list[str]
    heading: NotRequired[str]
    due: NotRequired[str]
    scheduled: NotRequired[str]
    start: NotRequired[str]
    completed: NotRequired[str]
    priority: NotRequired[str]
    recurrence: NotRequired[str]


class TasksResult(TypedDict):
    tasks: list["Task"]
    total: int
    today: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    nextOffset: NotRequired[int]


class TokenCreateResult(TypedDict):
    name: str
    agent: str
    role: Literal["read", "write", "admin"]
    token: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    folders: NotRequired[list[str]]


class TokenListResult(TypedDict):
    tokens: list["ListedToken"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class TokenRevokeResult(TypedDict):
    name: str
    action: Literal["revoked"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class UndoResult(TypedDict):
    undone: list[str]
    paths: list[str]
    files: list["FileOutcome"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    diffs: NotRequired[list["Diff"]]
    previewId: NotRequired[str]
    vault: NotRequired[str]


class Utility(TypedDict):
    id: str
    retrievals: int
    helpful: int
    unhelpful: int
    wilson: float
    value: float
    utility: float


class Version(TypedDict):
    version: int
    at: str
    source: str
    action: str
    previousPath: NotRequired[str]
    commit: NotRequired[str]
    author: NotRequired[str]
    changeId: NotRequired[str]


class Webhook(TypedDict):
    id: str
    url: str
    events: list[str]
    agent: str
    createdAt: str
    status: Literal["active", "disabled"]
    delivered: int
    pending: int
    failed: int
    lastError: NotRequired[str]


class WebhookDeleteResult(TypedDict):
    id: str
    action: Literal["deleted"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class WebhookListResult(TypedDict):
    webhooks: list["Webhook"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class WebhookRegisterResult(TypedDict):
    id: str
    url: str
    events: list[str]
    secret: str
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float


class WeekOfVotes(TypedDict):
    week: str
    helpful: int
    unhelpful: int


class WriteResult(TypedDict):
    path: str
    version: int
    action: Literal["created", "updated", "unchanged"]
    changeId: NotRequired[str]
    warnings: NotRequired[list[str]]
    truncated: NotRequired[bool]
    latencyMs: float
    previousVersion: NotRequired[int]
    linesRemoved: NotRequired[int]
    updatedLinks: NotRequired[list[str]]
    line: NotRequired[int]
    next: NotRequired["NextTask"]
