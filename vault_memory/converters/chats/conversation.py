"""A conversation of any service: a tree of messages, of which one branch was shown."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from vault_memory.model.times import parse_time
from vault_memory.notes.fences import fence_for

USER = "You"
_EARLIEST, _LATEST = 10**5, 10**10
"""The bounds of a believable time, in seconds. Every system has a local time for what lies between."""
PictureLink = Callable[[str], str | None]
"""Gives the embed or link for the export's file of this id, if it has one."""


class Message(NamedTuple):
    id: str
    parent: str | None
    speaker: str
    time: float | None
    markdown: Callable[[], str]
    """Makes its text, which is empty if it was not shown. Only the messages that are wanted are converted."""


@dataclass(frozen=True)
class Conversation:
    service: str
    id: str
    title: str
    address: str
    created: float | None
    messages: dict[str, Message]
    last: str | None
    """The end of the branch that was shown."""

    def branch(self, end: str | None) -> list[Message]:
        """The messages that lead to this one, oldest first."""
        found: dict[str, Message] = {}
        while end in self.messages and end not in found:
            found[end] = self.messages[end]
            end = found[end].parent
        return list(reversed(found.values()))

    def after(self, ends: Collection[str], time: float | None) -> list[Message]:
        """The shown messages that the branches with these ends lack. Where one of those is gone, `time` decides."""
        known = {message.id for end in ends for message in self.branch(end)}
        new = [message for message in self.branch(self.last) if message.id not in known]
        if all(end in self.messages for end in ends):
            return new
        later = (at for at, one in enumerate(new) if time and one.time and one.time > time)
        return new[next(later, len(new)) :]


def newest(messages: Collection[Message]) -> str | None:
    """The last message that nothing answers, for an export that does not say which branch was shown."""
    parents = {message.parent for message in messages}
    ends = [message for message in reversed(list(messages)) if message.id not in parents]
    return max(ends, key=lambda message: message.time or 0).id if ends else None


def time_of(value: object) -> float | None:
    """Returns Unix seconds for seconds or milliseconds since 1970, or for an ISO time. Anything else gives None."""
    with suppress(ValueError):
        seconds = parse_time(value) if isinstance(value, str) else value
        if isinstance(seconds, int | float) and _EARLIEST < seconds < _LATEST * 1000:
            return round(seconds / 1000 if seconds > _LATEST else seconds, 3)
    return None


def text_of(value: object) -> str:
    """Returns the value if it is a text, else an empty one.

    Half a surrogate pair, which no file can hold, becomes `?`.
    """
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def map_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def maps_in(value: object) -> Iterator[dict[str, Any]]:
    return (item for item in value if isinstance(item, dict)) if isinstance(value, list) else iter(())


def fenced(code: str, language: str = "") -> str:
    fence, language = fence_for(code), re.sub(r"[^\w+#-]", "", language)
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}" if code.strip() else ""


def captioned(caption: str, text: str) -> str:
    return f"*{label(caption)}*\n\n{text}".rstrip()


def label(text: str) -> str:
    """A title or a file's name, as one line that holds no markup."""
    return re.sub(r"[\\`*\[\]<#|]", r"\\\g<0>", " ".join(text.split()))


def web_link(title: str, address: str) -> str:
    if not address.startswith(("http://", "https://")):
        return label(title)
    host = address.split("/")[2].removeprefix("www.")
    return f"[{label(title) or host}]({address.replace(' ', '%20').replace('(', '%28').replace(')', '%29')})"


def paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(text.strip("\n") for text in texts if text.strip())
