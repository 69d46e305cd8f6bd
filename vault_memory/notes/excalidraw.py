"""Telling what a person wrote in a note of Obsidian's Excalidraw plugin from what the plugin keeps there."""

import re

from vault_memory.notes.document import Document

_PROPERTY = "excalidraw-plugin"
_SECTIONS = "(?i:Excalidraw Data|Text Elements|Element Links|Embedded Files)"
_BLOCK = r".*(?:\n(?!```).*)*+(?:\n```)?"
_DRAWING = re.compile(
    rf"""^(?:%%\n)?\#\#?\ Drawing\ *\n+
    (?P<data>```(?:compressed-)?json{_BLOCK} | \{{.*)  # The first releases wrote one line, with no fence.
    (?:\s*\#\ SVG\ snapshot\n(?:==.*\n)?```html{_BLOCK})?
    (?:\s*%%)?""",
    re.MULTILINE | re.VERBOSE,
)
_SCENE = re.compile(r'```compressed|(?:```json)?\s*\{\s*"type":\s*"excalidraw"')
_FIRST_SECTION = re.compile(rf"^##? {_SECTIONS} *$", re.MULTILINE)
_FRAME = re.compile(
    rf"""==[⚠\ufe0f ]*Switch to EXCALIDRAW VIEW[^=\n]{{0,200}}==(?: You can decompress .{{0,200}}'Saving')?"""
    rf"|^(?:# ?\n)?(?:%%\n)?##? {_SECTIONS} *$",
    re.MULTILINE,
)
_IDS = re.compile(
    r"(?<!\S)\^(?:[\w-]{8}|_dummy!_)$"
    r"|^(?:[\w-]{8}|[\w-]{21}|[0-9a-f]{40,}): (?=!?\[\[|\$\$|\w+://)"
    r"|%%\*\*\*>>>text element-link:|(?<=\]\])<<<\*\*\*%%",
    re.MULTILINE | re.ASCII,
)


def is_drawing(document: Document) -> bool:
    return _PROPERTY in document.properties or bool(document.problem and f"\n{_PROPERTY}:" in document.head)


def is_plugins_heading(document: Document, heading: str) -> bool:
    return is_drawing(document) and bool(re.fullmatch(f"{_SECTIONS}|Drawing", heading))


def written_text(body: str) -> str:
    """The body without the plugin's data, banner, headings, ids and comment marks. Each line keeps its number."""
    text = body.replace("\r\n", "\n").replace("\r", "\n")
    last = max((found.start() for found in _DRAWING.finditer(text)), default=0)

    def without_data(found: re.Match[str]) -> str:
        # A person may have a heading of that name too, above some JSON of their own.
        return _line_ends(found) if found.start() == last or _SCENE.match(found["data"]) else found[0]

    text = _DRAWING.sub(without_data, text)
    start = found.start() if (found := _FIRST_SECTION.search(text)) else len(text)
    return _FRAME.sub(_line_ends, text[:start] + _IDS.sub("", text[start:])).rstrip()


def _line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
