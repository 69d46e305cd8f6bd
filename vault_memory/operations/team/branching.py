"""Parent vaults and branches."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field

from vault_memory.client.seat import Seat
from vault_memory.errors import NotFound
from vault_memory.memory.utility.feedback import hand_over_votes
from vault_memory.memory.utility.records import every_record
from vault_memory.model.caller import Caller
from vault_memory.model.times import iso
from vault_memory.operations.outside import local_path
from vault_memory.operations.syncing import ConflictCopy, SyncedChange
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.team.branches import making
from vault_memory.team.branches.merging import merge_branch
from vault_memory.vault.reading.family import Family
from vault_memory.vault.reading.parents import ask_owner, origin_of
from vault_memory.vault.vault import Vault


class FolderRequest(Request):
    path: str = Field(description="A folder on this machine")


class BranchChangeResult(Result):
    path: str
    action: Literal["created", "added", "removed", "unchanged"]


def create(vault: Vault, caller: Caller, request: FolderRequest) -> BranchChangeResult:
    """Make an empty child of this vault. It finds and reads this one's notes, and changes only its own copies."""
    making.create_branch(vault, root := local_path(caller, request.path))
    return BranchChangeResult(path=str(root), action="created")


class ParentRequest(FolderRequest):
    as_branch: bool = Field(False, description="Make this vault its branch, as after either has been moved or restored")


def add_parent(vault: Vault, caller: Caller, request: ParentRequest) -> BranchChangeResult:
    """Have search, recall and read take in another vault. Whoever can use this one can then read that one."""
    is_new = making.add_parent(vault, root := local_path(caller, request.path), as_origin=request.as_branch)
    return BranchChangeResult(path=str(root), action="added" if is_new else "unchanged")


def remove_parent(vault: Vault, caller: Caller, request: FolderRequest) -> BranchChangeResult:
    """Stop taking in a parent vault. No note is changed."""
    making.remove_parent(vault, root := local_path(caller, request.path))
    return BranchChangeResult(path=str(root), action="removed")


class ListedBranch(Shape):
    path: str
    name: str
    created_at: str


class BranchListResult(Result):
    branches: list[ListedBranch]
    parents: list[str]
    branch_of: str | None = None


def list_family(vault: Vault, caller: Caller, request: Request) -> BranchListResult:
    """List this vault's branches and its parents."""
    family = Family.load(vault.checkout.data)
    branches = {root: made for root, made in family.branches.items() if os.path.isdir(root)}
    return BranchListResult(
        branches=[ListedBranch(path=root, name=Path(root).name, created_at=iso(at)) for root, at in branches.items()],
        parents=family.parents,
        branch_of=None if family.branched is None else family.parents[0],
    )


class MergeRequest(Request):
    path: str | None = Field(None, description="The branch's folder, if this vault is its parent")


class BranchMergeResult(Result):
    parent: str
    merged: list[SyncedChange]
    conflicts: list[ConflictCopy]
    left: list[str]


def merge(vault: Vault, caller: Caller, request: MergeRequest) -> BranchMergeResult:
    """Fold a branch into its parent, which leaves it empty. A conflict keeps both texts."""
    if request.path and (root := local_path(caller, request.path)) != vault.root:
        seat = Seat(root, vault.places)
        if not root.is_dir() or ask_owner(seat, caller, "branch_list", {}).get("branchOf") != str(vault.root):
            raise NotFound(f"{root} is no branch of this vault. See `vault-memory branch list`.")
        return BranchMergeResult.model_validate(ask_owner(seat, caller, "branch_merge", {}))
    records, report = every_record(vault, caller), merge_branch(vault, caller)
    if origin := origin_of(vault, caller):
        hand_over_votes(vault, records, origin)
    return BranchMergeResult(
        parent=report.parent,
        merged=[SyncedChange(path=path.wire, action=action) for path, action in report.changes],
        conflicts=[ConflictCopy(path=path.wire, copy_path=copy.wire) for path, copy in report.conflicts],
        left=[path.wire for path in report.left],
        warnings=report.warnings or None,
    )
