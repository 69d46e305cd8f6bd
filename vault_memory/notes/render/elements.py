"""Writing HTML elements and naming anchors."""

from collections.abc import Mapping
from html import escape

import regex

from vault_memory.model.text import caseless

ID_PREFIX = "note-"

Attributes = Mapping[str, str | None]

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}\p{So}]+")


def start_tag(tag: str, attributes: Attributes) -> str:
    """Attributes that are None are left out."""
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value is not None)
    return f"<{tag}{written}>"


def element(tag: str, attributes: Attributes, html: str) -> str:
    return f"{start_tag(tag, attributes)}{html}</{tag}>"


def heading_anchor(text: str) -> str:
    """Only the words count, since Obsidian drops punctuation from a heading when it writes a link to it."""
    return f"{ID_PREFIX}h-{'-'.join(_WORD.findall(caseless(text)))}"


def block_anchor(name: str) -> str:
    return f"{ID_PREFIX}b-{name.lower()}"


def fragment_anchor(fragment: str) -> str:
    """The id that a link's `Heading`, `Heading#Subheading` or `^block` leads to; "" for no fragment."""
    if fragment.startswith("^"):
        return block_anchor(fragment[1:])
    return heading_anchor(fragment.rstrip("#").rpartition("#")[2]) if fragment else ""
