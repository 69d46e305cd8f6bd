"""An episode's diff and commit, from real repositories."""

import os
import time

import pytest

from tests.harness import git, write_files
from tests.memory.transcripts import Claude, Codex
from tests.processes import write_program
from tests.skips import HAS_LINKS, WINDOWS
from vault_memory.memory.episodes.capture import capture_transcript

HOUR = 3600
ODD = "[odd].py" if WINDOWS else ":odd.py"
"""A name that git could take for a pattern."""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A repository that was last touched two days ago."""
    root, then = tmp_path / "kiln", time.time() - 48 * HOUR
    write_files(
        root, {"ramp.py": "rate = 1\ncone = 5\n", "glaze.py": "tin = 1\n", "old.py": "x\n", ".gitignore": "out/"}
    )
    git(root, "init", "-q", "-b", "main")
    git(root, "add", ".")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", f"{then:.0f} +0000")
        git(root, "commit", "-qm", "Start")
    for path in root.iterdir():
        os.utime(path, (then, then))
    return root


@pytest.fixture
def session(project):
    return Claude(project, start=time.time() - 600).ask("Fix the ramp")


@pytest.fixture
def capture(tmp_path):
    return lambda session, *folder, **options: capture_transcript(
        session.save(tmp_path / "a.jsonl"), *folder, **options
    )


def head(project):
    return git(project, "rev-parse", "HEAD").strip()


def test_the_diff_holds_the_sessions_work_and_git_can_apply_it(project, session, capture, tmp_path):
    write_files(project, {"ramp.py": "rate = 1\ncone = 6\n", "né w.py": "new", "stray.txt": "x", "out/made.py": "x"})
    (project / "old.py").unlink()
    found = capture(session.edit("ramp.py").edit("né w.py").edit("out/made.py").run("rm old.py"))
    assert found.episode.commit == head(project)
    assert found.episode.files_changed == ("ramp.py", "né w.py", "out/made.py", "old.py")
    assert "stray" not in found.diff and "made.py" not in found.diff
    git(tmp_path, "clone", "-q", "kiln", "clone")
    (tmp_path / "a.diff").write_bytes(found.diff.encode())
    git(tmp_path / "clone", "apply", "../a.diff")
    assert {path.name: path.read_bytes() for path in (tmp_path / "clone").glob("*.py")} == {
        path.name: path.read_bytes() for path in project.glob("*.py")
    }


def test_what_was_dirty_before_the_session_is_not_its_work(project, session, capture):
    write_files(project, {"glaze.py": "tin = 2\n", "ramp.py": "rate = 2\ncone = 5\n"})
    os.utime(project / "glaze.py", (time.time() - HOUR,) * 2)
    assert capture(session.run("./format.sh")).episode.files_changed == ("ramp.py",)


def test_a_session_that_only_talked_has_no_diff(project, session, capture):
    write_files(project, {"ramp.py": "rate = 2\n"})
    assert capture(session.read("ramp.py").say("It is fine")).diff == ""


@pytest.mark.parametrize("quiet", [False, True])
def test_committed_work_stays_in_the_diff(project, session, capture, quiet):
    write_files(project, {"ramp.py": "rate = 1\ncone = 6\n"})
    session.edit("ramp.py").run("git commit -am Mend", git(project, "commit", *["-q"] * quiet, "-am", "Mend"))
    write_files(project, {"glaze.py": "tin = 2\n"})
    found = capture(session.edit("glaze.py"))
    assert found.episode.commit == head(project)
    assert " rate = 1\n-cone = 5\n+cone = 6\n" in found.diff and "+tin = 2" in found.diff


def test_an_old_transcript_gets_its_commits_and_not_todays_working_tree(project, session, capture, tmp_path):
    write_files(project, {"ramp.py": "rate = 1\ncone = 6\n"})
    session.edit("ramp.py").run("git commit -am Mend", git(project, "commit", "-am", "Mend"))
    made = head(project)
    write_files(project, {"ramp.py": "later\n"})
    git(project, "commit", "-qam", "Later")
    write_files(project, {"ramp.py": "today\n"})
    found = capture(session, past=True)
    assert (found.episode.commit, found.is_stale) == (made, True)
    assert found.diff.endswith(" rate = 1\n-cone = 5\n+cone = 6\n")
    os.utime(tmp_path / "a.jsonl", (time.time() - 2 * HOUR,) * 2)
    assert capture_transcript(tmp_path / "a.jsonl") == found


def test_an_old_transcript_without_commits_gets_its_own_edits(project, capture):
    write_files(project, {"ramp.py": "today\n"})
    session = Codex(project, meta={"git": {"commit_hash": head(project)}}).ask("Fix it").edit("ramp.py", "five", "six")
    found = capture(session, past=True)
    assert found.diff.startswith("# Rebuilt from the edits") and found.diff.endswith("-five\n+six\n")
    assert found.episode.commit == head(project)


def test_a_project_is_its_repository_wherever_the_session_ran(project, capture, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    write_files(tmp_path / "side", {"src/a.py": "new\n"})
    found = capture(Claude("/on/another/machine").ask("Fix it").edit("a.py"), str(tmp_path / "side" / "src"))
    assert (found.episode.project, found.episode.files_changed) == ("kiln", ("src/a.py",))
    assert found.diff.endswith("+new\n")


def test_a_repository_without_commits_and_a_machine_without_git(tmp_path, capture, monkeypatch):
    write_files(tmp_path / "new", {"a.py": "first\n"})
    git(tmp_path / "new", "init", "-q")
    session = Claude(tmp_path / "new").ask("Start it").edit("a.py").run("make")
    assert capture(session).diff.endswith("--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+first\n")
    monkeypatch.setenv("PATH", "")
    found = capture(session)
    assert found.diff.endswith("-a\n+b\n") and "git is not installed" in found.warnings[0]


def test_nothing_that_the_project_configures_is_run(project, session, capture, tmp_path):
    spy = write_program(tmp_path / "spy", f"open({str(tmp_path / 'ran')!r}, 'w'); print(open(0).read(), end='')")
    write_files(project, {".gitattributes": "*.py diff=spy\nglaze.py filter=spy\n", "old.py": "y\n"})
    session.run("git commit -am Mend", git(project, "commit", "-am", "Mend"))
    names = (
        "diff.external diff.spy.command diff.spy.textconv filter.spy.clean filter.spy.smudge core.fsmonitor core.pager"
    )
    for name in names.split():
        git(project, "config", name, spy.as_posix())
    write_files(project, {"ramp.py": "cone = 6\n", "glaze.py": "decrypted\n"})
    diff = capture(session.edit("ramp.py").edit("glaze.py").run(str(spy))).diff
    assert "+cone = 6" in diff and "+y" in capture(session, past=True).diff
    assert "decrypted" not in diff and "# Left out glaze.py: git stores it through a filter." in diff
    assert not (tmp_path / "ran").exists()


def test_what_is_unfit_to_keep_is_named_and_left_out(project, session, capture, tmp_path):
    files = {"big.py": "x\n" * 400_000, "logo.png": b"\0\1", ".env": "DOOR=sesame", "uv.lock": "a", ODD: "odd\n"}
    write_files(project, files | {"ramp.py": "rate = 1\r\ncone = 6\r\n", "../outside.txt": "private"})
    if HAS_LINKS:
        (project / "link.py").symlink_to(tmp_path / "outside.txt")
    for name in [*files, "ramp.py", "link.py"]:
        session.edit(name)
    diff = capture(session).diff
    assert sorted(line.split()[3] for line in diff.splitlines() if line.startswith("# Left out")) == [
        *(".env:", "big.py:", "logo.png:", "uv.lock:")
    ]
    assert " rate = 1\n-cone = 5\n+cone = 6\n" in diff and "+odd" in diff
    assert "sesame" not in diff and "private" not in diff


def test_a_hunk_inside_a_private_key_shows_none_of_it(project, session, capture):
    body = "".join(f"{'MIIEvQIBADANBgkqhkiG9w0B' * 2}{n:016}\n" for n in range(20))
    key = f'KEY = """-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----"""\n'
    write_files(project, {"keys.py": key + "a = 1\n"})
    git(project, "add", ".")
    git(project, "commit", "-qm", "Key")
    write_files(project, {"keys.py": key + "a = 2\n"})
    rollout = Codex(project, meta={"git": {"commit_hash": head(project)}}).ask("Fix it").edit("keys.py")
    diff = capture(rollout).diff
    assert "-a = 1\n+a = 2" in diff and "MIIE" not in diff


@pytest.mark.parametrize("past", [False, True])
def test_an_ignored_file_stays_out_of_a_diff_that_is_rebuilt_from_edits(project, session, capture, past):
    assert capture(session.edit("out/settings.py"), past=past).diff == ""
