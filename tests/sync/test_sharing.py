"""What is committed, and what stays here."""

import os

from click.testing import CliRunner

from tests.harness import eventually, refused, write_files
from tests.sync.team import identify, in_turn, run_git
from vault_memory.cli.team import restore_backup

KEY = "AKIA" + "Q7X2M4RTB5KD9WZP"


def test_the_message_says_what_changed_and_through_whom(team):
    ana, _ = team.pair({"Kiln.md": "Old\n"})
    parent = ana.head()
    ana.write("/jobs/Glaze", "Ash", source="glaze-agent")
    result = ana.save({"Kiln.md": "New\n"}).sync()
    assert result["pushed"]
    assert result["committed"] == [{"path": "/Kiln", "action": "updated"}, {"path": "/jobs/Glaze", "action": "created"}]
    assert ana.git("log", "-1", "--format=%an%n%B").splitlines() == [
        *("Ana", "Update Kiln, add Glaze (glaze-agent)", ""),
        *("update Kiln.md", "add jobs/Glaze.md (glaze-agent)", "", "Agent: glaze-agent", f"Moves-Since: {parent}"),
    ]


def test_idle_clones_make_no_commits(team):
    ana, ben = team.pair({"Kiln.md": "Text\n"})
    head = ana.head()
    for member in (ben, ana, ben):
        os.utime(member.root / "Kiln.md")
        member.search("text")
        result = member.sync()
        assert (result["committed"], result["pulled"], result["pushed"]) == ([], [], False)
    assert ana.head() == ben.head() == head


def test_private_things_are_never_committed(team):
    ana = team.join("Ana")
    ana.save({"private/Diary.md": "a", ".trash/Old.md": "b", ".obsidian/workspace.json": "{}", ".env": "c"})
    ana.save({"Plan.md": "---\nSensitivity: [Secret]\n---\n", "Broken.md": "---\nsensitivity: secret\n[\n---\n"})
    ana.save({"Hugo.md": '\ufeff{"title": "Pay", "sensitivity": "secret"}\r\nBody'})
    result = ana.save({"Kiln.md": "d", ".vault-memory/config.toml": "exclude = []\n"}).sync()
    assert team.shared() == [".vault-memory/config.toml", "Kiln.md"]
    assert [held["path"] for held in result["held"]] == ["/Broken", "/Hugo", "/Plan"]
    with refused("INVALID_ARGUMENT", "sensitivity: secret"):
        ana.sync_allow("/Plan")


def test_what_the_user_staged_from_private_is_not_committed(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    ana.save({"private/Diary.md": "b", "Kiln.md": "c"}).git("add", "--force", "private")
    ana.sync()
    assert team.shared() == ["Kiln.md"]


def test_a_teammate_cannot_write_into_private(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    ana.save({"private/Diary.md": "theirs"}).git("add", "--force", "private")
    ana.git("commit", "-m", "Oops"), ana.git("push")
    ben.save({"private/Diary.md": "mine"}).sync()
    ben.sync()
    assert ben.text("private/Diary.md") == "mine"
    assert run_git(team.remote, "show", "main:private/Diary.md").stdout == "theirs"


def test_a_credential_is_held_back_until_it_is_allowed(team):
    ana, ben = team.pair({"Kiln.md": "Follow the password policy.\n"})
    [held] = ana.save({"Cloud.md": f"Notes\n{KEY}\n", "Other.md": "a"}).sync()["held"]
    assert held["path"] == "/Cloud"
    assert "line 2" in held["message"] and KEY not in held["message"]
    assert ana.status()["sync"]["held"] == [held]
    assert team.shared() == ["Kiln.md", "Other.md"]
    assert "Notes" not in ana.git("cat-file", "--batch-all-objects", "--batch", "--unordered", errors="replace")
    ana.sync_allow("/Cloud")
    in_turn(ana, ben)
    assert ben.save({"Cloud.md": f"More notes\n{KEY}\n"}).sync()["held"] == []
    assert len(ben.save({"Cloud.md": f"{KEY}\n{KEY[:-1]}A\n"}).sync()["held"]) == 1


def test_a_held_note_keeps_its_edit_when_the_team_changes_it(team):
    ana, ben = team.pair({"Cloud.md": "- a\n"})
    ana.save({"Cloud.md": "- a\n- b\n"}).sync()
    ben.save({"Cloud.md": f"- a\n- {KEY}\n"}).sync()
    assert ben.text("Cloud.md") == f"- a\n- b\n- {KEY}\n"
    assert len(ben.sync()["held"]) == 1
    assert run_git(team.remote, "show", "main:Cloud.md").stdout == "- a\n- b\n"


def test_setup_joins_two_vaults_that_began_apart(team, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Ola")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "ola@example.invalid")
    for name in ("a", "b"):
        write_files(team.folder / name, {f"{name}.md": name, "Both.md": f"- {name}\n"})
    ana, ben = team.open(team.folder / "a"), team.open(team.folder / "b")
    assert "sync" not in ana.status()
    with refused("NOT_FOUND", "--setup"):
        ana.sync()
    with refused("UNAVAILABLE", "Cannot reach"):
        ana.sync_setup(url=str(team.folder / "absent"))
    assert not (ana.root / ".git").exists()
    for member in (ana, ben, ben):
        assert member.sync_setup(url=str(team.remote))["sync"]["remote"] == str(team.remote)
    in_turn(ana, ben)
    assert ana.files() == {"a.md": b"a", "b.md": b"b", "Both.md": b"- a\n- b\n"}
    assert "up to date" in ben.git("pull")


def test_in_a_code_repository_only_the_notes_are_committed(team):
    write_files(code := team.clone("Ana"), {"app.py": "1", "lib.py": "1", "docs [v]/Kiln.md": "Old"})
    run_git(code, "add", "."), run_git(code, "commit", "-m", "Start"), run_git(code, "push", "origin", "HEAD:main")
    pushed = run_git(team.remote, "rev-parse", "main").stdout
    write_files(code, {"app.py": "2", "lib.py": "2", "new.py": "1", "docs [v]/Kiln.md": "New"})
    run_git(code, "add", "app.py")
    vault = team.open(code / "docs [v]")
    result = vault.sync()
    assert (result["committed"], result["pushed"]) == ([{"path": "/Kiln", "action": "updated"}], False)
    assert run_git(code, "show", "--name-only", "--format=").stdout == "docs [v]/Kiln.md\n"
    assert run_git(code, "status", "--porcelain").stdout == "M  app.py\n M lib.py\n?? new.py\n"
    assert run_git(team.remote, "rev-parse", "main").stdout == pushed
    assert not (code / ".git/FETCH_HEAD").exists()
    with refused("CONFLICT", "part of the repository"):
        vault.sync_setup(url=str(team.remote))


def test_automatic_sync_sends_after_a_quiet_spell_and_fetches_on_the_interval(team, home):
    write_files(home, {"data/settings.toml": "[sync]\nquiet_seconds = 0.1\ninterval_seconds = 1\n"})
    ana, ben = team.pair({"Keep.md": ""})
    assert ana.sync_setup(auto=True)["sync"]["auto"]
    ana.write("/Kiln", "Text")
    eventually(lambda: "Kiln.md" in team.shared())
    ben.save({"Glaze.md": "Celadon"}).sync()
    eventually(lambda: ana.find("celadon"))


def test_a_restored_backup_joins_the_team_where_it_left_off(team, tmp_path):
    ana = team.join("Ana").save({"n.md": "One\n\nTwo\n", "gone.md": "x", "mv.md": "Moving.", ".github/a.yml": "kept"})
    ana.git("add", ".github")
    ana.git("commit", "-m", "Add a workflow")
    ana.sync()
    ana.write("/unsynced", "Mine.")
    ana.backup(str(archive := tmp_path / "vault.tar.gz"))
    ana.save({"n.md": "Uno\n\nTwo\n"}).delete("/gone"), ana.move("/mv", "/moved"), ana.sync()
    CliRunner().invoke(restore_backup, [str(archive), "--vault", str(root := tmp_path / "restored")])
    (back := team.open(root)).sync_setup(url=str(team.remote))
    identify(root, "Ana")
    assert back.sync()["conflicts"] == []
    assert back.files() == ana.files() == {"n.md": b"Uno\n\nTwo\n", "moved.md": b"Moving.", "unsynced.md": b"Mine."}
    assert ".github/a.yml" in team.shared()
