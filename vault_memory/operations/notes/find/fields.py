"""The properties that a list or a search gives with each note, and sorts by."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from vault_memory.errors import InvalidArgument
from vault_memory.index.query import Filter
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.inline_fields import SEPARATOR, by_name, listed_values, note_fields
from vault_memory.notes.properties.yaml_reader import plain_value
from vault_memory.notes.structure import scan
from vault_memory.operations.requests import hint
from vault_memory.operations.wire import Texts
from vault_memory.vault.catalog.overview import property_names
from vault_memory.vault.disk.files import text_snapshot
from vault_memory.vault.search.ordering import sort_property
from vault_memory.vault.search.selection import unknown_properties
from vault_memory.vault.vault import Vault

SORTS = "path, title, updated, created or a property. A leading - descends"
Fields = Annotated[Texts | None, Field(description="Properties to give with each note, as its metadata")]


def text_of(vault: Vault, path: NotePath) -> str:
    """The text that a note of the catalog has now, or none if it has gone or cannot be read."""
    with suppress(OSError):
        if path.is_note and (found := text_snapshot(vault.root / path)):
            return found.data.decode()
    return ""


def fields_of(vault: Vault, path: NotePath, names: Sequence[str] | None) -> dict[str, Any] | None:
    """Returns the named properties that the note has, in any case, each under the name that was asked for.

    An inline field stands in for a property that the note lacks, as it does in filters.
    """
    if not names:
        return None
    document = parse_document(text_of(vault, path))
    held = {caseless(name): value for name, value in document.properties.items()}
    if SEPARATOR in document.body and not held.keys() >= set(map(caseless, names)):
        for name, texts in by_name(note_fields(document.body, scan(document.body))).items():
            values = [plain_value(item) for text in texts for item in listed_values(text) or [text]]
            held.setdefault(caseless(name), values if len(values) > 1 else values[0])
    return {name: document.properties.get(name, held[caseless(name)]) for name in names if caseless(name) in held}


def check_fields(vault: Vault, sort: str | None, names: Sequence[str] | None) -> list[str]:
    """Refuses to sort by a property that no note has, and gives a warning for each such field."""
    asked = [*(names or ()), *([] if (by := sort_property(sort)) is None else [by])]
    with vault.view_lock:
        unknown = unknown_properties(vault.catalog, (Filter("property", None, name) for name in asked))
        known = property_names(vault.catalog) if unknown else []
    if by in unknown:
        step = hint(by, [*known, "relevance", "path", "title", "updated", "created"]) or f" Give {SORTS}."
        raise InvalidArgument(f"sort: no note has a property named {by[:80]}.{step}", details={"arguments": ["sort"]})
    return [f"No note has a property named {name[:80]}.{hint(name, known)}" for name in unknown[:10]]


def listing_order(sort: str | None) -> str:
    """Returns the order of a listing. It has no relevance, so the path stands in for that."""
    return {"relevance": "path", "-relevance": "-path"}.get(sort or "relevance", sort or "path")
