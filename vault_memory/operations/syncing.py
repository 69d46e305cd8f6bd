"""Sharing the vault with a team, through git."""

import os
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.git.trees import Difference
from vault_memory.memory.memories.conflicts import memory_conflicts
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.text import encodable
from vault_memory.model.times import iso
from vault_memory.operations.fitting import Room
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.vault.disk.conflict_copies import is_conflict_copy, original_named_by
from vault_memory.vault.history.originals import original_of
from vault_memory.vault.sync.driver import set_driver
from vault_memory.vault.sync.message import verb_for
from vault_memory.vault.sync.setup import connect_remote
from vault_memory.vault.sync.state import as_told
from vault_memory.vault.vault import Vault

_ACTIONS = {"add": "created", "update": "updated", "move": "moved", "delete": "deleted"}
_ALLOW = " `vault-memory sync --allow PATH` lets it through."


class Held(Shape):
    path: str
    message: str
    allowable: bool
    is_file: bool
    """False for a folder, a commit, or a file that is no longer there."""


class ConflictCopy(Shape):
    path: str
    copy_path: str


class SyncStatus(Shape):
    state: Literal["idle", "syncing", "failed"]
    branch: str | None = None
    remote: str | None = None
    embedded: bool
    """The vault is a folder of a larger repository."""
    auto: bool
    last_sync_at: str | None = None
    error: str | None = None
    held: list[Held]
    conflicts: list[ConflictCopy]


def _wire(path: str) -> str:
    return NotePath(encodable(path)).wire


def _held(vault: Vault, room: Room) -> list[Held]:
    held = (
        Held(
            path=_wire(path),
            message=reason + _ALLOW * allowable,
            allowable=allowable,
            is_file=os.path.isfile(vault.root / path),
        )
        for path, (reason, allowable) in sorted(vault.syncer.state.held.items())
        if vault.access.sees(path)
    )
    return room.take(held, 0.25)


def _conflicts(vault: Vault, copies: Iterable[str], room: Room) -> list[ConflictCopy]:
    paths = (NotePath(encodable(copy)) for copy in copies)
    pairs = ((original_of(vault.history, copy) or original_named_by(copy), copy) for copy in paths)
    return room.take((ConflictCopy(path=original.wire, copy_path=copy.wire) for original, copy in pairs), 0.25)


def sync_status(vault: Vault, room: Room) -> SyncStatus | None:
    """Returns sync's state without running git, or None outside git and for a caller who sees only some folders."""
    vault.commits.wait()
    if (home := vault.commits.home) is None or vault.access.folders is not None:
        return None
    state, copies = vault.syncer.state, filter(is_conflict_copy, map(NotePath, vault.catalog.problems()))
    return SyncStatus(
        state="syncing" if vault.syncer.running else "failed" if state.error else "idle",
        branch=home.branch,
        remote=home.remote,
        embedded=bool(home.repository.prefix),
        auto=state.auto,
        last_sync_at=iso(state.synced_at) if state.synced_at else None,
        error=state.error and as_told(state.error, vault.access),
        held=_held(vault, room),
        conflicts=_conflicts(vault, copies, room),
    )


class SyncedChange(Shape):
    path: str
    action: str
    previous_path: str | None = None


class SyncResult(Result):
    committed: list[SyncedChange]
    pulled: list[SyncedChange]
    pushed: bool
    conflicts: list[ConflictCopy]
    held: list[Held]


def _change(change: Difference) -> SyncedChange:
    previous = _wire(change.old_path) if change.is_move else None
    return SyncedChange(path=_wire(change.path), action=_ACTIONS[verb_for(change)], previous_path=previous)


def sync(vault: Vault, caller: Caller, request: Request) -> SyncResult:
    """Share the vault's changes through git, and merge in the team's. A conflict keeps both texts."""
    try:
        report, room = vault.syncer.sync(caller.environment), Room(caller)
    except VaultError as error:
        if (message := as_told(error.message, vault.access)) != error.message:
            raise type(error)(message) from None
        raise
    notices = [as_told(notice, vault.access) for notice in report.notices]
    notices += [conflict.message for conflict in memory_conflicts(vault)]
    return SyncResult(
        conflicts=_conflicts(vault, report.copies, room),
        held=_held(vault, room),
        warnings=room.take(map(encodable, notices), 0.25) or None,
        committed=room.take(map(_change, report.committed), 0.5),
        pulled=room.take(map(_change, report.pulled)),
        pushed=report.pushed,
        truncated=room.cut,
    )


class SyncSetupRequest(Request):
    url: str | None = Field(None, min_length=1, max_length=2000, description="The git repository to sync with")
    auto: bool | None = Field(None, description="Whether to sync unasked, after a quiet spell and on an interval")
    merge_driver: bool | None = Field(None, description="Whether your own git pull merges notes as sync does")


class SyncSetupResult(Result):
    sync: SyncStatus | None = None


def setup(vault: Vault, caller: Caller, request: SyncSetupRequest) -> SyncSetupResult:
    """Set how this checkout syncs. What is left out stays as it is."""
    syncer = vault.syncer
    with syncer.changing() as state:
        notices = connect_remote(syncer.git(caller.environment), request.url) if request.url else []
        repository = syncer.repository(caller.environment)
        if request.auto and repository.prefix:
            raise InvalidArgument("The vault is inside another repository, where commits are made only when you ask.")
        if request.merge_driver is not None:
            set_driver(repository, on=request.merge_driver)
        vault.commits.follow(syncer.git())
        state.auto = state.auto if request.auto is None else request.auto
    return SyncSetupResult(sync=sync_status(vault, Room(caller)), warnings=notices or None)


class SyncAllowRequest(Request):
    path: str = Field(description="The file, folder or commit that is held back, as the status names it")


class SyncAllowResult(Result):
    path: str
    action: Literal["allowed"]


def allow(vault: Vault, caller: Caller, request: SyncAllowRequest) -> SyncAllowResult:
    """Let the next sync share what is held back: a seeming credential, a large file, many deletions or a commit."""
    if not vault.access.sees(request.path.lstrip("/")):
        raise vault.access.refusal(request.path)
    vault.syncer.allow(request.path, caller.environment)
    return SyncAllowResult(path=_wire(request.path.lstrip("/")), action="allowed")
