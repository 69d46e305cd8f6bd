"""The vault's properties: their names and types, the values of one, and the notes that have it."""

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.model.text import caseless
from vault_memory.operations.fitting import next_offset
from vault_memory.operations.notes.find.fields import SORTS, check_fields, listing_order
from vault_memory.operations.notes.find.overview import Document
from vault_memory.operations.notes.find.vault_map import Property, described_properties
from vault_memory.operations.wire import Count, Request, Result, Shape, summary_of
from vault_memory.vault.catalog.overview import property_counts
from vault_memory.vault.catalog.property_values import notes_with, value_counts
from vault_memory.vault.search.ordering import in_order
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.search.selection import Scope, in_scope, mask_of
from vault_memory.vault.vault import Vault


class PropertiesRequest(Request):
    name: str | None = Field(None, min_length=1, description="Give this property with its values, commonest first")
    notes: bool = Field(False, description="With name: give the notes that have it, and not its values")
    value: str | None = Field(None, description="With name: give the notes that have just this value or item")
    sort: str = Field("path", description=SORTS)
    limit: int = Field(100, ge=1, le=500, description="How many")
    offset: Count = Field(0, description="How many to skip; pass nextOffset")


class PropertyValue(Shape):
    value: str
    """Each item of a list counts by itself. It is empty for the notes that give the property no value."""
    count: int


class PropertiesResult(Result):
    properties: list[Property]
    values: list[PropertyValue] | None = None
    documents: list[Document] | None = None
    total: int
    """Of the notes if they were asked for, else of the values if they were, else of the properties."""
    next_offset: int | None = None


def properties(vault: Vault, caller: Caller, request: PropertiesRequest) -> PropertiesResult:
    """List the properties with their types, commonest first; or one's values; or the notes that have it."""
    warnings, catalog = unfinished_warning(vault) + check_fields(vault, request.sort, None), vault.catalog
    page, values, documents = slice(request.offset, request.offset + request.limit), None, None
    with vault.view_lock:
        selected = in_scope(vault, Scope())
        counts = property_counts(catalog, selected)
        if request.name is None:
            total, counts = len(counts), counts[page]
        else:
            name = caseless(request.name)
            counts = [pair for pair in counts if pair[0] == name]
            if request.notes or request.value is not None:
                ordered = in_order(catalog, listing_order(request.sort))
                chosen = ordered[(selected & mask_of(vault, notes_with(catalog, name, request.value)))[ordered]]
                total = len(chosen)
                documents = [Document(**summary_of(entry)) for entry in catalog.entries(chosen[page].tolist())]
            else:
                total, counted = value_counts(catalog, name, selected, page)
                values = [PropertyValue(value=value, count=count) for value, count in counted]
        described = list(described_properties(vault, selected, counts))
    return PropertiesResult(
        properties=described,
        values=values,
        documents=documents,
        total=total,
        next_offset=next_offset(request.offset, request.limit, total),
        warnings=warnings or None,
    )
