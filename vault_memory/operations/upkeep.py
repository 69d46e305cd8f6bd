"""How the vault is doing, and mending it."""

import os
from typing import Literal

import numpy as np

from vault_memory.memory.memories.conflicts import memory_problems
from vault_memory.memory.memories.memory_table import counts_by
from vault_memory.model.caller import Caller
from vault_memory.model.times import iso
from vault_memory.operations.fitting import Room
from vault_memory.operations.syncing import SyncStatus, sync_status
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.team.token_folders import token_problems
from vault_memory.vault import health as vault_health
from vault_memory.vault.health import examine, meaning_fault, problems
from vault_memory.vault.vault import Vault


class Download(Shape):
    bytes: int
    total_bytes: int


class IndexState(Shape):
    state: Literal["building", "ready", "unavailable"]
    pending: int
    reason: str | None = None
    download: Download | None = None
    model: str | None = None


class Indexes(Shape):
    keyword: IndexState
    vectors: IndexState


class Problem(Shape):
    path: str
    message: str


class StatusResult(Result):
    vault: str
    url: str | None = None
    pid: int
    document_count: int
    index: Indexes
    problems: list[Problem]
    left_out: list[Problem] | None = None
    """The folders of installed packages."""
    memories: dict[str, int] | None = None
    sync: SyncStatus | None = None


def indexes_of(vault: Vault) -> Indexes:
    indexer, meaning = vault.indexer, vault.meaning
    # The keyword side first: it feeds the other, which is not ready before it is.
    keyword = _state(indexer.worker.failure, indexer.building, indexer.pending)
    vectors = _state(meaning.failure, meaning.building, meaning.pending)
    vectors.reason = vectors.reason or meaning.activity
    if loaded := meaning.loaded:
        vectors.model, vectors.reason = loaded.settings.model, vectors.reason or loaded.shortfall
    if download := meaning.download:
        vectors.download = Download(bytes=download[0], total_bytes=download[1])
    return Indexes(keyword=keyword, vectors=vectors)


def _state(failure: str | None, building: bool, pending: int) -> IndexState:
    state: Literal["building", "ready", "unavailable"] = "building" if building or pending else "ready"
    return IndexState(state="unavailable" if failure else state, pending=pending, reason=failure)


def _feature_findings(vault: Vault) -> list[vault_health.Finding]:
    """Returns what is wrong with memories and tokens, of which the core's own checks know nothing."""
    found = [vault_health.Finding("memory", path.wire, message) for path, message in memory_problems(vault)]
    return found + [vault_health.Finding("settings", folder, message) for folder, message in token_problems(vault)]


def status(vault: Vault, caller: Caller, request: Request) -> StatusResult:
    """Show the state of the indexes, and any notes that cannot be read or fully understood."""
    vault.indexer.catch_up(patience=0.25)
    indexes, room, found = indexes_of(vault), Room(caller), [*problems(vault), *_feature_findings(vault)]
    left_out = room.take(Problem(path=one.path, message=one.message) for one in found if one.kind == "packages")
    sync, found = sync_status(vault, room), [one for one in found if one.kind != "packages"]
    shown = room.take(Problem(path=problem.path, message=problem.message) for problem in found)
    return StatusResult(
        vault=os.fsencode(vault.root).decode(errors="replace"),
        url=vault.url,
        pid=os.getpid(),
        document_count=vault.catalog.document_count,
        index=indexes,
        problems=shown,
        left_out=left_out or None,
        memories=counts_by(vault, "kind") or None,
        sync=sync,
        truncated=room.cut,
        warnings=[f"Of {len(found)} problems, {len(shown)} fit. `vault-memory doctor` lists all."]
        if room.cut
        else None,
    )


class Metrics(Shape):
    read_latency_p50_ms: float
    read_latency_p99_ms: float
    search_latency_p50_ms: float
    search_latency_p99_ms: float


class HealthResult(Result):
    status: Literal["healthy", "degraded"]
    database: Literal["connected"]
    replica_sync: Literal["up-to-date", "indexing"]
    document_count: int
    last_sync_at: str
    metrics: Metrics


def health(vault: Vault, caller: Caller, request: Request) -> HealthResult:
    """Report health for a monitor. The latencies are of the last thousand calls, and 0 before the first."""
    indexes = indexes_of(vault)
    states = {indexes.keyword.state, indexes.vectors.state}
    latencies = {
        f"{name}_latency_p{rank}_ms": round(
            float(np.percentile(list(vault.latencies[f"memory_{name}"]) or [0], rank)), 3
        )
        for name in ("read", "search")
        for rank in (50, 99)
    }
    return HealthResult(
        status="degraded" if indexes.keyword.reason or meaning_fault(vault) or vault.syncer.state.error else "healthy",
        database="connected",
        replica_sync="indexing" if "building" in states else "up-to-date",
        document_count=vault.catalog.document_count,
        last_sync_at=iso(vault.indexer.last_change),
        metrics=Metrics(**latencies),
    )


class Finding(Problem):
    kind: Literal["index", "settings", "store", "file", "conflict", "memory", "name", "link", "sync"]
    line: int | None = None


class DoctorResult(Result):
    ok: bool
    findings: list[Finding]


def doctor(vault: Vault, caller: Caller, request: Request) -> DoctorResult:
    """Look for broken links, broken YAML, conflict copies, names that Windows refuses, index or sync trouble."""
    findings = [Finding.model_validate(finding._asdict()) for finding in (*examine(vault), *_feature_findings(vault))]
    return DoctorResult(ok=not findings, findings=findings)


def reindex(vault: Vault, caller: Caller, request: Request) -> StatusResult:
    """Rebuild the indexes from the files. Notes and history are not touched."""
    vault.indexer.rebuild()
    vault.meaning.rebuild()
    return status(vault, caller, request)
