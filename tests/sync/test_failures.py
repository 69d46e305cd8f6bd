"""Whatever stops a sync, it says why and the work is kept."""

import os
import shutil
import threading

import pytest

from tests.harness import refused
from tests.processes import cli, script, with_own_mounts, write_program
from tests.skips import needs_links, not_on_windows
from tests.sync.team import in_turn, run_git
from vault_memory.git import repository


def test_a_rejected_push_is_reported(team):
    ana, ben = team.pair({"Kiln.md": "Old\n"})
    hook = team.hook("pre-receive", "raise SystemExit('the branch is protected')")
    with refused("FORBIDDEN", "the branch is protected"):
        ana.save({"Kiln.md": "New\n"}).sync()
    assert ana.status()["sync"]["state"] == "failed"
    assert ana.text("Kiln.md") == "New\n"
    hook.unlink()
    in_turn(ana, ben)
    assert (ben.text("Kiln.md"), ana.status()["sync"]["state"]) == ("New\n", "idle")


def test_it_tries_again_when_someone_pushed_first(team):
    ana, ben = team.pair({"List.md": "- a\n"})
    ben.save({"List.md": "- a\n- b\n"}).git("commit", "-am", "Add b")
    source = f"""
        import os, subprocess
        os.remove(__file__), os.environ.pop("GIT_DIR", None)
        subprocess.run(["git", "-C", {str(ben.root)!r}, "push"], check=True)
    """
    write_program(ana.root / ".git/hooks/pre-push", source)
    assert ana.save({"List.md": "- a\n- c\n"}).sync()["pushed"]
    assert run_git(team.remote, "show", "main:List.md").stdout == "- a\n- b\n- c\n"


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_what_someone_else_started_is_left_alone(team, command):
    ana, ben = team.pair({"Prices.md": "Mug 10\n"})
    ana.save({"Prices.md": "Mug 11\n"}).sync()
    ben.save({"Prices.md": "Mug 12\n"}).git("commit", "-am", "Raise")
    ben.git("fetch"), ben.git(command, "origin/main", check=False)
    before = ben.head(), ben.git("status"), ben.files()
    with refused("CONFLICT", f"A git {command} is under way"):
        ben.sync()
    assert (ben.head(), ben.git("status"), ben.files()) == before


def test_gits_lock_is_waited_for_and_never_removed(team, monkeypatch):
    ana, _ = team.pair({"Kiln.md": "Old\n"})
    (lock := ana.root / ".git/index.lock").touch()
    monkeypatch.setattr(repository, "_LOCK_SECONDS", 0.2)
    with refused("UNAVAILABLE", "index.lock"):
        ana.save({"Kiln.md": "New\n"}).sync()
    assert lock.exists()
    monkeypatch.setattr(repository, "_LOCK_SECONDS", 60)
    threading.Timer(0.3, lock.unlink).start()
    assert ana.sync()["pushed"]


@pytest.mark.parametrize("answer", ["follow", "allow"])
def test_a_forced_push_is_neither_followed_nor_undone_unasked(team, answer):
    ana, ben = team.pair({"Kiln.md": "a"})
    first = ana.head()
    in_turn(ben.save({"Oops.md": "b"}), ana)
    run_git(team.remote, "update-ref", "refs/heads/main", first)
    with refused("CONFLICT", "forced push") as caught:
        ana.save({"Plan.md": "c"}).sync()
    assert (team.shared(), len(ana.files())) == (["Kiln.md"], 3)
    follow, allow = (command.split() for command in caught.value.message.split("`")[1::2])
    ana.git(*follow[1:]) if answer == "follow" else ana.sync_allow(allow[-1])
    ana.sync()
    assert team.shared() == ["Kiln.md", *["Oops.md"] * (answer == "allow"), "Plan.md"]


def test_amending_a_commit_that_the_team_has_is_pointed_out(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    ana.save({"Port.md": "80\n"}).sync()
    ana.save({"Port.md": "443\n"}).git("commit", "--all", "--amend", "--no-edit")
    assert "amended" in ana.sync()["warnings"][-1]


def test_the_command_names_each_cause_and_fails(team, root):
    def failure(**env):
        done = cli("sync", "--vault", root, env=env)
        assert (done.returncode, (root / "Kiln.md").read_text()) == (1, "Text")
        return done.stderr

    (root / "Kiln.md").write_text("Text")
    assert "--setup" in failure()
    assert "git is not installed" in failure(PATH=str(team.folder))
    assert "user.email" in cli("sync", "--vault", root, "--setup", team.remote).stderr
    assert "user.email" in failure()
    identity = {f"GIT_{role}_{part}": "ola" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    shutil.move(team.remote, team.folder / "away")
    assert "Cannot reach the remote" in failure(**identity)
    shutil.move(team.folder / "away", team.remote)
    done = cli("sync", "--vault", root, env=identity)
    assert (done.returncode, done.stdout, team.shared()) == (
        0,
        "Committed 1 change\n  created /Kiln\nPushed\n",
        ["Kiln.md"],
    )


@not_on_windows("there is no /dev/tty to prompt on")
def test_a_prompt_fails_at_once(team, monkeypatch):
    ana, _ = team.pair({"Kiln.md": "a"})
    monkeypatch.setenv("GIT_SSH_COMMAND", "read answer </dev/tty; exit 255 #")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    ana.git("remote", "set-url", "origin", "ssh://ola:hunter2@host.invalid/notes")
    with refused("UNAVAILABLE", "credentials"):
        ana.sync()
    assert "hunter2" not in str(ana.status())


def test_a_name_that_cannot_be_made_here_blocks_only_until_it_is_gone(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    ana.git("update-index", "--add", "--cacheinfo", f"100644,{ana.git('rev-parse', ':Kiln.md')},{'a' * 300}.md")
    ana.git("commit", "-m", "Add"), ana.git("push")
    with refused("UNAVAILABLE", "have a teammate rename it"):
        ben.save({"Glaze.md": "b"}).sync()
    ana.git("rm", "--cached", f"{'a' * 300}.md"), ana.git("commit", "-m", "Remove"), ana.git("push")
    ben.sync()
    assert team.shared() == ["Glaze.md", "Kiln.md"]


@needs_links
def test_a_folder_that_became_a_link_is_held_and_never_written_through(team):
    ana, ben = team.pair({"pots/a.md": "a", "Kiln.md": "a"})
    (ben.root / "pots").rename(team.folder / "outside"), (ben.root / "pots").symlink_to(team.folder / "outside")
    assert len(ben.save({"Glaze.md": "b"}).sync()["held"]) == 1
    assert team.shared() == ["Glaze.md", "Kiln.md", "pots/a.md"]
    ana.save({"pots/b.md": "b"}).sync()
    with refused("CONFLICT", "/pots is a symbolic link"):
        ben.sync()
    assert os.listdir(team.folder / "outside") == ["a.md"]


def test_a_draft_branch_is_not_pushed_to_the_branch_it_started_from(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    ana.git("checkout", "-b", "draft", "origin/main")
    with refused("CONFLICT", "follows origin/main"):
        ana.save({"Draft.md": "b"}).sync()
    ana.git("branch", "--unset-upstream"), ana.sync()
    assert (team.shared(), run_git(team.remote, "show", "draft:Draft.md").stdout) == (["Kiln.md"], "b")


def test_setup_joins_a_branch_of_another_name_to_the_teams(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    ben.git("checkout", "--no-track", "-b", "trunk")
    ben.save({"Glaze.md": "b"}).sync_setup(url=str(team.remote))
    in_turn(ben, ana)
    assert team.shared() == ["Glaze.md", "Kiln.md"]


FULL_DISK = """
    import os, subprocess, sys
    from pathlib import Path
    from tests.harness import OpenVault, files_in
    from tests.sync.team import run_git
    from vault_memory.errors import VaultError

    root, share = Path(sys.argv[1]), Path(sys.argv[1], "share")
    share.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "none", share], check=True)
    vault = OpenVault(root).settled()
    try:
        vault.sync()
    except VaultError as error:
        print(error.code, error.message)
    print(len(files_in(root)))
    subprocess.run(["mount", "-o", "remount,size=9m", share], check=True)
    vault.sync()
    print(len(files_in(root)), repr(run_git(root, "status", "--porcelain").stdout))
    vault.close()
"""


def test_a_disk_that_fills_during_a_sync_is_reported_as_it_is(team):
    (ana := team.join("Ana").save({"Kiln.md": "a"})).sync()
    ben = team.clone("Ben")
    ana.save({f"share/n{number}.md": f"{number} " * 40_000 for number in range(8)}).sync()
    done = script(FULL_DISK, ben, prefix=with_own_mounts())
    message, arrived, at_last = done.stdout.splitlines()
    assert message.startswith("UNAVAILABLE") and "No space left" in message and "Nothing was changed" not in message
    assert f"{int(arrived) - 1} files of the team's" in message
    assert at_last == "9 ''"
