"""Someone who follows a page of the manual in a shell."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.harness import PATIENCE
from tests.processes import PROJECT


def steps_of(page):
    """Each `sh` block, with the `text` block right after it, which shows its output."""
    tokens = [*MarkdownIt().parse((PROJECT / "docs" / page).read_text("utf-8")), None]
    return [
        (block.content, after.content if after and after.info == "text" else "")
        for block, after in pairwise(tokens)
        if block.info == "sh"
    ]


def shows(shown, output):
    """An ellipsis stands for any text, and the output may go on after what is shown."""
    return re.match(".*?".join(re.escape(part.strip("\n")) for part in shown.split("…")), output, re.DOTALL)


class Reader(ExitStack):
    """The folder and exported variables last from block to block. `own` has what is typed for a page's examples."""

    def __init__(self, page, home):
        super().__init__()
        self.steps, self.home, self.own = steps_of(page), home, {}
        self.new_terminal()

    def new_terminal(self):
        programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = os.environ | {"HOME": str(self.home), "PWD": str(self.home), "PATH": programs, "BROWSER": "true"}

    def _next(self, word):
        commands, shown = self.steps.pop(0)
        assert word in commands
        for words, own in self.own.items():
            commands, shown = commands.replace(words, str(own)), shown.replace(words, str(own))
        return commands, shown

    def skip(self, word):
        self._next(word)

    def run(self, word):
        """Runs the next block, which has that word, and gives its output."""
        commands, shown = self._next(word)
        done = self.shell(f"{commands}env -0 >~/.variables")
        assert done.returncode == 0, done.stderr
        assert shows(shown, done.stdout), done.stdout
        self.env = dict(pair.split("=", 1) for pair in (self.home / ".variables").read_text().split("\0")[:-1])
        return done.stdout

    def shell(self, commands):
        options = {"env": self.env, "cwd": self.env["PWD"], "stdin": subprocess.DEVNULL, "timeout": 2 * PATIENCE}
        return subprocess.run(["bash", "-ec", commands], capture_output=True, text=True, check=False, **options)

    def serve(self):
        """Leaves the next block running, and gives what it printed until it was ready."""
        command, shown = self._next("vault-memory serve")
        options = {"env": self.env, "cwd": self.env["PWD"], "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        server = self.enter_context(subprocess.Popen(["bash", "-c", f"exec {command}"], text=True, **options))
        self.callback(server.terminate)
        output = ""
        while "Ready" not in output:
            line = server.stdout.readline()
            assert line, output
            output += line
        assert shows(shown, output), output
        return output

    def agent(self, *calls):
        """Makes these calls as Claude Code would, through the entry in its settings. Gives the last result."""
        entry = json.loads((self.home / ".claude.json").read_bytes())["mcpServers"]["vault-memory"]
        env = {name: value for name, value in self.env.items() if not name.endswith(("_URL", "_TOKEN", "_CACERT"))}
        server = StdioServerParameters(
            command=entry["command"], args=entry["args"], env=env | entry.get("env", {}), cwd=self.env["PWD"]
        )

        async def work():
            async with Client(server, client_info=Implementation(name="claude-code", version="1")) as client:
                return [await client.call_tool(tool, arguments) for tool, arguments in calls]

        results = asyncio.run(work())
        assert [result.content for result in results if result.is_error] == []
        return results[-1].structured_content

    def hook(self, event, **fields):
        """Runs the hook that Claude Code's settings name for the event."""
        [hook] = json.loads((self.home / ".claude/settings.json").read_bytes())["hooks"][event][0]["hooks"]
        sent = json.dumps({"hook_event_name": event, "session_id": "one", "cwd": self.env["PWD"], **fields})
        return subprocess.check_output([hook["command"], *hook["args"]], input=sent, env=self.env, text=True)
