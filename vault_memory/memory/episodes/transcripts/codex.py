"""The lines of a Codex rollout.

A call and its output are two lines. Newer releases also log a report of each command and patch, before or after
the output, and run some only from scripts; so whichever tells first that a call has ended is the one that counts.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from vault_memory.memory.episodes.transcripts import events, patches
from vault_memory.memory.episodes.transcripts.events import Event, Ran, Recalled
from vault_memory.memory.episodes.transcripts.lines import decoded, mapping, string, texts
from vault_memory.memory.episodes.transcripts.pending import Pending
from vault_memory.memory.episodes.transcripts.prompts import typed

CLIENT = "codex"
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d{1,12})$", re.MULTILINE)
_SCRIPTED = re.compile(r'\bcmd"?\s{0,9}:\s{0,9}("(?:[^"\\\n]|\\.){0,8000}")')
_HELD_OUTPUT = 2**16


@dataclass(frozen=True)
class _Call:
    id: str
    command: str = ""
    folder: str = ""
    patch: str = ""
    output: str = ""
    """The output so far of a command that is still running."""
    scripted: bool = False

    @property
    def size(self) -> int:
        return len(self.id) + len(self.command) + len(self.folder) + len(self.patch) + len(self.output)


class CodexReader:
    def __init__(self) -> None:
        self._calls: Pending[_Call | Recalled] = Pending()
        self._running: Pending[_Call] = Pending()
        self._ended: Pending[bool] = Pending()
        self._has_session = self._reports_commands = self._is_subagent = False
        self._last_prompt = ""

    def events(self, line: dict[str, Any]) -> Iterator[Event]:
        """Yields the events of one line. The oldest rollouts have no envelope around their items."""
        kind, item = line.get("type"), mapping(line.get("payload")) or line
        if kind == "session_meta" or (kind is None and "id" in line and "instructions" in line):
            yield from self._session(item)
        elif kind == "turn_context":
            yield events.Setting(CLIENT, folder=string(item.get("cwd")))
        elif not self._is_subagent:
            yield from self._item(mapping(item.get("item")) if item.get("type") == "item_completed" else item)

    def _session(self, meta: dict[str, Any]) -> Iterator[Event]:
        # A fork repeats its parent's lines, and with them a second session.
        if not self._has_session:
            self._has_session, git = True, mapping(meta.get("git"))
            self._is_subagent = "subagent" in mapping(meta.get("source")) or meta.get("thread_source") == "subagent"
            given = (meta.get("id"), meta.get("cwd"), git.get("branch"), git.get("commit_hash"))
            yield events.Setting(CLIENT, *map(string, given))

    def _item(self, item: dict[str, Any]) -> Iterator[Event]:
        kind = item.get("type")
        if kind == "message":
            kind = {"user": "UserMessage", "assistant": "AgentMessage"}.get(string(item.get("role")))
        match kind:
            case "UserMessage" | "user_message":
                text = "\n\n".join(filter(None, map(typed, texts(item.get("content") or item.get("message")))))
                if text and text != self._last_prompt:
                    self._last_prompt = text
                    yield events.Setting(CLIENT)
                    yield events.Prompted(text)
            case "AgentMessage" | "agent_message":
                if text := "\n\n".join(texts(item.get("content") or item.get("message"))).strip():
                    yield events.Replied(text)
            case "thread_name_updated":
                yield events.Titled(string(item.get("thread_name")), by_person=False)
            case "function_call" | "custom_tool_call" | "local_shell_call":
                self._call(item)
            case "function_call_output" | "custom_tool_call_output":
                yield from self._output(item)
            case "CommandExecution" | "exec_command_end" | "FileChange" | "patch_apply_end":
                yield from self._report(item)

    def _call(self, item: dict[str, Any]) -> None:
        key, name = string(item.get("call_id")), string(item.get("name")) or "local_shell"
        given, source = decoded(item.get("arguments") or item.get("action")), string(item.get("input"))
        call = None
        if name.endswith(events.RECALL_TOOLS) or (name == "exec" and any(t in source for t in events.RECALL_TOOLS)):
            self._calls.put(key, Recalled(""))
        elif name == "apply_patch":
            call = _Call(key, patch=source or string(given.get("input") or given.get("patch")))
        elif name == "write_stdin" and isinstance(session := given.get("session_id"), int | str):
            call = self._running.take(str(session))
        elif name in _SHELLS:
            command, folder = _command(given.get("command") or given.get("cmd")), string(given.get("workdir"))
            is_patch = patches.BEGIN in command and "apply_patch" in command.partition(patches.BEGIN)[0]
            call = _Call(key, patch=command) if is_patch else _Call(key, command, folder)
        elif name == "exec" and len(commands := _SCRIPTED.findall(source)) == 1:
            call = _Call(key, string(decoded(f'{{"cmd":{commands[0]}}}').get("cmd")), scripted=True)
        if call:
            self._calls.put(key, call, call.size)

    def _output(self, item: dict[str, Any]) -> Iterator[Event]:
        call, given = self._calls.take(string(item.get("call_id"))), item.get("output")
        if isinstance(call, Recalled):
            yield Recalled("\n".join(texts(given)))
        elif call and not (call.scripted and self._reports_commands):
            output, code, session = _answer(given)
            if code is None and session:
                held = (call.output + output)[-_HELD_OUTPUT:]
                call = replace(call, output=held.partition("\n")[2] if len(held) == _HELD_OUTPUT else held)
                self._running.put(session, call, call.size)
            elif not self._is_first_to_end(call.id):
                return
            elif call.command:
                yield Ran(call.command, call.output + output, code, call.folder)
            elif code == 0 or (code is None and output.startswith("Success")):
                yield from patches.requested_changes(call.patch)

    def _report(self, item: dict[str, Any]) -> Iterator[Event]:
        key, command = string(item.get("call_id") or item.get("id")), _command(item.get("command"))
        self._reports_commands |= bool(command)
        if not (command or item.get("changes")) or not self._is_first_to_end(key) or item.get("status") == "declined":
            return
        if command:
            output = string(item.get("aggregated_output")) or string(item.get("stdout")) + string(item.get("stderr"))
            yield Ran(command, output, _code(item.get("exit_code")), string(item.get("cwd")).removeprefix("file://"))
        elif item.get("success") is not False and item.get("status") != "failed":
            yield from patches.reported_changes(item["changes"])

    def _is_first_to_end(self, call: str) -> bool:
        first = not (call and self._ended.take(call))
        self._ended.put(call, True)
        return first


def _command(given: object) -> str:
    if not isinstance(given, list):
        return string(given)
    words = [string(word) for word in given[:1000]]
    if len(words) >= 3 and words[-2].lower() in ("-c", "-lc", "-command", "/c"):
        return words[-1]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def _code(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 2**32 else None


def _answer(given: object) -> tuple[str, int | None, str]:
    """A command's output, its exit code, and the session in which it still runs."""
    parts = texts(given) or [string(mapping(given).get("content"))]
    if "output" in (fields := mapping(given) or decoded(parts[-1])):
        code, session = (
            mapping(fields.get("metadata")).get("exit_code", fields.get("exit_code")),
            fields.get("session_id"),
        )
        return string(fields["output"]), _code(code), str(session) if isinstance(session, int | str) else ""
    header, marked, output = "\n".join(parts).partition("\nOutput:\n")
    ended, running = _EXIT.search(header), _RUNNING.search(header)
    return output if marked else header, int(ended[1]) if ended else None, running[1] if running else ""
