"""What happens in a session, whichever client wrote it down."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Setting:
    """Where the events that follow take place. What is empty stays as it was."""

    client: str
    session: str = ""
    folder: str = ""
    branch: str = ""
    commit: str = ""


@dataclass(frozen=True, slots=True)
class Titled:
    text: str
    by_person: bool


@dataclass(frozen=True, slots=True)
class Prompted:
    """What the person typed."""

    text: str


@dataclass(frozen=True, slots=True)
class Replied:
    text: str


@dataclass(frozen=True, slots=True)
class Read:
    path: str


@dataclass(frozen=True, slots=True)
class Changed:
    path: str
    edits: tuple[tuple[str, str], ...] = ()
    """Each piece of text, before and after."""


@dataclass(frozen=True, slots=True)
class Ran:
    command: str
    output: str
    code: int | None
    """The exit code, or None if the command was not seen to end."""
    folder: str = ""


@dataclass(frozen=True, slots=True)
class Proposed:
    """A pull request."""

    url: str


@dataclass(frozen=True, slots=True)
class Recalled:
    """What one of our own recall tools answered."""

    answer: str


Event = Setting | Titled | Prompted | Replied | Read | Changed | Ran | Proposed | Recalled
RECALL_TOOLS = ("memory_recall", "episode_recall", "memory_context")
