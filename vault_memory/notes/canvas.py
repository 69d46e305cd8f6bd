"""JSON Canvas files: their text for searching, and their links when files move."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from vault_memory.errors import InvalidArgument
from vault_memory.model.text import caseless, lines_of, nfc
from vault_memory.notes.links.relink import Edits, Move, apply_edits, link_edits
from vault_memory.notes.links.resolve import Resolver
from vault_memory.notes.links.spelling import fits_wikilink
from vault_memory.notes.structure import scan_blocks

_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\?.")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LISTS = ("nodes", "edges")
MARKDOWN_FIELDS = ("text", "label")
_FILE_FIELDS = ("file", "background")


class _Pairs(tuple[tuple[str, Any], ...]):
    """A JSON object with every member in the order written, repeated names too."""


def canvas_text(text: str) -> str:
    """A canvas as Markdown: card text, group and edge labels, web addresses, and its files as wikilinks.

    Raises `InvalidArgument` if `text` is not a canvas. An empty file is an empty canvas.
    """
    root = dict(_load(text))
    parts = [part for name in _LISTS for item in root.get(name) or () for part in _markdown_of(dict(item))]
    return _SURROGATE.sub("\ufffd", "\n".join(f"{part}\n" for part in parts))


def canvas_items(text: str) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The nodes and the edges of a canvas. Raises `InvalidArgument` if `text` is not a canvas."""
    root = dict(_load(text))
    nodes, edges = ([{key: _whole(value) for key, value in item} for item in root.get(name) or ()] for name in _LISTS)
    return nodes, edges


def relink_canvas(
    text: str,
    old_source: str,
    new_source: str,
    moved: Mapping[str, str],
    before: Resolver,
    after: Resolver,
    keep_text: bool = False,
) -> str:
    """As `relink`, for the links in cards and labels and the paths of file cards and backgrounds.

    Only the changed parts of JSON strings are rewritten. Raises `InvalidArgument` if `text` is not a canvas.
    """
    move = Move(old_source, new_source, moved, before, after, keep_text)

    def edits(_: dict[str, Any], field: str, value: str) -> Edits:
        if field in _FILE_FIELDS and (new := _moved_path(value, move)) != value:
            return {(0, len(value)): new}
        return link_edits(value, move) if field in MARKDOWN_FIELDS else {}

    return edit_canvas(text, edits)


def edit_canvas(text: str, edits_of: Callable[[dict[str, Any], str, str], Edits]) -> str:
    """The canvas with edits to the texts of its cards and edges. `edits_of` gets the item, the field and its value."""
    edits: Edits = {}
    for written, (path, item, value) in zip(_STRING.finditer(text), _strings(_load(text)), strict=True):
        if len(path) == 2 and path[0] in _LISTS:
            edits |= _in_json(written, edits_of(item, path[1], value))
    return apply_edits(text, edits)


def _whole(value: object) -> object:
    """A member that is a number or text, without the halves of characters that JSON can spell. Any other is None."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    return value if isinstance(value, int | float) else None


def _load(text: str) -> _Pairs:
    try:
        root = json.loads(text.removeprefix("\ufeff").strip() or "{}", object_pairs_hook=_Pairs)
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"The canvas is not valid JSON: {error}. Mend it in a text editor.") from error
    if isinstance(root, _Pairs):
        lists = [items for name, items in root if name in _LISTS and items is not None]
        if all(isinstance(items, list) and all(isinstance(item, _Pairs) for item in items) for items in lists):
            return root
    raise InvalidArgument("A canvas is a JSON object whose nodes and edges are lists of objects. Mend or rename it.")


def _markdown_of(item: dict[str, Any]) -> Iterator[str]:
    fields = {name: value for name, value in item.items() if isinstance(value, str) and value.strip()}
    for name in (*MARKDOWN_FIELDS, "url"):
        if name in fields:
            yield _contained(fields[name].strip("\r\n"))
    for name in _FILE_FIELDS:
        if file := fields.get(name):
            subpath = fields.get("subpath", "")
            yield f"[[{file}{subpath}]]" if fits_wikilink(file) else f"[file]({quote(file, errors='replace')})"


def _contained(card: str) -> str:
    """A card that leaves a fence or comment open is quoted, so that it cannot swallow the cards after it."""
    if any(opener in card for opener in ("```", "~~~", "%%", "$$", "<")):
        lines = lines_of(card)
        if scan_blocks(f"{card}\n\n$$").blocks[-1].line < len(lines):
            return "".join(f"> {line}" for line in lines)
    return card


def _strings(root: _Pairs) -> Iterator[tuple[tuple[str, ...], dict[str, Any], str]]:
    """Every string in the order written, after the names that lead to it and the object that holds it.

    There are three names at most, and none for a name itself.
    """
    pending: list[tuple[tuple[str, ...], dict[str, Any], object]] = [((), {}, root)]
    while pending:
        path, holder, value = pending.pop()
        if isinstance(value, str):
            yield path, holder, value
        elif isinstance(value, _Pairs):
            holder = dict(value)
            for name, member in reversed(value):
                pending += (((*path, name)[:3], holder, member), ((), holder, name))
        elif isinstance(value, list):
            pending += ((path, holder, item) for item in reversed(value))


def _moved_path(path: str, move: Move) -> str:
    """Obsidian takes a card's path literally, so unlike a link it must follow every move of its file."""
    old = move.before(path, move.old_source) if path else None
    if old is None:
        return path
    new = move.moved.get(old, old)
    if new != old and caseless(old).endswith(caseless(path)):
        # The canvas may have been made in a vault that is a folder of this one.
        root = "".join(f"{folder}/" for folder in old.split("/")[: old.count("/") - path.count("/")])
        inside = nfc(new).removeprefix(nfc(root)) if root else new
        return inside if move.after(inside, move.new_source) == new else new
    return path if move.after(path, move.new_source) == new else new


def _in_json(string: re.Match[str], edits: Edits) -> Edits:
    """Edits of a string's value as edits of the JSON that spells it."""
    if not edits:
        return {}
    places = [*(found.start() for found in _CHARACTER.finditer(string.string, *string.span(1))), string.end(1)]
    escaping = string[1].isascii() and "\\u" in string[1]
    return {
        (places[start], places[end]): json.dumps(new, ensure_ascii=escaping)[1:-1]
        for (start, end), new in edits.items()
    }
