"""A step as a plan stores it: JSON of its kind and fields, with a file's content apart."""

import json
from dataclasses import fields
from typing import Any

from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.steps import Step
from vault_memory.vault.history.journal import Writer

_PATHS, _BYTES = ("path", "to", "like"), ("before", "digest", "signed", "signature")


def to_stored(step: Step) -> tuple[str, bytes | None]:
    values = {field.name: getattr(step, field.name) for field in fields(step)}
    data, writer = values.pop("data", None), step.writer and step.writer._asdict()
    return json.dumps(values | {"kind": type(step).__name__, "writer": writer}, default=bytes.hex), data


def from_stored(description: str, data: bytes | None) -> Step:
    values: dict[str, Any] = _typed(json.loads(description)) | ({} if data is None else {"data": data})
    return Step.kinds[values.pop("kind")](**values)


def _typed(values: dict[str, Any]) -> dict[str, Any]:
    def typed(name: str, value: Any) -> Any:
        if name == "writer":
            return Writer(**_typed(value))
        if name == "files":
            return tuple(map(NotePath, value))
        return NotePath(value) if name in _PATHS else bytes.fromhex(value) if name in _BYTES else value

    return {name: None if value is None else typed(name, value) for name, value in values.items()}
