"""A query's cells as HTML. `vault_memory/query/layout.py` says what a cell can be."""

import re
from typing import Any

from markupsafe import Markup, escape

from vault_memory.notes.render import render_value
from vault_memory.notes.render.cells import CellWriter
from vault_memory.server.pages.notes.attachments import media_type
from vault_memory.server.pages.rendering.site import VisitedSite

_LONGEST_TEXT = 5000
_MOST_ITEMS = 200
_MOST_CHARACTERS = 300_000
"""The most text that one result shows, where a value counts `_PER_VALUE` more than its text."""
_PER_VALUE = 20
_COLOUR = re.compile(r"#(?:[0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})")
_MARKUP = re.compile(r"[][<*_`~=#$%&\\@\n]|://|::|www\.")


class _ResultSite(VisitedSite):
    """A site that does not look up again the files in `found`, which the query has looked up already."""

    def __init__(self) -> None:
        super().__init__()
        self.found: set[str] = set()

    def resolve(self, target: str, source: str) -> str | None:
        return target if not source and target in self.found else super().resolve(target, source)


class Cells:
    """Draws the cells of one result. `empty` is the Markdown for a missing value, and `holder` the query's own file."""

    def __init__(self, holder: str, empty: str = "") -> None:
        self.site = _ResultSite()
        self._writer, self._holder, self._left = CellWriter(self.site), holder, _MOST_CHARACTERS
        self._empty = self.markdown(empty, holder)

    def html(self, cell: Any, file: str | None = None, *, inline: bool = False) -> Markup:
        """Draws a cell of the row for `file`. An `inline` cell stands within a line, and so has its lists run on."""
        source = file or self._holder
        if cell is None:
            return self._empty
        self._left -= _PER_VALUE
        if self._left < 0:
            return Markup('<small title="The result is too large to show whole.">…</small>')
        if isinstance(cell, bool):
            return Markup('<input type="checkbox" disabled aria-label="{}"{}>').format(
                "Yes" if cell else "No", Markup(" checked" * cell)
            )
        if isinstance(cell, list):
            return self._listed([self.html(item, file, inline=inline) for item in self._few(cell)], len(cell), inline)
        if not isinstance(cell, dict):
            text = self._cut(str(cell))
            return Markup(render_value(text, source, self.site)) if _MARKUP.search(text) else escape(text)
        if cell["kind"] != "object":
            return self._leaf(cell, self._cut(cell["text"]), source)
        fields = [
            Markup("{}: {}").format(self._cut(name), self.html(item, file, inline=inline))
            for name, item in self._few(list(cell["fields"].items()))
        ]
        return self._listed(fields, len(cell["fields"]), inline)

    def markdown(self, text: str, source: str) -> Markup:
        text = self._cut(text)
        return Markup(self._writer.markdown(text, source)) if _MARKUP.search(text) else escape(text)

    def cover(self, cell: Any, file: str) -> Markup:
        """Draws a card's image from a link to an attachment, an address or a colour. Anything else gives none."""
        cell = cell[0] if isinstance(cell, list) and cell else cell
        if isinstance(cell, dict) and cell["kind"] in ("link", "url", "image"):
            if cell["kind"] == "image":
                return self.html(cell, file)
            cell = cell.get("file") or cell.get("address")
        if not isinstance(cell, str):
            return Markup()
        if _COLOUR.fullmatch(cell):
            return Markup('<svg aria-hidden="true"><rect width="100%" height="100%" fill="{}"/></svg>').format(cell)
        if cell.lower().startswith(("http://", "https://")):
            return Markup(self._writer.url(cell, "Image", embed=True))
        found = self.site.resolve(cell[:_LONGEST_TEXT], file)
        return self._link(found, "", "", embed=True) if found and media_type(found).startswith("image/") else Markup()

    def _leaf(self, cell: dict[str, Any], text: str, source: str) -> Markup:
        match cell["kind"]:
            case "link" if cell["file"]:
                return self._link(cell["file"], cell["fragment"], text, embed=cell["embed"])
            case "link":
                target = cell["target"][:_LONGEST_TEXT]
                return Markup(self._writer.link(target, cell["fragment"], text, source, embed=cell["embed"]))
            case "url":
                return Markup(self._writer.url(cell["address"], text))
            case "html":
                return Markup(self._writer.html(text, source))
            case "tag":
                return Markup('<a class="tag" href="{}">{}</a>').format(self.site.tag_url(text[1:]), text)
            case "date" | "icon":
                return Markup('<span class="cell-{}">{}</span>').format(cell["kind"], text)
        return self.markdown(text, cell.get("path", source))

    def _link(self, file: str, fragment: str, text: str, *, embed: bool) -> Markup:
        self.site.found.add(file)
        return Markup(self._writer.link(file, fragment, text, "", embed=embed))

    def _few(self, items: list[Any]) -> list[Any]:
        return items[: max(1, min(_MOST_ITEMS, self._left // _PER_VALUE))]

    def _listed(self, items: list[Markup], total: int, inline: bool) -> Markup:
        items += [Markup("<small>{:,} more</small>").format(total - len(items))] if total > len(items) else []
        if inline or not items:
            return Markup(", ").join(items)
        return Markup('<ul class="values"><li>{}</li></ul>').format(Markup("</li><li>").join(items))

    def _cut(self, text: str) -> str:
        longest = _LONGEST_TEXT if self._left > 0 else 100
        self._left -= min(len(text), longest)
        return text if len(text) <= longest else f"{text[:longest]}…"
