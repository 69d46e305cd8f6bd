"""Several changes as one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.limits import BATCH_STEPS
from vault_memory.operations.fitting import Room
from vault_memory.operations.notes import filing, writing
from vault_memory.operations.notes.previews import Diff, diffs_of
from vault_memory.operations.requests import parse_request
from vault_memory.operations.wire import Request, Result, Shape, decoded
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.vault import Vault

_Drafter = Callable[[Vault, Caller, Any, Draft], Result]
_OPERATIONS: dict[str, tuple[type[Request], _Drafter]] = {
    "write": (writing.WriteRequest, writing.draft_write),
    "edit": (writing.EditRequest, writing.draft_edit),
    "move": (filing.MoveRequest, filing.draft_move),
    "delete": (filing.DeleteRequest, filing.draft_delete),
}
_STEP = {
    "type": "object",
    "properties": {"op": {"type": "string", "enum": [*_OPERATIONS]}, "path": {"type": "string"}},
    "required": ["op", "path"],
    "additionalProperties": True,
}


class BatchRequest(Request):
    steps: Annotated[list[Any], BeforeValidator(decoded)] = Field(
        min_length=1,
        max_length=BATCH_STEPS,
        description=f"Up to {BATCH_STEPS:,}, in order. Each has op (write, edit, move or delete) and that operation's"
        " arguments. A later step sees the earlier ones",
        json_schema_extra={"items": _STEP},  # type: ignore[dict-item]
    )
    dry_run: bool = Field(False, description="Change nothing, and give the diffs")


class StepResult(Shape):
    """What its operation gives."""

    path: str
    action: str | None = None
    version: int | None = None
    previous_version: int | None = None
    lines_removed: int | None = None
    previous_path: str | None = None
    updated_links: list[str] | None = None
    warnings: list[str] | None = None
    truncated: bool | None = None


class BatchResult(Result):
    results: list[StepResult]
    diffs: list[Diff] | None = None


def batch(vault: Vault, caller: Caller, request: BatchRequest) -> BatchResult:
    """Make several writes, edits, moves and deletes as one change: all or none, and one undo takes them back."""
    steps, owners = [], dict[str, int]()
    for number, given in enumerate(request.steps):
        with _naming(lambda _, number=number: number):  # type: ignore[misc]
            steps.append(_parsed(given))

    def fill(draft: Draft) -> tuple[Draft, list[Result]]:
        results: list[Result] = []
        with _naming(lambda _: len(results)):
            for drafter, arguments in steps:
                first = len(draft.steps)
                result = drafter(vault, caller, arguments, draft)
                owners.update((path.wire, len(results)) for step in draft.steps[first:] for path in step.paths)
                results.append(result)
        return draft, results

    with vault.move_lock, _naming(lambda error: owners.get(error.path or "")):
        draft, results = change(vault, Writer(caller.agent), fill, dry_run=request.dry_run)
    room = Room(caller)
    shown = room.take(
        (StepResult.model_validate(one, from_attributes=True) for one in results), 0.3 if request.dry_run else 1
    )
    diffs = diffs_of(draft, room) if request.dry_run else None
    cut = f"All {len(results):,} steps {'can be' if request.dry_run else 'were'} made, but not all of the answer fits."
    return BatchResult(results=shown, diffs=diffs, truncated=room.cut, warnings=[cut] if room.cut else None)


def _parsed(given: object) -> tuple[_Drafter, Request]:
    if not isinstance(given, dict) or not isinstance(name := given.get("op"), str) or name not in _OPERATIONS:
        raise InvalidArgument(f"A step is an object whose op is one of {', '.join(_OPERATIONS)}.")
    kind, drafter = _OPERATIONS[name]
    return drafter, parse_request(kind, {key: value for key, value in given.items() if key != "op"})


@contextmanager
def _naming(step_of: Callable[[VaultError], int | None]) -> Iterator[None]:
    """Has an error say which step it comes from, counting from 0."""
    try:
        yield
    except VaultError as error:
        if "step" not in (error.details or {}) and (number := step_of(error)) is not None:
            error.details = {**(error.details or {}), "step": number}
            outcome = "" if "changeId" in error.details else " The batch has changed nothing."
            error.message = f"Step {number}: {error.message}{outcome}"
        raise
