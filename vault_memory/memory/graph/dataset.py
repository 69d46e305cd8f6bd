"""The triples that a caller may see. A note is read once for each content, and a link resolved once for each layout."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from vault_memory.errors import VaultError
from vault_memory.index.postings import Mask
from vault_memory.memory.graph.statements import Statements, statements_of, triples_of
from vault_memory.memory.graph.terms import mem
from vault_memory.model.access import Access
from vault_memory.notes.document import Document, parse_document
from vault_memory.notes.links.resolve import resolve
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry
from vault_memory.vault.disk.files import decode, snapshot
from vault_memory.vault.search.selection import Scope, in_scope, mask_of
from vault_memory.vault.vault import Vault

_Pairs = list[tuple[str, str]]
_Resolver = Callable[[str, str], str | None]


class _View(NamedTuple):
    """The catalog at one moment, copied so that the slow work needs no lock."""

    entries: list[CatalogEntry]
    links: list[tuple[int, str]]
    names: _Pairs
    aliases: _Pairs


def _view_of(catalog: Catalog) -> _View:
    rows = catalog.database.rows
    return _View(
        catalog.entries(catalog.ordered("path").tolist()),
        rows("SELECT note, target FROM links WHERE target != ''"),
        rows("SELECT name, file FROM files ORDER BY file"),
        rows("SELECT value, file FROM facets JOIN files ON id = note WHERE kind = 'alias' ORDER BY file, value"),
    )


class _Dataset:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._view = _View([], [], [], [])
        self._resolve = _resolver(self._view)
        self._notes: dict[tuple[str, bytes | None], Statements] = {}
        self._latest: tuple[tuple[list[int], Access], bytes] | None = None

    def triples(self, vault: Vault, view: _View, visible: Mask, sight: Access) -> bytes:
        if view is not self._view:
            self._move_to(view)
        entries = [entry for entry in view.entries if entry.id < len(visible) and visible[entry.id]]
        numbers = [entry.id for entry in entries]
        if self._latest is None or self._latest[0] != (numbers, sight):
            self._latest = (numbers, sight), self._assemble(vault, entries, self._resolver_for(sight))
        return self._latest[1]

    def _move_to(self, view: _View) -> None:
        if (view.names, view.aliases) != (self._view.names, self._view.aliases):
            self._resolve = _resolver(view)
        keys = ((entry.path, entry.digest) for entry in view.entries)
        self._notes = {key: self._notes[key] for key in keys if key in self._notes}
        self._view, self._latest = view, None

    def _resolver_for(self, sight: Access) -> _Resolver:
        """Returns a resolver for which a link to a hidden file means what it would if that file were not there."""

        @cache
        def without_hidden() -> _Resolver:
            names, aliases = ([pair for pair in pairs if sight.sees(pair[1])] for pairs in self._view[2:])
            return _resolver(self._view._replace(names=names, aliases=aliases))

        def resolved(target: str, folder: str) -> str | None:
            file = self._resolve(target, folder)
            return without_hidden()(target, folder) if file and not sight.sees(file) else file

        return resolved

    def _assemble(self, vault: Vault, entries: list[CatalogEntry], resolver: _Resolver) -> bytes:
        notes: dict[str | None, Statements] = {entry.path: self._statements(vault, entry) for entry in entries}
        written = defaultdict(list)
        for number, target in self._view.links:
            written[number].append(target)
        parts: list[bytes] = []
        for entry in entries:
            note = notes[entry.path]
            pairs = [(mem("linksTo"), term) for term in self._linked(written[entry.id], entry, notes, resolver)]
            for predicate, targets, text, is_bare in note.linking:
                # A link to a note that is out of sight is its text, as a broken one is.
                terms = self._linked(targets, entry, notes, resolver)
                pairs += [(predicate, term) for term in terms + [text] * (not (is_bare and terms))]
            parts += note.triples, triples_of(note.subject, pairs)
        return b"".join(parts)

    @staticmethod
    def _linked(
        targets: list[str], source: CatalogEntry, notes: dict[str | None, Statements], resolver: _Resolver
    ) -> list[str]:
        folder = source.path.folder
        files = (resolver(target, folder) if target else source.path for target in targets)
        return [notes[file].subject for file in files if file in notes]

    def _statements(self, vault: Vault, entry: CatalogEntry) -> Statements:
        key = entry.path, entry.digest
        if key not in self._notes:
            document = _document(vault, entry) if entry.path.is_note else None
            if entry.path.is_note and document is None:
                return statements_of(entry, None)
            self._notes[key] = statements_of(entry, document)
        return self._notes[key]


def _resolver(view: _View) -> _Resolver:
    """Returns a function that finds a link's file from its target and the folder in which it is written."""
    named, aliased = _lookup(view.names), _lookup(view.aliases)
    return cache(lambda target, folder: resolve(target, f"{folder}/-" if folder else "-", named, aliased))


def _lookup(pairs: _Pairs) -> Callable[[str], list[str]]:
    files = defaultdict(list)
    for key, file in pairs:
        files[key].append(file)
    return lambda key: files.get(key, [])


def _document(vault: Vault, entry: CatalogEntry) -> Document | None:
    """Returns the text of a note that the catalog knows, since a filter passed that one.

    None if it is nowhere any more.
    """
    with suppress(OSError, VaultError):
        if (content := snapshot(vault.root / entry.path)) and content.digest == entry.digest:
            return parse_document(decode(content.data))
    if vault.history.has_content(entry.digest):
        return parse_document(decode(vault.history.content(entry.digest)))
    return None


def notes_in_graph(vault: Vault) -> Mask:
    """Marks all documents that are in sight, except working-memory sessions."""
    with vault.view_lock:
        return in_scope(vault, Scope()) & ~mask_of(vault, vault.catalog.sessions())


def visible_triples(vault: Vault, visible: Mask) -> bytes:
    """N-Triples about the listed documents in the mask, and the links between them."""
    vault, sight = vault.whole, vault.access
    with vault.view_lock:
        view = vault.catalog.remembered("graph", lambda: _view_of(vault.catalog))
    with (dataset := vault.kept(_Dataset, _Dataset)).lock:
        return dataset.triples(vault, view, visible, sight)
