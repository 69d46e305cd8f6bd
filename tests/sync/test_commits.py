"""The team's commits in a note's history and dates, and in a pull by hand."""

import os
import sys

import pytest

from tests.harness import eventually, write_files
from tests.processes import cli
from tests.skips import needs_shell
from tests.sync.team import run_git


def commit(clone, day, files):
    write_files(clone, files)
    run_git(clone, "add", "--all")
    run_git(clone, "commit", "-m", "Change", env=os.environ | {"GIT_AUTHOR_DATE": f"2021-03-{day:02}T10:00:00Z"})
    run_git(clone, "push", "origin", "HEAD:main")


@pytest.fixture
def ben(team):
    ana = team.clone("Ana")
    commit(ana, 1, {"Oven.md": "Cone 6\n" * 9, "Glaze.md": "Ash\n"})
    commit(ana, 2, {"Oven.md": "Cone 6\n" * 9 + "Cone 8\n"})
    run_git(ana, "mv", "Oven.md", "Kiln.md")
    commit(ana, 3, {})
    commit(ana, 4, {"Kiln.md": "Cone 10\n"})
    return team.join("Ben")


def dates(vault, path):
    note = vault.read(path)
    return note["createdAt"][:10], note["updatedAt"][:10]


def test_a_fresh_clone_takes_its_dates_from_git(ben):
    eventually(lambda: dates(ben, "/Kiln") == ("2021-03-01", "2021-03-04"))
    eventually(lambda: ben.find("cone OR ash", until="2021-03-02") == ["/Glaze"])
    ben.write("/Kiln", "Cone 11\n")
    assert dates(ben, "/Kiln")[0] == "2021-03-01" < "2025" < dates(ben, "/Kiln")[1]


def test_the_teams_versions_can_be_read_and_restored(ben):
    versions = ben.history("/Kiln")["versions"]
    assert [(v["author"], v["at"][:10]) for v in versions] == [("Ana", f"2021-03-0{day}") for day in (4, 2, 1)]
    assert versions[0]["commit"] == ben.head()
    oldest = versions[-1]["version"]
    assert ben.read("/Kiln", version=oldest)["content"] == "Cone 6\n" * 9
    assert "+Cone 8" in ben.history("/Kiln", diff_to=versions[1]["version"])["diff"]
    assert ben.read("/Kiln", as_of="2021-03-02T12:00:00Z")["content"].endswith("Cone 8\n")
    ben.restore("/Kiln", version=oldest)
    ben.sync()
    assert ben.text("Kiln.md") == ben.read("/Kiln", version=oldest)["content"] == "Cone 6\n" * 9
    assert ben.history("/Kiln")["versions"][0]["author"] == "Ben"


def test_a_pull_by_hand_is_followed_too(team, ben):
    commit(team.folder / "Ana", 9, {"Slip.md": "Porcelain\n"})
    ben.git("pull")
    eventually(lambda: ben.find("porcelain") and dates(ben, "/Slip") == ("2021-03-09", "2021-03-09"))


def pull_with_driver(team, first, second):
    ana, ben = team.pair({"Our prices.md": "Mug 10\n"})
    ben.sync_setup(merge_driver=True)
    assert ben.git("status", "--porcelain") == ""
    ana.save({"Our prices.md": first}).sync()
    ben.save({"Our prices.md": second}).git("commit", "-am", "Change")
    return ben, lambda: run_git(ben.root, "pull", "--no-rebase", "--no-edit", check=False).returncode


def test_the_merge_driver_leaves_the_merge_where_git_expects_it(tmp_path):
    write_files(tmp_path, {"base": "Mug 10\r\n", "ours": "Mug 10\r\nVase 30\r\n", "theirs": "Jug 20\r\nMug 10\r\n"})
    assert cli("merge-driver", "--", "base", "ours", "theirs", "Prices.md", cwd=tmp_path).returncode == 0
    assert (tmp_path / "ours").read_bytes() == b"Jug 20\r\nMug 10\r\nVase 30\r\n"


@needs_shell
def test_the_merge_driver_merges_as_sync_does(team):
    ben, pull = pull_with_driver(team, "Mug 10\nBowl 20\n", "Mug 10\nVase 30\n")
    assert (pull(), ben.text("Our prices.md")) == (0, "Mug 10\nVase 30\nBowl 20\n")
    ben.sync_setup(merge_driver=False)
    assert "merge." not in ben.git("config", "--list", "--local").replace("branch.main.merge", "")


@needs_shell
def test_the_merge_driver_keeps_both_texts_of_a_conflict(team):
    ben, pull = pull_with_driver(team, "Mug 11\n", "Mug 12\n")
    assert (pull(), sorted(ben.files().values())) == (1, [b"Mug 11\n", b"Mug 12\n"])


@needs_shell
def test_git_takes_over_when_the_driver_is_gone(team, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(team.folder / "uninstalled"))
    ben, pull = pull_with_driver(team, "Mug 11\n", "Mug 12\n")
    assert pull() == 1
    assert {"Mug 11", "Mug 12"} < set(ben.text("Our prices.md").splitlines())
