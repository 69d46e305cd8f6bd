"""Completing the names of notes, and writing links to them."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote

from rapidfuzz import fuzz, process

from vault_memory.index.analysis import fold
from vault_memory.model.paths import NotePath
from vault_memory.notes.links.spelling import fits_wikilink
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.links import Linker

_NAMES = """
SELECT name, path_order, file, title, NULL, updated FROM files WHERE stamp
UNION ALL SELECT title_order, path_order, file, title, NULL, updated FROM files WHERE stamp AND title_order != name
UNION ALL SELECT value, '', file, title, value, updated FROM facets JOIN files ON id = note
    WHERE kind = 'alias' AND stamp AND value NOT IN (name, title_order)
ORDER BY updated DESC, file
"""


class Named(NamedTuple):
    path: NotePath
    title: str
    alias: str | None
    """The alias that fitted the text, caseless."""


def notes_named_like(catalog: Catalog, text: str, limit: int) -> list[Named]:
    """Names that start with the text, then those with all its words, then paths with them; else the nearest names."""
    rows = catalog.remembered("completions", lambda: list(map(_folded, catalog.database.rows(_NAMES))))
    if words := fold(text).split():
        typed, fitting = " ".join(words), rows
        for word in words:
            fitting = [row for row in fitting if word in row[0] or word in row[1]]
        fitting.sort(key=lambda row: (not row[0].startswith(typed), sum(w not in row[0] for w in words), len(row[0])))
        rows = fitting or [
            rows[index]
            for _, _, index in process.extract(
                typed, [row[0] for row in rows], scorer=fuzz.ratio, limit=limit, score_cutoff=65
            )
        ]
    found: dict[str, Named] = {}
    for _, _, file, title, alias, _ in rows:
        found.setdefault(file, Named(NotePath(file), title, alias))
        if len(found) == limit:
            break
    return list(found.values())


def _folded(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """The row with no accents in its name and path, which have no case already."""
    return row if row[0].isascii() and row[1].isascii() else (fold(row[0]), fold(row[1]), *row[2:])


def link_to(linker: Linker, path: NotePath, source: str) -> str:
    """The shortest link that means `path` in the note `source`: a wikilink, if the name can stand in one."""
    names = (path.name if path.extension == ".md" else path.rpartition("/")[2], path.wire[1:])
    target = next((text for text in names if linker(text, source) == path), f"/{path}")
    if fits_wikilink(target):
        return f"[[{target}]]"
    shown = re.sub(r"[][\\]", r"\\\g<0>", path.name)
    return f"[{shown}](/{quote(path)})"
