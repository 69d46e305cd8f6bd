import shutil
import time
import zlib

import pytest

from tests.harness import eventually, files_in, git, paths, pdf_with, refused, write_files


def test_delete_and_restore(open_vault):
    vault = open_vault({"work/Kiln.md": "#hot ashes"})
    assert vault.delete("/work/Kiln")["action"] == "trashed"
    assert vault.text(".trash/work/Kiln.md") == "#hot ashes"
    assert not vault.find("ashes")
    assert paths(vault.list(trash=True, tags=["hot"], folder="/work")) == ["/work/Kiln"]
    with refused("NOT_FOUND", "in the trash"):
        vault.read("/work/Kiln")
    assert vault.restore("/work/Kiln")["version"] == 1
    assert vault.find("ashes") == ["/work/Kiln"]
    assert not paths(vault.list(trash=True))
    with refused("NOT_FOUND", "not in the trash"):
        vault.restore("/work/Kiln")


def test_neither_the_trash_nor_a_restore_overwrites(open_vault):
    vault = open_vault({".trash/a.md": "obsidian's"})
    for text in ("first", "second"):
        vault.write("/a", text)
        vault.delete("/a")
    vault.write("/a", "third")
    with refused("CONFLICT"):
        vault.restore("/a")
    with refused("CONFLICT"):
        vault.restore("/a", to="/a")
    for name in "bcd":
        vault.restore("/a", to=f"/{name}")
    assert sorted(files_in(vault.root).values()) == [b"first", b"obsidian's", b"second", b"third"]
    assert vault.text("b.md") == "second"


def test_history_goes_with_a_note_restored_elsewhere(open_vault):
    vault = open_vault({"a.md": "one"})
    vault.write("/a", "two")
    vault.delete("/a")
    assert vault.read("/a", version=1)["content"] == "one"
    assert vault.restore("/a", to="/new/b")["version"] == 2
    assert vault.read("/new/b", version=1)["content"] == "one"


def test_what_obsidian_trashed_returns_to_its_folder(open_vault):
    vault = open_vault({"work/Kiln.md": "ashes", ".trash/.keep": ""})
    (vault.root / "work/Kiln.md").rename(vault.root / ".trash/Kiln.md")
    assert paths(vault.list(trash=True)) == ["/work/Kiln"]
    vault.restore("/work/Kiln")
    assert files_in(vault.root) == {"work/Kiln.md": b"ashes"}


def test_attachments_go_and_return_under_their_extension(open_vault):
    vault = open_vault({"a/photo.png": b"\x89PNG", "other.png": b"2"})
    for path in ("/a/photo.png", "/other.png"):
        assert vault.delete(path)["path"] == path
    vault.restore("/a/photo.png")
    vault.restore("/other.png", to="/renamed")
    assert files_in(vault.root) == {"a/photo.png": b"\x89PNG", "renamed.png": b"2"}


def test_a_folder_is_not_deleted(open_vault):
    vault = open_vault({"work/a.md": "x"})
    for permanent in (False, True):
        with refused("NOT_FOUND", "folder"):
            vault.delete("/work", permanent=permanent)
    assert files_in(vault.root) == {"work/a.md": b"x"}


def test_the_trash_and_private_notes_stay_out_of_git(root, open_vault):
    git(root, "init")
    vault = open_vault({"a.md": "x", "b.md": "x"})
    vault.delete("/a")
    vault.write("/private/diary", "x")
    vault.move("/b", "/private/")
    assert git(root, "status", "--porcelain") == ""


def traces(secret, *folders):
    """The files that hold it, plainly or as history compresses it."""
    forms = (secret, zlib.compress(secret)[2:-4])
    found = []
    for path in (path for folder in folders for path in folder.rglob("*") if not path.is_dir()):
        try:
            found += [path] if any(form in path.read_bytes() for form in forms) else []
        except FileNotFoundError:
            continue
    return found


def test_a_permanent_delete_leaves_the_text_nowhere(root, home, open_vault):
    secrets = [b"zqxfirst", b"zqxsecond", b"zqxthird"]
    open_vault({"old.md": secrets[0], "other.md": "stays [[old]]"}).close()
    vault = open_vault()
    vault.move("/old", "/a")
    vault.write("/a", secrets[1].decode())
    vault.delete("/a"), vault.restore("/a")
    vault.write("/a", secrets[2].decode())
    assert all(traces(secret, home) for secret in secrets)
    assert vault.delete("/a", permanent=True)["action"] == "deleted"
    eventually(lambda: not any(traces(secret, root, home) for secret in secrets))
    for use in (vault.history, vault.restore, lambda path: vault.delete(path, permanent=True)):
        with refused("NOT_FOUND"):
            use("/a")
    assert vault.find("stays") == ["/other"]


def test_a_permanent_delete_reaches_every_text_that_a_pdf_had(root, home, open_vault):
    vault = open_vault({"a.pdf": pdf_with("zqxfirst")})
    write_files(root, {"a.pdf": pdf_with("zqxsecond")})
    eventually(lambda: vault.find("zqxsecond"))
    vault.delete("/a.pdf")
    assert not vault.find("zqxsecond")
    vault.delete("/a.pdf", permanent=True)
    eventually(lambda: not traces(b"zqxfirst", root, home) and not traces(b"zqxsecond", root, home))


def test_erasing_a_note_spares_the_history_of_its_twin(open_vault):
    vault = open_vault({"a.md": "same", "b.md": "same"})
    vault.write("/b", "other")
    vault.delete("/a", permanent=True)
    assert vault.read("/b", version=1)["content"] == "same"


def test_a_permanent_delete_never_guesses(open_vault):
    vault = open_vault({"a.md": "trashed", "Board.canvas": "{}"})
    vault.delete("/a")
    vault.write("/a", "present")
    for path in ("/a.md.md", "/Board.canvas.md", "/A", "/Board"):
        with refused("NOT_FOUND"):
            vault.delete(path, permanent=True)
    assert (files_in(vault.root), vault.text(".trash/a.md")) == ({"a.md": b"present", "Board.canvas": b"{}"}, "trashed")


def test_erasing_a_note_spares_another_that_was_trashed_from_its_path(open_vault):
    vault = open_vault({"k.md": "first", "other.md": "second", ".trash/k.md": "obsidian's"})
    vault.delete("/k")
    vault.move("/other", "/k")
    vault.delete("/k", permanent=True)
    vault.restore("/k")
    assert vault.text("k.md") == vault.read("/k", version=1)["content"] == "first"
    assert vault.text(".trash/k.md") == "obsidian's"


def test_an_append_to_a_version_that_has_moved_makes_no_new_note(open_vault):
    vault = open_vault({"a.md": "x"})
    vault.move("/a", "/b")
    with refused("CONFLICT", "moved or deleted"):
        vault.write("/a", "y", merge_strategy="append", base_version=1)


def test_a_restored_note_resumes_its_own_history_though_another_had_its_path(root, open_vault):
    vault = open_vault({"a.md": "ash", "b.md": "clay"})
    vault.delete("/a")
    vault.move("/b", "/a")
    (root / "a.md").unlink()
    vault.doctor()
    assert vault.restore("/a")["version"] == 1
    assert vault.read("/a", version=1)["content"] == "ash"


def test_erasing_a_new_note_spares_the_one_that_was_trashed_from_its_path(open_vault):
    vault = open_vault({"Untitled.md": "first"})
    vault.write("/Untitled", "first again"), vault.delete("/Untitled")
    assert vault.write("/Untitled", "second")["version"] == 3
    assert [version["version"] for version in vault.history("/Untitled")["versions"]] == [3]
    assert "keeps 1 file" in vault.delete("/Untitled", permanent=True)["warnings"][0]
    assert vault.restore("/Untitled")["version"] == 2
    assert (vault.text("Untitled.md"), vault.read("/Untitled", version=1)["content"]) == ("first again", "first")
    assert vault.write("/Untitled", "on")["version"] == 4


def test_one_of_several_notes_of_a_path_is_restored_or_erased_by_its_name_or_version(open_vault):
    vault = open_vault()
    for text in ("first", "second", "third", "fourth"):
        vault.write("/a", text), vault.delete("/a")
    vault.write("/a", "present")
    listed = vault.list(trash=True)["documents"]
    assert [(item["trashedAs"], item["version"]) for item in listed][2:] == [("a (2).md", 2), ("a.md", 1)]
    assert [note["version"] for note in vault.history("/a")["earlierNotes"]] == [4, 3, 2, 1]
    with refused("CONFLICT", "never overwrites"):
        vault.restore("/a", version=1)
    with refused("NOT_FOUND", "List the trash"):
        vault.restore("/a", trashed_as="../a.md", to="/b")
    vault.restore("/a", version=1, to="/b"), vault.restore("/a", trashed_as="a (2).md", to="/c")
    vault.delete("/a", permanent=True, trashed_as="a (3).md")
    assert files_in(vault.root) == {"a.md": b"present", "b.md": b"first", "c.md": b"second"}
    assert [item["version"] for item in vault.list(trash=True)["documents"]] == [4]


@pytest.mark.parametrize("path", ["/a.md", "/a.png"])
def test_the_last_deleted_comes_back_though_the_clock_was_set_back(root, open_vault, monkeypatch, path):
    vault, now = open_vault(), time.time
    for text, shift in (("first", 3600), ("second", -3600)):
        write_files(root, {path[1:]: text})
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda shift=shift: now() + shift)
            vault.delete(path)
    vault.restore(path)
    assert vault.text(path[1:]) == "second"


def test_a_name_in_an_emptied_trash_is_not_taken_for_the_old_note(root, open_vault):
    vault = open_vault({"a.md": "first", "work/a.md": "unrelated"})
    vault.delete("/a")
    vault.write("/a", "again")
    (root / "work/a.md").replace(stored := root / ".trash/a.md")
    # File times are coarser than the clock.
    eventually(lambda: stored.touch() or paths(vault.list(trash=True)) == ["/work/a"])
    vault.delete("/a", permanent=True)
    vault.restore("/work/a")
    assert files_in(root) == {"work/a.md": b"unrelated"}


def test_the_private_folder_is_shared_under_another_name(root, open_vault):
    git(root, "init")
    vault = open_vault()
    vault.write("/private/a", "x")
    assert not vault.move("/private/a", "/private/b").get("warnings")
    assert "no longer private" in vault.move("/private/", "/shared")["warnings"][0]
    assert git(root, "status", "--porcelain") == "?? shared/\n"


def edit_in_trash(vault, name):
    """File times are coarser than the clock."""
    stored, now = vault.root / ".trash" / name, time.time()
    eventually(lambda: stored.write_text("edited") and stored.stat().st_ctime > now)


def test_a_copy_that_was_edited_in_the_trash_is_still_the_last(open_vault):
    vault = open_vault()
    for text in ("first", "second"):
        vault.write("/n/a", text), vault.delete("/n/a")
    edit_in_trash(vault, "n/a (2).md")
    vault.restore("/n/a")
    assert vault.text("n/a.md") == "edited"


def test_erasing_says_what_it_leaves_in_the_trash(open_vault):
    vault = open_vault({"a.md": "first"})
    vault.delete("/a"), vault.write("/a", "second")
    edit_in_trash(vault, "a.md")
    assert "keeps 1 file" in vault.delete("/a", permanent=True)["warnings"][0]
    vault.delete("/a", permanent=True)
    assert paths(vault.list(trash=True)) == []


def test_copies_that_outlive_an_erased_note_keep_their_path_and_order(open_vault):
    vault = open_vault()
    for text in ("first", "second"):
        vault.write("/a", text), vault.delete("/a")
    vault.write("/a", "third"), vault.move("/a", "/b"), vault.delete("/b", permanent=True)
    vault.restore("/a")
    assert vault.text("a.md") == "second"


def test_erasing_says_which_note_went_and_never_leads_on_to_the_live_one(open_vault):
    vault = open_vault()
    for text in ("first", "second", "third"):
        vault.write("/Draft", text), vault.delete("/Draft")
    vault.write("/Draft", "live")
    result = vault.delete("/Draft", permanent=True, trashed_as="Draft (3).md")
    assert (result["erasedFrom"], result["trashedAs"], result["version"]) == ("trash", "Draft (3).md", 3)
    (warning,) = result["warnings"]
    assert '"Draft (2).md", "Draft.md". To erase one, give that name as trashedAs' in warning
    assert ("Without it, the live note at /Draft is erased" in warning, vault.text("Draft.md")) == (True, "live")
    result = vault.delete("/Draft", permanent=True)
    assert (result["erasedFrom"], "trashedAs" in result, "live" in result["warnings"][0]) == ("vault", False, False)


def test_erasing_warns_that_a_live_note_stands_before_one_that_only_history_has(root, open_vault):
    vault = open_vault({"a.md": "first"})
    vault.delete("/a"), vault.write("/a", "second"), vault.delete("/a"), vault.write("/a", "live")
    (root / ".trash/a.md").unlink()
    assert "first move the live note" in vault.delete("/a", permanent=True, trashed_as="a (2).md")["warnings"][0]
    vault.move("/a", "/b")
    assert vault.delete("/a", permanent=True)["erasedFrom"] == "history"
    assert files_in(root) == {"b.md": b"live"}


@pytest.mark.parametrize("name", ["a.md", "a.png"])
def test_a_file_that_takes_the_place_of_ours_in_an_emptied_trash_is_not_taken_for_it(open_vault, root, name):
    vault = open_vault({f"T/{name}": "Seen", f"S/T/{name}": "Hidden"})
    bot = vault.as_token("bot", folder=["T"])
    bot.delete(f"/T/{name}")
    shutil.rmtree(root / ".trash/T"), (root / "S/T").rename(root / ".trash/T")
    assert paths(bot.list(trash=True)) == []
    with refused("NOT_FOUND"):
        bot.restore(f"/T/{name}")


@pytest.mark.parametrize("way", ["trash", "history", "undo"])
def test_a_note_that_comes_back_follows_the_moves_that_it_missed(open_vault, way):
    text = "[[Kiln]], ![[cone.png]], [[Clay]], [[Slip]] and [[Unwritten]]"
    vault = open_vault({"Plan.md": text, "Kiln.md": "hot", "Clay.md": "wet", "Slip.md": "thin", "cone.png": b"\xff"})
    deletion = vault.delete("/Plan")["changeId"]
    for path, to in [("Kiln", "Oven"), ("Oven", "shop/Furnace"), ("cone.png", "six.png")]:
        vault.move(path, to)
    for path, to in [("Clay", "spare"), ("Slip", "Clay"), ("spare", "Slip")]:
        vault.move(path, to)
    vault.write("/Kiln", "another")
    if way == "history":
        shutil.rmtree(vault.root / ".trash")
    result = (
        vault.undo(change_id=deletion)
        if way == "undo"
        else vault.restore("/Plan", version=(way == "history" and 1) or None)
    )
    assert vault.text("Plan.md") == "[[Furnace]], ![[six.png]], [[Slip]], [[Clay]] and [[Unwritten]]"
    assert "follow the moves" in result["warnings"][0]
    assert vault.read("/Plan", version=1)["content"] == text


def test_a_note_restored_to_another_folder_keeps_its_relative_links(open_vault):
    vault = open_vault({"work/Plan.md": "[it](./Kiln.md)", "work/Kiln.md": "hot"})
    vault.delete("/work/Plan")
    assert vault.restore("/work/Plan", to="/Plan")["version"] == vault.read("/Plan")["version"] == 2
    assert vault.text("Plan.md") == "[it](./work/Kiln.md)"


def test_a_shared_note_that_comes_back_learns_no_private_name(open_vault):
    vault = open_vault({"Plan.md": "[[Kiln]]", "Kiln.md": "hot"})
    vault.delete("/Plan")
    vault.move("/Kiln", "/private/Surprise")
    vault.restore("/Plan")
    assert vault.text("Plan.md") == "[[Kiln]]"


def test_a_note_finds_another_that_came_back_elsewhere_before_it(open_vault):
    vault = open_vault({"Plan.md": "[[Kiln]]", "Kiln.md": "hot"})
    vault.batch([{"op": "delete", "path": path} for path in ("/Plan", "/Kiln")])
    vault.restore("/Kiln", to="/Oven")
    vault.restore("/Plan")
    assert vault.text("Plan.md") == "[[Oven]]"
