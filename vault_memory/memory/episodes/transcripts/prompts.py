"""Telling what a person typed from what a client says in their name."""

import re

_TAG = re.compile(r"\s*<([a-z]+(?:[-_ ][a-z]+)+|INSTRUCTIONS|skill|image)(?: [^<>\n]{0,300})?>")
"""Clients' tags have names of several words. One that a person pastes is mostly HTML, with a name of one."""
_REMINDER, _REMINDER_END = "<system-reminder>", "</system-reminder>"
_NOTICES = (
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from",
    "# AGENTS.md instructions",
    "Stop hook feedback:",
)
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)


def typed(text: str) -> str:
    """The person's own words in a message, if there are any."""
    at = 0
    while tag := _TAG.match(text, at):
        closing = f"</{tag[1]}>"
        if (end := text.find(closing, tag.end())) < 0:
            break
        at = end + len(closing)
    own, *reminders = text[at:].split(_REMINDER)
    text = (own + "".join(part.partition(_REMINDER_END)[2] for part in reminders)).strip()
    if text.startswith(_NOTICES) or _TAG.fullmatch(text) or text == "</image>":
        return ""
    # An editor puts its open files first.
    return _REQUEST.split(text)[-1].strip() if text.startswith("#") else text


def tagged(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()
