"""Inline fields as Dataview shows them: `[key:: value]` as its key and its value, and `(key:: value)` as the value."""

from collections.abc import Iterator
from datetime import date
from itertools import accumulate, groupby

from markdown_it.token import Token

from vault_memory.model.moment_format import MONTHS
from vault_memory.notes.inline_fields import SEPARATOR, bracketed_fields
from vault_memory.notes.tasks.fields import DAY, day_in

_STAND_IN = "\ufffc"
"""The character that stands for a token that is no plain text, such as a link or an escaped bracket."""


def with_fields(tokens: list[Token]) -> list[Token]:
    """The inline tokens, with each field in `field_open` and `field_close`, whose `markup` is a class."""
    if not any(token.type == "text" and SEPARATOR in token.content for token in tokens):
        return tokens
    lines = groupby(tokens, lambda token: token.type in ("softbreak", "hardbreak"))
    return [token for _, line in lines for token in _line_with_fields(list(line))]


def _line_with_fields(tokens: list[Token]) -> Iterator[Token]:
    # One entry for each character of `line`, so that a field's offsets cut both.
    parts = [part for token in tokens for part in (token.content if token.type == "text" else [token])]
    line, done = "".join(part if isinstance(part, str) else _STAND_IN for part in parts), 0
    for field in bracketed_fields(line):
        separator = line.index(SEPARATOR, field.start)
        key = _tokens(parts[field.start + 1 : separator], strip=True)
        value = _tokens(parts[separator + len(SEPARATOR) : field.end - 1], strip=True)
        if not (_is_balanced(key) and _is_balanced(value)):
            continue
        if DAY.fullmatch(field.value) and (day := day_in(field.value)):
            value = [_text(_worded(day))]
        named = [*_wrapped("field-key", key), _text(" ")] if line[field.start] == "[" else []
        yield from _tokens(parts[done : field.start])
        yield from _wrapped("field", named + _wrapped("field-value", value))
        done = field.end
    yield from _tokens(parts[done:])


def _tokens(parts: list[str | Token], *, strip: bool = False) -> list[Token]:
    tokens: list[Token] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
        run = list(group)
        tokens += [_text("".join(map(str, run)))] if is_text else [one for one in run if isinstance(one, Token)]
    if strip and tokens and tokens[0].type == "text":
        tokens[0].content = tokens[0].content.lstrip()
    if strip and tokens and tokens[-1].type == "text":
        tokens[-1].content = tokens[-1].content.rstrip()
    return tokens


def _is_balanced(tokens: list[Token]) -> bool:
    depths = list(accumulate((token.nesting for token in tokens), initial=0))
    return min(depths) == depths[-1] == 0


def _worded(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.day:02}, {day.year}"


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _wrapped(name: str, tokens: list[Token]) -> list[Token]:
    return [Token("field_open", "span", 1, markup=name), *tokens, Token("field_close", "span", -1)]
