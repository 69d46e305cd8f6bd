"""Our hooks in the text of Claude Code's settings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vault_memory.cli.install.jsonc import Keys, checked, is_empty
from vault_memory.cli.install.receipts import Before, as_before, before_adding
from vault_memory.cli.install.splice import put, remove, with_root
from vault_memory.client.agent_entries import environment, python_command

# In seconds. The user waits for the first and the last, and without one SessionEnd gets only 1.5.
TIMEOUTS = {"UserPromptSubmit": 10, "Stop": 30, "PreCompact": 30, "SessionEnd": 10}

_WORD = r"""(?:[^\s'";&|]|'[^']*'|"[^"]*")+"""
_SHELL_FORM = re.compile(rf"(?:\w+={_WORD} )*{_WORD} (?:-P )?-m vault_memory\.hook --vault {_WORD}(?: \|\| exit 1)?")
"""Our hook as one line for a shell, which is how release 0.1.0 wrote it."""
_MODULE = "vault_memory.hook"


def hook_command(root: Path) -> dict[str, Any]:
    """A program and its arguments, which Claude Code starts with no shell. That form has no place for variables."""
    command, *arguments = python_command(_MODULE)
    variables = [f"{name}={value}" for name, value in environment().items()]
    return {"command": command, "args": [*arguments, "--vault", str(root), *variables]}


def hook_groups(command: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        event: {"hooks": [{"type": "command", **command, "timeout": seconds}]} for event, seconds in TIMEOUTS.items()
    }


def with_hooks(text: str | None, command: dict[str, Any]) -> str:
    """A hook of ours that is there gets the new command, and keeps the rest, such as a timeout the user chose."""
    text = with_root(text or "")
    present = list(_ours(text))
    for keys in present:
        text = put(text, keys, command)
    for event, group in hook_groups(command).items():
        if not any(keys[1] == event for keys in present):
            text = put(text, ("hooks", event, len(checked(text, ("hooks", event), list))), group)
    return text


def before_hooks(text: str | None) -> Before | None:
    """What the settings look like before our hooks are added. None if some of them are there already."""
    if any(_ours(with_root(text or ""))):
        return None
    return before_adding(text, [(), ("hooks",), *(("hooks", event) for event in TIMEOUTS)])


def without_hooks(text: str | None, before: Before) -> str | None:
    """Takes out our hooks, and whatever was made to hold them, the file included."""
    if text is None or is_empty(text) or not (present := list(_ours(text))):
        return text
    for keys in reversed(present):
        group, alone = keys[:3], len(checked(text, keys[:4], list)) == 1
        text = remove(text, group if alone else keys)
    return as_before(text, [*dict.fromkeys(keys[:2] for keys in present), ("hooks",), ()], before)


def _ours(text: str) -> Iterator[Keys]:
    """Yields the keys of each of our hooks. A command that the user has built around ours is theirs."""
    checked(text, (), dict)
    for event, groups in checked(text, ("hooks",), dict).items():
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for index, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if _is_ours(hook):
                    yield "hooks", event, position, "hooks", index


def _is_ours(hook: object) -> bool:
    match hook:
        case {"args": ["-P", "-m", module, "--vault", *_]}:
            return bool(module == _MODULE)
        case {"command": str(line)}:
            return bool(_SHELL_FORM.fullmatch(line))
    return False
