"""The totals that test runners print."""

import re
from collections.abc import Callable
from typing import NamedTuple

_MOST_NAMED = 50
_HINT = re.compile(r"pass|PASS|fail|FAIL|Fail|error|^ok |^OK", re.MULTILINE)
_COUNT = re.compile(r"(\d{1,9}) (pass|fail|error|timed out)")
_N = r"\d{1,9}"


class Totals(NamedTuple):
    runner: str
    passed: int
    failed: int
    unit: str = ""
    """What is counted, if not tests."""


def _worded(found: re.Match[str]) -> tuple[int, int]:
    counts = _COUNT.findall(found[0])
    return sum(int(n) for n, word in counts if word == "pass"), sum(int(n) for n, word in counts if word != "pass")


def _named(found: re.Match[str]) -> tuple[int, int]:
    groups = {name: int(value or 0) for name, value in found.groupdict().items()}
    failed = groups.get("failed", 0) + groups.get("errors", 0)
    return groups.get("passed", max(0, groups.get("total", 0) - failed - groups.get("skipped", 0))), failed


def _unittest(found: re.Match[str]) -> tuple[int, int]:
    counts = {name: int(n) for name, n in re.findall(rf"([a-z][a-z ]*)=({_N})", found[2])}
    failed = sum(counts.get(name, 0) for name in ("failures", "errors", "unexpected successes"))
    return max(0, int(found[1]) - sum(counts.values())), failed


def _go(found: re.Match[str]) -> tuple[int, int]:
    return (1, 0) if found[0].startswith("ok") else (0, 1)


_FORMATS: tuple[tuple[str, str, Callable[[re.Match[str]], tuple[int, int]]], ...] = (
    ("pytest", rf"(?:=+ )?{_N} [a-z ]{{4,20}}(?:, {_N} [a-z ]{{4,20}}){{0,9}} in [\d.]+(?:s| seconds)\b.*", _worded),
    ("unittest", rf"Ran ({_N}) tests? in [\d.]+s\n\n?((?:OK|FAILED).*)", _unittest),
    # A file that cannot be loaded has no failed test.
    ("jest", rf"(?:Test Suites: +{_N} failed(?=.*\nTests: +(?!\d+ failed| ))|Tests: +{_N} .* total$)", _worded),
    ("vitest", rf" *(?:Test Files +{_N} failed(?=.*\n *Tests +(?!\d+ failed| ))|Tests +{_N} .*\(\d+\)$)", _worded),
    ("cargo", rf"test result: \w+\. {_N} passed; {_N} failed| *Summary \[[ \d.]+s\] [\d/]+ tests? run: .*", _worded),
    ("go", r"(?:ok|FAIL)[ \t]+\S+[ \t]+(?:[\d.]+s(?!.*no tests to run)|\(cached\)|\[(?:build|setup) failed\])", _go),
    ("node", rf"[#ℹ] pass (?P<passed>{_N})\n[#ℹ] fail (?P<failed>{_N})", _named),
    ("mocha", rf" *{_N} (?:passing \(.*|failing)$", _worded),
    ("bun", rf" *{_N} (?:pass|fail)$", _worded),
    (
        "rspec",
        rf"(?P<total>{_N}) examples?, (?P<failed>{_N}) failures?(?:, (?P<skipped>{_N}) pending)?"
        rf"(?:, (?P<errors>{_N}) error)?",
        _named,
    ),
    (
        "minitest",
        rf"(?P<total>{_N}) runs, \d+ assertions, (?P<failed>{_N}) failures, (?P<errors>{_N}) errors, (?P<skipped>{_N})",
        _named,
    ),
    ("mix", rf"(?:\d+ doctests?, )?(?P<total>{_N}) tests?, (?P<failed>{_N}) failures?", _named),
    (
        "mvn",
        rf"(?:\[\w+\] )?Tests run: (?P<total>{_N}), Failures: (?P<failed>{_N}), Errors: (?P<errors>{_N}),"
        rf" Skipped: (?P<skipped>{_N})$",
        _named,
    ),
    ("gradle", rf"(?P<total>{_N}) tests? completed, (?P<failed>{_N}) failed", _named),
    (
        "phpunit",
        rf"(?:OK \(|Tests: )(?P<total>{_N})(?: tests?, |, Assertions: \d+)(?:, Errors: (?P<errors>{_N}))?"
        rf"(?:, Failures: (?P<failed>{_N}))?",
        _named,
    ),
    ("dotnet", rf"(?:Passed|Failed)! +- Failed: +(?P<failed>{_N}), Passed: +(?P<passed>{_N})", _named),
    ("ctest", rf"\d+% tests passed, (?P<failed>{_N}) tests? failed out of (?P<total>{_N})", _named),
)
_PATTERNS = [(runner, re.compile(f"^(?:{pattern})", re.MULTILINE), count) for runner, pattern, count in _FORMATS]
_PLAIN = re.compile(rf"^[= ]*(?:ok \| |FAILED \| |Tests:? +)?{_N} (?:passed|failed)\b.*", re.MULTILINE)
_PYTEST_WORDS = re.compile(r"\d (?:passed|failed|errors?)(?:,| in)")
_FAILED_FILE = re.compile(r"^ ?(?:FAILED|ERROR|FAIL)[ \t]+([\w@.-]*[/.][\w@./-]*(?:::\w+)*)", re.MULTILINE)


def totals_in(output: str, *, of_tests: bool) -> list[Totals]:
    """Returns the totals of each runner that has reported. `of_tests` says that a test command printed this."""
    if not _HINT.search(output):
        return []
    found = []
    for runner, pattern, count in _PATTERNS:
        matches = [m for m in pattern.finditer(output) if runner != "pytest" or _is_pytest(m[0], of_tests=of_tests)]
        found.append(_sum(runner, list(map(count, matches))))
    if of_tests and not any(totals.passed or totals.failed for totals in found):
        found = [_sum("", list(map(_worded, _PLAIN.finditer(output))))]
    return [totals for totals in found if totals.passed or totals.failed]


def failures_in(output: str) -> tuple[str, ...]:
    """The files, packages or tests that are named as failing."""
    return tuple(dict.fromkeys(name[:300] for name in _FAILED_FILE.findall(output)))[:_MOST_NAMED]


def _is_pytest(line: str, *, of_tests: bool) -> bool:
    """Whether a line of totals is pytest's. A compiler, too, may report `2 errors in 0.4s`."""
    return bool(_PYTEST_WORDS.search(line)) and (of_tests or line.startswith("=") or "ed" in line)


def _sum(runner: str, counts: list[tuple[int, int]]) -> Totals:
    unit = "package" if runner == "go" else ""
    return Totals(runner, sum(passed for passed, _ in counts), sum(failed for _, failed in counts), unit)
