"""The tags, properties, notes and folders that a base or a Dataview query names.

Nothing rewrites a query, so whoever renames one of these is told which queries still have the old name. The words are
picked out without parsing, which also works on a query with a mistake in it, and on DataviewJS.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from vault_memory.model.text import caseless
from vault_memory.notes.properties.header import read_yaml
from vault_memory.notes.properties.yaml_reader import YamlProblem
from vault_memory.notes.structure import Structure

NameKind = Literal["tag", "property", "link", "path"]

_LONGEST_QUERY, _LONGEST_NAME, _LOOK_BACK = 100_000, 300, 80
_MOST_IN_A_NOTE = 250_000
_LANGUAGES = ("", "base", "dataview", "dataviewjs")
_TOO_MANY = (
    f"Its queries have over {_MOST_IN_A_NOTE:,} characters, so a rename does not tell of the later ones. Split it."
)
_WORD = re.compile(
    r"""\[\[(?P<link>[^][|#\n]*+)[^][\n]*+\]\]|"(?P<text>[^"\n]*+)"|#(?P<tag>[\w/-]++)"""
    r"""|(?<![\w"])'(?P<single>[^'"\n]*+)'|(?P<word>\w[\w-]*+)(?P<call>\()?"""
)
_CLAUSES = ("from", "where", "sort", "group", "flatten", "limit")
_TEXT_AFTER: list[tuple[NameKind, re.Pattern[str]]] = [
    ("tag", re.compile(r"(?:hastag|tags\.contains\w*|contains\((?:file\.)?e?tags)\b[^()]*\(?[^()]*\Z")),
    ("link", re.compile(r"\b(?:link|haslink|file|page)\(\s*\Z")),
    ("path", re.compile(r"(?:infolder\(|pages\('|file\.(?:folder|path)(?:\.\w+\(|\s*[=!,]+))\s*\Z")),
    ("property", re.compile(r"(?:\w\[|hasproperty\()\s*\Z")),
]
"""What a quoted text is, going by the code before it."""
_KEYED_BY_PROPERTY = ("properties", "summaries")
_NO_EXPRESSION = ("name", "type", "displayName", "direction")


class Name(NamedTuple):
    kind: NameKind
    text: str


def name_of(kind: NameKind, text: str) -> Name:
    """Gives one `Name` for all spellings: in any case, with or without `#`, outer slashes and `.md`."""
    return Name(kind, caseless(text).strip(" #/").removesuffix(".md"))


def names_in_base(text: str) -> set[Name]:
    try:
        root = read_yaml(text)
    except YamlProblem:
        return set()
    written = list(_expressions(root.value if root else None))
    # A column is a property's bare name, which may have spaces.
    columns = {name_of("property", one.removeprefix("note.")) for one in written if len(one) <= _LONGEST_NAME}
    return columns.union(*map(_names_in, written))


def names_in_note(structure: Structure) -> tuple[set[Name], str | None]:
    """The names in a note's `base`, `dataview` and `dataviewjs` blocks and inline queries, and why any are missing."""
    names, left = set[Name](), _MOST_IN_A_NOTE
    for language, text in dict.fromkeys(structure.code):
        if language in _LANGUAGES:
            if (left := left - len(text)) < 0:
                return names, _TOO_MANY
            names |= names_in_base(text) if language == "base" else _names_in(text)
    return names, None


def _expressions(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        yield from value if key in _KEYED_BY_PROPERTY else ()
        for name, item in value.items():
            if key == "formulas" or name not in _NO_EXPRESSION:
                yield from _expressions(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _expressions(item)
    elif isinstance(value, str):
        yield value


def _names_in(query: str) -> set[Name]:
    query, clause, names = query[:_LONGEST_QUERY].lower(), "", set[Name]()
    for found in _WORD.finditer(query):
        before = query[max(0, found.start() - _LOOK_BACK) : found.start()]
        if word := found["word"]:
            clause = word if word in _CLAUSES else clause
            if not (found["call"] or before.endswith(("file.", "formula."))):
                names.add(name_of("property", word))
        elif found["tag"] or found["link"]:
            names.add(name_of("tag" if found["tag"] else "link", found["tag"] or found["link"]))
        elif (text := found["text"] or found["single"]) and (kind := _kind_of(text, before, clause)):
            names.add(name_of(kind, text))
    return {name for name in names if 0 < len(name.text) <= _LONGEST_NAME}


def _kind_of(text: str, before: str, clause: str) -> NameKind | None:
    if text.startswith("#"):
        return "tag"
    return next((kind for kind, code in _TEXT_AFTER if code.search(before)), "path" if clause == "from" else None)
