"""What a line of shell runs, as far as can be told without running it."""

import re
from functools import lru_cache
from typing import NamedTuple

_MOST_CHARACTERS = 20_000
_HEREDOC = re.compile(r"""(?<!<)<<-?[ ]?\\?['"]?([A-Za-z_]\w{0,40})['"]?""")
_TOKEN = re.compile(
    r"""(?P<operator>&&|\|\||\|&?|[;\n()]|&(?!>))|(?P<redirect>[\d&]?[<>]{1,3}(?:&[\d-])?)|\#[^\n]*
    |(?P<word>(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s;&|<>()'"\\])++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTES = re.compile(r"""['"]""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*|py|coverage")
_SHELLS = ("bash", "sh", "zsh")
_PREFIXES = frozenset("sudo env time timeout nice nohup command exec npx bunx uvx xvfb-run do then else if ! {".split())  # noqa: SIM905
_LAUNCHERS = {
    *((tool, "run") for tool in ("uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "conda", "coverage")),
    *((tool, "exec") for tool in ("bundle", "pnpm", "npm", "yarn")),
}
_OPTIONS_WITH_VALUES = ("--with", "--extra", "--group", "--python", "--project", "--directory", "--package", "-n", "-u")
_READERS = ("cat", "head", "tail", "nl", "less", "bat", "sed")
_WRITERS, _EDITORS = ("cat", "echo", "printf"), ("sed", "perl")
_IN_PLACE = re.compile(r"-[0plnE]*i|--in-place")
_ONLY_SHOW = frozenset(
    """cat head tail nl less bat sed awk grep egrep rg ag find fd ls tree wc sort uniq cut tr diff cmp echo printf cd
    pwd jq git gh glab curl wget which type test [ [[ stat file true false sleep tee export set pgrep ps xargs
    vault-memory done fi for }""".split()  # noqa: SIM905
)
_FILE = re.compile(r"(?!/dev/)[\w@+./\\:~ -]+\.[A-Za-z]\w{0,9}|[\w./-]*(?:Makefile|Dockerfile|justfile)")


class Step(NamedTuple):
    """A simple command, without what only launches it: `uv run python -m pytest -x` is `pytest -x`."""

    program: str
    arguments: tuple[str, ...]
    then: str
    """The operator that follows it; empty for the last."""
    written: tuple[str, ...] = ()
    """The files that its output goes to."""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def only_shows(self) -> bool:
        """Whether the step only prints what was made elsewhere, and so is no evidence about the project."""
        return self.program in _ONLY_SHOW

    @property
    def files_read(self) -> list[str]:
        reads = self.program in _READERS and not self._edits_in_place
        return list(filter(_FILE.fullmatch, self._names)) if reads else []

    @property
    def files_changed(self) -> list[str]:
        edited = self._names if self._edits_in_place else []
        return list(filter(_FILE.fullmatch, [*edited, *(self.written if self.program in _WRITERS else ())]))

    @property
    def _edits_in_place(self) -> bool:
        return self.program in _EDITORS and any(map(_IN_PLACE.match, self.arguments))

    @property
    def _names(self) -> list[str]:
        return [word for word in self.operands if word][self.program in _EDITORS :]


def steps_of(command: str) -> tuple[Step, ...]:
    return _steps(_without_heredocs(command)[:_MOST_CHARACTERS])


def decides_exit(steps: tuple[Step, ...], index: int, code: int) -> bool:
    """Whether the line's exit code tells how this step ended. `pytest | tail` always succeeds."""
    joins = {step.then for step in steps[index:-1]}
    guarded = index > 0 and steps[index - 1].then == "||"
    if guarded or steps[-1].then == "&" or not joins <= {"&&"}:
        return False
    return code == 0 or all(step.program in ("echo", "printf") for step in steps[index + 1 :])


def _without_heredocs(command: str) -> str:
    if "<<" not in command:
        return command
    kept, end = [], None
    for line in command.split("\n"):
        if end is None:
            kept.append(line)
            end = found[1] if (found := _HEREDOC.search(line)) else None
        elif line.strip() == end:
            end = None
    return "\n".join(kept)


@lru_cache(maxsize=256)
def _steps(command: str) -> tuple[Step, ...]:
    steps: list[Step] = []
    words: list[str] = []
    written: list[str] = []
    redirect = ""
    for token in _TOKEN.finditer(command.replace("\\\n", " ") + "\n"):
        if word := token["word"]:
            if redirect in ("", ">", ">>"):
                (written if redirect else words).append(
                    word[1:-1] if word[0] == word[-1] in "'\"" else _QUOTES.sub("", word)
                )
            redirect = ""
        elif token["redirect"]:
            redirect = "" if "&" in token["redirect"][1:] else token["redirect"]
        elif (operator := token["operator"]) and operator not in "()" and words:
            steps += _simple(_launched(words), tuple(written), operator)
            words, written = [], []
    return (*steps[:-1], steps[-1]._replace(then="")) if steps and steps[-1].then != "&" else tuple(steps)


def _simple(words: list[str], written: tuple[str, ...], then: str) -> list[Step]:
    if not words:
        return []
    program = _name(words[0])
    if program in _SHELLS and len(words) == 3 and words[1] in ("-c", "-lc") and (inner := _steps(words[2])):
        return [*inner[:-1], inner[-1]._replace(then=then)]
    return [Step(program, tuple(word[:500] for word in words[1:100]), then, written)]


def _launched(words: list[str]) -> list[str]:
    at, launching = 0, False
    while at < len(words):
        word, name, after = words[at], _name(words[at]), words[at + 1 : at + 2]
        if (name, *after) in _LAUNCHERS or (after == ["-m"] and _INTERPRETER.fullmatch(name)):
            at, launching = at + 2, True
        elif name in _PREFIXES or _ASSIGNMENT.match(word):
            at, launching = at + 1, True
        elif launching and (word.startswith("-") or word[:1].isdigit()):
            at += 1 + (word in _OPTIONS_WITH_VALUES)
        else:
            break
    return words[at:]


def _name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")[:100]
