"""Which note a file is, after other programs have been at the vault."""

import os
import shutil

import pytest

from tests.harness import files_in, git, refused, save_whole, write_files
from tests.skips import needs_creation_times

KILN = "# Kiln\n\nFire to cone six, with the vents open until the glaze has melted.\n"
BREAD = "# Bread\n\nMix flour and water, then leave it overnight under a damp cloth.\n"
DAILY = "# Day\n\n## What I did today\n\n{}\n\n## What I will do tomorrow\n\n## Things that I am grateful for\n"


@pytest.fixture(params=["watched", "unwatched", "stopped"])
def outside(request, root, open_vault):
    """Makes a change to these files while the watcher runs, or is behind, or no owner runs. Gives the vault then."""

    def changing(files, change):
        vault = open_vault(files)
        if request.param == "stopped":
            vault.close()
        elif request.param == "unwatched":
            vault.vault.watcher.worker.stop()
        change()
        vault = open_vault() if request.param == "stopped" else vault
        if request.param == "watched":
            vault.doctor()
        return vault

    return changing


def texts(vault, path):
    numbers = [version["version"] for version in vault.history(path)["versions"]]
    return list(dict.fromkeys(vault.read(path, version=number)["content"] for number in numbers[::-1]))


def append(file, text):
    with file.open("a", newline="") as opened:
        opened.write(text)


@pytest.mark.parametrize("asked_first", ["/a", "/f/b"])
@pytest.mark.parametrize("how", ["in place", "by renaming", "by copying"])
def test_a_rename_with_an_edit_continues_the_note(root, outside, how, asked_first):
    def change():
        (root / "f").mkdir()
        if how == "by copying":
            (root / "a.md").unlink()
        else:
            (root / "a.md").rename(root / "f/b.md")
        append(root / "f/b.md", "More.\n") if how == "in place" else save_whole(root / "f/b.md", KILN + "More.\n")

    vault = outside({"a.md": KILN, "other.md": BREAD}, change)
    if asked_first == "/a":
        with refused("NOT_FOUND"):
            vault.read("/a")
    assert (texts(vault, "/f/b"), vault.read("/f/b")["version"]) == ([KILN, KILN + "More.\n"], 2)
    assert vault.history("/f/b")["events"][0]["previousPath"] == "/a"


@needs_creation_times
def test_the_same_file_is_the_same_note_whatever_it_comes_to_say(root, outside):
    def change():
        (root / "a.md").rename(root / "b.md")
        with (root / "b.md").open("r+", newline="") as file:
            file.write(BREAD * 2)

    assert texts(outside({"a.md": KILN}, change), "/b") == [KILN, BREAD * 2]


@pytest.mark.parametrize("new", [BREAD, KILN + "Again.\n"])
def test_a_new_file_where_a_note_was_moved_away_is_a_new_note(root, outside, new):
    def change():
        (root / "a.md").rename(root / "z.md")
        save_whole(root / "a.md", new)

    vault = outside({"a.md": KILN}, change)
    assert (texts(vault, "/a"), vault.read("/a")["version"], texts(vault, "/z")) == ([new], 2, [KILN])


def test_swapped_notes_keep_their_own_histories(root, outside):
    def change():
        for old, new in (("a.md", "between"), ("b.md", "a.md"), ("between", "b.md")):
            (root / old).rename(root / new)
        append(root / "a.md", "More.\n")

    vault = outside({"a.md": KILN, "b.md": BREAD}, change)
    assert (texts(vault, "/a"), texts(vault, "/b")) == ([BREAD, BREAD + "More.\n"], [KILN])


def test_git_swaps_and_renames_notes_by_making_new_files(root, open_vault):
    day = DAILY.format("Glazed eleven mugs and two teapots.")
    write_files(root, {"a.md": BREAD, "b.md": KILN, "f/d.md": day + "More.\n"})
    git(root, "init"), git(root, "add", "."), git(root, "commit", "-m", "Later")
    shutil.rmtree(root / "f")
    open_vault({"a.md": KILN, "b.md": BREAD, "c.md": day}).close()
    git(root, "add", "."), git(root, "reset", "--hard")
    vault = open_vault()
    assert [vault.read(path, version=1)["content"] for path in ("/a", "/b", "/f/d")] == [BREAD, KILN, day]


def test_a_note_from_the_same_template_is_not_taken_for_one_that_was_deleted(root, outside):
    days = {f"2031-05-0{number}.md": DAILY.format(f"w{number}a w{number}b") for number in range(1, 4)}

    def change():
        (root / "2031-05-02.md").unlink()
        save_whole(root / "2031-05-04.md", DAILY.format("Rested."))

    assert texts(outside(days, change), "/2031-05-04") == [DAILY.format("Rested.")]


def test_a_new_file_is_not_taken_for_a_deleted_one_whose_inode_it_got(root, outside):
    def change():
        (root / "a.md").unlink()
        save_whole(root / "b.md", BREAD)

    vault = outside({"a.md": KILN}, change)
    assert (texts(vault, "/b"), texts(vault, "/a")) == ([BREAD], [KILN])


def test_text_that_is_moved_into_another_note_does_not_make_it_that_note(root, outside):
    def change():
        (root / "a.md").unlink()
        save_whole(root / "b.md", KILN + "Merged.\n")

    assert texts(outside({"a.md": KILN, "b.md": "Stub.\n"}, change), "/b") == ["Stub.\n", KILN + "Merged.\n"]


def test_a_new_note_after_obsidian_trashed_one_of_that_name(root, outside):
    def change():
        (root / ".trash").mkdir()
        (root / "Untitled.md").rename(root / ".trash/Untitled.md")
        save_whole(root / "Untitled.md", KILN + "Again.\n")

    vault = outside({"Untitled.md": KILN}, change)
    assert texts(vault, "/Untitled") == [KILN + "Again.\n"]
    vault.delete("/Untitled", permanent=True), vault.restore("/Untitled")
    assert (texts(vault, "/Untitled"), vault.read("/Untitled")["version"]) == ([KILN], 1)


def test_an_editor_that_keeps_the_old_file_as_a_backup_saves_the_same_note(root, outside):
    def change():
        (root / "a.md").rename(root / "a.md~")
        save_whole(root / "a.md", BREAD)

    assert texts(outside({"a.md": KILN}, change), "/a") == [KILN, BREAD]


def test_a_converted_copy_that_is_renamed_over_a_note_is_that_note(root, open_vault):
    vault = open_vault({"a.md": KILN})
    save_whole(root / "new.md", KILN + "Converted.\n"), vault.doctor()
    (root / "new.md").replace(root / "a.md")
    assert texts(vault, "/a") == [KILN, KILN + "Converted.\n"]


def test_a_hard_link_is_a_note_of_its_own(root, open_vault):
    vault = open_vault({"b.md": KILN})
    os.link(root / "b.md", root / "a.md"), vault.doctor()
    append(root / "a.md", "More.\n"), vault.doctor()
    assert all("events" not in vault.history(path) for path in ("/a", "/b"))


@pytest.mark.parametrize(
    ("gap", "text", "is_same"), [(60, BREAD, True), (0, KILN + "More.\n", True), (0, BREAD, False)]
)
def test_a_path_that_comes_back_at_once_or_alike_is_the_same_note(root, open_vault, monkeypatch, gap, text, is_same):
    monkeypatch.setattr("vault_memory.vault.history.observer._SAVE_GAP", gap)
    vault = open_vault({"a.md": KILN})
    (root / "a.md").unlink(), vault.doctor()
    save_whole(root / "a.md", text)
    assert (texts(vault, "/a"), vault.read("/a")["version"]) == ([KILN] * is_same + [text], 2)
    if not is_same:
        vault.restore("/a", version=1, to="/earlier")
        assert (vault.text("earlier.md"), vault.history("/earlier")["events"][0]["previousPath"]) == (KILN, "/a")


def test_a_new_note_from_the_template_of_one_that_was_deleted_from_its_path(root, open_vault, monkeypatch):
    monkeypatch.setattr("vault_memory.vault.history.observer._SAVE_GAP", 0)
    vault = open_vault({"Untitled.md": DAILY.format("Call the bank about the loan"), "Monday.md": DAILY.format("Rain")})
    (root / "Untitled.md").unlink()
    vault.doctor()
    (root / "Untitled.md").write_bytes(DAILY.format("Scratch").encode())
    vault.delete("/Untitled", permanent=True)
    assert "the loan" in vault.read("/Untitled", version=1)["content"]


def test_a_note_that_is_moved_over_another_and_saved_at_once(root, outside):
    def change():
        (root / "a.md").replace(root / "b.md")
        save_whole(root / "b.md", KILN + "More.\n")

    vault = outside({"a.md": KILN, "b.md": BREAD}, change)
    assert texts(vault, "/b") == [KILN, KILN + "More.\n"]
    [overwritten] = vault.history("/b")["earlierNotes"]
    assert vault.read("/b", version=overwritten["version"])["content"] == BREAD
    vault.restore("/b", version=overwritten["version"], to="/rescued")
    assert (vault.text("rescued.md"), "earlierNotes" in vault.history("/b")) == (BREAD, False)


def test_two_rewritten_notes_are_not_taken_for_a_move_by_a_faint_likeness(root, outside):
    def change():
        save_whole(root / "a.md", "Something else altogether.\n")
        save_whole(root / "b.md", "# Kiln\n\nFire to cone six, with the door shut.\n")

    vault = outside({"a.md": KILN, "b.md": BREAD}, change)
    assert (texts(vault, "/a")[0], texts(vault, "/b")[0]) == (KILN, BREAD)


def test_a_new_note_is_not_given_the_commits_of_the_one_before_it(root, open_vault):
    write_files(root, {"a.md": KILN})
    git(root, "init"), git(root, "add", "."), git(root, "commit", "-m", "First")
    vault = open_vault()
    vault.delete("/a"), vault.write("/a", BREAD)
    assert texts(vault, "/a") == [BREAD]


def test_a_vault_whose_files_were_all_copied_keeps_its_notes(tmp_path, root, open_vault):
    notes = {"a.md": KILN, "twin.md": KILN, "empty.md": "", "also empty.md": ""}
    open_vault(notes).close()
    shutil.copytree(root, tmp_path / "copy"), shutil.rmtree(root), (tmp_path / "copy").rename(root)
    vault = open_vault()
    assert (vault.doctor()["ok"], vault.journal_head()["index"], len(files_in(root))) == (True, 4, 4)
