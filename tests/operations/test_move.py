import json
from concurrent.futures import ThreadPoolExecutor
from pkgutil import resolve_name
from threading import get_ident

import pytest

from tests.harness import PATIENCE, files_in, git, refused, write_files
from tests.skips import needs_case_renames


def test_links_follow_in_their_own_style_and_history_too(open_vault):
    log = '---\r\nby: "[[Kiln]]"\r\n---\r\n[[Kiln#Vents|v]] [k](a/Kiln.md) `[[Kiln]]` [[No]]'
    vault = open_vault({"a/Kiln.md": "[log](../Log.md)", "Log.md": log, "Other.md": "[[Log]]"})
    before = files_in(vault.root)
    result = vault.move("/a/Kiln", "/b/c/Big oven")
    assert (result["path"], result["previousPath"]) == ("/b/c/Big oven", "/a/Kiln")
    assert result["updatedLinks"] == ["/Log", "/b/c/Big oven"]
    assert files_in(vault.root) == {
        "b/c/Big oven.md": b"[log](../../Log.md)",
        "Log.md": b'---\r\nby: "[[Big oven]]"\r\n---\r\n[[Big oven#Vents|v]] [k](b/c/Big%20oven.md) `[[Kiln]]` [[No]]',
        "Other.md": b"[[Log]]",
    }
    assert vault.read("/b/c/Big oven", version=1)["content"] == "[log](../Log.md)"
    assert vault.history("/b/c/Big oven")["events"][0]["previousPath"] == "/a/Kiln"
    vault.move("/b/c/Big oven", "/a/Kiln")
    assert files_in(vault.root) == before


def test_a_folder_moves_with_all_that_is_in_it(open_vault):
    vault = open_vault({"jobs/a.md": "[[jobs/x/b]]", "jobs/x/b.md": "ash", "jobs/.keep": "", "jobs.md": "[[jobs/a]]"})
    assert vault.move("/jobs/", "/old/work")["path"] == "/old/work"
    assert files_in(vault.root) == {
        "old/work/a.md": b"[[old/work/x/b]]",
        "old/work/x/b.md": b"ash",
        "old/work/.keep": b"",
        "jobs.md": b"[[old/work/a]]",
    }
    assert vault.find("ash") == ["/old/work/x/b"]


def test_attachments_and_canvases(open_vault):
    def board(file):
        return json.dumps({"nodes": [{"id": "1", "type": "file", "file": file}]}, indent="\t")

    vault = open_vault({"p.png": b"\x89", "a.md": "![[p.png]] [[B.canvas]]", "B.canvas": board("p.png")})
    assert vault.move("/p.png", "/img/pot")["updatedLinks"] == ["/B.canvas", "/a"]
    vault.move("/B.canvas", "/Board")
    assert (vault.text("a.md"), vault.text("Board.canvas")) == ("![[pot.png]] [[Board.canvas]]", board("img/pot.png"))


def test_a_move_does_not_capture_links_to_a_namesake(open_vault):
    vault = open_vault({"a/Plan.md": "", "Draft.md": "", "b/Log.md": "[[Plan]]"})
    vault.move("/Draft", "/b/Plan")
    assert vault.text("b/Log.md") == "[[a/Plan]]"


def test_a_link_typed_a_moment_ago_is_rewritten(open_vault):
    vault = open_vault({"a.md": ""})
    write_files(vault.root, {"new/Log.md": "[[a]]"})
    vault.move("/a", "/b")
    assert vault.text("new/Log.md") == "[[b]]"


@needs_case_renames
def test_a_change_of_case_leaves_one_note(open_vault):
    vault = open_vault({"work/slip.md": "ash"})
    vault.move("/work/slip", "/work/Slip")
    vault.move("/work", "/Work")
    assert (list(files_in(vault.root)), vault.find("ash")) == (["Work/Slip.md"], ["/Work/Slip"])


def test_a_folder_can_become_the_private_one(root, open_vault):
    git(root, "init")
    vault = open_vault({"secrets/a.md": "x"})
    vault.move("/secrets", "/private")
    assert (vault.everything(), git(root, "status", "--porcelain")) == (["/private/a"], "")


def test_a_refused_move_changes_nothing(open_vault):
    vault = open_vault({"a.md": "1", "b.md": "[[a]]", "f/c.md": "3", "locked.md": "[[f/c]]"})
    (vault.root / "locked.md").chmod(0o444)
    before = files_in(vault.root), sorted(vault.root.iterdir())
    cases = [
        ("/a", "/b", "CONFLICT"),
        ("/a", "/B", "INVALID_PATH"),
        ("/a", "/new/what?", "INVALID_PATH"),
        ("/a", "/new/x]]y", "INVALID_PATH"),
        ("/f", "/f/inner", "INVALID_PATH"),
        ("/", "/x", "INVALID_PATH"),
        ("/absent", "/x", "NOT_FOUND"),
        ("/f/c", "/new/d", "FORBIDDEN"),
    ]
    for path, to, code in cases:
        with refused(code):
            vault.move(path, to)
    assert (files_in(vault.root), sorted(vault.root.iterdir())) == before


def test_saves_that_race_a_moving_folder_are_all_kept(open_vault):
    vault = open_vault({"f0/seed.md": ""})

    def move():
        for number in range(8):
            vault.move(f"/f{number}", f"/f{number + 1}-")
            vault.move(f"/f{number + 1}-", f"/f{number + 1}")

    with ThreadPoolExecutor(4) as pool:
        moving = pool.submit(move)
        written = []
        while not moving.done() and len(written) < 300:
            names = [f"n{len(written) + step}" for step in range(3)]
            written += pool.map(lambda name: vault.write(f"/f0/{name}", name)["path"], names)
        moving.result()
    assert sorted(path.name for path in vault.root.glob("f*/*")) == sorted(
        ["seed.md", *(f"{path[4:]}.md" for path in written)]
    )


def test_links_in_excluded_files_are_mended_unless_they_mean_another_excluded_file(open_vault):
    files = {
        ".vault-memory/config.toml": 'exclude = ["old/", "node_modules/"]',
        "Licence.md": "",
        "old/Log.md": "[[Licence]] [l](../Licence.md)",
        "old/Locked.md": "[[Licence]]",
        "node_modules/x/Readme.md": "[l](Licence.md)",
        "node_modules/x/Licence.md": "",
    }
    vault = open_vault(files)
    (vault.root / "old/Locked.md").chmod(0o444)
    result = vault.move("/Licence", "/f/Terms")
    assert (result["updatedLinks"], vault.text("old/Log.md")) == (["/old/Log"], "[[Terms]] [l](../f/Terms.md)")
    assert "/old/Locked were left" in result["warnings"][0]
    assert vault.text("node_modules/x/Readme.md") == "[l](Licence.md)"


@pytest.mark.parametrize(
    "phase", ["vault_memory.notes.links.relink.link_edits", "vault_memory.vault.changes.steps.put.stage"]
)
def test_writes_to_other_notes_go_on_while_a_move_is_worked_out_and_written(open_vault, monkeypatch, phase):
    vault = open_vault({"f/a.md": "", "b.md": "[[f/a]]\n", "other.md": "one"})
    work, waiting, mover = (
        resolve_name(phase),
        [["/other", "/new", *["/b"] * phase.endswith("link_edits")]],
        get_ident(),
    )

    def after_other_writes(*arguments):
        with ThreadPoolExecutor(1) as pool:
            for path in waiting.pop() if waiting and get_ident() == mover else ():
                pool.submit(vault.write, path, "[[f/a]]", merge_strategy="append").result(PATIENCE)
        return work(*arguments)

    monkeypatch.setattr(phase, after_other_writes)
    vault.move("/f", "/g")
    assert not waiting and {"g/a.md", "new.md"} <= files_in(vault.root).keys()
    if phase.endswith("link_edits"):
        assert [vault.text(name) for name in ("b.md", "other.md", "new.md")] == [
            "[[g/a]]\n[[g/a]]",
            "one\n[[g/a]]",
            "[[g/a]]",
        ]


def test_a_reader_learns_where_a_note_went_only_if_they_may_see_that(open_vault):
    vault = open_vault({"team/a.md": "ash", "team/b.md": "salt"})
    bot = vault.as_token("bot", folder=["/team"])
    vault.move("/team/a", "/team/c"), vault.move("/team/b", "/hr/b")
    for use in (bot.read, bot.history):
        with refused("NOT_FOUND", "/team/a has moved to /team/c"):
            use("/team/a")
        with refused("NOT_FOUND") as caught:
            use("/team/b")
        assert "/hr" not in str(caught.value.to_wire())
    assert {entry.get("historyPath") for entry in bot.journal_list()["entries"]} == {"/team/c", None}
