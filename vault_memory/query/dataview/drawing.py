"""A Dataview query's result as a page draws it: its layout and its cells."""

from collections.abc import Mapping
from functools import partial

from vault_memory.model.text import nfc
from vault_memory.notes.inline_fields import canonical_name
from vault_memory.query import limits, tree
from vault_memory.query.dataview.pages.items import Item
from vault_memory.query.dataview.pages.notes import Pages
from vault_memory.query.dataview.query import Query
from vault_memory.query.dataview.rules.ordering import type_of
from vault_memory.query.dataview.rules.wording import link_label, text_of
from vault_memory.query.files import File
from vault_memory.query.layout import Cell, Heading, Layout, Shape, date_cell, link_cell, markup_cell
from vault_memory.query.values.kinds import Value

_SHAPES: dict[str, Shape] = {"TABLE": "table", "LIST": "list", "TASK": "tasks", "CALENDAR": "calendar"}


def layout_of(pages: Pages, query: Query, titles: list[str]) -> Layout:
    """Returns the layout. A column shows a property if it is a bare name that no step has given another meaning."""
    taken = {"file", "this", "row", *(step.keys[0].by.name for step in query.steps if step.command == "FLATTEN")}
    headings = [Heading(title) for title in titles]
    for place, (expression, title) in enumerate(query.columns, len(titles) - len(query.columns)):
        if query.kind == "TABLE" and isinstance(expression, tree.Name) and expression.name not in taken:
            headings[place] = Heading(title, partial(_property_in, expression.name))
    return Layout(_SHAPES.get(query.kind, "value"), headings, options={"empty": pages.settings["renderNullAs"]})


def drawn_cell(pages: Pages, value: Value) -> Cell:
    """Returns a value as a cell. A note or a task has no size until it is written out, so it is counted here."""
    size = 0

    def drawn(part: Value, depth: int) -> Cell:
        nonlocal size
        if depth > limits.NESTING:
            raise limits.too_deep()
        pages.budget.check_time()
        text = part.found.text if isinstance(part, Item) else part if isinstance(part, str) else ""
        limits.require_size(size := size + limits.ITEM_SIZE + len(text))
        if isinstance(part, Item):
            place = {"path": part.path, "line": part.found.line, "status": part.found.status}
            return {"kind": "item", "text": text, **place, "children": drawn(part.children, depth + 1)}
        if isinstance(part, Mapping):
            return {"kind": "object", "fields": {name: drawn(item, depth + 1) for name, item in part.items()}}
        return [drawn(item, depth + 1) for item in part] if isinstance(part, list) else _leaf(pages, part)

    return pages.budget.kept(drawn(value, 0))


def _leaf(pages: Pages, value: Value) -> Cell:
    match type_of(value):
        case "null":
            return None
        case "string":
            return {"kind": "markdown", "text": value}
        case "link":
            return link_cell(pages.run.files, value, link_label(pages, value))
        case "date":
            return date_cell(value, text_of(pages, value))
        case "widget":
            return markup_cell(value)
    return text_of(pages, value)


def _property_in(name: str, file: File) -> str | None:
    """Returns the property that a column shows, or None if an inline field or a second property has its name too."""
    spelled = [own for own in file.properties if nfc(own) == name]
    found = spelled or [own for own in file.properties if canonical_name(nfc(own)) == name]
    if len(found) > 1 or any(name in (nfc(key), canonical_name(nfc(key))) for key, _ in file.inline_fields):
        return None
    return found[0] if found else name
