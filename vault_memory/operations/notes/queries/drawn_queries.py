"""A query's result as the pages draw it: with its layout, cells of their own kinds, and what an edit needs."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.properties.typed_text import typed_text
from vault_memory.notes.properties.types import type_of_property
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.find.vault_map import stated_types
from vault_memory.operations.notes.queries.querying import QueryRequest, answer_to, started
from vault_memory.operations.notes.queries.tasks import catalogued_version
from vault_memory.operations.wire import Count, Result, Shape
from vault_memory.query import layout
from vault_memory.query.files import File
from vault_memory.vault.reading.query_files import QueryFiles
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault


class DrawRequest(QueryRequest):
    sort: Count | None = Field(None, description="Reorder the rows, within their groups, by this column, from 0")
    descending: bool = Field(False, description="Reverse that order")


class DrawnColumn(Shape):
    title: str
    summary: str | None = None
    """The name of its summary, such as Sum."""


class ShownProperty(Shape):
    """A property as `memory_set_property` takes it."""

    name: str
    type: str
    text: str


class DrawnRow(Shape):
    path: str | None = None
    file: str | None = None
    line: int | None = None
    cells: list[Any]
    """Null, a boolean, a number, text, a list of cells, or an object with a `kind`, such as `link` or `date`."""
    properties: list[ShownProperty | None]
    """For each cell that shows a property which can be set."""
    cover: Any = None


class DrawnGroup(Shape):
    group: Any = None
    total: int
    shown: int
    """How many of `rows`, after those of the groups before it, are in this group."""
    summaries: list[Any]


class DrawResult(Result):
    layout: str
    """`table`, `cards`, `list`, `tasks`, `calendar`, or `value` for an inline query."""
    options: dict[str, str]
    """The view's settings, such as `cardSize`."""
    view: str | None = None
    views: list[str]
    columns: list[DrawnColumn]
    rows: list[DrawnRow]
    total: int
    summaries: list[Any]
    """A cell for each column."""
    grouped_by: str | None = None
    groups: list[DrawnGroup]
    versions: dict[str, int]
    """By file, the version that the cells were read from. A note that changed during the query has none."""
    next_offset: int | None = None


def draw_query(vault: Vault, caller: Caller, request: DrawRequest) -> DrawResult:
    """Run a query as memory_query does, for drawing: with its layout, and with cells that keep their kind."""
    warnings, room = unfinished_warning(vault), Room(caller)
    files, run = started(vault, request)
    run.is_drawn, run.sort_column, run.descending = True, request.sort, request.descending
    table, views, *_ = answer_to(vault, files, request, run)
    assert table.layout
    headings, notes = table.layout.headings, [files.at(row.path or "") for row in table.rows]
    stated = stated_types(vault)
    properties = [list(_shown_properties(heading, notes, stated)) for heading in headings]
    rows = room.take(
        DrawnRow(
            path=row.path and NotePath(row.path).wire,
            file=row.path,
            line=row.line,
            cells=row.values,
            properties=[column[place] for column in properties],
            cover=row.cover,
        )
        for place, row in enumerate(table.rows)
    )
    return DrawResult(
        layout=table.layout.shape,
        options=dict(table.layout.options),
        view=table.layout.view,
        views=list(views),
        columns=[DrawnColumn(title=heading.title, summary=heading.summary) for heading in headings],
        rows=rows,
        total=table.total,
        summaries=_by_column(table.summaries, headings),
        grouped_by=table.grouped_by,
        groups=[
            DrawnGroup(group=one.value, total=one.total, shown=one.shown, summaries=_by_column(one.summaries, headings))
            for one in table.groups
        ],
        versions=_versions(vault, files, notes),
        next_offset=next_offset(request.offset, len(rows), table.total),
        warnings=warnings + run.warnings or None,
        truncated=room.cut,
    )


def _by_column(summaries: dict[str, Any], headings: Sequence[layout.Heading]) -> list[Any]:
    return [summaries.get(heading.summary_key or "") for heading in headings]


def _shown_properties(
    heading: layout.Heading, notes: Sequence[File | None], stated: dict[str, str]
) -> Iterator[ShownProperty | None]:
    """Gives the settable property of each row. A value has its own type, and an empty one the type of its column."""
    names = [heading.property_in(note) if heading.property_in and note and note.is_note else None for note in notes]
    values = [note.properties.get(name) if note and name else None for note, name in zip(notes, names, strict=True)]
    key = caseless(next(filter(None, names), ""))
    usual = type_of_property(key, stated.get(key), values)
    for name, value in zip(names, values, strict=True):
        typed = typed_text(value, usual) if name else None
        yield ShownProperty(name=name, type=typed[0], text=typed[1]) if name and typed else None


def _versions(vault: Vault, files: QueryFiles, notes: Sequence[File | None]) -> dict[str, int]:
    """Gives each unchanged note's version. List items are read late, so a changed note's may be of either text."""
    entries = (vault.catalog.entry(note.path) for note in dict.fromkeys(notes) if note and note.is_note)
    unchanged = [entry for entry in entries if entry and entry.digest == files.digest_of(entry.path)]
    return {entry.path: version for entry in unchanged if (version := catalogued_version(vault, entry))}
