"""Changing values in a `+++` header's TOML, and no other byte."""

import json
import re
import tomllib
from collections import defaultdict
from contextlib import suppress
from datetime import date, time
from typing import Any

import tomlkit

from vault_memory.errors import InvalidArgument
from vault_memory.notes.endings import with_newline
from vault_memory.notes.properties.toml_reader import KeyPath, Statement, read_toml
from vault_memory.notes.properties.yaml_reader import same_value

_DATE_OR_TIME = re.compile(r"[0-9]{2,4}[-:][0-9][-+0-9:.TZ ]*[0-9Z]")
_FITS_SINGLE_QUOTES = re.compile(r"[^'\x00-\x1f\x7f]*")
_MOST_ITEMS_EDITED = 200
"""The library takes a list's length for each item that it changes. A longer list is written afresh."""


def rewrite_toml(source: str, wanted: dict[str, Any], newline: str) -> str:
    """`source` holding the `wanted` values. The caller reads the result again to check it."""
    values, statements = read_toml(source)
    editor = _Editor(source, statements, newline)
    editor.change_table((), values, wanted)
    return editor.result()


class _Editor:
    """The library would move tables that it was not asked about, so it is given single values."""

    def __init__(self, source: str, statements: list[Statement], newline: str) -> None:
        self._source, self._newline = source, newline
        self._edits: list[tuple[int, int, str]] = []
        self._below: defaultdict[KeyPath, list[Statement]] = defaultdict(list)
        self._ends: dict[KeyPath, int] = {(): 0}
        """Where each table's own statements end."""
        for one in statements:
            self._ends[one.table] = one.end
            for length in range(1, len(one.path) + 1):
                self._below[one.path[:length]].append(one)

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self._source[done:start], with_newline(text, self._newline)]
            done = end
        return "".join([*pieces, self._source[done:]])

    def change_table(self, path: KeyPath, old: dict[str, Any], new: dict[str, Any]) -> None:
        for name in old.keys() - new.keys():
            self._remove((*path, name))
        for name, value in new.items():
            if name not in old:
                self._add((*path, name), value)
            elif not same_value(old[name], value):
                self._change((*path, name), old[name], value)

    def _change(self, path: KeyPath, old: Any, new: Any) -> None:
        first = self._below[path][0]
        if first.path == path and first.value:
            self._edits.append((*first.value, _changed(self._source[slice(*first.value)], old, new, path)))
        elif isinstance(old, dict) and isinstance(new, dict) and (new or path in self._ends):
            self.change_table(path, old, new)
        elif isinstance(old, list) and isinstance(new, list) and new and all(isinstance(one, dict) for one in new):
            self._change_tables(path, old, new)
        else:
            self._remove(path)
            self._add(path, new)

    def _change_tables(self, path: KeyPath, old: list[Any], new: list[Any]) -> None:
        """Changes an array of tables that is written as `[[name]]` sections."""
        for place, table in enumerate(old):
            if place < len(new):
                self.change_table((*path, place), table, new[place])
            else:
                self._remove((*path, place))
        end, name = self._below[path][-1].end, _key(tuple(part for part in path if isinstance(part, str)))
        for table in new[len(old) :]:
            lines = (f"{_key((key,))} = {_written(value, path)}\n" for key, value in table.items())
            self._edits.append((end, end, f"[[{name}]]\n{''.join(lines)}"))

    def _remove(self, path: KeyPath) -> None:
        self._edits += ((one.start, one.end, "") for one in self._below[path])

    def _add(self, path: KeyPath, value: Any) -> None:
        """Adds a key after the last value of its table, since one that stands lower would be another table's."""
        table = next(path[:length] for length in reversed(range(len(path))) if path[:length] in self._ends)
        at = self._ends[table]
        self._edits.append((at, at, f"{_key(path[len(table) :])} = {_written(value, path)}\n"))


def _key(path: KeyPath) -> str:
    return ".".join(tomlkit.key(str(name)).as_string() for name in path)


def _changed(written: str, old: Any, new: Any, path: KeyPath) -> str:
    """A text keeps its kind of quotes, and a list or table the layout and comments of the items that stay."""
    if isinstance(new, str) and written[0] in "'\"":
        return _inline(new, path, written[0])
    if not isinstance(new, list | dict) or type(old) is not type(new) or len(old) + len(new) > _MOST_ITEMS_EDITED:
        return _written(new, path)
    value: Any = tomlkit.value(with_newline(written))
    quote = "'" if "'" in written and '"' not in written else '"'
    if isinstance(new, dict):
        for name in set(old) - set(new):
            del value[name]
        for name in (name for name in new if name not in old or not same_value(old[name], new[name])):
            value[name] = tomlkit.value(_inline(new[name], path, quote))
        return str(value.as_string())
    kept = list(old)
    for place in reversed(range(len(old))):
        if any(same_value(old[place], item) for item in new):
            continue
        if place < len(new) and not any(same_value(new[place], item) for item in old):
            value[place], kept[place] = tomlkit.value(_inline(new[place], path, quote)), new[place]
        else:
            del value[place], kept[place]
    for place, item in enumerate(new):
        if place == len(kept) or not same_value(kept[place], item):
            value.insert(place, tomlkit.value(_inline(item, path, quote)))
            kept.insert(place, item)
    for place in reversed(range(len(new), len(kept))):
        del value[place]
    return str(value.as_string())


def _written(value: Any, path: KeyPath) -> str:
    """A date goes without quotes, as site generators write it."""
    if isinstance(value, str) and _DATE_OR_TIME.fullmatch(value):
        with suppress(ValueError):
            if isinstance(tomllib.loads(f"value = {value}")["value"], date | time):
                return value
    return _inline(value, path)


def _inline(value: Any, path: KeyPath, quote: str = '"') -> str:
    if value is None:
        raise InvalidArgument(
            f"The note has a TOML header (+++), and TOML has no empty value for {str(path[0])[:80]!r} to hold."
            " Give a value, or leave it out."
        )
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key((key,))} = {_inline(item, path, quote)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_inline(item, path, quote) for item in value) + "]"
    if isinstance(value, str) and quote == "'" and _FITS_SINGLE_QUOTES.fullmatch(value):
        return f"'{value}'"
    # JSON's texts and numbers are TOML 1.0's too. The library writes escapes that only later versions have.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
