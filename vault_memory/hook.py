"""Claude Code's hook: `python -m vault_memory.hook --vault PATH [VARIABLE=VALUE]...`, with the event as its input.

It runs before every prompt, so it imports little. It never exits with 2, which would erase the prompt.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vault_memory.client.connection import Connection
from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.system.processes import start_detached

PATIENCE = 5.0
"""Seconds, well inside the timeouts that `hooks install` sets."""
_CAPTURING = ("Stop", "PreCompact", "SessionEnd")
_PROMPT_CHARACTERS, _REPLY_CHARACTERS = 4000, 100_000
_AGENT = "claude-code"


def _brief(root: Path, event: dict[str, Any]) -> str:
    arguments = {"prompt": _text(event, "prompt", _PROMPT_CHARACTERS), "sessionId": event.get("session_id")}
    context = _call(root, "memory_brief", arguments | {"project": event.get("cwd")})["context"]
    output = {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": context}}
    return f"{json.dumps(output)}\n" if context else ""


def _capture(root: Path, event: dict[str, Any]) -> str:
    transcript = Path(_text(event, "transcript_path")).expanduser()
    # A session in which nothing was asked has no transcript, or none with a task.
    if transcript.is_file():
        reply = _text(event, "last_assistant_message", _REPLY_CHARACTERS) or None
        try:
            _call(root, "episode_ingest", {"transcript": str(transcript), "reply": reply, "skipDeleted": True})
        except InvalidArgument as error:
            if not (error.details or {}).get("noTask"):
                raise
    return ""


def _capture_later(root: Path, event: dict[str, Any]) -> None:
    """In a process that outlives the client."""
    command = [sys.executable, "-P", "-m", "vault_memory", "episode", "ingest", "--skip-deleted", f"--vault={root}"]
    nowhere: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    start_detached([*command, f"--transcript={_text(event, 'transcript_path')}"], **nowhere)


def _text(event: dict[str, Any], name: str, most: int | None = None) -> str:
    return str(event.get(name) or "")[:most].encode(errors="replace").decode()


def _call(root: Path, operation: str, arguments: dict[str, Any]) -> Any:
    if not root.is_dir():
        raise NotFound(f"The vault {root} is gone. Run `vault-memory hooks install` again, or `hooks uninstall`.")
    given = {name: value for name, value in arguments.items() if value is not None}
    return Connection.to_folder(root, _AGENT).call(operation, given)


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
    root = Path(os.path.realpath(vault))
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
