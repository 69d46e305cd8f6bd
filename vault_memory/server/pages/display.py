"""The functions and filters that templates can call."""

import posixpath
import re
import time
from collections.abc import Sequence

from jinja2 import Environment
from markupsafe import Markup

from vault_memory.model.text import counted
from vault_memory.model.times import parse_time
from vault_memory.notes.render import render_plain
from vault_memory.server.pages import visit
from vault_memory.server.pages.diffs import excerpt
from vault_memory.server.pages.reader_time import on_readers_clock, readers_day
from vault_memory.server.pages.rendering.site import attachment_url
from vault_memory.server.pages.urls import here, url
from vault_memory.vault.history.history import EXTERNAL

_SOURCES = {EXTERNAL: "another program", "web": "the browser"}
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_RECENT_SECONDS = 14 * 86_400
_DEEPEST_TRAIL = 100
"""A trail grows with the square of its depth, and a tag or an address can be of any depth."""


def equip(jinja: Environment) -> None:
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.globals.update(
        url=url,
        here=here,
        attachment_url=attachment_url,
        visitor=visit.visitor,
        may_write=visit.may_write,
        is_admin=visit.is_admin,
        vault=lambda: visit.context().vault,
    )
    jinja.filters.update(
        ago=ago,
        exact=exact,
        day=readers_day,
        clock=lambda moment: f"{on_readers_clock(moment):%H:%M}",
        excerpt=excerpt,
        who=who,
        prose=render_plain,
        counted=counted,
        marked=marked,
        coded=coded,
        trail=trail,
        by=by,
        name=posixpath.basename,
        folder=posixpath.dirname,
    )


def ago(moment: str) -> str:
    seconds = time.time() - parse_time(moment)
    if not -60 < seconds < _RECENT_SECONDS:
        day = on_readers_clock(moment)
        return f"{day.day} {day:%b %Y}"
    return next((f"{counted(int(seconds // size), unit)} ago" for unit, size in _UNITS if seconds >= size), "just now")


def exact(moment: str) -> str:
    instant = on_readers_clock(moment)
    return f"{instant.day} {instant:%b %Y, %H:%M:%S %Z}"


def who(source: str) -> str:
    """Gives the name by which the pages call an agent or a source."""
    return _SOURCES.get(source, source)


def writer_named(name: str) -> str:
    """Gives the agent or source behind a name that `who` has given."""
    return next((source for source, shown in _SOURCES.items() if shown == name.lower()), name)


def by(source: str) -> str:
    return f"in {_SOURCES[source]}" if source in _SOURCES else f"by {source}"


def marked(text: str, spans: Sequence[Sequence[int]]) -> Markup:
    """Returns `text` as HTML, with each of the ordered spans in a `mark` element."""
    pieces, done = [], 0
    for start, end in spans:
        pieces.append(Markup("{}<mark>{}</mark>").format(text[done:start], text[max(done, start) : end]))
        done = max(done, end)
    return Markup().join([*pieces, text[done:]])


def coded(message: str) -> Markup:
    """Returns one of our messages as HTML, with what it has in backticks as code."""
    parts = re.split(r"`([^`]+)`", message)
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


def trail(folder: str) -> list[str]:
    """Returns the paths that lead down to a folder, outermost first and without the root."""
    names = [name for name in folder.split("/") if name]
    return ["/" + "/".join(names[: depth + 1]) for depth in range(min(len(names), _DEEPEST_TRAIL))]
