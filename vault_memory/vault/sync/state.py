"""What a checkout remembers between syncs."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from vault_memory.model.access import Access
from vault_memory.model.privacy import PRIVATE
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
    matched_at: int = 0
    """The point in history's feed at which the files were last committed or received."""
    journalled_at: int | None = None
    """The number of the journal's last entry when the files were last committed or received."""
    apart: dict[str, tuple[str, int]] = {}
    """The blob and the note's id for each committed file whose note was then elsewhere, or had another text."""
    ignored: dict[str, str] = {}
    """The files and folders that git ignores, or did and that are held back, each with what tells it after a move."""
    hidden_copies: list[str] = []
    """The conflict copies of dot-files, which no index has."""
    unpushed: list[str] = []
    """The commits that sync has made since its last push."""
    pushed_to: int = 0
    """What `committed_to` was before the first of the `unpushed` commits."""
    unfinished: Step | None = None
    restored_from: str | None = None
    """The last commit that the vault shared with its team, before it was backed up. Empty if there was none."""
    synced_at: float | None = None
    error: str | None = None

    def mark_as_matched(self, history: History) -> None:
        self.matched_at, self.journalled_at = history.last_sequence, history.journal.head[0]

    @staticmethod
    def load(history: History) -> "SyncState":
        return SyncState.model_validate_json(history.recall("sync") or "{}")

    def store(self, history: History) -> None:
        history.remember("sync", self.model_dump_json())


def as_text(text: str) -> str:
    """Makes text fit for the state, which is stored as JSON, though a file's name in it may not be UTF-8."""
    return text.encode(errors="replace").decode()


def as_told(message: str, access: Access) -> str:
    """Words a sync's error or notice for a caller, who may not be allowed to learn a private file's name."""
    is_open = access.is_whole or f"{PRIVATE}/" not in message.lower()
    return message if is_open else "Sync has met a private file. Ask the vault's user to see the status."
