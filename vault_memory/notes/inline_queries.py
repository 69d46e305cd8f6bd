"""Telling Dataview's inline queries, such as `= this.rating`, from other code within a line."""

from collections.abc import Mapping
from typing import Any, NamedTuple

INLINE_QUERY = "inline query"
"""The kind of such a query among the blocks that a page draws later. No fenced block's language has a space."""
DATAVIEW_SETTINGS = "plugins/dataview/data"
NO_JAVASCRIPT = "it is JavaScript (DataviewJS), which is never run here"


class InlineQuery(NamedTuple):
    text: str
    """The query starts with `=`, whatever the vault's prefix is, unless it is JavaScript."""
    is_javascript: bool


def inline_query(code: str, settings: Mapping[str, Any]) -> InlineQuery | None:
    """`settings` are the plugin's own, which may give other prefixes. Code such as `==` or `=>` is no query."""
    prefix, of_javascript = (
        own if isinstance(own := settings.get(name), str) and own else usual
        for name, usual in (("inlineQueryPrefix", "="), ("inlineJsQueryPrefix", "$="))
    )
    text = code.strip()
    if text.startswith(of_javascript) and text != of_javascript:
        return InlineQuery(text, True)
    if text.startswith(prefix) and (rest := text.removeprefix(prefix))[:1] not in "=>":
        return InlineQuery(f"={rest}", False)
    return None
