"""Blocks that are drawn later, each by a request of its own, so that a page shows its text at once."""

import re
from dataclasses import dataclass
from html import escape, unescape

from vault_memory.notes.inline_queries import INLINE_QUERY
from vault_memory.notes.render.elements import element

FORMULA, DISPLAYED_FORMULA = "$", "$$"
"""The kinds of the formulas, which are drawn together."""
LATER_ATTRIBUTES = {"data-later", "data-source", "data-fragment", "data-from"}
_PLACEHOLDER = re.compile(
    r'<(div|span) data-later="([^"]*)" data-source="([^"]*)" data-fragment="([^"]*)" data-from="([^"]*)">(.*?)</\1>',
    re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Later:
    kind: str
    """A fenced block's language, such as `mermaid`, or an embedded file's extension, such as `.canvas`."""
    source: str
    """The block's text, or the file's path."""
    fragment: str = ""
    """What follows `#` in the embed."""
    holder: str = ""
    """The file that the block is written in."""

    @property
    def is_formula(self) -> bool:
        return self.kind in (FORMULA, DISPLAYED_FORMULA)

    @property
    def is_inline(self) -> bool:
        return self.is_formula or self.kind == INLINE_QUERY


def placeholder(block: Later, meanwhile: str) -> str:
    """`meanwhile` is the HTML that shows until it is drawn. It holds no `div`, nor a `span` if it is inline."""
    given = {"later": block.kind, "source": block.source, "fragment": block.fragment, "from": block.holder}
    attributes = {f"data-{name}": value for name, value in given.items()}
    return element("span" if block.is_inline else "div", attributes, meanwhile)


def placeholders_in(html: str) -> list[tuple[Later, tuple[int, int]]]:
    """The blocks of a rendered note, each with the span of what it shows meanwhile."""
    return [(Later(*map(unescape, found.groups()[1:5])), found.span(6)) for found in _PLACEHOLDER.finditer(html)]


def source_html(block: Later) -> str:
    """The block as it is written."""
    if block.is_inline:
        return element("code", {"class": "math-source" if block.is_formula else None}, escape(block.source.strip()))
    attributes = {"class": "highlight", "data-language": block.kind}
    return element("pre", attributes, f"<code>{escape(block.source)}</code>")


def undrawn_html(block: Later, reason: str) -> str:
    """The block as it is written, and why it is not drawn."""
    return source_html(block) + element("small", {"class": "undrawn"}, escape(f"Not drawn: {reason}"))
