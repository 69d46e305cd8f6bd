"""A task's outcome, from its test runs alone. What the agent says of its own work is no evidence."""

import re
from dataclasses import dataclass

from vault_memory.memory.episodes.episode import Outcome
from vault_memory.memory.episodes.shell import Step, decides_exit
from vault_memory.memory.episodes.summaries import Totals, failures_in, totals_in

_RUNNERS = frozenset(
    "pytest py.test unittest nose2 tox nox jest vitest mocha ava rspec phpunit pest ctest bats prove".split()  # noqa: SIM905
)
_TOOLS = frozenset(
    """npm pnpm yarn bun deno make just task rake rails go cargo dotnet mvn mvnw gradle gradlew mix swift zig
    dart flutter
    composer playwright bazel sbt stack cabal manage.py""".split()  # noqa: SIM905
)
_TEST_TASK = re.compile(r"(?:[\w:-]*:)?(?:nextest|tests?(?:[:_-][\w:-]+)?)")
_TEST_SCRIPT = re.compile(r"(?:run[_-]?)?tests?\.(?:sh|py)")
_NO_RUN = frozenset(("--version", "--help", "-h", "--collect-only", "--co", "--list", "--listTests", "--no-run"))
_FILTERS = frozenset(("-k", "-m", "-t", "-run", "-g", "-e", "--grep", "--filter", "--testNamePattern", "--package"))
_WITH_VALUES = frozenset(("-n", "-p", "-c", "-o", "-j", "-W", "-s", "--tb", "--maxfail", "--timeout", "--reporter"))
_NOT_A_VERDICT = frozenset((124, 126, 127, 130, 137, 143))
"""The exit codes that mean that the runner was not found, or was stopped."""
_MOST_SUITES = 50


@dataclass(frozen=True)
class Run:
    runners: frozenset[str]
    """The command's name, and that of what it turned out to run."""
    selection: frozenset[str]
    """The files and filters that narrow the run. It is empty for the whole suite."""
    green: bool
    totals: tuple[Totals, ...] = ()
    failures: tuple[str, ...] = ()
    folder: str = ""

    @property
    def passed(self) -> int:
        return sum(totals.passed for totals in self.totals)

    @property
    def failed(self) -> int:
        return sum(totals.failed for totals in self.totals)

    def __str__(self) -> str:
        if not self.totals:
            return "passed" if self.green else "failed"
        unit = self.totals[0].unit
        counts = [(self.failed, "failed"), (self.passed, "passed")]
        told = ", ".join(f"{n} {unit}{'s' * (n != 1)} {how}" if unit else f"{n} {how}" for n, how in counts if n)
        return told if self.green or self.failed else f"{told}, but the run failed"

    def covers(self, earlier: "Run") -> bool:
        """Whether this one ran again all that the earlier one did, or all that failed in it."""
        if not self.runners & earlier.runners:
            return False
        if not (earlier.totals or earlier.green):
            return True
        outer, inner = sorted((f"{self.folder}/", f"{earlier.folder}/"), key=len)
        if not inner.startswith(outer):
            return False
        if not self.selection or self.selection == earlier.selection:
            return True
        if any(part.startswith("-") for part in self.selection):
            return False
        files = [part for part in earlier.selection if not part.startswith("-")]
        return self._reaches(files) or (self.green and self._reaches(list(earlier.failures)))

    def _reaches(self, names: list[str]) -> bool:
        prefixes = tuple(part + joint for part in self.selection for joint in ("/", "::", "."))
        suffixes = tuple(f"/{part}" for part in self.selection)
        return bool(names) and all(n in self.selection or n.startswith(prefixes) or n.endswith(suffixes) for n in names)


def run_in(steps: tuple[Step, ...], output: str, code: int | None) -> Run | None:
    """The test run that this command was, if it was one and its result can be told."""
    if all(step.only_shows for step in steps):
        return None
    tests = [(index, *found) for index, step in enumerate(steps) if (found := _invocation(step))]
    totals = tuple(totals_in(output, of_tests=bool(tests)))
    tells = code is not None and bool(tests) and decides_exit(steps, tests[-1][0], code)
    if not totals and not (tells and _is_verdict(tests[-1][1], code, output)):
        return None
    if totals and code in _NOT_A_VERDICT and not any(part.failed for part in totals):
        return None
    green = not any(part.failed for part in totals) and not (tells and code)
    runners = frozenset(filter(None, [*(name for _, name, _ in tests), *(part.runner for part in totals)]))
    selections = [selection for _, _, selection in tests]
    selection = frozenset().union(*selections) if all(selections) else frozenset()
    return Run(runners, selection, green, totals, () if green else failures_in(output))


def _is_verdict(runner: str, code: int | None, output: str) -> bool:
    nothing_ran = re.search(
        r"no tests? (?:ran|found|files|to run)|Ran 0 tests|running 0 tests|\d skipped", output, re.I
    )
    missing = code and re.search(r"No module named pytest|Missing script|No rule to make target", output)
    misused = runner == "pytest" and code in (4, 5) and "while loading conftest" not in output
    return not (code in _NOT_A_VERDICT or nothing_ran or missing or misused)


def _invocation(step: Step) -> tuple[str, frozenset[str]] | None:
    """The runner that a step starts, and what it selects."""
    program, words = step.program, list(step.arguments)
    if words and re.fullmatch(r"python[\d.]*|bash|sh|pnpm|yarn", program):
        name = words[0].rpartition("/")[2]
        if name in _RUNNERS or name == "manage.py" or _TEST_SCRIPT.fullmatch(name):
            program, words = name, words[1:]
    if _NO_RUN.intersection(words):
        return None
    if program in _RUNNERS or _TEST_SCRIPT.fullmatch(program) or (program == "node" and "--test" in words):
        return program, _selection(words)
    task = next((word for word in step.operands[:3] if _TEST_TASK.fullmatch(word)), None)
    if program in _TOOLS and task and not {"install", "add", "get", "build", "new"}.intersection(step.operands[:1]):
        named = frozenset() if task in ("test", "tests", "nextest") else {f"-{task}"}
        return program, _selection(words[words.index(task) + 1 :]) | named
    return None


def _selection(words: list[str]) -> frozenset[str]:
    selected = set()
    for before, word in zip(["", *words], words, strict=False):
        if before in _FILTERS:
            selected.add(f"{before} {word}")
        elif not (
            word.startswith("-") or word.isdigit() or (before in _WITH_VALUES and "/" not in word and "." not in word)
        ):
            selected.add(word.removeprefix("./").removesuffix("...").rstrip("/"))
    return frozenset(selected - {"", ".", "run", "discover", "test", "tests", "spec"})


class Evidence:
    """The runs of a session. Of those that repeat each other, the last one stands."""

    def __init__(self) -> None:
        self.first: Run | None = None
        self.last: Run | None = None
        self._standing: list[tuple[Run, Run]] = []
        """Each run that stands, with the first one that it repeats."""

    def add(self, run: Run) -> None:
        self.first, self.last = self.first or run, run
        origins = [origin for earlier, origin in self._standing if run.covers(earlier)]
        kept = [(earlier, origin) for earlier, origin in self._standing if not run.covers(earlier)]
        if len(kept) >= _MOST_SUITES:
            kept.remove(min(kept, key=lambda pair: not pair[0].green))
        self._standing = [*kept, (run, next((origin for origin in origins if origin.totals), run))]

    def outcome(self, *, changed_since: bool) -> tuple[Outcome, str]:
        """Returns the outcome and the reason for it. `changed_since` says that code was edited after the last run."""
        red = [(run, origin) for run, origin in self._standing if not run.green]
        if self.last is None:
            return "unknown", "No test result was seen."
        if changed_since:
            return "unknown", f"Code was changed after the last test run ({self.last})."
        if not red:
            return "success", f"The last test run was green ({self.last})."
        if self.last.green:
            return "partial", f"The last test run was green, but an earlier one ({red[-1][0]}) was not repeated."
        run, origin = red[-1]
        if run.passed > origin.passed and 0 < run.failed < origin.failed:
            return "partial", f"Some tests still fail ({run}), where at first it was {origin}."
        return "failure", f"The last test run was red ({run})."
