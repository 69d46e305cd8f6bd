"""The vault as the renderer sees it, and a note as templates show it."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from vault_memory.config.obsidian import TasksPluginSettings, settings_named
from vault_memory.errors import VaultError
from vault_memory.model.paths import NotePath
from vault_memory.notes.document import Document
from vault_memory.notes.inline_queries import DATAVIEW_SETTINGS, InlineQuery, inline_query
from vault_memory.notes.links.resolve import is_relative
from vault_memory.notes.render import OutlineEntry, render, render_value
from vault_memory.notes.tasks.statuses import Statuses
from vault_memory.server.pages.notes.attachments import media_type
from vault_memory.server.pages.rendering.drawers import DRAWERS
from vault_memory.server.pages.urls import anchored, url
from vault_memory.server.pages.visit import ask, context, may_write, visible_vault

_MOST_LINKED_VALUES = 500
_MOST_TARGETS = 10_000
"""How many different links one page looks up. Any more are shown as unresolved."""


def attachment_url(file: str) -> str:
    """Returns a file's address. That of a picture, sound or film changes with it, so an open page loads it again."""
    if media_type(file).startswith(("image/", "audio/", "video/")):
        # A request names the file that a block is written in, so this may be any path.
        with suppress(OSError, VaultError):
            vault = visible_vault()
            state = (vault.root / vault.names.file(file)).lstat()
            return url("files", file, v=f"{state.st_ctime_ns:x}-{state.st_mtime_ns:x}")
    return url("files", file)


class VisitedSite:
    """The visitor's vault as the renderer sees it. It remembers what it looks up, so one serves only one request."""

    def __init__(self) -> None:
        self.remote_images = context().vault.settings.user.web.remote_images
        self._resolved: dict[tuple[str, str], str | None] = {}

    def resolve(self, target: str, source: str) -> str | None:
        if (target, source) not in self._resolved and len(self._resolved) < _MOST_TARGETS:
            self._resolved[target, source] = ask("resolve", target=target, fromPath=source).get("file")
        return self._resolved.get((target, source))

    def note_url(self, file: str, anchor: str) -> str:
        return anchored(url("notes", NotePath(file).wire), anchor)

    def heading_url(self, file: str, fragment: str) -> str:
        return url("notes", NotePath(file).wire, heading=fragment)

    def file_url(self, file: str) -> str:
        return url("notes", file) if NotePath(file).kind in ("canvas", "word", "html") else attachment_url(file)

    def create_url(self, target: str, source: str) -> str:
        if not may_write():
            return url("search", q=target)
        beside = is_relative(target) or "/" not in target
        return url("new", path=posixpath.normpath(posixpath.join(NotePath(source).folder if beside else "", target)))

    def tag_url(self, tag: str) -> str:
        return url("tags", tag)

    def draws_later(self, kind: str) -> bool:
        return kind in DRAWERS

    def query_in(self, code: str) -> InlineQuery | None:
        return inline_query(code, self._dataview)

    @cached_property
    def _dataview(self) -> dict[str, object]:
        return settings_named(context().vault.root, DATAVIEW_SETTINGS)

    def is_done(self, status: str) -> bool:
        return self._statuses.is_done(status)

    @cached_property
    def _statuses(self) -> Statuses:
        return Statuses(TasksPluginSettings.read(context().vault.root))

    def text_of(self, file: str) -> str | None:
        try:
            return ask("source", path=f"/{file}").get("text")
        except VaultError:
            return None


@dataclass(frozen=True)
class Shown:
    heading: Markup | None
    """The level-one heading that opens the note, which is not in `body`."""
    body: Markup
    outline: list[OutlineEntry]
    properties: dict[str, object]
    """The properties that have a value, with each text rendered as HTML."""
    problem: str | None


def show(document: Document, file: str, *, tickable: bool = False) -> Shown:
    site, budget = VisitedSite(), iter(range(_MOST_LINKED_VALUES))

    def linked(value: object) -> object:
        if isinstance(value, dict):
            return {name: linked(item) for name, item in value.items()}
        if isinstance(value, list):
            return [linked(item) for item in value if item not in (None, "")]
        is_linked = isinstance(value, str) and next(budget, None) is not None
        return Markup(render_value(str(value), file, site)) if is_linked else value

    rendered = render(document, file, site, tickable=tickable)
    heading, body, outline = None, rendered.html, rendered.outline
    if outline and body.startswith(f'<h1 id="{outline[0].anchor}">'):
        opening, end, body = body.partition("</h1>")
        heading, outline = Markup(opening + end), outline[1:]
    properties = {name: linked(value) for name, value in document.properties.items() if name != "tags"}
    filled = {name: value for name, value in properties.items() if value not in (None, "", [])}
    return Shown(heading, Markup(body), outline, filled, document.problem)
