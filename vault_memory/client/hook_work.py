"""What Claude Code's hook does in its own process: capturing a session, and a prompt that no running owner took."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from vault_memory.client.connection import Connection
from vault_memory.client.hook_events import AGENT, PROMPT_EVENT, event_text, output_for_prompt
from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.system.processes import start_detached

_CAPTURING = ("Stop", "PreCompact", "SessionEnd")
_REPLY_CHARACTERS = 100_000


def _capture(root: str, event: dict[str, Any]) -> str:
    transcript = os.path.expanduser(event_text(event, "transcript_path"))
    # A session in which nothing was asked has no transcript, or none with a task.
    if os.path.isfile(transcript):
        reply = event_text(event, "last_assistant_message", _REPLY_CHARACTERS) or None
        try:
            _call(root, "episode_ingest", {"transcript": transcript, "reply": reply, "skipDeleted": True})
        except InvalidArgument as error:
            if not (error.details or {}).get("noTask"):
                raise
    return ""


def _capture_later(root: str, event: dict[str, Any]) -> None:
    """Records the session in a process that outlives Claude Code."""
    command = [sys.executable, "-P", "-m", "vault_memory", "episode", "ingest", "--skip-deleted", f"--vault={root}"]
    nowhere: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    start_detached([*command, f"--transcript={event_text(event, 'transcript_path')}"], **nowhere)


def _call(root: str, operation: str, arguments: dict[str, Any]) -> Any:
    if not os.path.isdir(root):
        raise NotFound(f"The vault {root} is gone. Run `vault-memory hooks install` again, or `hooks uninstall`.")
    return Connection.to_folder(Path(root), AGENT).call(operation, arguments)


def _in_time(work: Callable[[], str], seconds: float) -> tuple[int, str] | None:
    """The exit code and the output, or None if it takes too long."""
    done: list[tuple[int, str]] = []

    def run() -> None:
        try:
            done.append((0, work()))
        except Exception as error:
            done.append((1, f"vault-memory: {error}\n"))

    (thread := threading.Thread(target=run, daemon=True)).start()
    thread.join(seconds)
    return done[0] if done else None


def answer_event(root: str, data: bytes, seconds: float) -> tuple[int, str] | None:
    """The exit code and the output, within these seconds. None if `data` is no event."""
    try:
        name = (event := json.loads(data))["hook_event_name"]
    except (ValueError, KeyError, TypeError):
        return None
    if name == PROMPT_EVENT:
        answer = _in_time(lambda: output_for_prompt(event, partial(_call, root)), seconds)
    elif name not in _CAPTURING:
        answer = None
    elif (answer := _in_time(lambda: _capture(root, event), seconds)) is None:
        _capture_later(root, event)
    return answer or (0, "")
