"""The errors of a session, and whether each was resolved: the command that failed was run again and succeeded."""

import re
from dataclasses import dataclass, field

from vault_memory.memory.episodes.episode import Trouble
from vault_memory.memory.episodes.evidence import Run
from vault_memory.memory.episodes.excerpts import roughly
from vault_memory.memory.episodes.shell import Step

_MOST, _MOST_FILES = 200, 8
_ASK = frozenset(("grep", "egrep", "rg", "ag", "diff", "cmp", "test", "[", "[[", "which", "type", "pgrep", "ls"))
"""The programs whose failure is an answer, and no error."""
_BYSTANDERS = frozenset(("cd", "echo", "printf", "export", "set", "source", ".", "sleep", "true"))
_TELLING = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^E {2,}(\w[\w.]*(?:Error|Exception)\b.*|assert .*)",
        r"^[ \t]*+((?:Uncaught )?(?:[\w.]{0,100}(?:Error|Exception))(?: \[\w+\])?: .*)",
        r"^(.{0,200}\b(?:error|ERROR|fatal)(?:\[\w+\]| TS\d+)?: .*|.{0,200}panic(?::|ked at) .*(?:\n.+)?)",
        r"^[ \t]*+((?:FAILED |--- FAIL: |● |not ok |FAIL\b).*)",
        r"(?i)^(.{0,200}(?:not found|no such|denied|refused|cannot|can't|unable to|failed|timed out|error).*)",
    )
]
_NUMBERS = re.compile(r"0x[0-9a-f]+|\d+")


@dataclass
class _Met:
    message: str
    command: str
    action: tuple[str, ...]
    run: Run | None
    resolved: bool = False
    changed: dict[str, None] = field(default_factory=dict)


class Troubles:
    def __init__(self) -> None:
        self._met: dict[tuple[str, ...], _Met] = {}

    def ran(self, command: str, steps: tuple[Step, ...], output: str, code: int | None, run: Run | None) -> None:
        actions = _actions(steps)
        if (run and not run.green) or (code and actions and not (code <= 2 and steps[-1].program in _ASK)):
            self._add(
                _message(output, code), command, actions[-1] if actions else (), None if run and run.green else run
            )
        # Behind a pipe the exit code is another program's, so there only silence about errors will do.
        succeeded = code == 0 and not any(step.then.startswith("|") for step in steps)
        succeeded = succeeded or (code == 0 and not any(pattern.search(output) for pattern in _TELLING[:3]))
        for met in self._met.values():
            if not met.resolved and met.run:
                met.resolved = bool(run and run.green and run.covers(met.run))
            elif not met.resolved:
                met.resolved = succeeded and (run is None or run.green) and met.action in actions

    def changed(self, path: str) -> None:
        for met in self._met.values():
            if not met.resolved and len(met.changed) < _MOST_FILES:
                met.changed[path] = None

    def all(self) -> list[Trouble]:
        return [Trouble(m.message, m.command, m.resolved, tuple(m.changed) * m.resolved) for m in self._met.values()]

    def _add(self, message: str, command: str, action: tuple[str, ...], run: Run | None) -> None:
        key = (_NUMBERS.sub("0", message[:300]), *action[:1])
        if known := self._met.get(key):
            known.resolved, known.run, known.action = False, run, action
            return
        if len(self._met) >= _MOST:
            del self._met[list(self._met)[_MOST // 2]]
        self._met[key] = _Met(message, roughly(command), action, run)


def _actions(steps: tuple[Step, ...]) -> list[tuple[str, ...]]:
    """What each step does, apart from its options: `npm run build`."""
    piped = [False, *(step.then.startswith("|") and step.then != "||" for step in steps)]
    acting = (step for step, fed in zip(steps, piped, strict=False) if not fed and step.program not in _BYSTANDERS)
    return [(step.program, *step.operands[: 1 + (step.operands[:1] == ["run"])]) for step in acting]


def _message(output: str, code: int | None) -> str:
    """The line that best says what went wrong."""
    for number, pattern in enumerate(_TELLING):
        if found := pattern.findall(output):
            # A traceback ends with its cause, while a compiler starts with it.
            return roughly(found[-1 if number == 1 else 0].strip())
    return roughly(output.strip().rpartition("\n")[2].strip()) or f"Exit code {code}"
