"""A conversation's messages as the text of notes."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, NamedTuple

from vault_memory.converters.chats import chatgpt, claude
from vault_memory.converters.chats.conversation import Conversation, Message, PictureLink, fenced
from vault_memory.model.text import lines_of
from vault_memory.notes.endings import with_newline
from vault_memory.notes.secrets import redact
from vault_memory.notes.structure import scan, scan_blocks

_FENCE = re.compile(r"( {0,3})(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r"#{1,6}(?= )")
_LONGEST_LINE = 100_000
_OPENER = re.compile(r"^[ \t>*+\d.)-]*+(?=%%|\$\$|<[!?]|<(?:script|style|pre|textarea))", re.MULTILINE | re.IGNORECASE)
"""It ends where a comment, a formula or HTML starts that no blank line ends."""
_MOST_OPENERS = 5
_TAG = re.compile(r"#[^\s#]")


class Piece(NamedTuple):
    """A message's text, or as much of it as one note can hold."""

    text: str
    message: Message


def conversation_in(item: Any, picture: PictureLink) -> Conversation | None:
    """Reads an item of an export, or returns None if it is no conversation or project of either service."""
    if not isinstance(item, dict):
        return None
    if "mapping" in item:
        return chatgpt.conversation_of(item, picture)
    if "chat_messages" in item:
        return claude.conversation_of(item)
    return claude.project_of(item) if "prompt_template" in item else None


def local_time(seconds: float, form: str) -> str:
    return datetime.fromtimestamp(seconds, UTC).astimezone().strftime(form)


def cleaned(text: str, secrets: dict[str, None]) -> str:
    """The text without credentials, whose kinds are added to `secrets`, and without what no file can hold."""
    text, kinds = redact(with_newline(text.replace("\0", "")))
    secrets.update(dict.fromkeys(kinds))
    return text


def pieces_of(messages: Sequence[Message], most_bytes: int, secrets: dict[str, None]) -> Iterator[Piece]:
    """Yields the messages as Markdown. Each turn has a heading with its speaker and time, above its own headings."""
    speaker = None
    for message in messages:
        if text := cleaned(message.markdown(), secrets).rstrip():
            when = f" · {local_time(message.time, '%Y-%m-%d %H:%M')}" if message.time else ""
            heading = f"## {cleaned(message.speaker, secrets)}{when}\n\n" * (message.speaker != speaker)
            speaker = message.speaker
            for part in _self_contained(_without_tags(_with_nothing_open(text)), most_bytes):
                yield Piece(f"\n{heading}{part}", message)
                heading = ""


def _with_nothing_open(text: str) -> str:
    """Escapes what would hide the turns that follow, such as a pasted `%%time`. A text with many of those is code."""
    if not _OPENER.search(text):
        return text
    escaped = text
    for _ in range(_MOST_OPENERS):
        lines, blocks = lines_of(escaped), scan_blocks(f"{escaped}\n\n# Next\n\n$$\n").blocks
        block = next((one for one in blocks if one.line < len(lines) < one.end_line - 1), None)
        if not (block and block.kind != "code" and (opener := _OPENER.match(line := lines[block.line]))):
            return escaped
        lines[block.line] = f"{opener[0]}\\{line[opener.end() :]}"
        escaped = "".join(lines)
    return fenced(text)


def _without_tags(text: str) -> str:
    """Escapes what would be read as a tag, such as `#include` and `#ff00aa`, since a chat has no tags."""
    starts = sorted(start for start, _ in scan(text).tag_spans) if _TAG.search(text) else []
    return "\\".join(text[start:end] for start, end in pairwise([0, *starts, len(text)]))


def _self_contained(text: str, most_bytes: int) -> Iterator[str]:
    """Cuts a text into parts of about this size, none of which leaves a code block open to swallow what follows."""
    lines, size, opening, fence = list[str](), 0, "", ""
    for whole in lines_of(f"{text}\n"):
        if found := _FENCE.match(whole):
            if not fence:
                opening, fence = whole[:100].rstrip() + "\n", found[1] + found[2]
            elif found[2].startswith(fence.strip()) and not found[3].strip():
                opening = fence = ""
        elif not fence and (marks := _HEADING.match(whole)):
            whole = "#" * min(marks.end() + 2, 6) + whole[marks.end() :]  # noqa: PLW2901
        for start in range(0, len(whole), _LONGEST_LINE):
            line = whole[start : start + _LONGEST_LINE]
            if size + len(line.encode()) > most_bytes and lines and not found:
                yield "".join(lines).removesuffix("\n") + "\n" + f"{fence}\n" * bool(fence)
                lines, size = [opening], 0
            lines.append(line)
            size += len(line.encode())
    yield "".join(lines) + f"{fence}\n" * bool(fence)
