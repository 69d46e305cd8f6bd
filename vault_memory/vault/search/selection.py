"""Which notes a filter takes."""

import operator
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import regex

from vault_memory.index.postings import Ints, Mask
from vault_memory.index.query import Filter, property_filter
from vault_memory.model.privacy import PRIVATE
from vault_memory.model.text import caseless
from vault_memory.model.times import parse_time
from vault_memory.vault.catalog.catalog import Catalog, under
from vault_memory.vault.catalog.extracts import Ask
from vault_memory.vault.catalog.memory_notes import EXPORT
from vault_memory.vault.catalog.records import FIELD
from vault_memory.vault.changes.protected import SKILL_VERSION
from vault_memory.vault.reading.readable import ReadableVault

_SESSIONS = f"{PRIVATE}/sessions"
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NUMBER = regex.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")


@dataclass(frozen=True)
class Scope:
    folder: str = ""
    """The folder's path, as the disk spells it."""
    recursive: bool = True
    tags: Sequence[str] = ()
    type: str | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)
    since: float | None = None
    until: float | None = None
    archived: bool = True
    """Whether the scope takes in sessions, skills' versions, retired memories and exports of memories."""
    only: Callable[[], Mask] | None = None
    """A further test, made under the view lock."""

    @property
    def filters(self) -> list[Filter]:
        return [
            *(Filter("tag", tag) for tag in self.tags),
            *([Filter("type", self.type)] if self.type else []),
            *(
                property_filter(name, None if item is None else str(item))
                for name, value in self.properties.items()
                for item in (value if isinstance(value, list) else [value])
            ),
        ]


def mask_of(vault: ReadableVault, notes: Ints) -> Mask:
    vault.keyword.reserve(int(notes.max(initial=0)) + 1)
    mask = np.zeros(len(vault.whole.keyword.stamps), bool)
    mask[notes] = True
    return mask


def in_scope(vault: ReadableVault, scope: Scope) -> Mask:
    """Which notes the scope takes, as a mask over the catalog's file numbers. The caller holds the view lock."""
    catalog = vault.catalog
    vault.keyword.reserve(catalog.remembered("last number", lambda: catalog.last_number) + 1)
    selections = [matching(catalog, one) for one in scope.filters]
    if not scope.recursive:
        selections.append(catalog.numbers("SELECT id FROM files WHERE folder = ?", scope.folder))
    elif scope.folder:
        selections.append(_below(catalog, scope.folder))
    for bound, passes in ((scope.since, operator.ge), (scope.until, operator.le)):
        if bound is not None:
            notes, updated = catalog.values("SELECT id, updated FROM files")
            selections.append(notes[passes(updated, bound)])
    mask = vault.visible()
    for notes in selections:
        mask &= mask_of(vault, notes)
    if not scope.archived:
        mask[catalog.remembered(_archived, lambda: _archived(catalog))] = False
        if retired := vault.supersession.retired(time.time()):
            mask[list(retired)] = False
    return mask & scope.only() if scope.only else mask


def _archived(catalog: Catalog) -> Ints:
    """Sessions, skills' versions and exports of memories."""
    exports = catalog.numbers("SELECT note FROM facets WHERE kind = ?", EXPORT)
    versions = matching(catalog, Filter("type", SKILL_VERSION))
    return np.concatenate([_below(catalog, _SESSIONS), catalog.sessions(), versions, exports])


def _below(catalog: Catalog, folder: str) -> Ints:
    return catalog.numbers("SELECT id FROM files WHERE file > ? AND file < ?", *under(folder))


def matching(catalog: Catalog, one: Filter) -> Ints:
    value = caseless(one.value or "")
    match one.field:
        case "tag":
            tag = value.removeprefix("#").rstrip("/")
            sql = "SELECT note FROM facets WHERE kind = 'tag' AND (value = ? OR value > ? AND value < ?)"
            return catalog.numbers(sql, tag, *under(tag)) if tag else np.empty(0, np.int64)
        case "type":
            return catalog.numbers("SELECT note FROM facets WHERE kind = 'type' AND value = ?", value)
        case "path":
            # `path_order` is the path as clients see it, with no `.md`.
            sql = "SELECT id FROM files WHERE instr(path_order || iif(file LIKE '%.md', '.md', ''), ?) BETWEEN 1 AND ?"
            return catalog.numbers(sql, value, 1 if value.startswith("/") else 2**31)
        case "file":
            name = "substr(path_order, length(rtrim(path_order, replace(path_order, '/', ''))) + 1)"
            sql = f"SELECT id FROM files WHERE instr({name} || iif(file LIKE '%.md', '.md', ''), ?)"
            return catalog.numbers(sql, value)
    return catalog.extract(one, lambda ask: _with_property(ask, one)).notes


def _with_property(ask: Ask, one: Filter) -> Iterator[tuple[int]]:
    passes = cache(value_test(one))
    rows = ask("SELECT note, value FROM facets WHERE kind IN (?, ?)", *property_kinds(one.name))
    return ((note,) for note, value in rows if passes(value))


def property_kinds(name: str) -> tuple[str, str]:
    """The facets of the property and of the inline field with that name."""
    return f":{caseless(name)}", FIELD + caseless(name)


def value_test(one: Filter) -> Callable[[str | None], bool]:
    """The test of a property's caseless value, or of one item if it is a list."""
    if one.value is None:
        return lambda _: True
    wanted = caseless(one.value)
    if one.comparison == "=":
        return lambda value: value == wanted
    if one.comparison == "~" and wanted == "null":
        return lambda value: value is None
    compare = _ORDERINGS.get(one.comparison)
    if (number := number_in(wanted)) is not None:
        if compare:
            return lambda value: _holds(compare, number_in(value), number)
        # `01234` and `1.10` are text, and equal no number.
        spellings = {wanted, repr(number), repr(number).removesuffix(".0")}
        return lambda value: value in spellings
    if compare and time_in(wanted) is not None:
        # A bare date stands for its whole day.
        bound = parse_time(wanted.upper(), end_of_day=one.comparison in ("<=", ">"))
        return lambda value: _holds(compare, time_in(value), bound)
    if compare:
        return lambda value: _holds(compare, value, wanted)
    letter = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
    words = regex.compile(rf"(?<!{letter}){regex.escape(wanted)}(?:(?!{letter})|(?<=\d)t\d\d:)", regex.V1)
    return lambda value: value is not None and words.search(value) is not None


def _holds(compare: Callable[[Any, Any], bool], value: object, bound: object) -> bool:
    return value is not None and compare(value, bound)


def number_in(text: str | None) -> float | None:
    return float(text) if text and _NUMBER.fullmatch(text) else None


def time_in(text: str | None) -> float | None:
    try:
        return parse_time((text or "").upper())
    except ValueError:
        return None


def unknown_properties(catalog: Catalog, filters: Iterable[Filter]) -> list[str]:
    names = dict.fromkeys(one.name for one in filters if one.field == "property")
    return [
        name
        for name in names
        if not catalog.database.row("SELECT 1 FROM facets WHERE kind IN (?, ?) LIMIT 1", *property_kinds(name))
    ]
