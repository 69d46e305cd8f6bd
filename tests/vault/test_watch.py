"""What other programs do to the files."""

import os
import shutil

import pytest

from tests.harness import eventually, files_in, git, refused, save_whole, write_files
from tests.skips import not_on_windows, only_on_linux


@pytest.fixture(params=["events", "polling"])
def watched(request, monkeypatch, open_vault):
    """The periodic rescan is put off, so that it cannot stand in for the events."""
    monkeypatch.setattr("vault_memory.vault.indexing.watch._RESCAN_SECONDS", 3600)
    if request.param == "polling":
        monkeypatch.setenv("VAULT_MEMORY_POLL", "true")
    return open_vault


def becomes(vault, word, *wanted):
    eventually(lambda: vault.find(word) == list(wanted))


def test_create_edit_rename_and_delete(watched):
    vault = watched()
    save_whole(vault.root / "Kiln.md", "ash")
    becomes(vault, "ash", "/Kiln")
    save_whole(vault.root / "Kiln.md", "salt")
    becomes(vault, "salt", "/Kiln")
    (vault.root / "Kiln.md").rename(vault.root / "Oven.md")
    becomes(vault, "salt", "/Oven")
    assert vault.everything() == ["/Oven"]
    assert vault.read("/Oven", version=1)["content"] == "ash"
    (vault.root / "Oven.md").unlink()
    eventually(lambda: not vault.everything())


def test_a_folder_moves_and_returns_with_its_history(watched):
    vault = watched({"jobs/a.md": "one", "jobs/deep/b.md": "ash"})
    vault.write("/jobs/a", "two")
    (vault.root / "old").mkdir()
    for old, new in (("jobs", "old/jobs"), ("old/jobs", "jobs")):
        (vault.root / old).rename(vault.root / new)
        eventually(lambda new=new: vault.everything() == [f"/{new}/a", f"/{new}/deep/b"])
        assert vault.read(f"/{new}/a", version=1)["content"] == "one"
    write_files(vault.root, {"jobs/deep/b.md": "salt"})
    becomes(vault, "salt", "/jobs/deep/b")
    shutil.rmtree(vault.root / "jobs")
    eventually(lambda: not vault.everything())


def test_many_files_in_new_folders(watched):
    vault = watched()
    write_files(vault.root, {f"new/{number % 20}/deep/{number}.md": f"ash {number}" for number in range(200)})
    eventually(lambda: vault.search("ash")["total"] == 200)


@only_on_linux("a name cannot hold bytes that are not text")
def test_a_name_that_is_not_utf8_is_reported_and_stops_nothing(watched):
    vault = watched({os.fsdecode(b"old\xe9.md"): "x"})
    write_files(vault.root, {os.fsdecode(b"caf\xe9.md"): "x", "a.md": "ash"})
    becomes(vault, "ash", "/a")
    write_files(vault.root, {"b.md": "salt"})
    becomes(vault, "salt", "/b")
    assert sum("not UTF-8" in finding["message"] for finding in vault.doctor()["findings"]) == 2


@not_on_windows("a listing has no time of change that a program cannot set back")
def test_an_edit_that_keeps_size_and_time_is_seen(open_vault):
    vault = open_vault({"a.md": "ash"})
    os.utime(vault.root / "a.md", (0, 1000))
    vault.doctor()
    vault.close()
    write_files(vault.root, {"a.md": "mud"})
    os.utime(vault.root / "a.md", (0, 1000))
    assert open_vault().find("mud") == ["/a"]


def test_changes_made_while_nothing_ran(root, open_vault):
    open_vault({"edited.md": "ash", "deleted.md": "ash gone", "z.md": "ash moved"}).close()
    (root / "deleted.md").unlink()
    (root / "z.md").rename(root / "moved.md")
    vault = open_vault({"edited.md": "salt", "new.md": "salt new"})
    assert (vault.find("ash"), sorted(vault.find("salt"))) == (["/moved"], ["/edited", "/new"])
    assert vault.read("/edited")["version"] == 2
    assert vault.history("/moved")["events"][0]["previousPath"] == "/z"
    assert vault.read("/deleted", version=1)["content"] == "ash gone"


def test_with_the_watcher_stopped_the_disk_still_decides(open_vault):
    vault = open_vault({"Kiln.md": "ash", "Log.md": "one"})
    vault.vault.watcher.worker.stop()
    vault.vault.watcher.rescanner.stop()
    (vault.root / "Kiln.md").unlink()
    write_files(vault.root, {"Log.md": "two"})
    assert vault.read("/Log")["content"] == "two"
    with refused("NOT_FOUND"):
        vault.read("/Kiln")
    assert (vault.find("ash"), vault.everything()) == ([], ["/Log"])


def test_touching_a_note_makes_no_version(open_vault):
    vault = open_vault({"a.md": "x"})
    os.utime(vault.root / "a.md", (0, 86_400))
    eventually(lambda: vault.list()["documents"][0]["updatedAt"].startswith("1970-01-02"))
    assert vault.read("/a")["version"] == 1


def test_a_copy_is_a_note_of_its_own(open_vault):
    vault = open_vault({"a.md": "one"})
    vault.write("/a", "two")
    save_whole(vault.root / "b.md", "two")
    assert (vault.read("/b")["version"], vault.read("/a")["version"]) == (1, 2)


def test_opening_and_reading_leave_git_clean(root, open_vault):
    write_files(root, notes := {"a.md": b"---\nzip: 01234\n---\r\n[[b]]", "b.md": b"\xef\xbb\xbfx"})
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "Notes")
    vault = open_vault()
    for use in (vault.read, vault.links, vault.history, vault.search):
        use("a")
    vault.close()
    assert (git(root, "status", "--porcelain"), files_in(root)) == ("", notes)


def test_a_note_restored_to_a_path_freed_unseen_displaces_its_history(open_vault):
    vault = open_vault({"a.md": "first", "b.md": "second"})
    vault.write("/a", "first again")
    vault.delete("/b")
    vault.vault.watcher.worker.stop()
    (vault.root / "a.md").rename(vault.root / "c.md")
    vault.restore("/b", to="/a")
    assert [vault.read(path, version=1)["content"] for path in ("/a", "/c")] == ["second", "first"]
    vault.delete("/a")
    with refused("NOT_FOUND", "in the trash"):
        vault.read("/a")
