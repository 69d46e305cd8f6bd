"""The addresses in HTML tags, such as an image's `src`, that lead into the vault."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from vault_memory.notes.syntax.links import Target, leads_outside
from vault_memory.notes.syntax.markup import HTML_ATTRIBUTE, HTML_MARKUP, HTML_NAME

_ATTRIBUTES = {
    **dict.fromkeys(("a", "area"), ("href",)),
    **dict.fromkeys(("img", "source"), ("src", "srcset")),
    **dict.fromkeys(("audio", "embed", "iframe", "track"), ("src",)),
    "video": ("src", "poster"),
    "object": ("data",),
}
_HAS_SUCH_A_TAG = re.compile(rf"<(?:{'|'.join(_ATTRIBUTES)})\s", re.IGNORECASE)
_MARKUP_OR_COMMENT = re.compile(f"{HTML_MARKUP.pattern}|%%.*?%%", HTML_MARKUP.flags)
_PARTS = re.compile(r"\s*+((?:&#[xX]?[0-9a-fA-F]+;|[^?#])*+)(?:\?[^#]*+)?#?(.*)", re.DOTALL)
_IN_SRCSET = re.compile(r"([^\s,]\S*+)(?:(?<=,)|[^,]*+)")
# What a template or JSX fills in is no address yet.
_PLACEHOLDER = re.compile(r"[{<]")


class Address(NamedTuple):
    target: Target
    embed: bool


def addresses_in(html: str) -> Iterator[Address]:
    """The addresses in this HTML's tags, in order, outside comments and scripts. Spans count from its start."""
    for tag in _MARKUP_OR_COMMENT.finditer(html) if _HAS_SUCH_A_TAG.search(html) else ():
        if (name := HTML_NAME.match(html, tag.start())) and not name[1]:
            wanted = set(_ATTRIBUTES.get(name[2].lower(), ()))
            for found in HTML_ATTRIBUTE.finditer(html, name.end(), tag.end()) if wanted else ():
                if (attribute := found[1].lower()) in wanted:
                    wanted.remove(attribute)
                    yield from (Address(target, attribute != "href") for target in _targets(found))


def _targets(attribute: re.Match[str]) -> Iterator[Target]:
    if (group := attribute.lastindex or 1) == 1 or _PLACEHOLDER.search(value := attribute[group]):
        return
    at = attribute.start(group)
    if attribute.string.startswith("/>", attribute.end() - 1):
        value = value.removesuffix("/")
    listed = ((one[1].rstrip(","), one.start()) for one in _IN_SRCSET.finditer(value))
    for written, start in listed if attribute[1].lower() == "srcset" else [(value, 0)]:
        if target := address_target(written, at + start):
            yield target


def address_target(written: str, at: int = 0) -> Target | None:
    """Where an address written at offset `at` points in the vault. None if it is empty or leads outside."""
    if leads_outside(written.lstrip()) or not (parts := _PARTS.match(written)):
        return None
    start, path = at + parts.start(1), parts[1].rstrip()
    decoded, fragment = (unquote(unescape(part)).strip() for part in (path, parts[2]))
    return Target(decoded, fragment, (start, start + len(path))) if decoded or fragment else None
