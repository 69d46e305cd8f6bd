"""The manual's links lead somewhere, and the README lists every page."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

from tests.processes import PROJECT

README = PROJECT / "README.md"
PAGES = sorted((PROJECT / "docs").rglob("*.md"))


def tokens_of(page: Path) -> list[Token]:
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def links_in(token: Token) -> Iterator[str]:
    for child in token.children or ():
        if target := child.attrs.get("href") or child.attrs.get("src"):
            yield str(target)


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    anchors: set[str] = set()
    for opening, inline in pairwise(tokens_of(page)):
        if opening.type == "heading_open":
            text = "".join(child.content for child in inline.children or ())
            anchor = slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                repeats += 1
                anchor = f"{slug}-{repeats}"
            anchors.add(anchor)
    return anchors


def is_broken(link: str, page: Path) -> bool:
    parts = urlsplit(link)
    if parts.scheme:
        return False
    target = page.parent / unquote(parts.path) if parts.path else page
    return not target.exists() or bool(parts.fragment and unquote(parts.fragment) not in anchors_of(target))


@pytest.mark.parametrize("page", [README, PROJECT / "CHANGELOG.md", *PAGES], ids=lambda page: page.name)
def test_every_relative_link_and_anchor_exists(page):
    assert [link for token in tokens_of(page) for link in links_in(token) if is_broken(link, page)] == []


def test_the_table_in_the_readme_has_every_page_once():
    cells = [inline for opening, inline in pairwise(tokens_of(README)) if opening.type == "td_open"]
    assert sorted(PROJECT / link for cell in cells for link in links_in(cell)) == PAGES
