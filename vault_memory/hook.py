"""Claude Code's hook: `python -m vault_memory.hook --vault PATH [VARIABLE=VALUE]...`, with the event as its input.

It runs before every prompt, so it imports little. It never exits with 2, which would erase the prompt.
"""

from __future__ import annotations

import json
import os
import sys
import threading

from vault_memory.client.quick_line import RESULT, QuickLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PATIENCE = 5.0
"""Seconds, well inside the timeouts that `hooks install` sets."""
_CAPTURING = ("Stop", "PreCompact", "SessionEnd")
_PROMPT_CHARACTERS, _REPLY_CHARACTERS = 4000, 100_000
_AGENT = "claude-code"


def _brief(root: str, event: dict[str, Any]) -> str:
    arguments = {"prompt": _text(event, "prompt", _PROMPT_CHARACTERS), "sessionId": event.get("session_id")}
    arguments["project"] = event.get("cwd")
    context = (_quick_read(root, "memory_brief", arguments) or _call(root, "memory_brief", arguments))["context"]
    output = {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": context}}
    return f"{json.dumps(output)}\n" if context else ""


def _capture(root: str, event: dict[str, Any]) -> str:
    from vault_memory.errors import InvalidArgument

    transcript = os.path.expanduser(_text(event, "transcript_path"))
    # A session in which nothing was asked has no transcript, or none with a task.
    if os.path.isfile(transcript):
        reply = _text(event, "last_assistant_message", _REPLY_CHARACTERS) or None
        try:
            _call(root, "episode_ingest", {"transcript": transcript, "reply": reply, "skipDeleted": True})
        except InvalidArgument as error:
            if not (error.details or {}).get("noTask"):
                raise
    return ""


def _capture_later(root: str, event: dict[str, Any]) -> None:
    """In a process that outlives the client."""
    import subprocess

    from vault_memory.system.processes import start_detached

    command = [sys.executable, "-P", "-m", "vault_memory", "episode", "ingest", "--skip-deleted", f"--vault={root}"]
    nowhere: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    start_detached([*command, f"--transcript={_text(event, 'transcript_path')}"], **nowhere)


def _text(event: dict[str, Any], name: str, most: int | None = None) -> str:
    return str(event.get(name) or "")[:most].encode(errors="replace").decode()


def _quick_read(root: str, operation: str, arguments: dict[str, Any]) -> Any:
    """None unless a running owner gives the result."""
    try:
        request = {"kind": "operation", "name": operation, "arguments": arguments, "agent": _AGENT}
        answer = QuickLine(root, 2 * PATIENCE).exchange(json.dumps(request | {"directory": os.getcwd()}).encode())
    except (OSError, ValueError):
        return None
    return json.loads(answer[1:]) if answer.startswith(RESULT) else None


def _call(root: str, operation: str, arguments: dict[str, Any]) -> Any:
    from pathlib import Path

    from vault_memory.client.connection import Connection
    from vault_memory.errors import NotFound

    if not os.path.isdir(root):
        raise NotFound(f"The vault {root} is gone. Run `vault-memory hooks install` again, or `hooks uninstall`.")
    return Connection.to_folder(Path(root), _AGENT).call(operation, arguments)


def _in_time(work: Callable[[], str]) -> tuple[int, str] | None:
    """The exit code and the output, or None if it takes too long."""
    done: list[tuple[int, str]] = []

    def run() -> None:
        try:
            done.append((0, work()))
        except Exception as error:
            done.append((1, f"vault-memory: {error}\n"))

    (thread := threading.Thread(target=run, daemon=True)).start()
    thread.join(PATIENCE)
    return done[0] if done else None


def main(arguments: list[str]) -> int:
    try:
        (flag, vault, *variables), event = arguments, json.loads(sys.stdin.buffer.read())
        os.environ.update(dict(one.split("=", 1) for one in variables))
        name = event["hook_event_name"]
    except (ValueError, KeyError, TypeError):
        flag = None
    if flag != "--vault":
        sys.stderr.write("vault-memory: a hook takes --vault PATH, and Claude Code's event as JSON on its input.\n")
        return 1
    root = os.path.realpath(vault)
    if name == "UserPromptSubmit":
        answer = _in_time(lambda: _brief(root, event))
    elif name not in _CAPTURING:
        answer = None
    elif (answer := _in_time(lambda: _capture(root, event))) is None:
        _capture_later(root, event)
    code, output = answer or (0, "")
    (sys.stderr if code else sys.stdout).write(output)
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
