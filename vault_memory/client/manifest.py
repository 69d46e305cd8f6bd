"""The operation table as generated data, for front ends that must start without importing it."""

import json
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from vault_memory.errors import InvalidArgument

TOOLSETS = ("notes", "memory", "sessions", "episodes", "skills", "graph", "team")
DEFAULT_TOOLSETS = "notes,memory"


@cache
def operations() -> dict[str, dict[str, Any]]:
    return dict(json.loads(Path(__file__).with_name("manifest.json").read_bytes()))


def toolsets_in(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if unknown := [name for name in names if name not in (*TOOLSETS, "all")]:
        raise InvalidArgument(f"There is no toolset {unknown[0]!a}. Choose from {', '.join(TOOLSETS)} and all.")
    return list(TOOLSETS) if "all" in names else names


def tools(toolsets: Collection[str], *, read_only: bool) -> list[dict[str, Any]]:
    """As MCP lists them."""
    return [
        {
            "name": name,
            "description": row["description"],
            "inputSchema": row["arguments"] | {"properties": _spare(row["arguments"]["properties"])},
            "annotations": {"readOnlyHint": row["effect"] == "read", "openWorldHint": False},
        }
        for name, row in operations().items()
        if row["toolset"] in toolsets and (row["effect"] == "read" or not read_only)
    ]


def _spare(fields: dict[str, Any]) -> dict[str, Any]:
    """Without titles and empty defaults, which would cost an agent's context and tell it nothing."""
    return {
        name: {key: value for key, value in field.items() if key != "title" and (key != "default" or value)}
        for name, field in fields.items()
    }


def meaning_of(field: dict[str, Any]) -> str:
    """What to tell a person of an argument."""
    return str(field.get("description") or field["title"])
