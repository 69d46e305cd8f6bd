"""Outcomes and errors come from evidence, and from nothing else."""

import subprocess
import sys

import pytest

from tests.harness import write_files
from tests.memory.transcripts import GREEN, RED, Claude
from vault_memory.memory.episodes.capture import capture_transcript


@pytest.fixture
def after(tmp_path):
    """The episode of these steps: a command with its output and exit code, or the name of a file that is edited."""

    def episode(*steps):
        session = Claude().ask("Fix it").edit("first.py")
        for step in steps:
            session.edit(step) if isinstance(step, str) else session.run(*step)
        return capture_transcript(session.say("All tests pass! 12 passed in 1s").save(tmp_path / "a.jsonl")).episode

    return episode


@pytest.mark.parametrize(
    ("output", "told"),
    [
        ("\x1b[31m2 failed\x1b[0m, 7 passed, 1 xfailed, 1 error in 61.20s (0:01:01)", "3 failed, 7 passed"),
        ("======== 1 error in 0.05s ========", "1 failed"),
        ("Ran 6 tests in 0.002s\r\n\r\nFAILED (failures=1, errors=1, skipped=1)", "2 failed, 3 passed"),
        ("Ran 1 test in 0.002s\n\nOK", "1 passed"),
        ("Test Suites: 1 failed, 2 passed, 3 total\nTests:       2 failed, 8 passed, 10 total", "2 failed, 8 passed"),
        ("Test Suites: 1 failed, 2 passed, 3 total\nTests:       8 passed, 8 total", "1 failed, 8 passed"),
        (" Test Files  1 failed | 1 passed (2)\n      Tests  3 failed | 4 passed (7)", "3 failed, 4 passed"),
        (" Test Files  2 passed (2)\n      Tests  7 passed | 1 skipped (8)", "7 passed"),
        (
            "test result: ok. 3 passed; 0 failed; 0 ignored\ntest result: FAILED. 1 passed; 2 failed;",
            "2 failed, 4 passed",
        ),
        ("     Summary [   0.021s] 9 tests run: 8 passed, 1 failed, 0 skipped", "1 failed, 8 passed"),
        ("ok  \tkiln/a\t0.01s\nok  \tkiln/b\t(cached)\n?   \tkiln/c\t[no test files]", "2 packages passed"),
        ("--- FAIL: TestRamp (0.00s)\nFAIL\nFAIL\tkiln/a\t0.01s\nFAIL", "1 package failed"),
        ("# tests 3\n# suites 0\n# pass 2\n# fail 1", "1 failed, 2 passed"),
        ("  5 passing (12ms)\n  1 failing", "1 failed, 5 passed"),
        (" 4 pass\n 0 fail\n 9 expect() calls", "4 passed"),
        ("7 examples, 1 failure, 2 pending", "1 failed, 4 passed"),
        ("5 runs, 9 assertions, 1 failures, 1 errors, 0 skips", "2 failed, 3 passed"),
        ("6 tests, 0 failures", "6 passed"),
        (
            "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s\n"
            "[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 1",
            "1 failed, 3 passed",
        ),
        ("8 tests completed, 2 failed", "2 failed, 6 passed"),
        ("OK (4 tests, 9 assertions)", "4 passed"),
        ("Tests: 4, Assertions: 9, Failures: 1.", "1 failed, 3 passed"),
        ("Passed!  - Failed:     0, Passed:    12, Skipped:     0, Total:    12", "12 passed"),
        ("75% tests passed, 1 tests failed out of 4", "1 failed, 3 passed"),
    ],
)
def test_a_runners_totals_are_known_whatever_started_it(after, output, told):
    episode = after(("./check.sh 2>&1 | tail", output, 0))
    assert (episode.tests_after, episode.outcome) == (told, "failure" if "failed" in told else "success")


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_the_real_output_of_pythons_runners(after, tmp_path, runner):
    tests = "import unittest\nclass T(unittest.TestCase):\n def test_a(self): pass\n def test_b(self): {}['cone']\n"
    write_files(tmp_path / "project", {"test_kiln.py": tests, "pytest.ini": ""})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run([sys.executable, "-m", runner], cwd=tmp_path / "project", check=False, **options)
    episode = after((f"python -m {runner}", done.stdout, done.returncode))
    assert (episode.tests_after, episode.errors[0].message) == ("1 failed, 1 passed", "KeyError: 'cone'")


@pytest.mark.parametrize(
    ("command", "output", "code", "outcome"),
    [
        ("pytest -q > log", "", 0, "success"),
        ("cd app && CI=1 timeout 60 uv run --with x python3 -m pytest && echo done", "", 0, "success"),
        ("bash -lc 'npm run test:unit'", "", 1, "failure"),
        ("ruff check && .venv/bin/pytest", "", 1, "failure"),
        ("python manage.py test", "", 0, "success"),
        ("./gradlew :app:test", "BUILD SUCCESSFUL", 0, "success"),
        ("cargo test", "error[E0425]: cannot find value", 101, "failure"),
        ("npx playwright test", "  3 passed (2.1s)", 0, "success"),
        ("pytest --cov", GREEN, 1, "failure"),
        ("pytest && mypy", GREEN, 1, "success"),
        ("pytest | tail -1", "", 0, "unknown"),
        ("pytest || true", "", 0, "unknown"),
        ("pytest; echo done", "done", 0, "unknown"),
        ("pytest &", "", 0, "unknown"),
        ("pytest", "bash: pytest: command not found", 127, "unknown"),
        ("pytest", "no tests ran in 0.01s", 5, "unknown"),
        ("pytest", "3 skipped in 0.01s", 0, "unknown"),
        ("timeout 5 cargo test", "test result: ok. 3 passed; 0 failed;", 124, "unknown"),
        ("pytest --version", "pytest 9.0", 0, "unknown"),
        ("pip install pytest && npm install test", "", 0, "unknown"),
        ("cat old.log", GREEN, 0, "unknown"),
        (f"echo 'pytest; {GREEN}'", GREEN, 0, "unknown"),
        ("cat > run.sh <<END\npytest\nEND", "", 0, "unknown"),
        ("git commit -m 'Pass pytest'", "[main 1a2b3c4] Pass pytest", 0, "unknown"),
        ("tsc", "2 errors in 0.4s", 1, "unknown"),
    ],
)
def test_an_exit_code_counts_only_where_it_is_the_runners(after, command, output, code, outcome):
    assert after((command, output, code)).outcome == outcome


RUN_RED, RUN_GREEN = ("pytest", RED, 1), ("pytest", GREEN, 0)


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        (["a.py"], "unknown"),
        ([RUN_GREEN, ("pytest", "ImportError while loading conftest 'conftest.py'.", 4)], "failure"),
        ([RUN_GREEN, ("echo 'x(' >> a.py", "", 0)], "unknown"),
        ([RUN_GREEN, ("perl -pi -e s/a/b/ a.py", "", 0)], "unknown"),
        (["a.py", RUN_GREEN, ("git stash && pytest; git stash pop", RED, 0)], "success"),
        (["a.py", RUN_GREEN, ("git stash", "", 0), RUN_RED, ("git stash pop", "", 0)], "success"),
        ([("git stash", "", 0), "a.py", RUN_RED], "failure"),
        ([("cd api && pytest", RED, 1), ("cd worker && pytest", GREEN, 0)], "partial"),
        ([("cd api && pytest", RED, 1), RUN_GREEN], "success"),
        ([RUN_GREEN, "a.py", RUN_RED], "failure"),
        ([RUN_RED, "a.py", RUN_RED], "failure"),
        ([RUN_RED, "a.py"], "unknown"),
        ([RUN_GREEN, "a.py"], "unknown"),
        ([RUN_GREEN, ("sed -i s/a/b/ a.py", "", 0)], "unknown"),
        (["a.py", RUN_GREEN, "CHANGELOG.md", "../scratch.py"], "success"),
        ([("pytest", "3 failed, 2 passed in 1s", 1), "a.py", RUN_RED], "partial"),
        ([RUN_RED, ("pytest -x tests/test_kiln.py", GREEN, 0)], "success"),
        ([RUN_RED, ("pytest tests/test_other.py", GREEN, 0)], "partial"),
        ([RUN_RED, ("pytest -k glaze", GREEN, 0)], "partial"),
        ([RUN_RED, ("npm test", "Tests: 3 passed, 3 total", 0)], "partial"),
        ([("pytest -k ramp", RED, 1), ("make test", GREEN, 0)], "success"),
        ([("python -m pytest", "ImportError: no", 1), ("uv run pytest tests/a.py", GREEN, 0)], "success"),
    ],
)
def test_the_runs_that_were_not_repeated_decide(after, steps, outcome):
    assert after(*steps).outcome == outcome


def test_a_run_before_the_last_change_is_not_the_run_after_it(after):
    episode = after(RUN_RED, "a.py")
    assert (episode.tests_before, episode.tests_after) == ("1 failed, 4 passed", "")


def test_an_error_is_resolved_when_its_command_later_succeeds(after):
    episode = after(
        ("npm run build", "> build\nsrc/a.ts(3,1): error TS2304: No name 'cone'.\nFound 1 error.", 2),
        ("python fire.py", "Traceback (most recent call last):\n  File 'fire.py'\nValueError: too hot", 1),
        ("grep cone a.py", "", 1),
        "src/a.ts",
        ("npm run lint", "", 0),
        ("python fire.py 2>&1 | tail", "ValueError: too hot", 0),
        ("cd web && npm run build -- --quiet", "", 0),
        "b.py",
    )
    assert [(error.message, error.resolved, error.changed) for error in episode.errors] == [
        ("src/a.ts(3,1): error TS2304: No name 'cone'.", True, ("src/a.ts",)),
        ("ValueError: too hot", False, ()),
    ]


def test_an_error_that_comes_back_is_one_error_and_unresolved(after):
    failing = [("make", f"a.c:{line}: error: no cone", 2) for line in (3, 9)]
    assert [error.resolved for error in after(failing[0], ("make", "", 0), failing[1]).errors] == [False]


def test_what_a_command_put_in_the_vault_is_not_repeated(after):
    episode = after(('vault-memory add --sensitivity secret "A merger" && git push', "rejected", 1))
    assert ([command.text for command in episode.commands], "merger" in str(episode)) == (
        ["vault-memory add && git push"],
        False,
    )
