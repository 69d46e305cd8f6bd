"""Dataview's inline fields: `rating:: 9` on a line of its own, and `[due:: 2030-01-01]` or `(key:: value)` within one.

A value is kept as it was typed. What it means, such as a number, a date or a list, is for its reader to say.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple, TypeVar

import regex

from vault_memory.model.text import caseless, first_lines
from vault_memory.notes.structure import Structure

T = TypeVar("T")
SEPARATOR = "::"
EMOJI = r"\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u200d\ufe0f\u20e3"
"""For a character class of the `regex` package."""
_LONGEST_LINE = 32_768
MOST_FIELDS, _MOST_CHARACTERS = 50_000, 2**20
_TOO_MANY = (
    f"It has over {MOST_FIELDS:,} inline fields, or 1 MB of lines with `::`, so filters and queries miss the later"
    " ones. Split it."
)
_OPENING = regex.compile(r"[\[(]((?:[^][():]|:(?!:))*+)::")
_BRACKET = regex.compile(r"\\.|[][()]")
_LINE_KEY = regex.compile(rf"[^\p{{L}}0-9_]*+([\p{{L}}\p{{M}}0-9_\s/{EMOJI}-]++)[_*~`]*+")
_ITEM = regex.compile(r"[\s>]*+(?:[-+*]|\d+[.)])\s++(?P<box>\[.\](?!\S))?")
_TICKS = regex.compile(r"`+")
_INERT = str.maketrans(dict.fromkeys(":[]()\\", "\0"))
_NOT_IN_NAMES = regex.compile(rf"[^\p{{L}}\p{{M}}0-9_{EMOJI}-]+")
_LISTED = r'(?:"(?P<item>(?:[^"\\]|\\.)*+)"|(?P<item>!?\[\[[^][]*+\]\]|#[^\s,]++|-?\d[\d.:T-]*+|[Tt]rue|[Ff]alse))'
_LIST = regex.compile(rf"{_LISTED}(?:\s*+,\s*+{_LISTED})*+,?")
_SPACES = regex.compile(r"\s+")


class InlineField(NamedTuple):
    """`start` and `end` are offsets into the line, and take in the brackets. The value of `key::` alone is ""."""

    key: str
    value: str
    start: int
    end: int


def bracketed_fields(line: str) -> list[InlineField]:
    """The fields in square or round brackets, which are the only kind that a task has. Those in code are left out."""
    if SEPARATOR not in line or len(line) > _LONGEST_LINE:
        return []
    prose = _without_code(line)
    closing = _closing_brackets(prose)
    found: list[InlineField] = []
    for opening in _OPENING.finditer(prose):
        start, key = opening.start(), line[opening.start(1) : opening.end(1)].strip()
        if key and (end := closing.get(start)) and (not found or found[-1].end <= start):
            found.append(InlineField(key, line[opening.end() : end].strip(), start, end + 1))
    return found


def line_fields(line: str) -> list[InlineField]:
    """A line's fields in brackets or, if there are none, the one that fills it, whose key loses its Markdown."""
    if SEPARATOR not in line or len(line) > _LONGEST_LINE:
        return []
    if bracketed := bracketed_fields(line):
        return bracketed
    at = _without_code(line).find(SEPARATOR)
    key = _LINE_KEY.fullmatch(line[:at].strip()) if at > 0 else None
    return [InlineField(key[1], line[at + len(SEPARATOR) :].strip(), 0, len(line))] if key else []


def note_fields(body: str, structure: Structure) -> list[tuple[str, str]]:
    """The keys and values that belong to the note, in order: all but those in code, and those of its tasks."""
    return [(field.key, field.value) for field in placed_fields(body, structure)]


def first_fields(body: str, structure: Structure) -> tuple[list[tuple[str, str]], str | None]:
    """As `note_fields`, up to the limits of the catalog, and why any were left out."""
    fields, left = list[tuple[str, str]](), _MOST_CHARACTERS
    for pieces in _field_lines(body, structure) if SEPARATOR in body else ():
        line = " ".join(text for _, text in pieces)
        left -= len(line) if len(line) <= _LONGEST_LINE else 0
        if left < 0 or len(fields) >= MOST_FIELDS:
            return fields, _TOO_MANY
        fields += (field[:2] for field in line_fields(line))
    return fields, None


def placed_fields(body: str, structure: Structure) -> Iterator[InlineField]:
    """The same fields as `note_fields`, but `start` and `end` are those of the key, as offsets into the body."""
    for pieces in _field_lines(body, structure) if SEPARATOR in body else ():
        line = " ".join(text for _, text in pieces)
        starts = [0, *accumulate(len(text) + 1 for _, text in pieces)]
        for field in line_fields(line):
            at = line.index(field.key, field.start)
            piece = bisect_right(starts, at) - 1
            start = pieces[piece][0] + at - starts[piece]
            yield field._replace(start=start, end=start + len(field.key))


def is_named(key: str, name: str) -> bool:
    """Whether a filter on the property `name` sees the field with this key."""
    return caseless(name) in (caseless(key), caseless(canonical_name(key)))


def listed_values(value: str) -> list[str]:
    """The items, without quotes, of a value such as `1, 2`, `"a", "b"` or `[[A]], [[B]]`. Plain words are no list."""
    listed = _LIST.fullmatch(value)
    return listed.captures("item") if listed else []


def canonical_name(key: str) -> str:
    """The second name of a field, which a query can spell: `**Due Date**` is also `due-date`."""
    return _NOT_IN_NAMES.sub("", _SPACES.sub("-", key)).lower()


def by_name(fields: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    """Every value of each key, also under the key's canonical name unless another field is spelled that way."""
    written: dict[str, list[T]] = {}
    for key, value in fields:
        written.setdefault(key, []).append(value)
    canonical: dict[str, list[T]] = {}
    for key, values in written.items():
        if (name := canonical_name(key)) and name not in written:
            canonical.setdefault(name, []).extend(values)
    return written | canonical


def _field_lines(body: str, structure: Structure) -> Iterator[list[tuple[int, str]]]:
    """Each line with its offset in the body. The lines of a list item come together, and count as one."""
    blocks = [block for block in structure.blocks if block.kind not in ("code", "math")]
    lines = first_lines(body, blocks[-1].end_line if blocks else 0)
    starts = [0, *accumulate(map(len, lines))]
    for block in blocks:
        if body.find(SEPARATOR, starts[min(block.line, len(lines))], starts[min(block.end_line, len(lines))]) < 0:
            continue
        own = lines[block.line : block.end_line]
        placed = list(zip(starts[block.line : block.end_line], own, strict=False))
        if block.kind != "item" or not (marker := _ITEM.match(own[0])):
            yield from ([line] for line in placed if SEPARATOR in line[1])
        elif not marker["box"]:
            placed[0] = (placed[0][0] + marker.end(), own[0][marker.end() :])
            yield [(at + len(line) - len(line.lstrip()), line.strip()) for at, line in placed]


def _without_code(line: str) -> str:
    """The line at its own length, where what makes a field has no effect inside a code span."""
    if "`" not in line:
        return line
    runs = [run.span() for run in _TICKS.finditer(line)]
    partner: dict[int, int] = {}
    latest: dict[int, int] = {}
    for start, end in runs:
        if end - start in latest:
            partner[latest[end - start]] = end
        latest[end - start] = start
    parts: list[str] = []
    done = 0
    for start, _ in runs:
        if start >= done and start in partner:
            parts += line[done:start], line[start : partner[start]].translate(_INERT)
            done = partner[start]
    return "".join(parts) + line[done:]


def _closing_brackets(line: str) -> dict[int, int]:
    """Where each bracket closes, by where it opens. Square and round ones nest apart."""
    closing: dict[int, int] = {}
    unclosed: dict[str, list[int]] = {"]": [], ")": []}
    for bracket in _BRACKET.finditer(line):
        if bracket[0] in ("[", "("):
            unclosed["]" if bracket[0] == "[" else ")"].append(bracket.start())
        elif starts := unclosed.get(bracket[0]):
            closing[starts.pop()] = bracket.start()
    return closing
