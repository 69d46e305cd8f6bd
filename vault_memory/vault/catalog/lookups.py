"""Finding files by what the catalog knows of them: their problems, inline fields, and the names in their queries."""

from vault_memory.index.postings import Ints
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.query_names import Name
from vault_memory.vault.catalog.catalog import Catalog, under
from vault_memory.vault.catalog.records import FIELD, IN_QUERY

_WITH_FACET = "SELECT DISTINCT file FROM facets JOIN files ON id = note WHERE kind = ?"


def with_problems(catalog: Catalog) -> Ints:
    """Returns the ids of the files that could not be read or fully understood."""
    return catalog.numbers("SELECT id FROM files WHERE problem NOT NULL")


def unread_in(catalog: Catalog, folder: str) -> dict[NotePath, str]:
    """Returns the files in and below a folder that could not be read at all, each with the reason."""
    sql = "SELECT file, problem FROM files WHERE problem NOT NULL AND NOT stamp AND file > ? AND file < ?"
    return {NotePath(file): problem for file, problem in catalog.database.rows(sql, *under(folder))}


def with_inline_field(catalog: Catalog, name: str) -> list[NotePath]:
    """Returns the notes that have an inline field of this name, in any case, in the order of their paths."""
    return list(map(NotePath, catalog.database.column(f"{_WITH_FACET} ORDER BY file", FIELD + caseless(name))))


def with_queries_naming(catalog: Catalog, name: Name, *, only_nested: bool = False) -> set[NotePath]:
    """Returns the files whose bases or Dataview queries have this name, or a tag or path that is nested under it."""
    sql, kind = f"{_WITH_FACET} AND value BETWEEN ? AND ?", IN_QUERY + name.kind
    ranges = [under(name.text)] if only_nested else [under(name.text), (name.text, name.text)]
    return {NotePath(file) for bounds in ranges for file in catalog.database.column(sql, kind, *bounds)}
