"""An episode: what was asked, what was done, and how it went."""

import hashlib
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["success", "partial", "failure", "unknown"]


@dataclass(frozen=True)
class Trouble:
    """An error that was met."""

    message: str
    command: str = ""
    resolved: bool = False
    changed: tuple[str, ...] = ()
    """The files that were changed between the error and its resolution."""


@dataclass(frozen=True)
class Command:
    text: str
    runs: int = 1
    code: int | None = None
    """The exit code of the command's last run."""


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str = ""


@dataclass(frozen=True)
class Episode:
    id: str
    prompt: str
    started: float
    ended: float
    title: str = ""
    project: str = ""
    repository: str = ""
    """The start of the id of its project's first commit."""
    client: str = ""
    session: str = ""
    branch: str = ""
    follow_ups: tuple[str, ...] = ()
    summary: str = ""
    """The agent's own last word."""
    files_read: tuple[str, ...] = ()
    files_changed: tuple[str, ...] = ()
    commands: tuple[Command, ...] = ()
    errors: tuple[Trouble, ...] = ()
    tests_before: str = ""
    tests_after: str = ""
    outcome: Outcome = "unknown"
    evidence: str = ""
    """The reason for the outcome, in words."""
    commits: tuple[Commit, ...] = ()
    """The commits that the task made."""
    commit: str = ""
    """The project's commit when the task ended."""
    pull_request: str = ""


def episode_id(session: str) -> str:
    """Returns an id that is the same for every capture of a session, on any machine."""
    return "episode:" + hashlib.sha256(session.encode(errors="replace")).hexdigest()[:20]
