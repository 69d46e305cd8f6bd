"""Links in frontmatter, and where in the header their targets are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from vault_memory.notes.document import Document
from vault_memory.notes.properties.header import Header, find_header
from vault_memory.notes.properties.toml_reader import read_toml, text_value
from vault_memory.notes.properties.yaml_reader import Node
from vault_memory.notes.structure import Link, Span, inline_links

_CHARACTERS = {
    '"': re.compile(r"\\(?:x..|u.{4}|U.{8}|.)|\S", re.DOTALL),
    "'": re.compile(r"''|\S"),
}
_VISIBLE = re.compile(r"\S")


@dataclass(frozen=True, slots=True)
class PropertyLink:
    """`link` was found in `value`, a text under the property `name`. `span` is its target in the note's text."""

    name: str
    value: str
    link: Link
    span: Span
    quote: str

    def escaped(self, text: str) -> str:
        """`text` as it must be written inside this value's quotes."""
        if self.quote == '"':
            return text.replace("\\", "\\\\").replace('"', '\\"')
        return text.replace("'", "''") if self.quote == "'" else text


def property_links(document: Document) -> Iterator[PropertyLink]:
    """The links in text values at any depth, in the order written. A broken header has none."""
    if "[[" not in document.head and "](" not in document.head:
        return
    header = find_header(document.head)
    if header is None or header.root is None:
        return
    offset = len(document.head) - len(header.closing) - len(header.source)
    in_yaml = ((key.value, node) for key, value in header.root.pairs() for node in _texts(value))
    for name, node in _toml_texts(header) if header.is_toml else in_yaml:
        if links := inline_links(node.value):
            places = written_places(header.source, node)
            quote = node.style if node.style in _CHARACTERS else ""
            for link in links:
                start, end = _written_span(node.value, link.span, places)
                yield PropertyLink(name, node.value, link, (offset + start, offset + end), quote)


def _toml_texts(header: Header) -> Iterator[tuple[str, Node]]:
    """Each TOML string as the YAML scalar that is written like it: double-quoted, or plain if it has no escapes."""
    for statement in read_toml(header.source)[1]:
        for start, end in statement.texts:
            written = header.source[start:end]
            quotes, style = 3 if written.startswith(3 * written[0]) else 1, written[0].strip("'")
            yield str(statement.path[0]), Node(text_value(written), start, end - quotes + len(style), style)


def _texts(node: Node) -> Iterator[Node]:
    if isinstance(node.value, str) and node.style != "*":
        yield node
    for child in node.children[1::2] if isinstance(node.value, dict) else node.children:
        yield from _texts(child)


def written_places(source: str, node: Node) -> dict[int, Span]:
    """Where each visible character of a scalar's value is written.

    Folding changes only white space, so the characters pair off; from the end, as a tag or anchor may come first.
    """
    written = _CHARACTERS.get(node.style, _VISIBLE).finditer(source, node.start, node.end - (node.style in _CHARACTERS))
    spans = [found.span() for found in written if node.style != '"' or not _escapes_space(found[0])]
    indexes = [found.start() for found in _VISIBLE.finditer(node.value)]
    return dict(zip(reversed(indexes), reversed(spans), strict=False))


def _escapes_space(written: str) -> bool:
    if len(written) > 2:
        return chr(int(written[2:], 16)).isspace()
    return len(written) == 2 and yaml.scanner.Scanner.ESCAPE_REPLACEMENTS.get(written[1], " ").isspace()


def _written_span(value: str, span: Span, places: dict[int, Span]) -> Span:
    inside = [index for index in range(*span) if index in places]
    if inside:
        return places[inside[0]][0], places[inside[-1]][1]
    following = places[next(index for index in range(span[1], len(value)) if index in places)][0]
    return following, following
