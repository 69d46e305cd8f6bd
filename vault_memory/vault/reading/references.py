"""Naming a note as a link or a search result does: `[[Note|label]]`, `Note#Heading`, `Note#^block`, `Note:12`."""

import re
from contextlib import suppress
from typing import NamedTuple

from vault_memory.errors import InvalidPath, NotFound
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.vault.reading.lookup import find
from vault_memory.vault.reading.readable import ReadableVault

_WIKILINK = re.compile(r"!?\[\[([^\]|]+?)(?:\\?\|[^\]]*)?\]\]")
_PLACE = re.compile(r"(?<=[^/])(?:#|:(?=[1-9][0-9]{0,8}\Z))")
_MOST_MARKS = 4


class Reference(NamedTuple):
    path: NotePath
    fragment: str = ""
    """What follows the `#`: a heading, a block id or a base's view."""
    line: int | None = None


def find_reference(vault: ReadableVault, text: str) -> Reference:
    """The note that the text names, and the place in it. A note that really has such marks in its name comes first."""
    if (link := _WIKILINK.fullmatch(text)) and not _called(vault, text):
        text = link[1].strip()
    if not (marks := [mark.start() for mark in _PLACE.finditer(text)][:_MOST_MARKS]):
        return Reference(find(vault, text))
    for end in (len(text), *reversed(marks[1:])):
        if path := _called(vault, text[:end]):
            return _at(path, text[end:])
    path = find(vault, text[: marks[0]])
    if "# " in text and not _is_known(vault, path):
        # No link has a space there, so the name is more like `C# basics`.
        return Reference(find(vault, text))
    return _at(path, text[marks[0] :])


def _at(path: NotePath, place: str) -> Reference:
    return Reference(path, line=int(place[1:])) if place.startswith(":") else Reference(path, place[1:])


def _called(vault: ReadableVault, text: str) -> NotePath | None:
    """The note whose path, title or alias has this text with all its marks, which `find` may pass over."""
    with suppress(InvalidPath, NotFound):
        path, wanted = find(vault, text), caseless(text).strip("/")
        entry = vault.catalog.entry(path)
        is_spelled = wanted in caseless(path) or (entry and caseless(entry.title) == wanted)
        if (is_spelled and _is_known(vault, path)) or path in vault.catalog.having("alias", wanted):
            return path
    return None


def _is_known(vault: ReadableVault, path: NotePath) -> bool:
    return vault.names.exactly(path) or vault.history.head(path) is not None
