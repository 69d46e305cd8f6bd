"""A change set: steps to carry out in order, and the state of the files that they were worked out from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from vault_memory.errors import VaultError
from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.steps import Step
from vault_memory.vault.history.journal import new_change_id


class Expected(NamedTuple):
    """What must be at a path for a change set to begin."""

    exists: bool
    digest: bytes | None = None
    """The digest of the file's bytes, or None if they do not matter."""
    note: int = 0
    """The id of the note. Zero if history has none there."""
    version: int | None = None
    """The note's version, or the path's highest so far if no note is there. None if history was not asked."""


@dataclass(frozen=True)
class ChangeSet:
    steps: Sequence[Step]
    expected: Mapping[NotePath, Expected] = field(default_factory=dict)

    @cached_property
    def paths(self) -> set[NotePath]:
        return {path for step in self.steps for path in step.paths}


@dataclass
class Receipt:
    """What one request has changed. Its change sets share one id, and so are undone together."""

    is_journalled: bool = False
    has_changed_files: bool = False
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def id(self) -> str:
        return new_change_id()


_RECEIPT: ContextVar[Receipt | None] = ContextVar("receipt", default=None)


@contextmanager
def new_receipt() -> Iterator[Receipt]:
    """Covers the change sets that this thread makes until the block ends."""
    token = _RECEIPT.set(receipt := Receipt())
    try:
        yield receipt
    except VaultError as error:
        # A change set that is refused knows nothing of those before it.
        if receipt.has_changed_files:
            error.message = error.message.replace("Nothing was changed.", "What was done before that stays.")
            error.args = (error.message,)
        raise
    finally:
        _RECEIPT.reset(token)


def present_receipt() -> Receipt:
    """Gives the receipt of the request under way. Outside any request, each change set has its own."""
    return _RECEIPT.get() or Receipt()
