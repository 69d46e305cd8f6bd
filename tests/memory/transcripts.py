"""Writing transcripts as Claude Code and Codex do."""

import json
from itertools import count

from vault_memory.model.times import iso, parse_time

START = parse_time("2025-03-04T09:00:00Z")
RED = "E   KeyError: 'cone'\nFAILED tests/test_kiln.py::test_ramp - KeyError\n==== 1 failed, 4 passed in 0.12s ===="
GREEN = "==== 5 passed in 0.10s ===="


class Transcript:
    """Each line is a second after the last."""

    def __init__(self, folder="/home/ola/kiln", session="session-1", start=START):
        self.folder, self.session, self.lines = str(folder), session, []
        self._times, self._ids = count(start), count(1)

    def raw(self, line):
        self.lines.append(line if isinstance(line, bytes) else json.dumps(line).encode())
        return self

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(line + b"\n" for line in self.lines))
        return path

    def mend(self, path="kiln/ramp.py"):
        """Tests fail, a file is changed, and they pass."""
        return self.run("pytest", RED, 1).edit(path, "cone = 5", "cone = 6").run("pytest", GREEN)


class Claude(Transcript):
    def line(self, role, content, **more):
        where = {"sessionId": self.session, "cwd": self.folder, "gitBranch": "main", "isSidechain": False}
        message = {"role": role, "content": content}
        return self.raw({"type": role, "timestamp": iso(next(self._times)), **where, "message": message, **more})

    def ask(self, text, **more):
        return self.line("user", text, **more)

    def say(self, text):
        return self.line("assistant", [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": text}])

    def tool(self, name, given, output="", *, failed=False, **more):
        call = f"toolu_{next(self._ids)}"
        self.line("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}], **more)
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.line("user", [result], **more)

    def run(self, command, output="", code=0, **more):
        output = f"Exit code {code}\n{output}" if code else output
        return self.tool("Bash", {"command": command}, output, failed=bool(code), **more)

    def read(self, path):
        return self.tool("Read", {"file_path": f"{self.folder}/{path}"}, "1\tcone = 5")

    def edit(self, path, old="a", new="b", **more):
        return self.tool("Edit", {"file_path": f"{self.folder}/{path}", "old_string": old, "new_string": new}, **more)


class Codex(Transcript):
    def __init__(self, *arguments, meta=(), **options):
        super().__init__(*arguments, **options)
        self.line("session_meta", {"id": self.session, "cwd": self.folder, "git": {"branch": "main"}, **dict(meta)})

    def line(self, kind, payload):
        return self.raw({"timestamp": iso(next(self._times)), "type": kind, "payload": payload})

    def message(self, role, text):
        content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
        return self.line("response_item", {"type": "message", "role": role, "content": content})

    def ask(self, text):
        return self.message("user", text).line("event_msg", {"type": "user_message", "message": text})

    def say(self, text):
        return self.line("event_msg", {"type": "agent_message", "message": text}).message("assistant", text)

    def call(self, name, given):
        self.last_call = f"call_{next(self._ids)}"
        if isinstance(given, str):
            item = {"type": "custom_tool_call", "input": given}
        else:
            item = {"type": "function_call", "arguments": json.dumps(given)}
        return self.line("response_item", {**item, "name": name, "call_id": self.last_call})

    def answer(self, output):
        return self.line("response_item", {"type": "function_call_output", "call_id": self.last_call, "output": output})

    def report(self, kind, **fields):
        item = {"type": kind, "id": getattr(self, "last_call", "exec-1"), **fields}
        return self.line("event_msg", {"type": "item_completed", "item": item})

    def run(self, command, output="", code=0):
        header = f"Chunk ID: 1a\nWall time: 0.2 seconds\nProcess exited with code {code}\nOutput:\n"
        return self.call("exec_command", {"cmd": command}).answer(header + output)

    def read(self, path):
        return self.run(f"sed -n '1,200p' {path}", "cone = 5")

    def edit(self, path, old="a", new="b"):
        lines = "".join(f"{sign}{line}\n" for sign, text in (("-", old), ("+", new)) for line in text.splitlines())
        self.call("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n{lines}*** End Patch\n")
        return self.answer(json.dumps({"output": "Success.", "metadata": {"exit_code": 0}}))
