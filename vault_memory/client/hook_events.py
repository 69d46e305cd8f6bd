"""From Claude Code's events to what its hook asks and prints, for the hook and for an owner that does its work."""

import json
from collections.abc import Callable
from typing import Any

AGENT = "claude-code"
PROMPT_EVENT = "UserPromptSubmit"
_PROMPT_CHARACTERS = 4000


def event_text(event: dict[str, Any], name: str, most: int | None = None) -> str:
    return str(event.get(name) or "")[:most].encode(errors="replace").decode()


def output_for_prompt(event: dict[str, Any], call: Callable[[str, dict[str, Any]], Any]) -> str:
    """What the hook prints for a prompt: the brief as JSON, or nothing. `call` runs an operation."""
    arguments = {"prompt": event_text(event, "prompt", _PROMPT_CHARACTERS), "sessionId": event.get("session_id")}
    context = call("memory_brief", arguments | {"project": event.get("cwd")})["context"]
    output = {"hookSpecificOutput": {"hookEventName": PROMPT_EVENT, "additionalContext": context}}
    return f"{json.dumps(output)}\n" if context else ""


def output_if_prompt(data: bytes, call: Callable[[str, dict[str, Any]], Any]) -> str | None:
    """As `output_for_prompt`, from the hook's input. None if that is anything but the event of a prompt."""
    try:
        is_prompt = (event := json.loads(data))["hook_event_name"] == PROMPT_EVENT
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return output_for_prompt(event, call) if is_prompt else None
