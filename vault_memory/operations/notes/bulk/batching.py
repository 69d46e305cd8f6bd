"""A batch: several writes, edits, moves and deletes as one change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.limits import BATCH_STEPS
from vault_memory.model.text import abridged
from vault_memory.operations.fitting import Room, to_json
from vault_memory.operations.notes.bulk.previews import Diff, diffs_of
from vault_memory.operations.notes.write import editing, filing, writing
from vault_memory.operations.requests import hint, parse_request
from vault_memory.operations.wire import Request, Result, Shape, decoded
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.erase import Place, erasures
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.vault import Vault

_Drafter = Callable[[Vault, Caller, Any, Draft], Result]
_OPERATIONS: dict[str, tuple[type[Request], _Drafter]] = {
    "write": (writing.WriteRequest, writing.draft_write),
    "edit": (editing.EditRequest, editing.draft_edit),
    "move": (filing.MoveRequest, filing.draft_move),
    "delete": (filing.DeleteRequest, filing.draft_delete),
}
_STEP = {
    "type": "object",
    "properties": {
        "op": {"type": "string", "enum": [*_OPERATIONS], "description": "The tool whose arguments the step has"},
        "path": {"type": "string", "description": "The note, as the earlier steps leave it"},
    },
    "required": ["op", "path"],
    "additionalProperties": True,
}
_EXAMPLE = '[{"op": "write", "path": "/Note", "content": "Text"}]'


def _listed_steps(value: Any) -> Any:
    """Reads a batch's steps, from a list or from JSON text. One step may come without its list."""
    if isinstance(value := decoded(value), dict):
        return [value]
    if isinstance(value, list) and value:
        return value
    if isinstance(value, str) and "```" in value:
        raise ValueError("the JSON is inside a code fence. Take away the lines with ``` and any words around them")
    if isinstance(value, str) and value.strip().lower().endswith(".json"):
        raise ValueError("give the JSON itself, not a file's name. To read a file: cat FILE | vault-memory batch")
    raise ValueError(f"give a JSON list of at least one step, such as {_EXAMPLE}")


class BatchRequest(Request):
    steps: Annotated[list[Any], BeforeValidator(_listed_steps)] = Field(
        min_length=1,
        max_length=BATCH_STEPS,
        description=f"Up to {BATCH_STEPS:,}, in order. Each has op (write, edit, move or delete) and that operation's"
        " arguments. A later step sees the earlier ones",
        json_schema_extra={"items": _STEP},  # type: ignore[dict-item]
    )
    dry_run: bool = Field(False, description="Change nothing, and give the diffs")

    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The steps may be a whole request, such as REST's body piped to the command. Either may ask for a dry run."""
        with suppress(ValueError):
            if isinstance(steps := decoded(given.get("steps")), dict) and "steps" in steps and "op" not in steps:
                return given | steps | ({"dryRun": True} if given.get("dryRun") else {})
            if isinstance(steps, list):
                return given | {"steps": steps}
        return given


class StepResult(Shape):
    """What its operation gives."""

    path: str
    action: str | None = None
    version: int | None = None
    previous_version: int | None = None
    lines_removed: int | None = None
    previous_path: str | None = None
    updated_links: list[str] | None = None
    erased_from: Place | None = None
    trashed_as: str | None = None
    warnings: list[str] | None = None
    truncated: bool | None = None


class BatchResult(Result):
    results: list[StepResult]
    erased: list[str] | None = None
    """The paths of what it deletes permanently, which no undo brings back."""
    diffs: list[Diff] | None = None


def batch(vault: Vault, caller: Caller, request: BatchRequest) -> BatchResult:
    """Write, edit, move and delete as one change: all or none. One undo takes back all but a permanent delete."""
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
    room, erased = Room(caller), list(dict.fromkeys(one.path.wire for one in erasures(draft)))
    shown_erased = room.take(erased, 0.1)
    shown = room.take(
        (StepResult.model_validate(one, from_attributes=True) for one in results), 0.3 if request.dry_run else 1
    )
    diffs = diffs_of(draft, room) if request.dry_run else None
    warnings = [_no_way_back(erased, is_dry=request.dry_run)] if erased else []
    if room.cut:
        warnings.append(f"Every step {'can be' if request.dry_run else 'was'} made, but not all of the answer fits.")
    return BatchResult(
        results=shown, erased=shown_erased or None, diffs=diffs, truncated=room.cut, warnings=warnings or None
    )


def _no_way_back(erased: list[str], *, is_dry: bool) -> str:
    named = abridged(erased)
    return (
        f"This batch {'would erase' if is_dry else 'erased'} {named} permanently, history included. That cannot be"
        " undone. Any other steps can be, with the erased paths in the undo's exclude."
    )


def _parsed(given: object) -> tuple[_Drafter, Request]:
    wanted = f"A step is an object whose op is one of {', '.join(_OPERATIONS)}"
    if not isinstance(given, dict):
        raise InvalidArgument(f"{wanted}, not {to_json(given)[:80]}.")
    if (name := given.get("op")) is None:
        raise InvalidArgument(f"It has no op. {wanted}.")
    if not isinstance(name, str) or name not in _OPERATIONS:
        raise InvalidArgument(f"Unknown op {to_json(name)[:80]}.{hint(str(name), list(_OPERATIONS))} {wanted}.")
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
