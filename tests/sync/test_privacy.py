"""What was kept from the team stays so, whatever the team does."""

import shutil

import pytest

from tests.harness import refused
from tests.sync.team import ever_shared, in_turn, run_git
from tests.sync.test_sharing import KEY

SECRET = "---\nsensitivity: secret\n---\n"


@pytest.mark.parametrize("before", [{}, {".gitignore": "*.log"}, {".gitignore": "*.log\r\n"}])
def test_both_peoples_ignore_rules_stay(team, before):
    ana, ben = team.pair({"Kiln.md": "a", **before})
    ana.save({".gitignore": "*.log\nbuild/\n"})
    ben.save({".gitignore": "*.log\njournal/", "journal/Monday.md": "personal"})
    ana.sync(), ben.sync(), ben.sync()
    assert ben.text(".gitignore") == "*.log\nbuild/\njournal/\n"
    assert team.shared() == [".gitignore", "Kiln.md"]


def test_a_secret_note_stays_secret_when_a_teammate_marks_it_otherwise(team):
    ana, ben = team.pair({"Pay.md": "Rates\n"})
    ana.save({"Pay.md": "---\nsensitivity: internal\n---\nRates\n"}).sync()
    [conflict] = ben.save({"Pay.md": f"{SECRET}Rates\n\npersonal\n"}).sync()["conflicts"]
    ben.sync()
    assert ben.text("Pay.md") == f"{SECRET}Rates\n\npersonal\n"
    assert ben.text(f"{conflict['copyPath'][1:]}.md") == ana.text("Pay.md")
    assert "personal" not in ever_shared(team)


@pytest.mark.parametrize("how", ["create", "move"])
def test_an_ignored_file_makes_way_into_private(team, how):
    ana, ben = team.pair({"Draft.md": "- team\n"})
    ana.save({"Plan.md": "- team\n"}) if how == "create" else ana.move("/Draft", "/Plan")
    ana.sync()
    (warning,) = ben.save({"Plan.md": "- personal\n", ".git/info/exclude": "Plan.md"}).sync()["warnings"]
    ben.sync()
    (mine,) = (ben.root / "private").glob("Plan*")
    assert (mine.read_text(), ben.text("Plan.md")) == ("- personal\n", "- team\n")
    assert mine.name in warning
    assert "personal" not in ever_shared(team)


def test_a_dot_file_that_the_team_starts_to_share_is_not_merged_with_yours(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    ana.save({".env": ""}).git("add", ".env"), ana.git("commit", "-m", "Add"), ana.sync()
    ben.save({".env": "personal"}).sync(), ben.sync()
    assert [file.read_text() for file in (ben.root / "private").glob(".env*")] == ["personal"]
    assert "personal" not in ever_shared(team)


def test_a_note_moved_onto_a_secret_one_keeps_both(team):
    ana, ben = team.pair({"Draft.md": "team\n"})
    ana.move("/Draft", "/Plan"), ana.sync()
    [conflict] = ben.save({"Plan.md": f"{SECRET}personal\n"}).sync()["conflicts"]
    ben.sync()
    assert ben.files() == {"Plan.md": b"team\n", f"{conflict['copyPath'][1:]}.md": f"{SECRET}personal\n".encode()}
    assert "personal" not in ever_shared(team)


def test_a_note_that_was_untracked_and_ignored_is_held(team):
    ana, _ = team.pair({"Journal.md": "a\n"})
    ana.git("rm", "--cached", "Journal.md")
    [held] = ana.save({".gitignore": "Journal.md\n", "Journal.md": "personal\n"}).sync()["held"]
    assert (held["path"], ana.sync()["held"]) == ("/Journal", [held])
    assert "personal" not in ever_shared(team)


def test_private_is_hidden_from_the_users_own_git_too(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    ana.save({"private/Diary.md": "personal", ".trash/Old.md": "b"}).git("add", "--all")
    assert ana.git("status", "--porcelain") == ""
    ana.git("add", "--force", "private")
    assert "git rm -r --cached private" in ana.sync()["warnings"][0]


def test_what_is_withdrawn_before_it_could_be_pushed_is_never_shared(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    shutil.move(team.remote, away := team.folder / "away")
    ana.write("/Glaze", "Ash", source="glaze-agent")
    with refused("UNAVAILABLE"):
        ana.save({"Pay.md": "personal pay", "Diary.md": "personal diary"}).sync()
    assert "Pay.md" in ana.git("ls-tree", "HEAD")
    shutil.move(away, team.remote)
    ben.save({"Clay.md": "b"}).sync()
    ana.save({"Pay.md": f"{SECRET}personal pay"}).move("/Diary", "/private/Diary")
    ana.sync()
    assert team.shared() == ["Clay.md", "Glaze.md", "Kiln.md"]
    assert "personal" not in ever_shared(team) and "Agent: glaze-agent" in ever_shared(team)
    assert ana.git("status", "--porcelain") == "?? Pay.md"


@pytest.mark.parametrize("is_first", [False, True])
def test_deleting_what_the_remote_rejects_frees_the_sync(team, is_first):
    ana = team.join("Ana")
    if not is_first:
        ana.save({"Kiln.md": "- a\n"}).sync()
        team.join("Ben").save({"Kiln.md": "- a\n- b\n"}).sync()
        ana.save({"Kiln.md": "- a\n- c\n"})
    log = 'subprocess.check_output(["git", "log", "--name-only", input().split()[1]])'
    team.hook("pre-receive", f"import subprocess; raise SystemExit(b'big.bin' in {log})")
    with refused("FORBIDDEN"):
        ana.save({"big.bin": "x"}).sync()
    (ana.root / "big.bin").unlink()
    assert ana.sync()["pushed"]
    assert team.join("Cy").files() == ana.files() == ({} if is_first else {"Kiln.md": b"- a\n- b\n- c\n"})


def test_the_users_own_commit_is_never_replaced(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    hook = team.hook("pre-receive", "raise SystemExit(1)")
    with refused("FORBIDDEN"):
        ana.save({"Kiln.md": "b"}).sync()
    ana.save({"Kiln.md": "c"}).git("commit", "-am", "By hand")
    head = ana.head()
    hook.unlink(), ana.sync()
    assert run_git(team.remote, "rev-parse", "main").stdout.strip() == head


def test_moving_a_held_note_does_not_delete_it_for_the_team(team):
    ana, ben = team.pair({"Run.md": "Steps\n"})
    ana.write("/Run", KEY, merge_strategy="append"), ana.move("/Run", "/ops/Runbook")
    for other in ("a", "b"):
        assert [held["path"] for held in ana.save({"Other.md": other}).sync()["held"]] == ["/Run", "/ops/Runbook"]
    assert team.shared() == ["Other.md", "Run.md"]
    ana.sync_allow("/ops/Runbook")
    in_turn(ana, ben)
    assert team.shared() == ["Other.md", "ops/Runbook.md"]
