"""A session as a note. Each item is a heading and a fenced block, so that nothing in its text is read as Markdown.

## Task state (pinned, relevance 0.9, 2031-05-04T09:15:00.000Z, id 3f9a1c2e)

```text
The migration is written but not run.
```
"""

import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from typing import get_args

from vault_memory.errors import InvalidArgument, Unavailable
from vault_memory.memory.sessions.items import RELEVANCE, ContentType, Item
from vault_memory.model.times import iso, parse_time
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import on_fresh_line, with_newline
from vault_memory.notes.fences import fence_for
from vault_memory.notes.properties.splice import require_readable, set_properties
from vault_memory.notes.properties.stated import Stated
from vault_memory.vault.history.sessions import MARKER, NAME

MAX_TOKENS = 8000
_FORMAT = 1
_TYPES: dict[str, ContentType] = {name.replace("_", " "): name for name in get_args(ContentType)}
_OPENING = re.compile(
    rf"^#{{1,6}}[ \t]+(?P<type>{'|'.join(_TYPES).replace(' ', '[ _-]')})[ \t]*+"
    r"(?:\((?P<details>[^\r\n]{0,300})\))?[ \t]*(?P<newline>\r?\n)(?:[ \t]*\r?\n){0,3}(?P<fence>`{3,}+)[^`\r\n]*\r?\n",
    re.ASCII | re.IGNORECASE | re.MULTILINE,
)
_PINNED = re.compile(r"(?<!not )\bpinned\b(?!:? *(?:false|no)\b)", re.IGNORECASE)
_RELEVANCE = re.compile(r"\brelevance:? *(\d?[.,]\d+|\d)", re.IGNORECASE | re.ASCII)
_TIME = re.compile(r"\d{4}-\d\d-\d\d[^\s,]*")
_ID = re.compile(r"\bid:? *([\w-]+)", re.IGNORECASE)


def new_note(session_id: str, now: float) -> str:
    return set_properties("", {"type": "session", MARKER: _FORMAT, NAME: session_id, "created": iso(now)})


class SessionNote:
    """The parsed note of a session. A change gives the new text, in which every other byte is as it was."""

    def __init__(self, text: str) -> None:
        self._document = document = parse_document(text)
        require_readable(document)
        self.properties = Stated(document.properties)
        if str(self.properties.get(MARKER)) != str(_FORMAT):
            raise Unavailable(f"This release reads only sessions with {MARKER}: {_FORMAT}. Upgrade vault-memory.")
        self._missing_fence = ""
        self._spans: dict[Item, tuple[int, int]] = {}
        self._ids: set[str] = set()
        self._read(document.body)

    @property
    def items(self) -> list[Item]:
        """The items in the note's order, which is that of their arrival."""
        return list(self._spans)

    @property
    def max_tokens(self) -> int:
        value = str(self.properties.get("max_tokens") or MAX_TOKENS)
        if not re.fullmatch(r"[1-9](?:[0-9]{0,8}|[0-9]{0,2}(?:[, ][0-9]{3})+)", value):
            raise InvalidArgument(f"The session's max_tokens is {value[:40]!r}. Make it a whole number above 0.")
        return int(re.sub("[, ]", "", value))

    def changed(self, *, without: Collection[Item] = (), adding: Item | None = None) -> str:
        document, parts, at = self._document, [], 0
        body = document.body
        if self._missing_fence:
            body = on_fresh_line(body, document.newline) + self._missing_fence + document.newline
        for start, end in sorted(self._spans[item] for item in without if item in self._spans):
            parts.append(body[at:start])
            at = len(body) if end == len(document.body) else end
        text = document.head + "".join(parts) + body[at:]
        if adding is None:
            return text
        # The commonest ending of the whole note may be that of an item's own text.
        newline = "\r\n" if "\r\n" in document.head else "\n"
        gap = "" if text.endswith(newline * 2) else newline
        block = _written(adding)
        return on_fresh_line(text, newline) + gap + (block if newline == "\n" else with_newline(block, newline))

    def _read(self, body: str) -> None:
        at = 0
        while opening := _OPENING.search(body, at):
            self._keep_loose(body, at, opening.start())
            fence = re.compile(rf"^ {{0,3}}{opening['fence']}`*+[ \t]*(?:\r?\n|\Z)(?:\r?\n)?", re.MULTILINE)
            closing = fence.search(body, opening.end())
            end, at = closing.span() if closing else (len(body), len(body))
            self._missing_fence = "" if closing else opening["fence"]
            content = body[opening.end() : end]
            content = (content if opening["newline"] == "\n" else with_newline(content)).removesuffix("\n")
            self._spans[self._item(opening, content)] = opening.start(), at
        self._keep_loose(body, at, len(body))

    def _item(self, opening: re.Match[str], content: str) -> Item:
        details, added = opening["details"] or "", None
        with suppress(ValueError):
            added = parse_time(time[0]) if (time := _TIME.search(details)) else None
        relevance, given = _RELEVANCE.search(details), _ID.search(details)
        return Item(
            self._free_id(given[1] if given else None, content),
            content,
            _TYPES[re.sub("[_-]", " ", opening["type"].lower())],
            bool(_PINNED.search(details)),
            min(1.0, float(relevance[1].replace(",", "."))) if relevance else RELEVANCE,
            added,
        )

    def _keep_loose(self, body: str, start: int, end: int) -> None:
        if content := with_newline(body[start:end]).strip():
            self._spans[Item(self._free_id(None, content), content, "scratchpad", True, loose=True)] = start, end

    def _free_id(self, given: str | None, content: str) -> str:
        """Returns an id that no earlier item has. A person may leave the id out, or copy an item with it."""
        name = given or hashlib.sha256(content.encode()).hexdigest()[:8]
        if name in self._ids:
            name = next(f"{name}-{n}" for n in count(len(self._ids)) if f"{name}-{n}" not in self._ids)
        self._ids.add(name)
        return name


def _written(item: Item) -> str:
    details = ["pinned"] * item.pinned + [f"relevance {item.relevance:g}", iso(item.added or 0), f"id {item.id}"]
    fence = fence_for(item.content)
    title = item.content_type.replace("_", " ").capitalize()
    return f"## {title} ({', '.join(details)})\n\n{fence}text\n{item.content}\n{fence}\n"
