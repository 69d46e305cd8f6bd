"""The lines of a Claude Code transcript."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from vault_memory.memory.episodes.transcripts import events
from vault_memory.memory.episodes.transcripts.events import Changed, Event, Ran, Read, Recalled
from vault_memory.memory.episodes.transcripts.lines import mapping, mappings, string, texts
from vault_memory.memory.episodes.transcripts.pending import Pending
from vault_memory.memory.episodes.transcripts.prompts import tagged, typed

CLIENT = "claude-code"
_EXIT = re.compile(r"(?:Error: )?Exit code:? (\d{1,9})[^\S\n]*\n?")
_NEVER_RAN = re.compile(
    r"<tool_use_error>|The user doesn't want|\[Request interrupted|Permission (?:to use|for this)|PreToolUse:"
)
_BACKGROUND = re.compile(r"Command [^\n]{0,80}background[^\n]{0,20}ID: ([\w-]{1,64})")
_POLLS = ("BashOutput", "TaskOutput")


class ClaudeReader:
    def __init__(self) -> None:
        self._calls: Pending[Event | str] = Pending()
        """What each call will have done if it succeeds; for a poll, the name of its background command."""
        self._background: Pending[Ran] = Pending()
        self._setting: events.Setting | None = None
        self._slash_command = ""

    def events(self, line: dict[str, Any]) -> Iterator[Event]:
        match line.get("type"):
            case "user" | "assistant":
                yield from self._message(line)
            case "custom-title":
                yield events.Titled(string(line.get("customTitle")), by_person=True)
            case "ai-title":
                yield events.Titled(string(line.get("aiTitle")), by_person=False)
            case "pr-link":
                yield events.Proposed(string(line.get("prUrl")))

    def _message(self, line: dict[str, Any]) -> Iterator[Event]:
        content = mapping(line.get("message")).get("content")
        # A subagent's deeds are the session's, but its words and its place are not.
        if not line.get("isSidechain"):
            setting = events.Setting(CLIENT, *(string(line.get(name)) for name in ("sessionId", "cwd", "gitBranch")))
            if setting != self._setting:
                self._setting = setting
                yield setting
            yield from self._prompt(line, content) if line["type"] == "user" else self._reply(line, content)
        for block in mappings(content):
            if block.get("type") == "tool_use":
                self._call(block)
            elif block.get("type") == "tool_result":
                yield from self._result(line, block)

    def _prompt(self, line: dict[str, Any], content: object) -> Iterator[Event]:
        if line.get("isMeta") or line.get("isCompactSummary"):
            return
        parts = texts(content)
        whole = "\n".join(parts)
        if text := "\n\n".join(filter(None, map(typed, parts))):
            self._slash_command = ""
            yield events.Prompted(text)
        elif name := tagged(whole, "command-name"):
            self._slash_command = f"{name} {tagged(whole, 'command-args')}".strip()
        elif "<local-command-" in whole:
            self._slash_command = ""

    def _reply(self, line: dict[str, Any], content: object) -> Iterator[Event]:
        if line.get("isApiErrorMessage") or mapping(line.get("message")).get("model") == "<synthetic>":
            return
        # A slash command was a task only if the model answers it.
        if self._slash_command:
            yield events.Prompted(self._slash_command)
            self._slash_command = ""
        if text := "\n\n".join(filter(None, texts(content))).strip():
            yield events.Replied(text)

    def _call(self, block: dict[str, Any]) -> None:
        key, name, given = string(block.get("id")), string(block.get("name")), mapping(block.get("input"))
        path = string(given.get("file_path") or given.get("notebook_path"))
        if name in ("Bash", "PowerShell"):
            command = string(given.get("command"))
            self._calls.put(key, Ran(command, "", None), len(command))
        elif name in _POLLS:
            self._calls.put(key, string(given.get("task_id") or given.get("bash_id"))[:64])
        elif name.endswith(events.RECALL_TOOLS):
            self._calls.put(key, Recalled(""))
        elif name in ("Read", "NotebookRead"):
            self._calls.put(key, Read(path), len(path))
        elif name in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
            edits = tuple(map(_edit, mappings(given.get("edits"))[:100] or [given]))
            self._calls.put(key, Changed(path, edits), len(path) + sum(len(old) + len(new) for old, new in edits))

    def _result(self, line: dict[str, Any], block: dict[str, Any]) -> Iterator[Event]:
        call, output = self._calls.take(string(block.get("tool_use_id"))), "\n".join(texts(block.get("content")))
        failed, details = bool(block.get("is_error")), mapping(line.get("toolUseResult"))
        if isinstance(call, Ran):
            if not (failed and _was_refused(line, output)):
                yield self._ran(call, output, failed=failed, interrupted=bool(details.get("interrupted")))
        elif call is None or failed:
            return
        elif isinstance(call, str):
            code = tagged(output, "exit_code")
            if re.fullmatch(r"\d{1,9}", code) and (started := self._background.take(call)):
                shown = "\n".join(filter(None, (tagged(output, name) for name in ("output", "stdout", "stderr"))))
                yield replace(started, output=shown, code=int(code))
        elif isinstance(call, Recalled):
            yield Recalled(output)
        elif isinstance(call, Changed) and details.get("type") == "update" and "originalFile" in details:
            yield Changed(call.path, ((string(details["originalFile"]), call.edits[0][1]),))
        else:
            yield call

    def _ran(self, call: Ran, output: str, *, failed: bool, interrupted: bool) -> Ran:
        if failed:
            found = _EXIT.match(output)
            return replace(call, output=output[found.end() :] if found else output, code=int(found[1]) if found else 1)
        if found := _BACKGROUND.match(output):
            self._background.put(found[1], call, len(call.command))
        return replace(call, output=output, code=None if found or interrupted else 0)


def _edit(given: dict[str, Any]) -> tuple[str, str]:
    after = given.get("new_string") or given.get("content") or given.get("new_source")
    return string(given.get("old_string")), string(after)


def _was_refused(line: dict[str, Any], output: str) -> bool:
    rejected = mapping(line.get("permissionDecision")).get("decision") == "reject" or "toolDenialKind" in line
    return rejected or _NEVER_RAN.match(output) is not None
