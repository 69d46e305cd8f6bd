"""The operation table as generated data, for front ends that must start without importing it."""

import json
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from vault_memory.errors import InvalidArgument

ADVANCED = "advanced"
"""The toolset that has no tool of its own, and lists the rare arguments of the other toolsets' tools."""
TOOLSETS = ("notes", "memory", "sessions", "episodes", "skills", "graph", "team", "connector", ADVANCED)
DEFAULT_TOOLSETS = "notes,memory"
_OBVIOUS = ("exclusiveMinimum", "minLength", "maxLength", "minItems")
"""Limits that no sensible call comes near."""


@cache
def operations() -> dict[str, dict[str, Any]]:
    return dict(json.loads(Path(__file__).with_name("manifest.json").read_bytes()))


def toolsets_in(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if unknown := [name for name in names if name not in (*TOOLSETS, "all")]:
        raise InvalidArgument(f"There is no toolset {unknown[0]!a}. Choose from {', '.join(TOOLSETS)} and all.")
    if names == [ADVANCED]:
        return [*toolsets_in(DEFAULT_TOOLSETS), ADVANCED]
    return list(TOOLSETS) if "all" in names else names


def tools(toolsets: Collection[str], *, read_only: bool) -> list[dict[str, Any]]:
    """The tools of these toolsets, as MCP lists them."""
    return [
        {
            "name": name,
            "description": row["description"],
            "inputSchema": _listed(row["arguments"], row["rare"], is_whole=ADVANCED in toolsets),
            "annotations": {"readOnlyHint": row["effect"] == "read", "openWorldHint": False},
        }
        for name, row in operations().items()
        if row["toolset"] in toolsets and (row["effect"] == "read" or not read_only)
    ]


def _listed(schema: dict[str, Any], rare: list[str], *, is_whole: bool) -> dict[str, Any]:
    """A schema that leaves out rare arguments does not forbid others, so a client that checks it lets them through."""
    if is_whole:
        return schema | {"properties": {name: _spare(field, ()) for name, field in schema["properties"].items()}}
    fields = {name: _spare(field, _OBVIOUS) for name, field in schema["properties"].items() if name not in rare}
    return {key: value for key, value in schema.items() if key != "additionalProperties" or not rare} | {
        "properties": fields
    }


def _spare(field: dict[str, Any], left_out: Collection[str]) -> dict[str, Any]:
    """An argument's schema without its title and an empty default, which would only cost an agent's context."""
    kept = {
        key: value for key, value in field.items() if key not in ("title", *left_out) and (key != "default" or value)
    }
    return kept | {"description": meaning_of(field)}


def meaning_of(field: dict[str, Any]) -> str:
    """What to tell a person of an argument."""
    return str(field.get("description") or field["title"])
