"""What a path means, and which are refused."""

import pytest

from tests.harness import files_in, refused
from tests.skips import not_on_windows


def test_a_path_may_omit_the_slash_or_add_the_extension(open_vault):
    vault = open_vault({"team/plan.md": "x"})
    assert {vault.read(path)["path"] for path in ("/team/plan", "team/plan", "/team/plan.md")} == {"/team/plan"}


def test_dots_are_not_extensions(open_vault):
    vault = open_vault({"Glaze v2.1.md": "x", "Log.md": "[[Glaze v2.1]]"})
    assert vault.write("Glaze v2.2", "y")["path"] == "/Glaze v2.2"
    assert vault.text("Glaze v2.2.md") == "y"
    assert vault.links("/Log")["outgoing"] == [{"path": "/Glaze v2.1", "line": 1}]


def test_every_listed_path_reads_back_as_its_own_note(open_vault):
    notes = {"a.md": "1", "a.md.md": "2", "B.MD": "3", "c/ d .md": "4", "図書館/50% #1.md": "5"}
    vault = open_vault(notes)
    assert sorted(vault.read(path)["content"] for path in vault.everything()) == sorted(notes.values())


def test_a_name_that_ends_with_a_dot_serves_every_operation(open_vault):
    vault = open_vault({"Log.md": "[[Acme Inc.]]", "Acme Inc/Plan.md": "other"})
    written = vault.write("/Acme Inc.", "one\n")
    assert (vault.text("Acme Inc..md"), vault.read(written["path"])["content"]) == ("one\n", "one\n")
    moved = vault.move("/Acme Inc.", "/Acme Ltd.")
    assert vault.text("Log.md") == "[[Acme Ltd.]]"
    assert moved["changeId"] in str(vault.journal_changes(path="/Acme Ltd."))
    vault.delete("/Acme Ltd.")
    vault.restore("/Acme Ltd.")
    assert sorted(files_in(vault.root)) == ["Acme Inc/Plan.md", "Acme Ltd..md", "Log.md"]


def test_names_compare_as_nfc(open_vault):
    vault = open_vault({"Cafe\u0301/Cre\u0300me.md": "one\n"})
    vault.write("/Café/Crème", "two\n", merge_strategy="append")
    assert files_in(vault.root) == {"Cafe\u0301/Cre\u0300me.md": b"one\ntwo\n"}


def test_a_read_takes_a_name_or_alias_and_nothing_else_guesses(open_vault):
    vault = open_vault({"a/Kiln.md": "---\naliases: [Oven]\n---\nhot"})
    assert vault.read("kiln")["path"] == vault.read("Oven")["path"] == "/a/Kiln"
    for guess in (lambda: vault.read("/Kiln"), lambda: vault.delete("Kiln"), lambda: vault.move("Kiln", "/b")):
        with refused("NOT_FOUND", "/a/Kiln"):
            guess()
    assert vault.write("Kiln", "new")["action"] == "created"


def test_an_ambiguous_name_lists_the_candidates(open_vault):
    vault = open_vault({"a/Plan.md": "", "b/Plan.md": "", "Floor Plan.md": ""})
    with refused("NOT_FOUND") as caught:
        vault.read("Plan")
    assert caught.value.details == {"candidates": ["/a/Plan", "/b/Plan"]}


def test_unsafe_paths_are_refused_by_every_operation(open_vault):
    vault = open_vault({"a.md": "x", ".obsidian/app.md": "x"})
    uses = [vault.read, vault.delete, vault.history, vault.links, vault.restore, lambda path: vault.write(path, "x")]
    uses += [lambda path: vault.move("/a", path), lambda path: vault.move(path, "/b")]
    uses += [lambda path: vault.list(folder=path), lambda path: vault.restore("/a", version=1, to=path)]
    for path in ("../out", "a/../../out", "/.obsidian/app", "/a/.hidden", "a\0b", "a\nb", "x" * 2000):
        for use in uses:
            with refused("INVALID_PATH"):
                use(path)
    assert files_in(vault.root) == {"a.md": b"x"}


def test_a_name_too_long_for_the_disk_is_no_failure_of_the_disk(open_vault):
    vault = open_vault()
    with refused("INVALID_PATH", "255 bytes"):
        vault.write("é" * 200, "x")
    for use in (vault.read, vault.history, vault.links, vault.delete, lambda path: vault.move(path, "/b")):
        with refused("NOT_FOUND"):
            use("é" * 200)


@pytest.mark.parametrize("name", ["Why: cracks?", "aux", "drafts./x"])
def test_a_name_that_windows_forbids_is_refused_with_one_that_works(open_vault, name):
    vault = open_vault()
    with refused("INVALID_PATH") as caught:
        vault.write(name, "x")
    assert not files_in(vault.root)
    assert vault.write(caught.value.details["suggestion"], "x")["action"] == "created"


@not_on_windows("a name cannot hold a colon or a question mark")
def test_such_names_still_work_where_they_exist(open_vault):
    vault = open_vault({"Why: cracks?.md": "a\n"})
    vault.write("Why: cracks?", "b\n", merge_strategy="append")
    vault.delete("Why: cracks?")
    vault.restore("Why: cracks?")
    assert vault.read("Why: cracks?")["content"] == "a\nb\n"


def test_a_new_name_may_not_differ_only_by_case(open_vault):
    vault = open_vault({"Work/Plan.md": "x"})
    for path, suggestion in (("/Work/plan", "/Work/Plan"), ("/work/New", "/Work/New")):
        with refused("INVALID_PATH") as caught:
            vault.write(path, "y")
        assert caught.value.details == {"suggestion": suggestion}


def test_only_notes_are_written(open_vault):
    vault = open_vault({"photo.png": b"\x89PNG", "folder.md/a.md": "x"})
    for path in ("/photo.png", "/photo.png/inside", "/folder", "/", "", "/new/"):
        with refused("INVALID_PATH"):
            vault.write(path, "x")
    assert files_in(vault.root) == {"photo.png": b"\x89PNG", "folder.md/a.md": b"x"}


def test_a_note_that_icloud_has_not_downloaded_gets_no_rival(open_vault):
    vault = open_vault({".Kiln.md.icloud": b"bplist00"})
    for use in (vault.read, lambda path: vault.write(path, "x", merge_strategy="append")):
        with refused("UNAVAILABLE", "not downloaded"):
            use("/Kiln")
    assert not files_in(vault.root)
    assert not vault.everything()
    assert "not downloaded" in vault.problems()["/Kiln"]
