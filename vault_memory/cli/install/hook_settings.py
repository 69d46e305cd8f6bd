"""Our hooks in the text of Claude Code's settings."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from vault_memory.cli.install.jsonc import Keys, checked, find, is_empty
from vault_memory.cli.install.splice import put, remove, with_root
from vault_memory.client.agent_entries import environment, python_command

# In seconds. The user waits for the first and the last, and without one SessionEnd gets only 1.5.
TIMEOUTS = {"UserPromptSubmit": 10, "Stop": 30, "PreCompact": 30, "SessionEnd": 10}

_WORD = r"""(?:[^\s'";&|]|'[^']*'|"[^"]*")+"""
_OURS = re.compile(rf"(?:\w+={_WORD} )*{_WORD} (?:-P )?-m vault_memory\.hook --vault {_WORD}(?: \|\| exit 1)?")


class Before(NamedTuple):
    """What a text with our hooks no longer shows: which of its empty places the user had, and how they were written."""

    brackets: dict[str, str]
    """By the keys that lead there, joined with dots."""
    text: str | None = "{}"
    """The whole file if it held no value, and None if there was no file."""


def hook_command(root: Path) -> str:
    """For a POSIX shell. Any failure becomes exit code 1, since 2 would erase the user's prompt."""
    variables = [f"{name}={shlex.quote(value)}" for name, value in environment().items()]
    return " ".join([*variables, shlex.join([*python_command("vault_memory.hook"), "--vault", str(root)]), "|| exit 1"])


def hook_groups(command: str) -> dict[str, dict[str, Any]]:
    return {
        event: {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}
        for event, seconds in TIMEOUTS.items()
    }


def with_hooks(text: str | None, command: str) -> str:
    """A hook of ours that is there gets the new command, and keeps the rest, such as a timeout the user chose."""
    text = with_root(text or "")
    present = list(_ours(text))
    for keys in present:
        text = put(text, (*keys, "command"), command)
    for event, group in hook_groups(command).items():
        if not any(keys[1] == event for keys in present):
            text = put(text, ("hooks", event, len(checked(text, ("hooks", event), list))), group)
    return text


def before_hooks(text: str | None) -> Before | None:
    """None if some are there already."""
    rooted = with_root(text or "")
    if any(_ours(rooted)):
        return None
    places: list[Keys] = [(), ("hooks",), *(("hooks", event) for event in TIMEOUTS)]
    brackets = {_dotted(keys): rooted[span] for keys in places if (span := _bare(rooted, keys))}
    return Before(brackets, text) if is_empty(text or "") else Before(brackets)


def without_hooks(text: str | None, before: Before) -> str | None:
    """Also takes out what was made to hold them, the file included."""
    if text is None or is_empty(text) or not (present := list(_ours(text))):
        return text
    for keys in reversed(present):
        group, alone = keys[:3], len(checked(text, keys[:4], list)) == 1
        text = remove(text, group if alone else keys)
    for keys in [*dict.fromkeys(keys[:2] for keys in present), ("hooks",), ()]:
        if span := _bare(text, keys):
            brackets = before.brackets.get(_dotted(keys), None if keys else "{}")
            text = text[: span.start] + brackets + text[span.stop :] if brackets else remove(text, keys)
    return before.text if text == with_root(before.text or "") else text


def _ours(text: str) -> Iterator[Keys]:
    """A command that the user has built around ours is theirs."""
    checked(text, (), dict)
    for event, groups in checked(text, ("hooks",), dict).items():
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for index, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(hook, dict) and _OURS.fullmatch(str(hook.get("command"))):
                    yield "hooks", event, position, "hooks", index


def _bare(text: str, keys: Keys) -> slice | None:
    """Where these brackets are, if they hold nothing but space."""
    node = find(text, keys)
    if node and node.value in ({}, []) and not text[node.start + 1 : node.end - 1].strip():
        return slice(node.start, node.end)
    return None


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))
