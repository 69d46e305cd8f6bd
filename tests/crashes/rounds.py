"""Rounds of work, each ended by killing the owner, under one MCP client that stays connected."""

import asyncio
import os
import random
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress

import psutil
from mcp import Client, StdioServerParameters

from tests.crashes import checks
from tests.crashes.model import COMMON, Author, Vault, undoing
from tests.harness import PATIENCE
from tests.processes import COMMAND
from vault_memory.client.api import Client as PythonClient
from vault_memory.client.connection import Connection
from vault_memory.client.owner import reach_owner, stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places

CALLS = (
    "append",
    "move",
    "delete",
    "create",
    "move_folder",
    "restore",
    "overwrite",
    "erase",
    "revert",
    "batch",
    "undo",
)
AIMS = (*CALLS, "indexing", "whoosh", "start")
_AIMS_WITH_MODEL = ("chroma", "append", "chroma", "move", "chroma", "erase", "chroma", "indexing")
_UNKNOWN = "outcome unknown"


class Agent:
    def __init__(self, client):
        self._client = client

    async def call(self, tool, arguments):
        return (await self._client.call_tool(tool, arguments)).structured_content

    async def ask(self, tool, **arguments):
        answer = await self.call(tool, arguments)
        assert "error" not in answer, f"{tool} {arguments} failed: {answer}"
        return answer


def _changes(*watched):
    """A function that tells whether any of these files or folders has changed since."""

    def stamp(path):
        with suppress(OSError):
            return path.stat().st_mtime_ns

    before = list(map(stamp, watched))
    return lambda: list(map(stamp, watched)) != before


def _kill(process, is_due, delay):
    deadline = time.monotonic() + PATIENCE
    while not is_due() and time.monotonic() < deadline:
        time.sleep(0.0001)
    if delay:
        time.sleep(delay)
    process.kill()
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
            time.sleep(0.001)


class Trial:
    """The seed fixes the changes and the aim of each kill. Where exactly it lands is up to the machine."""

    def __init__(self, folder, seed, size):
        self.root, self.home, self._size = folder / "vault", folder / "home", size
        self.root.mkdir(exist_ok=True)
        self._places = Places.under(self.home)
        self._seat = Seat(self.root, self._places)
        self._random, self._timing = random.Random(seed), random.Random(seed)
        self._author = Author(self._random)
        self._vault = self._checked = Vault()
        self._meaning = False
        self._took = {}
        self.kills = defaultdict(Counter)
        """By aim, what each kill turned out to have met."""
        self.totals = Counter()

    def run(self, aims, with_model=0, progress=lambda aim, met: None):
        """A kill for each aim, then `with_model` more with the real model. Raises AssertionError at the first fault."""
        self._places.settings.write_text('[embedding]\nmodel = "none"\n')
        self._pull()
        try:
            asyncio.run(self._session(aims, with_model, progress))
        except ExceptionGroup as group:
            # The SDK's task groups wrap whatever is raised inside them.
            while isinstance(group, ExceptionGroup):
                group = group.exceptions[0]
            raise group from None
        finally:
            stop_owner(self._seat)
        if with_model:
            checks.check_chroma(self.home, len(self._vault.notes))

    async def _session(self, aims, with_model, progress):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("VAULT_MEMORY_")}
        start = StdioServerParameters(
            command=COMMAND[0],
            args=[*COMMAND[1:], "mcp", "--vault", str(self.root), "--tools", "all"],
            env=environment | {"VAULT_MEMORY_HOME": str(self.home)},
        )
        async with Client(start) as client:
            self._agent = Agent(client)
            await self._check()
            for aim in aims:
                progress(aim, await self._round(aim))
            if with_model:
                self._places.settings.write_text("")
                self._meaning = True
                await self._check()
            for number in range(with_model):
                aim = _AIMS_WITH_MODEL[number % len(_AIMS_WITH_MODEL)]
                progress(aim, await self._round(aim))
            self._checked = Vault()
            await self._check()
            self.totals["versions read back at the end"] = sum(map(len, self._vault.histories.values()))

    async def _round(self, aim):
        for name in self._random.choices((*CALLS, "create", "create", "append"), k=4):
            await self._do(name)
        if aim in CALLS:
            met = await self._kill_in_call(aim)
        elif aim == "start":
            met = await self._kill_in_start()
        else:
            met = await self._kill_in_indexing(aim)
        await self._check()
        self.kills[aim][met] += 1
        return met

    async def _do(self, name):
        call = await self._next(name)
        began = time.monotonic()
        answer = await self._agent.ask(call.tool, **call.arguments)
        self._took[name] = time.monotonic() - began
        self._acknowledged(call, answer)

    async def _next(self, name):
        if name != "undo":
            return getattr(self._author, name)(self._vault)
        before, batch = self._vault, self._author.batch(self._vault)
        self._acknowledged(batch, answer := await self._agent.ask(batch.tool, **batch.arguments))
        return undoing(batch, answer["changeId"], before)

    def _acknowledged(self, call, answer):
        assert "error" not in answer, f"{call.tool} {call.arguments} failed: {answer}"
        self._vault = call.after
        self.totals["acknowledged changes"] += 1
        if "version" in answer and "erasedFrom" not in answer:
            assert answer["version"] == len(self._vault.notes[answer["path"][1:]]), f"A wrong version: {answer}"

    def _owner(self):
        return psutil.Process(self._seat.address().pid)

    async def _kill_in_call(self, name):
        """At some point of the time that such a call takes, or else just as it first touches the disk."""
        for earlier in ("delete", "delete", "delete", name) if name == "restore" else (name,):
            await self._do(earlier)
        call, answered = await self._next(name), threading.Event()
        touched, at_random = _changes(self.root / call.folder), self._timing.random() < 0.3
        delay = self._timing.uniform(0, self._took[name]) if at_random else self._timing.choice((0, 0, 0.0003, 0.001))
        if name in ("batch", "undo") and not at_random:
            # Their files are all staged first, so the kill waits for the first step to be on the disk.
            touched = _changes(*(self.root / path for path in call.after.files.keys() ^ self._vault.files.keys()))
        killing = asyncio.get_running_loop().run_in_executor(
            None, _kill, self._owner(), lambda: at_random or touched() or answered.is_set(), delay
        )
        answer = await self._agent.call(call.tool, call.arguments)
        answered.set()
        while _UNKNOWN not in answer.get("error", {}).get("message", ""):
            self._acknowledged(call, answer)
            if killing.done():
                await killing
                return "between calls"
            # A kill that comes late still meets work.
            again = "batch" if name == "undo" else name
            call = getattr(self._author, again if len(self._vault.notes) > self._size // 2 else "create")(self._vault)
            answer = await self._agent.call(call.tool, call.arguments)
        await killing
        self._check_whole(call)
        is_halfway = checks.files_of(self.root) not in (self._vault.files, call.after.files)
        await checks.settle(self._agent, ["keyword"])
        if checks.files_of(self.root) == self._vault.files:
            return "cut short, not applied"
        self._vault = call.after
        return "cut short halfway, finished" if is_halfway else "cut short, applied"

    def _check_whole(self, call):
        """Before any owner has tidied up, each file is one of the texts that it may have."""
        allowed = {*self._vault.files.values(), *call.between.files.values(), *call.after.files.values()}
        torn = {path: data for path, data in checks.files_of(self.root).items() if data not in allowed}
        assert not torn, f"Torn notes: {torn}"
        self.totals["kills that left a temporary file"] += any(self.root.rglob("*.tmp"))

    def _pull(self):
        before, (self._vault, renames) = self._vault, self._author.pull(self._vault, self._size * 3 // 4, self._size)
        for old, new in renames.items():
            (self.root / new).parent.mkdir(exist_ok=True)
            (self.root / f"{old}.md").rename(self.root / f"{new}.md")
        for path in self._vault.removed.keys() - before.removed.keys():
            (self.root / f"{path}.md").unlink()
        for path, texts in self._vault.notes.items():
            if texts != before.notes.get(path) and path not in renames.values():
                (self.root / path).parent.mkdir(exist_ok=True)
                (staged := self.root / ".pulled").write_bytes(texts[-1].encode())
                staged.replace(self.root / f"{path}.md")
                self.totals["outside edits"] += 1

    async def _kill_in_indexing(self, aim):
        """Just as a store takes in a bulk of outside edits. A search is under way, and must be answered."""
        pattern = {"indexing": "history.sqlite-wal", "whoosh": "keyword/*", "chroma": "chroma.sqlite3*"}[aim]
        if aim == "chroma":
            await checks.settle(self._agent, ["keyword", "vectors"])
        written = _changes(*self.home.rglob(pattern))
        delay = self._timing.uniform(0, {"indexing": 0.03, "whoosh": 0.02, "chroma": 0.004}[aim])
        killing = asyncio.get_running_loop().run_in_executor(None, _kill, self._owner(), written, delay)
        self._pull()
        await self._agent.ask("memory_search", query=COMMON, mode="keyword")
        await killing
        return self._traces(aim)

    def _traces(self, aim):
        if aim == "whoosh":
            return "in a commit" if any(self.home.rglob("MAIN.tmp")) else "just outside a commit"
        if aim == "chroma":
            return "in a write" if any(self.home.rglob("vectors/*/writing")) else "just outside a write"
        return "within 30 ms of history's first write"

    async def _kill_in_start(self):
        """The owner that a waiting call has started, with outside edits to catch up on."""
        await asyncio.to_thread(stop_owner, self._seat)
        self._pull()
        asking = asyncio.create_task(self._agent.ask("memory_status"))
        while not self._seat.address() and not asking.done():
            await asyncio.sleep(0.001)
        owner = self._owner()
        await asyncio.wait([asking], timeout=self._timing.uniform(0, 1.5))
        met = "after its first answer" if asking.done() else "before its first answer"
        await asyncio.to_thread(_kill, owner, lambda: True, 0)
        await asking
        return met

    async def _check(self):
        status = await checks.settle(self._agent, ["keyword", "vectors"] if self._meaning else ["keyword"])
        assert not status["problems"], status["problems"]
        checks.require_same("Files", checks.files_of(self.root), self._vault.files)
        left = [*self.root.rglob("*.tmp"), *self.home.rglob(".*.tmp")]
        assert not left, f"Temporary files stayed: {left}"
        await checks.check(self._agent, self._vault, self._checked, meaning=self._meaning)
        # MCP has no doctor.
        with PythonClient(Connection(lambda: reach_owner(self._seat), "doctor")) as client:
            checks.check_findings(client.doctor()["findings"], self._vault)
        self._checked = self._vault
