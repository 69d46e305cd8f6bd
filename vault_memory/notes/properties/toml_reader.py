"""A `+++` header's TOML, read as JSON-safe values and as statements that remember where they were written."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from typing import Any

from vault_memory.model.text import lines_of
from vault_memory.notes.endings import with_newline
from vault_memory.notes.properties.yaml_reader import MAX_DEPTH, MAX_INTEGER, YamlProblem, plain_value, too_deep

KeyPath = tuple[str | int, ...]
"""The keys that lead to a value. A number is a place in an array of tables."""

_TOKEN = re.compile(
    r'''(?P<text>"""(?:[^"\\]++|\\.|"(?!""))*+(?:"{3,5})?|"(?:[^"\\\r\n]++|\\.)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+(?:'{3,5})?|'[^'\r\n]*+'?)"""
    r"""|(?P<comment>#[^\r\n]*+)|(?P<newline>\r\n?|\n|\Z)|[][{}=.,]|[^][{}=.,"'#\s]++""",
    re.DOTALL,
)
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


@dataclass(slots=True)
class Statement:
    """`key = value`, or with no `value` a `[table]` line. From `start` to `end` are its whole lines."""

    start: int
    end: int = 0
    key: tuple[int, int] = (0, 0)
    value: tuple[int, int] | None = None
    texts: list[tuple[int, int]] = field(default_factory=list)
    """The spans of the strings in the statement's value, with their quotes."""
    table: KeyPath = ()
    """The table that the statement stands in, or opens."""
    path: KeyPath = ()


def read_toml(source: str, parse_float: Callable[[str], Any] = plain_value) -> tuple[dict[str, Any], list[Statement]]:
    """The values follow the rules for YAML: dates, and numbers that JSON would change, are text.

    Raises `YamlProblem`.
    """
    statements = list(_statements(source))
    try:
        values = tomllib.loads(with_newline(source), parse_float=parse_float)
    except ValueError as error:
        found = _PLACE.fullmatch(str(error))
        index = len("".join(lines_of(source)[: int(found[2]) - 1])) if found and found[2] else len(source)
        fix = 'Write it as TOML, as in title = "Kiln"'
        raise YamlProblem(index, (found[1] if found else str(error))[:200].lower(), fix) from None
    _place(source, statements)
    written = {one.path: source[slice(*one.value)] for one in statements if one.value}
    return _json_safe(values, (), written), statements


def text_value(written: str) -> str:
    """What a string, given with its quotes, holds."""
    return str(tomllib.loads(f"text = {with_newline(written)}")["text"])


def _statements(source: str) -> Iterator[Statement]:
    """Any text is accepted. This comes first, since the library recurses and is quadratic in a key's dots."""
    one, depth, dots, is_value = Statement(0), 0, 0, False
    for token in _TOKEN.finditer(source):
        if token.lastgroup == "newline" and not depth:
            one.end = token.end()
            if one.key[1]:
                yield one
            one, dots, is_value = Statement(one.end), 0, False
        elif token[0] == "=" and not is_value:
            is_value = True
        elif token.lastgroup not in ("comment", "newline"):
            depth += (token[0] in "[{") - (token[0] in "]}")
            dots = 0 if token[0] in "=," else dots + (token[0] == ".")
            if depth + dots >= MAX_DEPTH:
                raise too_deep(token.start())
            if is_value:
                one.value = (one.value[0] if one.value else token.start(), token.end())
                one.texts += [token.span()] * (token.lastgroup == "text")
            else:
                one.key = (one.key[0] if one.key[1] else token.start(), token.end())


def _place(source: str, statements: list[Statement]) -> None:
    """Gives each statement of valid TOML its table and path."""
    table: KeyPath = ()
    last_places: dict[KeyPath, int] = {}
    for one in statements:
        key = source[slice(*one.key)]
        if one.value is None:
            *parents, name = _names(key.strip("[]"))
            table = ()
            for parent in parents:
                table += (parent,)
                table += (last_places[table],) if table in last_places else ()
            table += (name,)
            if key.startswith("[["):
                last_places[table] = last_places.get(table, -1) + 1
                table += (last_places[table],)
        one.table, one.path = table, table + (_names(key) if one.value else ())


def _names(key: str) -> tuple[str, ...]:
    parts = (token for token in _TOKEN.finditer(key) if token[0] not in ("", "."))
    return tuple(text_value(part[0]) if part.lastgroup else part[0] for part in parts)


def _json_safe(value: Any, path: KeyPath, written: dict[KeyPath, str]) -> Any:
    if len(path) > MAX_DEPTH:
        raise too_deep(0)
    if isinstance(value, dict):
        return {name: _json_safe(item, (*path, name), written) for name, item in value.items()}
    if isinstance(value, list):
        return [_json_safe(item, (*path, place), written) for place, item in enumerate(value)]
    if isinstance(value, date | time):
        return written.get(path) or value.isoformat()
    return written.get(path) or str(Decimal(value)) if isinstance(value, int) and abs(value) > MAX_INTEGER else value
