"""A base's view as a page draws it: its layout, its columns' titles and its cells."""

from functools import partial

from vault_memory.model.text import caseless
from vault_memory.query import tree
from vault_memory.query.bases.definition import Base, Property, View
from vault_memory.query.bases.properties import file_name
from vault_memory.query.bases.wording import default_label, to_cell
from vault_memory.query.files import File, Link
from vault_memory.query.layout import Cell, Heading, Layout, Shape, date_cell, link_cell, markup_cell
from vault_memory.query.run import Run
from vault_memory.query.values.dates import Date
from vault_memory.query.values.kinds import Markup, Value

FILE_NAME = Property("file.name").expression
_SHAPES: dict[str, Shape] = {"table": "table", "cards": "cards", "list": "list"}
_FILE_TITLES = {"ctime": "created time", "mtime": "modified time", "ext": "file extension", "file": "file"}


def layout_of(base: Base, view: View, run: Run) -> Layout:
    if (kind := view.options.get("type") or "table") not in _SHAPES:
        reason = "A map needs tiles from another site" if kind == "map" else f"A plugin draws the layout {kind[:40]}"
        run.advise(f"{reason}, so this view is shown as a table.")
    summaries = {column.expression: (name, base.title_of(column)) for column, name in view.summaries.items()}
    headings = [
        Heading(
            drawn_title(base, column),
            partial(_property_in, column.expression.name) if column.expression.target == tree.Name("note") else None,
            *summaries.get(column.expression, (None, None)),
        )
        for column in view.columns
    ]
    return Layout(_SHAPES.get(kind, "table"), headings, view.options.get("name"), view.options)


def drawn_title(base: Base, column: Property) -> str:
    """Returns a column's title as the app shows it: without `note.` or `formula.`, and a file's field in words."""
    name = column.expression.name
    usual = _FILE_TITLES.get(name, f"file {name}") if column.expression.target == tree.Name("file") else name
    return base.display_name(column) or usual


def drawn_cell(run: Run, value: Value) -> Cell:
    if isinstance(value, list):
        return [drawn_cell(run, item) for item in value]
    if isinstance(value, dict):
        return {"kind": "object", "fields": {name: drawn_cell(run, item) for name, item in value.items()}}
    if isinstance(value, File):
        value = Link(value.path, display=file_name(value))
    if isinstance(value, Link):
        return link_cell(run.files, value, value.display or default_label(value))
    if isinstance(value, Date):
        return date_cell(value, value.when.isoformat(" ", "minutes") if value.has_time else str(value))
    return markup_cell(value) if isinstance(value, Markup) else to_cell(run, value)


def _property_in(name: str, file: File) -> str:
    """Returns the property's name as this file spells it. Another case counts only if none has this very case."""
    if name in file.properties:
        return name
    return next((own for own in file.properties if caseless(own) == caseless(name)), name)
