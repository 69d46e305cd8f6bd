"""What sync does not share until it is asked to: others' commits with secrets, new branches and many deletions."""

import shutil

import pytest

from tests.harness import eventually, refused, write_files
from tests.sync.team import ever_shared, in_turn, run_git
from tests.sync.test_privacy import SECRET
from tests.sync.test_sharing import KEY


def sync_findings(member):
    return [finding for finding in member.doctor()["findings"] if finding["kind"] == "sync"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("Cloud.md", KEY), ("Pay.md", f"{SECRET}personal"), (".env", f"AWS={KEY}"), ("private/Diary.md", "personal")],
)
def test_a_secret_in_a_commit_by_hand_stops_the_push(team, name, text):
    ana, ben = team.pair({"Kiln.md": "a"})
    ben.save({"Glaze.md": "b"}).sync()
    ana.save({name: text}).git("add", "--force", name)
    commit = ana.commit()
    ana.git("rm", name), ana.commit()
    for _ in range(2):
        with refused("FORBIDDEN", commit[:10]) as caught:
            ana.sync()
    assert name in caught.value.message and text not in ever_shared(team) + caught.value.message
    assert ana.text("Glaze.md") == "b"
    [held] = ana.status()["sync"]["held"]
    ana.sync_allow(held["path"])
    assert ana.sync()["pushed"] and text in ever_shared(team)


def test_a_token_is_not_told_the_name_of_a_private_file_that_stops_the_push(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    ana.save({"private/Zebra.md": "b"}).git("add", "--force", "private"), ana.commit()
    with refused("FORBIDDEN") as caught:
        (bot := ana.as_token("bot")).sync()
    assert "Zebra" not in f"{caught.value.message} {bot.status()} {bot.doctor()}"
    assert "Zebra" in ana.status()["sync"]["error"]


def test_the_command_that_the_refusal_gives_frees_the_sync(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    ben.save({"Kiln.md": "b"}).sync()
    ana.save({"Cloud.md": KEY, "Plan.md": "c"}).commit()
    with refused("FORBIDDEN") as caught:
        ana.sync()
    ana.git(*caught.value.message.split("`")[1].split()[1:])
    assert [held["path"] for held in ana.sync()["held"]] == ["/Cloud"]
    ben.sync()
    assert (ben.files(), KEY in ever_shared(team)) == ({"Kiln.md": b"b", "Plan.md": b"c"}, False)


def test_a_commits_message_and_what_a_merge_adds_are_checked_too(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    ben.save({"Glaze.md": "b"}).sync()
    commit = ana.save({"Plan.md": "c"}).commit(f"Use {KEY}")
    ana.git("pull", "--no-rebase", "--no-commit"), ana.save({"Kiln.md": f"{KEY[:-1]}A"}).commit()
    with refused("FORBIDDEN", "1 more"):
        ana.sync()
    assert [held["path"] for held in ana.status()["sync"]["held"]] == sorted([f"/{commit[:10]}", "/Kiln"])
    ana.sync_allow(commit[:10]), ana.sync_allow("/Kiln")
    assert ana.sync()["pushed"]


def test_a_credential_that_the_team_has_may_be_edited_and_moved_by_hand(team):
    ana, ben = team.pair({"Cloud.md": KEY})
    ana.sync_allow("/Cloud"), in_turn(ana, ben)
    ben.save({"Cloud.md": f"{KEY}\nMore"}).commit(), ben.git("mv", "Cloud.md", "Sky.md"), ben.commit()
    assert ben.sync()["pushed"]


@pytest.mark.parametrize("name", ["Diary.md", "pay.pdf"])
@pytest.mark.parametrize("how", ["moved", "moved unseen", "erased"])
def test_a_file_made_private_after_it_was_committed_stays_here(team, how, name):
    ana, _ = team.pair({"Kiln.md": "a"})
    if how == "moved unseen":
        ana.close()
        (
            ana.save({name: "personal", "private/a.md": ""}).commit(),
            (ana.root / name).rename(ana.root / f"private/My {name}"),
        )
        ana = team.open(ana.root)
    else:
        ana.save({name: "personal"}).commit()
        ana.move(name, "/private/") if how == "moved" else ana.delete(name, permanent=True)
    with refused("FORBIDDEN", " since."):
        ana.sync()
    assert "personal" not in ever_shared(team)


def test_a_note_marked_secret_after_it_was_committed_stays_here_as_do_an_editors_copies(team):
    write_files(root := team.clone("Ana"), {"Pay.md": "personal"})
    run_git(root, "add", "."), run_git(root, "commit", "-m", "Add")
    write_files(root, dict.fromkeys(["Pay.md", "Pay.md.bak", "#Pay.md#"], f"{SECRET}personal"))
    with refused("FORBIDDEN", "made private since") as caught:
        (ana := team.open(root)).sync()
    ana.git(*caught.value.message.split("`")[1].split()[1:]), ana.save({"Kiln.md": "a"}).sync()
    assert team.shared() == ["Kiln.md"] and "personal" not in ever_shared(team)


def test_a_note_marked_secret_after_it_was_committed_stays_here_in_any_encoding(team):
    ana = team.join("Ana")
    ana.save({"Pay.md": "personal"}).commit()
    for encoding in ("utf-16", "cp1252"):
        with refused("FORBIDDEN", "made private since"):
            ana.save({"Pay.md": f"{SECRET}personal, café".encode(encoding)}).sync()


@pytest.mark.parametrize("how", ["pulled by hand", "folder moved", "folder renamed outside", "own rule removed"])
def test_a_file_that_git_stops_ignoring_waits_unless_you_removed_the_rule(team, how):
    ana, ben = team.pair({".gitignore": "/Clients/rates.md\n", "Clients/Acme.md": "a"})
    ben.save({"Clients/rates.md": "personal"}).sync()
    if how == "pulled by hand":
        ana.save({".gitignore": ""}).sync(), ben.git("pull")
    elif how == "own rule removed":
        ben.save({".gitignore": ""})
    else:
        ben.move("/Clients/", "/Firms") if how == "folder moved" else (ben.root / "Clients").rename(ben.root / "Firms")
    ben.sync(), ben.sync()
    assert ("personal" in ever_shared(team)) == (how == "own rule removed")


def test_a_teammate_cannot_unignore_your_files(team):
    ana, ben = team.pair({".gitignore": "journal/\n"})
    ben.save({"journal/Monday.md": "personal", "journal/Tuesday.md": "personal"})
    ana.save({".gitignore": ""}).sync(), ben.sync()
    ana.save({"journal/Tuesday.md": "hers"}).sync(), ben.sync()
    assert len(ben.sync()["held"]) == 1 and "personal" not in ever_shared(team)
    ben.sync_allow("/journal/Monday"), ben.sync()
    assert (team.shared(), ben.text("journal/Tuesday.md")) == (
        [".gitignore", "journal/Monday.md", "journal/Tuesday.md"],
        "hers",
    )


def test_automatic_sync_shares_no_new_branch(team, home):
    write_files(home, {"data/settings.toml": "[sync]\nquiet_seconds = 0.1\ninterval_seconds = 1\n"})
    ana, _ = team.pair({"Kiln.md": "a"})
    ana.git("checkout", "-b", "draft"), ana.save({"Draft.md": "personal"}).sync_setup(auto=True)
    assert "does not have" in eventually(lambda: ana.status()["sync"].get("error"))
    assert "personal" not in ever_shared(team)
    ana.sync(), ana.write("/Draft", "More")
    eventually(lambda: run_git(team.remote, "show", "draft:Draft.md").stdout.startswith("More"))


SHARE = {f"share/{folder}/n{number}.md": f"Note {folder} {number}\n" for folder in "ab" for number in range(12)}


def test_a_folder_that_is_empty_for_a_while_is_not_deleted_for_the_team(team):
    ana, ben = team.pair({"Kiln.md": "a", "share/pot.png": b"\0", **SHARE})
    (ana.root / "share").rename(away := team.folder / "away"), (ana.root / "share").mkdir()
    ben.save({"Glaze.md": "b"}).sync()
    [held] = ana.save({"Kiln.md": "c"}).sync()["held"]
    assert (held["path"], held["allowable"], held["message"][:8]) == ("/share", True, "25 files")
    assert [finding["path"] for finding in sync_findings(ana)] == ["/share"]
    assert len(team.shared()) == 27 and ana.text("Glaze.md") == "b"
    for change in (lambda: ben.delete("/share/b/n1"), lambda: ben.save({"share/a/n1.md": "His\n"})):
        change(), ben.sync()
        with refused("CONFLICT", "/share is held back"):
            ana.sync()
    (ana.root / "share").rmdir(), away.rename(ana.root / "share")
    assert in_turn(ben, ana)["held"] == []
    assert (ana.text("share/a/n1.md"), ben.text("Kiln.md"), len(ben.files())) == ("His\n", "c", 26)


@pytest.mark.parametrize("how", ["confirmed", "trashed", "trashed by an editor", "renamed"])
def test_many_deletions_that_are_meant_are_shared(team, how):
    pictures = {f"share/{number}.png": bytes([0, number]) for number in range(24)}
    ana, _ = team.pair({"Kiln.md": "a", **SHARE, **pictures})
    if how == "confirmed":
        shutil.rmtree(ana.root / "share")
        ana.sync_allow("/share/")
    elif how == "trashed":
        ana.batch([{"op": "delete", "path": path} for path in (*SHARE, *pictures)])
    else:
        (ana.root / ".trash").mkdir()
        (ana.root / "share").rename(ana.root / ("other" if how == "renamed" else ".trash/share"))
    assert ana.sync()["held"] == []
    assert not any(path.startswith("share/") for path in team.shared())
    if how == "confirmed":
        ana.save(SHARE | pictures).sync(), shutil.rmtree(ana.root / "share")
        assert ana.sync()["held"]


def test_doctor_and_health_tell_of_a_failed_sync_until_one_succeeds(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    away = team.remote.rename(team.folder / "away")
    with refused("UNAVAILABLE"):
        ana.sync()
    ana.close()
    ana = team.open(ana.root)
    assert "Cannot reach" in sync_findings(ana)[0]["message"] and ana.health()["status"] == "degraded"
    assert sync_findings(ana.as_token("bot", folder=["a"])) == []
    away.rename(team.remote), ana.sync()
    assert (sync_findings(ana), ana.health()["status"]) == ([], "healthy")


def test_doctor_names_a_conflict_copy_of_a_dot_file_in_every_clone(team):
    name = ".vault-memory/config.toml"
    ana, ben = team.pair({name: "exclude = []\n"})
    in_turn(ana.save({name: 'exclude = ["a"]\n'}), ben.save({name: 'exclude = ["b"]\n'}))
    for member in (ana, ben):
        [finding] = member.doctor()["findings"]
        assert finding["path"].startswith("/.vault-memory/config (conflicted copy")
