"""What a note is called and how it is classed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vault_memory.model.text import caseless
from vault_memory.notes.document import Document
from vault_memory.notes.structure import Structure
from vault_memory.notes.syntax.inlines import is_tag

_SEPARATORS = re.compile(r"[,\s]+")


@dataclass(frozen=True, slots=True)
class Facts:
    """`tags` have no `#`. `metadata` is every property but `title`, `tags` and `type`."""

    title: str
    tags: list[str]
    type: str
    aliases: list[str]
    metadata: dict[str, Any]


def describe(document: Document, name: str, structure: Structure) -> Facts:
    """The facts of the note whose file is `name` plus `.md`. `structure` is the scan of its body."""
    properties = document.properties
    tags = [tag for value in _built_in(properties, "tags") for tag in property_tags(value)]
    return Facts(
        title=next(iter(_texts(properties.get("title"))), "") or _opening_heading(structure) or name,
        tags=_distinct([*tags, *structure.tags]),
        type=type_of(document),
        aliases=_distinct(alias for value in _built_in(properties, "aliases") for alias in _texts(value)),
        metadata={key: value for key, value in properties.items() if key not in ("title", "tags", "type")},
    )


def type_of(document: Document) -> str:
    return next(iter(_texts(document.properties.get("type"))), "note")


def property_tags(value: object) -> list[str]:
    """The distinct tags in a `tags` property: a list or one text, split at commas and spaces, with or without `#`.

    What is no tag, such as a number, is passed over.
    """
    words = (word.removeprefix("#") for text in _texts(value) for word in _SEPARATORS.split(text))
    return _distinct(filter(is_tag, words))


def _built_in(properties: dict[str, Any], name: str) -> list[object]:
    """Obsidian ignores the case of property names, so `Tags` counts."""
    return [value for key, value in properties.items() if key.lower() == name]


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    scalars = (item for item in items if isinstance(item, str | int | float) and not isinstance(item, bool))
    return [text for item in scalars if (text := str(item).strip())]


def _opening_heading(structure: Structure) -> str:
    if structure.blocks and structure.blocks[0].kind == "heading" and structure.headings[0].level == 1:
        return structure.headings[0].text
    return ""


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(caseless(name), name)
    return list(first.values())
