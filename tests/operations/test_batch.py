"""Several changes as one."""

import json
from dataclasses import replace

import pytest

from tests.harness import files_in, paths, refused, write_files
from tests.processes import cli
from tests.steps import delete, edit, move, write
from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.steps import Put
from vault_memory.vault.indexing.indexer import Indexer


def everything_in(root):
    return sorted(path for path in root.rglob("*")), files_in(root)


def test_its_steps_are_one_change_in_the_journal(open_vault):
    vault = open_vault({"a.md": "ash [[b]]", "b.md": "salt", "c.md": "clay"})
    start = vault.journal_head()["index"]
    result = vault.batch([write("/n/new", "new"), edit("/a", "ash", "mud"), move("/b", "/d"), delete("/c")])
    assert files_in(vault.root) == {"n/new.md": b"new", "a.md": b"mud [[d]]", "d.md": b"salt"}
    assert result["results"] == [
        {"path": "/n/new", "action": "created", "version": 1},
        {"path": "/a", "action": "updated", "version": 2, "previousVersion": 1},
        {"path": "/d", "version": 1, "previousPath": "/b", "updatedLinks": ["/a"]},
        {"path": "/c", "action": "trashed"},
    ]
    entries = vault.journal_list(from_index=start + 1)["entries"]
    assert [entry["changeId"] for entry in entries] == 5 * [result["changeId"]]
    assert vault.journal_list(change_id=result["changeId"])["entries"] == entries
    assert (vault.find("mud"), vault.find("clay")) == (["/a"], [])


def test_a_later_step_sees_the_earlier_ones(open_vault):
    vault = open_vault({"f/old.md": "[[f/old#x]]", "p.png": b"\x89"})
    steps = [
        write("/f/a", "---\naliases: [Oven]\n---\none\ntwo\n"),
        write("/log", "[[f/a]] [[Oven]] ![[p.png]]"),
        edit("/f/a", "one", "uno", baseVersion=1),
        write("/f/a", "one\ndos\n", mergeStrategy="merge", baseVersion=1),
        move("/f", "/g"),
        move("/g/a", "/Kiln"),
        write("/f/a", "another"),
        move("/p.png", "/q"),
        move("/q.png", "/r"),
        delete("/g/old"),
    ]
    results = vault.batch(steps)["results"]
    assert files_in(vault.root) == {
        "Kiln.md": b"---\naliases: [Oven]\n---\nuno\ndos\n",
        "log.md": b"[[Kiln]] [[Oven]] ![[r.png]]",
        "f/a.md": b"another",
        "r.png": b"\x89",
    }
    assert results[6]["version"] == vault.read("/f/a")["version"] == 4
    assert (vault.read("/Kiln", version=1)["content"], vault.text(".trash/g/old.md")) == ("one\ntwo\n", "[[g/old#x]]")


def test_two_notes_can_swap_their_names(open_vault):
    vault = open_vault({"a.md": "ash", "b.md": "salt", "log.md": "[[a]] then [[b]]"})
    vault.batch([move("/a", "/t"), move("/b", "/a"), move("/t", "/b")])
    assert files_in(vault.root) == {"a.md": b"salt", "b.md": b"ash", "log.md": b"[[b]] then [[a]]"}
    assert vault.read("/a", version=1)["content"] == "salt"


@pytest.mark.parametrize(
    ("last", "code"),
    [
        (edit("/a", "absent", "x"), "NOT_FOUND"),
        (edit("/b", "salt", "x"), "NOT_FOUND"),
        (write("/a", "x", baseVersion=1), "CONFLICT"),
        (write("/N/New", "x"), "INVALID_PATH"),
        (write("/n/New", "x"), "INVALID_PATH"),
        (write("/n/new.md/inside", "x"), "INVALID_PATH"),
        (write("/locked", "x"), "FORBIDDEN"),
        (move("/a", "/n/new"), "CONFLICT"),
        (delete("/b"), "NOT_FOUND"),
        (write("/a", "x", colour="red"), "INVALID_ARGUMENT"),
        ({"op": "restore", "path": "/b"}, "INVALID_ARGUMENT"),
        ("write", "INVALID_ARGUMENT"),
    ],
)
def test_a_step_that_is_refused_is_named_and_nothing_is_changed(open_vault, last, code):
    vault = open_vault({"a.md": "ash", "b.md": "salt", "locked.md": ""})
    (vault.root / "locked.md").chmod(0o444)
    before = everything_in(vault.root), vault.journal_head()["hash"]
    with refused(code, "Step 3: ") as caught:
        vault.batch([write("/n/new", "new"), write("/a", "mud"), delete("/b"), last])
    assert caught.value.details["step"] == 3
    assert (everything_in(vault.root), vault.journal_head()["hash"]) == before


def test_a_dry_run_gives_the_diffs_of_the_same_change(open_vault):
    vault = open_vault({"a.md": "ash\n[[b]]\n", "b.md": "salt\n", "c.md": "clay\n"})
    steps = [write("/new", "new\n"), move("/b", "/d"), delete("/c"), write("/a", "ash\n[[d]]\n", baseVersion=2)]
    before, dry = everything_in(vault.root), vault.batch(steps, dry_run=True)
    assert {one["path"]: one["diff"] for one in dry["diffs"]} == {
        "/new": "--- /dev/null\n+++ /new\n@@ -0,0 +1 @@\n+new\n",
        "/d": "--- /b\n+++ /d\n",
        "/a": "--- /a\n+++ /a\n@@ -1,2 +1,2 @@\n ash\n-[[b]]\n+[[d]]\n",
        "/c": "--- /c\n+++ /dev/null\n@@ -1 +0,0 @@\n-clay\n",
    }
    assert ("changeId" in dry, everything_in(vault.root)) == (False, before)
    assert vault.batch(steps)["results"] == dry["results"]


def test_an_erase_among_its_steps_takes_that_note_alone(open_vault):
    vault = open_vault({"a.md": "zircon"})
    vault.batch([write("/a", "zircon two"), delete("/a", permanent=True), write("/a", "salt")])
    assert [version["version"] for version in vault.history("/a")["versions"]] == [3]
    assert (vault.find("zircon"), vault.text("a.md"), paths(vault.list(trash=True))) == ([], "salt", [])


def test_an_editor_that_writes_in_the_middle_wins_and_the_result_says_so(open_vault, monkeypatch):
    vault = open_vault({"a.md": "ash", "b.md": "one\n\ntwo\n", "c.md": "price 1", "d.md": "old", "e.md": "moving"})
    typed = {"b.md": "one\n\ntwo\nthree\n", "c.md": "price 3", "d.md": "still wanted", "f.md": "newcomer"}
    apply = Put.apply

    def typing_after(step, work):
        apply(step, work)
        write_files(vault.root, typed if step.path == "a.md" else {})

    monkeypatch.setattr(Put, "apply", typing_after)
    steps = [write("/a", "mud"), edit("/b", "one", "uno"), edit("/c", "1", "2"), delete("/d"), move("/e", "/f")]
    warnings = vault.batch(steps)["warnings"]
    found = {
        path.partition(" (conflicted")[0] + "+" * ("(" in path): data for path, data in files_in(vault.root).items()
    }
    assert found == {
        "a.md": b"mud",
        "b.md": b"uno\n\ntwo\nthree\n",
        "c.md": b"price 3",
        "c+": b"price 2",
        "d.md": b"still wanted",
        "f.md": b"moving",
        "f+": b"newcomer",
    }
    assert [next(word for word in warning.split() if word[0] == "/") for warning in warnings] == [
        "/b",
        "/c",
        "/d",
        "/f",
    ]
    assert [version["source"] for version in vault.history("/b")["versions"]] == ["tester", "external", "external"]


def test_a_token_s_batch_keeps_to_its_folders(open_vault):
    vault = open_vault({"team/a.md": "ash", "hr/pay.md": "[[team/a]]"})
    bot = vault.as_token("bot", folder=["/team"])
    with refused("FORBIDDEN", "Step 1"):
        bot.batch([write("/team/a", "x"), write("/hr/pay", "x")])
    assert [one["path"] for one in bot.batch([move("/team/a", "/team/b")], dry_run=True)["diffs"]] == ["/team/b"]


def test_past_the_limits_it_is_refused_or_its_answer_is_cut(open_vault):
    vault = open_vault()
    with refused("INVALID_ARGUMENT", "5000"):
        vault.batch([write("/a", "x")] * 5001)
    vault.caller = replace(vault.caller, result_bytes=4000)
    result = vault.batch([write(f"/{number}", "x") for number in range(120)])
    assert (result["truncated"], "changeId" in result, len(files_in(vault.root))) == (True, True, 120)
    assert result["warnings"] == ["Every step was made, but not all of the answer fits."]


def test_the_command_reads_its_steps_and_says_how_to_undo(root):
    write_files(root, before := {"a, b.md": b"ash\n", "c.md": b"clay\n"})
    steps = json.dumps([edit("/a, b", "ash", "mud"), delete("/c")])
    assert "-ash\n+mud" in cli("batch", "--dry-run", "--vault", root, stdin=steps).stdout
    *_, change = cli("batch", "--vault", root, stdin=steps).stdout.split()
    assert "Undid 1 change in 1 file" in cli("undo", change, "--exclude", "/a, b", "--vault", root).stdout
    cli("undo", "--agent", "cli", "--since", "1h", "--vault", root)
    assert files_in(root) == before


def test_a_permanent_delete_is_called_so_and_no_undo_is_promised(open_vault):
    vault = open_vault({"a.md": "ash", "b.md": "salt"})
    steps = [delete("/a", permanent=True), edit("/b", "salt", "mud")]
    for said, result in (("would erase", vault.batch(steps, dry_run=True)), ("erased", vault.batch(steps))):
        assert (result["erased"], result["results"][0]["erasedFrom"]) == (["/a"], "vault")
        assert f"{said} /a permanently, history included. That cannot be undone" in result["warnings"][0]
    assert vault.undo(result["changeId"], exclude=result["erased"])["paths"] == ["/b"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ('[\n{"op": "write",x}]', "not valid JSON at line 2, column 16: Expecting property name"),
        ("```json\n[]\n```", "code fence"),
        ("steps.json", "cat FILE | vault-memory batch"),
        ("[]", "at least one step, such as"),
        ('{"steps": []}', "at least one step, such as"),
        ('{"steps": [{"op": "delete", "path": "/a"}], "dryrun": true}', "Did you mean dryRun?"),
        ([{"op": "wirte"}], 'Unknown op "wirte". Did you mean write?'),
        ([{"path": "/a"}], "It has no op"),
    ],
)
def test_steps_that_cannot_be_read_are_refused_with_the_next_step(open_vault, steps, message):
    with refused("INVALID_ARGUMENT", message):
        open_vault().batch(steps)


def test_one_step_or_a_whole_request_is_taken_and_a_dry_run_stays_dry(open_vault):
    vault, step = open_vault(), write("/a", "x\n", mergeStrategy="append")
    for inside, outside in ((True, False), (False, True)):
        assert vault.batch(json.dumps({"steps": [step], "dryRun": inside}), dry_run=outside)["diffs"]
    vault.batch(json.dumps(step)), vault.batch(json.dumps({"steps": [step]}))
    assert files_in(vault.root) == {"a.md": b"x\nx\n"}


def test_a_freed_path_that_the_watcher_reports_late_can_be_written_after_a_move(open_vault, monkeypatch):
    vault = open_vault({"a.md": "x"})
    monkeypatch.setattr(Indexer, "unindexed", [NotePath("gone.md")])
    vault.batch([move("/a", "/b"), write("/gone", "new")])
    assert files_in(vault.root) == {"b.md": b"x", "gone.md": b"new"}
