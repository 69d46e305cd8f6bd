"""Three-way merging of properties."""

import json
import re
from typing import Any

from vault_memory.model.times import parse_time
from vault_memory.notes.merge.conflicts import Disagreement, Settle
from vault_memory.notes.merge.sequences import Clash, merge_sequences
from vault_memory.notes.properties.tagging import tag_items, tag_key
from vault_memory.notes.properties.yaml_reader import same_value

_ABSENT = object()
_SETS = ("tags", "aliases", "cssclasses")
_MARKS = "superseded"
"""Each update of a memory adds an item to this list in the old note, and its undo takes out only that item."""
_LAST_CHANGE = re.compile(
    r"(?:(?:date|last)[ _-]?)?(?:updated?|modified|edited|mod)(?:[ _-]?(?:at|on|date|time))?", re.I
)
"""Editors stamp these at every save, so any two edits would disagree on them."""


def merge_properties(
    base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any], settle: Settle, prefix: str = ""
) -> tuple[dict[str, Any], list[Disagreement]]:
    """The merged properties, key by key and at any depth, and where the sides disagree."""
    merged, disagreements = {}, []
    for name in {**ours, **theirs}:
        old, mine, other = versions = [side.get(name, _ABSENT) for side in (base, ours, theirs)]
        path = prefix + name
        if same_value(old, other) or same_value(mine, other):
            value = mine
        elif same_value(old, mine):
            value = other
        elif path.lower() in _SETS or (path.lower() == _MARKS and all(map(_is_list_or_absent, versions))):
            value = _merge_sets(*(_items(path, version) for version in versions))
        elif isinstance(mine, dict) and isinstance(other, dict):
            value, inner = merge_properties(old if isinstance(old, dict) else {}, mine, other, settle, path + ".")
            disagreements += inner
        elif not isinstance(mine, list) or not isinstance(other, list) or (value := _merge_lists(*versions)) is None:
            disagreement = Disagreement(path, *map(_shown, versions))
            chosen = _later(disagreement) if _LAST_CHANGE.fullmatch(name) else None
            if (chosen := chosen or settle(disagreement)) not in (disagreement.ours, disagreement.theirs):
                disagreements.append(disagreement)
                continue
            value = mine if chosen == disagreement.ours else other
        if value is not _ABSENT:
            merged[name] = value
    return merged, disagreements


def _is_list_or_absent(value: Any) -> bool:
    return value is _ABSENT or isinstance(value, list)


def _later(disagreement: Disagreement) -> str | None:
    try:
        return max(disagreement.ours, disagreement.theirs, key=lambda shown: parse_time(shown.strip('"')))
    except ValueError:
        return None


def _items(name: str, value: Any) -> dict[str, Any]:
    if value is _ABSENT or value is None:
        return {}
    if name.lower() == "tags":
        return {tag_key(item): item for item in tag_items(value)}
    return {_shown(item): item for item in (value if isinstance(value, list) else [value])}


def _merge_sets(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> list[Any]:
    kept = [item for key, item in ours.items() if key in theirs or key not in base]
    return kept + [item for key, item in theirs.items() if key not in ours and key not in base]


def _merge_lists(base: Any, ours: list[Any], theirs: list[Any]) -> list[Any] | None:
    """Order may matter in a list, so it merges like lines do. None if both sides changed one item."""
    start = base if isinstance(base, list) else [] if base is _ABSENT or base is None else [base]
    old, mine, other = ([json.dumps(item) for item in side] for side in (start, ours, theirs))
    merged: list[str] = []
    for part in merge_sequences(old, mine, other):
        if not isinstance(part, Clash):
            merged += part
        elif old[part.base]:
            return None
        else:
            added = set(mine[part.ours])
            merged += [*mine[part.ours], *(item for item in other[part.theirs] if item not in added)]
    return [json.loads(item) for item in merged]


def _shown(value: Any) -> str:
    return "(not set)" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
