"""A note's fields: its properties, its inline fields, and the implicit ones under `file`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from vault_memory.model.text import nfc
from vault_memory.notes.facts import aliases_in
from vault_memory.notes.inline_fields import by_name
from vault_memory.notes.inline_queries import DATAVIEW_SETTINGS
from vault_memory.query.dataview.literals import inline_value, parse_date, property_value
from vault_memory.query.dataview.pages.fields import MISSING, Fields, Row, squashed
from vault_memory.query.dataview.pages.items import items_of, tasks_of
from vault_memory.query.files import File, Files, Link
from vault_memory.query.run import Run
from vault_memory.query.tags import with_parents
from vault_memory.query.values.dates import Date
from vault_memory.query.values.kinds import Value

_DAYS_IN_NAMES = re.compile("([0-9]{4})-([0-9]{2})-([0-9]{2})"), re.compile("([0-9]{4})([0-9]{2})([0-9]{2})")
_SETTINGS = {
    "renderNullAs": "\\-",
    "defaultDateFormat": "MMMM dd, yyyy",
    "defaultDateTimeFormat": "h:mm a - MMMM dd, yyyy",
}


class Pages:
    """The notes as one run of a query sees them."""

    def __init__(self, run: Run) -> None:
        self.run, self.budget = run, run.budget
        self.origin = run.this.path if run.this else ""
        """The path from which the query's own links are looked up."""
        self._pages: dict[str, Page] = {}
        self._resolved: dict[tuple[str, str], File | None] = {}

    def page(self, file: File) -> "Page":
        if not (page := self._pages.get(file.path)):
            page = self._pages[file.path] = Page(self, file)
        return page

    def link_to(self, file: File) -> Link:
        self._resolved[file.path, ""] = file
        return Link(file.path)

    def resolve(self, link: Link) -> File | None:
        self.budget.check_time()
        if (key := (link.target, link.source)) not in self._resolved:
            self._resolved[key] = self.run.files.resolve(link) if any(key) else None
        return self._resolved[key]

    def path_of(self, link: Link) -> str:
        """Returns the path of the file that a link leads to or, if there is none, its target as written."""
        return nfc(file.path if (file := self.resolve(link)) else link.target)

    def linked(self, link: Link) -> "Page | None":
        return self.page(file) if (file := self.resolve(link)) and file.is_note else None

    @cached_property
    def bookmarked(self) -> set[str]:
        return set(_bookmarked(self.run.files.settings("bookmarks").get("items")))

    @cached_property
    def settings(self) -> dict[str, str]:
        return plugin_settings(self.run.files)


class Page(Row):
    __slots__ = ("_implicit", "file", "path")

    def __init__(self, pages: Pages, file: File) -> None:
        self.file, self.path, self._implicit = file, file.path, FileFields(pages, file)

    def get(self, name: str, default: Value = None) -> Value:
        return self._implicit if name == "file" else self.file.derived(_fields_of).get(name, default)

    def names(self) -> Iterable[str]:
        return {"file": None} | self.file.derived(_fields_of)

    @property
    def identity(self) -> list[Value]:
        return [self.path]

    @property
    def label(self) -> Value:
        return self._implicit.get("link")


class FileFields(Fields):
    """The value of `file`."""

    __slots__ = ("_file", "_pages")

    def __init__(self, pages: Pages, file: File) -> None:
        self._pages, self._file = pages, file

    def get(self, name: str, default: Value = None) -> Value:
        value = implicit(self._file, self._pages) if (implicit := _IMPLICIT.get(name)) else MISSING
        return default if value is MISSING else value

    def names(self) -> Iterable[str]:
        return _IMPLICIT

    @property
    def identity(self) -> list[Value]:
        return [self._file.path, "file"]


def plugin_settings(files: Files) -> dict[str, str]:
    """Returns those of Dataview's own settings that change a result."""
    stored = files.settings(DATAVIEW_SETTINGS)
    return {name: own[:200] if isinstance(own := stored.get(name), str) else usual for name, usual in _SETTINGS.items()}


def tags_with_parents(file: File) -> list[str]:
    """Gives `#a` as well as `#a/b`, for `File.derived`."""
    return list(dict.fromkeys(f"#{name}" for tag in file.tags for name in with_parents(nfc(tag))))


def _fields_of(file: File) -> dict[str, Value]:
    fields = [(nfc(key), property_value(value, file.path)) for key, value in file.properties.items()]
    fields += [(nfc(key), inline_value(value, file.path)) for key, value in file.inline_fields]
    return squashed(by_name(fields))


def _day_of(file: File) -> Value:
    """The date in a field called `date` or `day`, or else in the file's name."""
    for name, value in file.derived(_fields_of).items():
        first = value[0] if isinstance(value, list) and value else value
        if name in ("date", "day") and isinstance(first, Date):
            return first
    named = next((found for pattern in _DAYS_IN_NAMES if (found := pattern.search(file.stem))), None)
    return (named and parse_date("-".join(named.groups()))) or MISSING


def _bookmarked(entries: Any) -> Iterator[str]:
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict):
            yield from [nfc(str(entry.get("path")))] if entry.get("type") == "file" else _bookmarked(entry.get("items"))


_IMPLICIT: dict[str, Callable[[File, Pages], Value]] = {
    "name": lambda file, _: nfc(file.stem),
    "folder": lambda file, _: nfc(file.folder),
    "path": lambda file, _: nfc(file.path),
    "ext": lambda file, _: file.extension,
    "link": lambda file, pages: pages.link_to(file),
    "size": lambda file, _: file.size,
    "ctime": lambda file, _: Date.at(file.created),
    "cday": lambda file, _: Date.at(file.created).day,
    "mtime": lambda file, _: Date.at(file.modified),
    "mday": lambda file, _: Date.at(file.modified).day,
    "day": lambda file, _: file.derived(_day_of),
    "tags": lambda file, _: file.derived(tags_with_parents),
    "etags": lambda file, _: [f"#{nfc(tag)}" for tag in file.tags],
    "aliases": lambda file, _: list(map(nfc, aliases_in(file.properties))),
    "inlinks": lambda file, pages: [pages.link_to(other) for other in pages.run.files.backlinks(file) if other.is_note],
    "outlinks": lambda file, _: list(file.links),
    "lists": lambda file, _: file.derived(items_of),
    "tasks": lambda file, _: file.derived(tasks_of),
    "frontmatter": lambda file, _: dict(file.properties),
    "starred": lambda file, pages: nfc(file.path) in pages.bookmarked,
}
