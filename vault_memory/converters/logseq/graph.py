"""What a graph's pages are called, and where their blocks are."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import Any
from urllib.parse import unquote

from vault_memory.converters.logseq.outline import Page
from vault_memory.converters.naming import name_for_title
from vault_memory.model.moment_format import format_moment
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless

BLOCK_REFERENCE = re.compile(r"\(\(([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\)\)")
_DAY = re.compile(r"(\d{4})[_.-]?(\d\d)[_.-]?(\d\d)")
_TITLE_FORMAT = re.compile(r'^[^;\n]*:(?:journal/page-title-format|date-formatter)\s+"([^"]+)"', re.MULTILINE)
_DATE_FIELD = re.compile(r"yyyy|do|dd?|E+")
_IN_MOMENT = {"yyyy": "YYYY", "do": "Do", "dd": "DD", "d": "D", "EEEE": "dddd"}
_LISTED = re.compile(r"#?\[\[(.+?)\]\]|#?([^,，\s][^,，]*)")


def names_in(value: Any) -> list[str]:
    """The pages that a property such as `alias` or `tags` lists."""
    texts = map(str, value if isinstance(value, list) else [value or ""])
    return [name for text in texts for found in _LISTED.finditer(text) if (name := (found[1] or found[2]).strip())]


def path_for_page(name: str) -> str:
    """Returns the path, without an extension, for a page of this name. A namespace becomes a folder."""
    return "/".join(name_for_title(part) for part in name.split("/", 8) if part.strip()) or "Untitled"


class Graph:
    def __init__(self, pages: Mapping[NotePath, Page], config: str) -> None:
        """`pages` are by their files in the graph's folder, and `config` is the text of its `config.edn`."""
        self.pages = pages
        self.paths: dict[NotePath, NotePath] = {}
        """Where each page's file goes."""
        self.titles: dict[NotePath, str] = {}
        self.blocks: dict[str, tuple[str, str]] = {}
        """By a block's id, its page as a link's target, and its first line."""
        self.referenced: set[str] = set()
        self._targets: dict[str, str] = {}
        stated = _TITLE_FORMAT.search(config)
        self._day_format = _DATE_FIELD.sub(
            lambda f: _IN_MOMENT.get(f[0], "ddd"), stated[1] if stated else "MMM do, yyyy"
        )
        taken, aliases = set[str](), dict[str, str]()
        for file, page in pages.items():
            folder, wanted, title = self._place_of(file, page)
            options = (wanted + f" {number}" * (number > 1) for number in count(1))
            taken.add(caseless(target := next(option for option in options if caseless(option) not in taken)))
            self.paths[file], self.titles[file] = NotePath(f"{folder}{target}.md"), title
        # A bare `Plan` could also mean `work/Plan`.
        endings = {name[at + 1 :] for name in taken for at, character in enumerate(name) if character == "/"}
        for file, page in pages.items():
            full = self.paths[file].removesuffix(".md")
            target = full if caseless(short := full.partition("/")[2]) in endings else short
            self._targets.setdefault(caseless(self.titles[file]), target)
            aliases |= {caseless(alias): target for alias in names_in(page.properties.get("alias"))}
            self._note_blocks(page, target)
        self._targets = aliases | self._targets

    def target_of(self, name: str) -> str:
        """What a link to the page of this name or alias must say. The page need not have a file."""
        if known := self._targets.get(caseless(name.strip())):
            return known
        return path_for_page(name)

    def _place_of(self, file: NotePath, page: Page) -> tuple[str, str, str]:
        """Returns the folder of a page's note, the note's path in that folder, and the page's title."""
        if not file.startswith("pages/") and (numbers := _DAY.fullmatch(file.name)):
            with suppress(ValueError):
                day = datetime.fromisoformat("-".join(numbers.groups()))
                return "journals/", day.date().isoformat(), format_moment(day, self._day_format)
        title = str(page.properties.get("title") or "").strip() or unquote(file.name.replace("___", "/"))
        return "pages/", path_for_page(title), title

    def _note_blocks(self, page: Page, target: str) -> None:
        texts = [str(value) for value in page.properties.values()]
        if isinstance(own := page.properties.get("id"), str):
            self.blocks[own] = (target, "")
        for block in page.blocks:
            texts += [*(line for line, _ in block.lines), *block.properties.values()]
            if name := block.properties.get("id"):
                self.blocks[name] = (f"{target}#^{name}", next((line for line, _ in block.lines if line.strip()), ""))
        self.referenced.update(BLOCK_REFERENCE.findall("\n".join(texts)))
