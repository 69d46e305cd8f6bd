"""What a page needs to draw a result: its layout, and cells that keep their kind, which plain JSON loses.

A cell is null, a boolean, a number, plain text, a list of cells, or an object whose `kind` says what else it has:

- `markdown`, `html`, `image` (as Markdown), `tag`, `icon`: `text`
- `date`: `text`, and `day` in ISO form
- `url`: `text` and `address`
- `link`: `text`, `target`, `fragment`, `embed`, and `file` if it leads to one
- `object`: `fields`, which are cells by name
- `item`, a list item: `text`, `path`, `line`, `children`, and a task's `status`
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from vault_memory.query.files import File, Files, Link
from vault_memory.query.values.dates import Date
from vault_memory.query.values.kinds import Markup

Cell = Any
Shape = Literal["table", "cards", "list", "tasks", "calendar", "value"]


@dataclass(frozen=True)
class Heading:
    title: str
    property_in: Callable[[File], str | None] | None = None
    """For a column that shows one property as it is: that property's name in a note, if it may be set there."""
    summary: str | None = None
    """The summary's name, such as Sum."""
    summary_key: str | None = None
    """The key under which the table and its groups have that summary."""


@dataclass(frozen=True)
class Layout:
    shape: Shape
    headings: list[Heading]
    view: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    """The view's settings that hold one value, such as `cardSize`, as text."""


def link_cell(files: Files, link: Link, text: str) -> Cell:
    """Makes a link's cell. Its file is looked up here, since the page does not know which note it was written in."""
    file = files.resolve(link)
    place = {"target": link.target, "fragment": link.fragment, "file": file and file.path}
    return {"kind": "link", "text": text, "embed": link.embed, **place}


def date_cell(date: Date, text: str) -> Cell:
    return {"kind": "date", "text": text, "day": date.when.date().isoformat()}


def markup_cell(markup: Markup) -> Cell:
    if markup.address:
        return {"kind": "url", "text": markup.label or markup.address, "address": markup.address}
    return {"kind": markup.kind, "text": markup.text}
