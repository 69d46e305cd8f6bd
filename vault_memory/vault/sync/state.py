"""What a checkout remembers between syncs."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from vault_memory.vault.history.history import History


class Step(BaseModel):
    """The branch moving from one commit to another, with the files and git's index following."""

    model_config = ConfigDict(defer_build=True)

    branch: str
    old: str | None
    new: str
    brings_files: bool


class HeldBack(NamedTuple):
    reason: str
    allowable: bool


class SyncState(BaseModel):
    model_config = ConfigDict(defer_build=True)

    auto: bool = False
    allowed: list[str] = []
    """The marks of what the user lets through although it would be held back."""
    held: dict[str, HeldBack] = {}
    committed_to: int = 0
    """The point in history's feed at which the last commit was made."""
    unpushed: list[str] = []
    """The commits that sync has made since its last push."""
    pushed_to: int = 0
    """What `committed_to` was before the first of them."""
    unfinished: Step | None = None
    restored_from: str | None = None
    """The last commit that the vault shared with its team, before it was backed up."""
    synced_at: float | None = None
    error: str | None = None

    @staticmethod
    def load(history: History) -> "SyncState":
        return SyncState.model_validate_json(history.recall("sync") or "{}")

    def store(self, history: History) -> None:
        history.remember("sync", self.model_dump_json())
