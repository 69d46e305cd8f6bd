"""The facts of a task, gathered from its events in bounded memory."""

import posixpath
import re
from collections import deque
from dataclasses import replace

from vault_memory.memory.episodes.episode import Command, Commit
from vault_memory.memory.episodes.evidence import Evidence, run_in
from vault_memory.memory.episodes.excerpts import plain, roughly
from vault_memory.memory.episodes.shell import Step, steps_of
from vault_memory.memory.episodes.transcripts import events
from vault_memory.memory.episodes.troubles import Troubles

_MOST_PROMPTS, _MOST_COMMANDS, _MOST_FILES, _MOST_COMMITS, _MOST_RECALLED = 20, 200, 2000, 50, 100
_MOST_EDITS, _MOST_EDITED = 2000, 2**20
_PATH_CHARACTERS = 1000
_OUTPUT_EDGE = 2**15
_OURS = ("vault-memory", "vault_memory")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_BARE_COMMAND = re.compile(r"/[\w:-]+")
_COMMITTED = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] (.*)", re.MULTILINE)
_PULL_REQUEST = re.compile(r"https://[\w.:-]{1,200}/[\w./-]{1,300}/(?:pull|merge_requests)/\d{1,9}\b")
_PROSE = re.compile(r"(?i)\.(?:md|mdx|rst|adoc|log)$|(?:^|/)(?:license|changelog|readme|notes|\.gitignore)(?:\.txt)?$")
_RECORD = re.compile(
    r"""\bmem:[a-z-]{1,40}-[0-9A-Z]{26}|\bepisode:[0-9a-f]{20}|(?<=path)"?[:=] ?"(/[^"\\\n]{1,1000})"""
)


def is_code(path: str) -> bool:
    """Whether a change to this file could change a test's result."""
    return not _PROSE.search(path)


class Tally:
    """What one task has done so far. Paths are absolute and have `/`, and no text is redacted yet."""

    def __init__(self) -> None:
        self.setting = events.Setting("")
        self.first_folder = ""
        self.started: float | None = None
        self.ended: float | None = None
        self.title = events.Titled("", by_person=False)
        self.prompts: list[str] = []
        self.reply = ""
        self.read: dict[str, None] = {}
        self.changed: dict[str, None] = {}
        self.untested: dict[str, None] = {}
        """The files that changed after the last test run."""
        self.edits: list[tuple[str, str, str]] = []
        self.edits_are_whole = True
        self.commands: dict[str, Command] = {}
        self.commits: deque[Commit] = deque(maxlen=_MOST_COMMITS)
        self.pull_request = ""
        self.recalled: dict[str, None] = {}
        """The ids and paths that our own recall gave."""
        self.evidence = Evidence()
        self.troubles = Troubles()
        self.worked: float | None = None
        """When the agent last did more than look and talk."""
        self.has_mended = False
        """A command that is no test ran while the tests were red, and so may be what turned them green."""
        self._edited = 0
        self._stashed = False
        """Whether the work is stashed, so that a test run shows how things were before."""

    @property
    def task(self) -> list[str]:
        """The prompts from the first real one on. A slash command without arguments says too little to be that."""
        first = next((n for n, prompt in enumerate(self.prompts) if not _BARE_COMMAND.fullmatch(prompt)), 0)
        return self.prompts[first:]

    @property
    def has_task(self) -> bool:
        return not all(map(_BARE_COMMAND.fullmatch, self.prompts))

    @property
    def is_finished(self) -> bool:
        return self.evidence.outcome(changed_since=any(map(is_code, self.untested)))[0] == "success"

    def following(self) -> "Tally":
        """Returns an empty tally for the session's next task, which starts from a commit that is not known."""
        tally = Tally()
        tally.setting, tally.first_folder = replace(self.setting, commit=""), self.first_folder
        return tally

    def add(self, at: float | None, event: events.Event) -> None:
        if at is not None and not isinstance(event, events.Setting | events.Titled | events.Proposed):
            self.started = at if self.started is None else min(at, self.started)
            self.ended = at if self.ended is None else max(at, self.ended)
        match event:
            case events.Ran():
                self._ran(event)
            case events.Setting():
                self._settle(event)
            case events.Titled() if event.text and event.by_person >= self.title.by_person:
                self.title = event
            case events.Prompted() if len(self.prompts) < _MOST_PROMPTS:
                self.prompts.append(roughly(event.text))
            case events.Replied():
                self.reply = event.text
            case events.Read():
                _note(self.read, self._absolute(event.path), _MOST_FILES)
            case events.Changed():
                self._change(self._absolute(event.path), event.edits)
            case events.Proposed() if _PULL_REQUEST.fullmatch(event.url):
                self.pull_request = event.url
            case events.Recalled():
                self._recall(event.answer)

    def _settle(self, new: events.Setting) -> None:
        old, folder = self.setting, _slashed(new.folder)
        self.first_folder = self.first_folder or folder
        # The last session is the file's own: a fork starts with a copy of its parent's lines.
        self.setting = events.Setting(
            old.client or new.client,
            new.session or old.session,
            folder or old.folder,
            new.branch or old.branch,
            old.commit or new.commit,
        )

    def _absolute(self, path: str, folder: str = "") -> str:
        if not (path := _slashed(path)) or _ABSOLUTE.match(path):
            return path
        return _slashed(posixpath.join(folder or self.setting.folder, path))

    def _change(self, path: str, edits: tuple[tuple[str, str], ...] = ()) -> None:
        if not path:
            return
        self.worked, self._stashed = self.ended, False
        _note(self.changed, path, _MOST_FILES)
        _note(self.untested, path, _MOST_FILES)
        self.troubles.changed(path)
        for before, after in edits:
            if self._edited + len(before) + len(after) > _MOST_EDITED or len(self.edits) >= _MOST_EDITS:
                self.edits_are_whole = False
            else:
                self._edited += len(before) + len(after)
                self.edits.append((path, before, after))

    def _ran(self, ran: events.Ran) -> None:
        if not (steps := steps_of(ran.command)):
            return
        output, folder = plain(_ends(ran.output)), self._absolute(ran.folder)
        worked_in, is_baseline = folder, False
        for step in steps if not ran.code or len(steps) > 1 else ():
            folder = self._touch(step, folder)
            if not step.only_shows:
                worked_in, is_baseline = folder, self._stashed
        if len(steps) == 1:
            is_baseline = self._stashed
        command = _without_our_own(ran.command, steps)
        if not is_baseline:
            if run := run_in(steps, output, ran.code):
                self.evidence.add(replace(run, folder=worked_in or self.setting.folder))
                self.untested.clear()
            elif self.evidence.last and not self.evidence.last.green and any(map(_is_worth_listing, steps)):
                self.has_mended = True
            self.troubles.ran(command, steps, output, ran.code, run)
        if any(_is_worth_listing(step) for step in steps):
            self.worked = self.ended
            self._list(roughly(command), ran.code)
        for step in steps:
            self._learn(step, output)

    def _touch(self, step: Step, folder: str) -> str:
        """Returns the folder that the next step runs in."""
        if step.program == "git" and step.operands[:1] == ["stash"] and not {"list", "show", "drop"} & {*step.operands}:
            self._stashed = not {"pop", "apply"} & {*step.operands}
        for path in step.files_read:
            _note(self.read, self._absolute(path, folder), _MOST_FILES)
        for path in step.files_changed:
            self._change(self._absolute(path, folder))
        return self._absolute(step.operands[0], folder) if step.program == "cd" and step.operands else folder

    def _list(self, command: str, code: int | None) -> None:
        if known := self.commands.get(command):
            self.commands[command] = replace(known, runs=known.runs + 1, code=code)
            return
        if len(self.commands) >= _MOST_COMMANDS:
            del self.commands[list(self.commands)[_MOST_COMMANDS // 2]]
        self.commands[command] = Command(command, 1, code)

    def _learn(self, step: Step, output: str) -> None:
        words = step.operands[:4]
        if step.program == "git" and {"commit", "cherry-pick", "revert"}.intersection(words):
            made = [Commit(name, roughly(subject)) for name, subject in _COMMITTED.findall(output)[-_MOST_COMMITS:]]
            if "--amend" in step.arguments and made and self.commits and made[-1] not in self.commits:
                self.commits.pop()
            self.commits.extend([commit for commit in made if commit not in self.commits])
        elif step.program in ("gh", "glab") and "create" in words and (urls := _PULL_REQUEST.findall(output)):
            self.pull_request = urls[-1]
        elif step.program in _OURS and {"recall", "context"}.intersection(words[:2]):
            self._recall(output)

    def _recall(self, answer: str) -> None:
        for found in _RECORD.finditer(answer.replace('\\"', '"')):
            _note(self.recalled, found[1] or found[0], _MOST_RECALLED)


def _note(names: dict[str, None], name: str, most: int) -> None:
    if name and len(names) < most:
        names[name] = None


def _slashed(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")) if 0 < len(path) <= _PATH_CHARACTERS else ""


def _ends(output: str) -> str:
    """Returns the whole lines at each end of a long output."""
    if len(output) <= 2 * _OUTPUT_EDGE:
        return output
    return output[:_OUTPUT_EDGE].rpartition("\n")[0] + "\n" + output[-_OUTPUT_EDGE:].partition("\n")[2]


def _without_our_own(command: str, steps: tuple[Step, ...]) -> str:
    """Drops the arguments of vault-memory's own commands, since what was put in the vault may be private."""
    if not any(step.program in _OURS for step in steps):
        return command
    words = ((s.program, *(s.operands[:1] if s.program in _OURS else s.arguments), s.then) for s in steps)
    return " ".join(word for step in words for word in step).strip()


def _is_worth_listing(step: Step) -> bool:
    """Whether a step belongs among the episode's commands. Looking around does not, since the files read tell of it."""
    if step.program == "git":
        return not {"status", "diff", "log", "show", "grep", "blame"}.intersection(step.operands[:2])
    return not step.only_shows or step.program in ("gh", "glab", "curl", "wget") or bool(step.files_changed)
