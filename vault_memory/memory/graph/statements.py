"""What the graph says of one note."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_memory.memory.graph.terms import IS_A, class_term, mem, note_term, text_term, value_term
from vault_memory.model.text import caseless
from vault_memory.notes.document import Document
from vault_memory.notes.structure import inline_links
from vault_memory.vault.catalog.catalog import CatalogEntry

_FROM_CATALOG = ("title", "tags")
_RESERVED = ("path", "tag", "content", "linksTo")
"""A property of such a name is `mem:property.path`, so that it cannot pass for what the vault says."""


class Linking(NamedTuple):
    """A property's value that holds links. What they mean depends on the other notes."""

    predicate: str
    targets: list[str]
    text: str
    """The value as a term."""
    is_bare: bool
    """Whether the value is one link and nothing more."""


class Statements(NamedTuple):
    subject: str
    triples: bytes
    linking: list[Linking]


def statements_of(entry: CatalogEntry, document: Document | None) -> Statements:
    """Returns the triples about one note. Without a document, they say only what the catalog knows."""
    pairs = [
        (IS_A, class_term(entry.type)),
        (mem("path"), text_term(entry.path.wire)),
        (mem("title"), text_term(entry.title)),
        *((mem("tag"), text_term(tag)) for tag in entry.tags),
    ]
    linking = []
    is_memory = caseless(entry.type) == "memory"
    if document and is_memory:
        pairs.append((mem("content"), text_term(document.body.strip())))
    for key, item in document.properties.items() if document else ():
        if key.lower() in _FROM_CATALOG:
            continue
        for name, value in _leaves(f"property.{key}" if key in _RESERVED else key, item):
            if isinstance(value, str) and (links := inline_links(value)):
                bare = len(links) == 1 and value.startswith(("[", "![")) and value.endswith(("]]", ")"))
                linking.append(Linking(mem(name), [link.target for link in links], text_term(value), bare))
                continue
            pairs.append((mem(name), value_term(value)))
            if is_memory and name == "kind" and isinstance(value, str) and value.strip():
                pairs.append((IS_A, class_term(value)))
    subject = note_term(entry.path)
    return Statements(subject, triples_of(subject, pairs), linking)


def triples_of(subject: str, pairs: list[tuple[str, str]]) -> bytes:
    """N-Triples, from predicates and objects."""
    return "".join(f"{subject} {predicate} {term} .\n" for predicate, term in pairs).encode(errors="replace")


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each item of a list under the list's name, and those of a mapping as `outer.inner`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name}.{key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(name, item)
    elif value is not None:
        yield name, value
