"""Taking changes back, and keeping what others did since."""

import json
import os
import random
import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.harness import eventually, files_in, paths, refused, save_whole, write_files
from tests.steps import delete, edit, move, write
from vault_memory import connect
from vault_memory.client.owner import stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.errors import VaultError

VAULT = {
    "a.md": b"\xef\xbb\xbf---\r\nzip: 01234 # keep\r\n---\r\nash [[f/b|b]] ![[p.png]] [[later]]\r\n",
    "f/b.md": b"salt [a](../a.md)",
    "f/.keep": b"",
    "p.png": b"\x89PNG",
    "Board.canvas": json.dumps({"nodes": [{"id": "1", "type": "file", "file": "f/b.md"}]}).encode(),
}


def tree(root):
    return files_in(root), sorted(path for path in root.rglob("*/") if path.relative_to(root).parts[0][0] != ".")


@pytest.mark.parametrize(
    "change",
    [
        lambda vault: vault.write("/a", "replaced"),
        lambda vault: vault.write("/new/deep/note", "made"),
        lambda vault: vault.edit("/a", metadata={"zip": None, "cone": 6}),
        lambda vault: vault.move("/f/b", "/x/later"),
        lambda vault: vault.move("/f", "/g/h"),
        lambda vault: vault.move("/p.png", "/img/q"),
        lambda vault: vault.delete("/f/b"),
        lambda vault: vault.delete("/p.png"),
        lambda vault: vault.attach("/new/q.png", "AAAA"),
        lambda vault: vault.batch([move("/a", "/t"), move("/f/b", "/a"), move("/t", "/f/b")]),
        lambda vault: vault.batch([delete("/a"), write("/a", "another"), move("/f", "/g"), write("/f/b", "too")]),
        lambda vault: vault.batch([delete("/p.png"), move("/Board.canvas", "/f/"), edit("/f/b", "salt", "x")]),
        lambda vault: vault.add("We fire on Fridays."),
        lambda vault: vault.skill_upload("---\nname: fire\ndescription: Fire it\n---\nSlowly.\n"),
        lambda vault: vault.agent_upsert("bot", owner="Studio"),
    ],
)
def test_any_change_is_undone_to_the_last_byte_and_so_is_the_undo(open_vault, change):
    vault = open_vault(VAULT)
    states = [tree(vault.root)]
    result = change(vault)
    for _ in range(3):
        states.append(tree(vault.root))
        assert states[-1] != states[-2]
        undone, result = result["changeId"], vault.undo(change_id=result["changeId"])
        assert (tree(vault.root), result["undone"], result.get("warnings")) == (states[-2], [undone], None)
    assert vault.read("/a", version=1)["content"].startswith("ash")
    assert (vault.problems(), vault.journal_verify()["ok"]) == ({}, True)


def test_what_others_did_since_stays(open_vault):
    vault = open_vault({"a.md": "---\nstatus: open\n---\nOne. Two.\n\nThree.\n", "b.md": "b"})
    change = vault.as_token("bot").edit("/a", old_text="One", new_text="Uno", metadata={"status": "done"})["changeId"]
    save_whole(vault.root / "a.md", "---\nstatus: done\nby: Ola\n---\nUno. Dos.\n\nThree.\nFour.\n")
    (vault.root / "a.md").rename(vault.root / "c.md")
    assert vault.undo(change_id=change)["paths"] == ["/c"]
    assert vault.text("c.md") == "---\nstatus: open\nby: Ola\n---\nOne. Dos.\n\nThree.\nFour.\n"


def test_a_true_conflict_is_named_and_nothing_is_written(open_vault):
    vault = open_vault({"a.md": "price 1", "b.md": "one", "c.md": "old", "d.md": "x", "e.md": "y", "fine.md": "1"})
    steps = [edit("/a", "1", "2"), write("/b", "two"), delete("/c"), move("/d", "/d2"), move("/e", "/e2")]
    change = vault.batch([*steps, write("/new", "made"), write("/fine", "2")])["changeId"]
    vault.batch([edit("/a", "2", "3"), delete("/b"), write("/c", "new"), move("/d2", "/d3"), write("/e", "z")])
    vault.write("/new", "mine", merge_strategy="append")
    before = files_in(vault.root), vault.journal_head()
    with refused("CONFLICT", "/a has been changed since in the same words") as caught:
        vault.undo(change_id=change)
    named = [one["path"] for one in caught.value.details["conflicts"]]
    assert named == ["/a", "/b", "/c", "/d3", "/e", "/new"]
    assert (files_in(vault.root), vault.journal_head()["hash"]) == (before[0], before[1]["hash"])
    assert vault.undo(change_id=change, exclude=named)["paths"] == ["/fine"]


def test_all_that_one_agent_did_since_a_time(open_vault):
    vault = open_vault({"log.md": "- start\n", "a.md": "ash"})
    bot, other = vault.as_token("bot"), vault.as_token("other")
    bot.write("/log", "- early\n", merge_strategy="append")
    last = vault.journal_head()["at"]
    since = eventually(lambda: (now := datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z") > last and now)
    changes = [bot.write("/log", "- one\n", merge_strategy="append"), bot.move("/a", "/b")]
    other.write("/log", "- theirs [[b]]\n", merge_strategy="append")
    changes += [bot.write("/log", "- two\n", merge_strategy="append"), bot.move("/b", "/c"), bot.write("/c", "mud")]
    changes += [bot.write("/scratch", "x"), bot.delete("/scratch", permanent=True)]
    dry = vault.undo(agent="bot", since=since, dry_run=True)
    assert ("changeId" in dry, sorted(one["path"] for one in dry["diffs"])) == (False, ["/a", "/log"])
    assert vault.undo(agent="bot", since=since)["undone"] == [one["changeId"] for one in changes[::-1]]
    assert files_in(vault.root) == {"log.md": b"- start\n- early\n- theirs [[a]]\n", "a.md": b"ash"}


def test_links_typed_after_a_move_follow_the_note_back(open_vault):
    vault = open_vault({"f/a.md": "ash", "old.md": "[[f/a]] and more\n", "dangling.md": "[[g/a]]\n"})
    change = vault.move("/f", "/g")["changeId"]
    write_files(vault.root, {"new.md": "[[g/a]]", "old.md": "[[g/a|A]] and more\n[a](g/a.md)\n", "g/b.md": "theirs"})
    vault.write("/dangling", "typed\n", merge_strategy="append")
    vault.undo(change_id=change)
    assert files_in(vault.root) == {
        "f/a.md": b"ash",
        "f/b.md": b"theirs",
        "new.md": b"[[f/a]]",
        "old.md": b"[[f/a|A]] and more\n[a](f/a.md)\n",
        "dangling.md": b"[[g/a]]\ntyped\n",
    }


def test_a_rename_is_undone_in_a_folder_that_another_has_moved(open_vault):
    vault = open_vault({"f/a.md": "ash"})
    change = vault.move("/f/a", "/f/b")["changeId"]
    vault.move("/f", "/g")
    vault.undo(change_id=change)
    assert files_in(vault.root) == {"g/a.md": b"ash"}


def test_undoing_twice_changes_nothing_more(open_vault):
    vault = open_vault({"a.md": "one\n", "b.md": "b"})
    change = vault.batch([write("/a", "two\n", mergeStrategy="append"), delete("/b"), write("/c", "c")])["changeId"]
    vault.undo(change_id=change)
    again = vault.undo(change_id=change)
    assert (again["paths"], "changeId" in again, "already" in again["warnings"][0]) == ([], False, True)


def test_with_the_trash_emptied_a_note_returns_from_history_and_an_attachment_cannot(open_vault):
    vault = open_vault({"a.md": "one", "p.png": b"1"})
    change = vault.batch([write("/a", "two"), delete("/a"), delete("/p.png")])["changeId"]
    shutil.rmtree(vault.root / ".trash")
    with refused("CONFLICT", "/p.png is no longer in the trash"):
        vault.undo(change_id=change)
    vault.undo(change_id=change, exclude=["/p.png"])
    assert (files_in(vault.root), vault.read("/a", version=2)["content"]) == ({"a.md": b"one"}, "two")


def test_an_attachment_that_another_has_replaced_is_not_taken_for_ours(open_vault):
    vault = open_vault({"a.png": b"first"})
    added, moved = vault.attach("/new.png", "AAAA")["changeId"], vault.move("/a.png", "/b.png")["changeId"]
    write_files(vault.root, {"new.png": b"retouched"})
    vault.delete("/b.png"), vault.attach("/b.png", "BBBB")
    for change, reason in ((added, "changed since"), (moved, "deleted since")):
        with refused("CONFLICT", reason):
            vault.undo(change_id=change)


def test_what_an_erase_or_retention_took_is_refused_with_the_reason(open_vault):
    vault = open_vault({"a.md": "zircon", "b.md": "one"})
    edited, replaced = vault.write("/a", "two")["changeId"], vault.write("/b", "two")["changeId"]
    erased = vault.delete("/a", permanent=True)["changeId"]
    vault.vault.history.prune(float("inf"))
    for change, reason in ((edited, "erased"), (erased, "erased"), (replaced, "history.keep_days")):
        with refused("CONFLICT", reason):
            vault.undo(change_id=change)


def test_another_program_s_change_can_be_undone_by_its_id(open_vault):
    vault = open_vault({"a.md": "ash"})
    (vault.root / "a.md").unlink()
    vault.undo(change_id=vault.history("/a")["events"][0]["changeId"])
    assert (vault.text("a.md"), vault.read("/a")["version"]) == ("ash", 1)
    with refused("INVALID_ARGUMENT", "changeId"):
        vault.undo(agent="external", since="1d")


def test_an_update_and_a_forgetting_of_a_memory_are_each_one_change(open_vault):
    vault = open_vault()

    def recalled():
        return [one["text"] for one in vault.recall("fire")["memories"]]

    updated = vault.update(vault.add("We fire on Fridays.")["id"], text="We fire on Mondays.")
    vault.undo(change_id=vault.forget(updated["id"])["changeId"])
    assert recalled() == ["We fire on Mondays."]
    vault.undo(change_id=updated["changeId"])
    assert recalled() == ["We fire on Fridays."]


def test_a_token_undoes_only_what_it_can_see_and_may_change(open_vault):
    vault = open_vault({"team/a.md": "one", "hr/pay.md": "one [[team/a]]", "hr/x.md": "x"})
    bot = vault.as_token("bot", folder=["/team"])
    with refused("NOT_FOUND"):
        bot.undo(change_id=vault.write("/hr/x", "y")["changeId"])
    both = vault.batch([write("/team/a", "two"), edit("/hr/pay", "one", "two")])["changeId"]
    assert (bot.undo(change_id=both)["paths"], vault.text("hr/pay.md")) == (["/team/a"], "two [[team/a]]")
    assert bot.undo(change_id=bot.move("/team/a", "/team/b")["changeId"])["paths"] == ["/team/a"]
    assert vault.text("hr/pay.md") == "two [[team/a]]"
    with refused("CONFLICT", "cannot see") as caught:
        bot.undo(change_id=vault.move("/hr/x", "/team/x")["changeId"])
    assert "hr" not in json.dumps(caught.value.to_wire())
    with refused("FORBIDDEN", "admin"):
        bot.undo(change_id=vault.write("/team/agent", "---\ntype: agent\n---\n")["changeId"])


@pytest.mark.parametrize("arguments", [{}, {"agent": "bot"}, {"since": "1d"}, {"changeId": "x", "agent": "bot"}])
def test_it_never_guesses_what_to_undo(open_vault, arguments):
    with refused("INVALID_ARGUMENT", "changeId"):
        open_vault().call("memory_undo", **arguments)


def test_a_replacement_says_how_many_lines_went_and_how_to_have_them_back(open_vault):
    vault = open_vault({"a.md": "---\ncone: 6\n---\none\n\ntwo\nthree\n"})
    result = vault.write("/a", "three\nfour\n")
    assert (
        result["linesRemoved"],
        f"2 lines went. To have them back, undo {result['changeId']}" in result["warnings"][0],
    ) == (2, True)
    for quiet in (vault.write("/a", "three\nfour\nfive\n"), vault.write("/a", "six", base_version=3)):
        assert quiet.keys().isdisjoint({"linesRemoved", "warnings"})


@pytest.mark.parametrize("since", ["today", "yesterday", "30m", "2h", "7d", "2w"])
def test_a_time_can_be_a_while_ago(open_vault, since):
    vault = open_vault({"a.md": "x"})
    assert (paths(vault.list(since=since)), len(vault.journal_list(since=since)["entries"])) == (["/a"], 1)
    assert paths(vault.list(until=since)) == ["/a"] * (since == "today")


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", "6"))))
def test_any_run_of_an_agent_s_changes_to_linked_notes_is_undone_exactly(open_vault, seed):
    pick, names = random.Random(seed), [f"{folder}{name}" for folder in ("", "f/", "f/g/", "h/") for name in "abc"]

    def text():
        links = (pick.choice(["[[{}]]", "[x](/{}.md)"]).format(pick.choice([*names, *"abc"])) for _ in range(3))
        return f"{pick.random()} {' '.join(links)}\n"

    vault = open_vault({f"{name}.md": text() for name in pick.sample(names, 7)})
    bot, before, made = vault.as_token("bot"), files_in(vault.root), 0
    while made < 12:
        path, to = pick.sample(names, 2)
        folders = pick.sample(["/f/", "/h/", "/f/g/", "/k/"], 2)
        step = pick.choice([write(path, text()), delete(path), move(path, to), move(path, to), move(*folders)])
        with suppress(VaultError):
            made += bool(bot.batch([step]))
    vault.undo(agent="bot", since="1h")
    assert files_in(vault.root) == before


def test_it_says_what_became_of_each_file(open_vault):
    vault = open_vault({"a.md": "ash", "b.md": "salt", "c.md": "clay", "d.md": "dust"})
    steps = [write("/new", "x"), delete("/a"), move("/b", "/e"), write("/c", "y"), move("/d", "/f"), write("/f", "z")]
    assert sorted(vault.undo(vault.batch(steps)["changeId"])["files"], key=lambda file: file["path"]) == [
        {"path": "/a", "action": "restored"},
        {"path": "/b", "action": "moved", "previousPath": "/e"},
        {"path": "/c", "action": "edited"},
        {"path": "/d", "action": "moved", "previousPath": "/f", "edited": True},
        {"path": "/new", "action": "trashed"},
    ]


def test_a_conflict_says_who_came_after_and_whether_anything_else_could_be_undone(open_vault):
    vault = open_vault({"a.md": "price 1"})
    change = vault.edit("/a", old_text="1", new_text="2")["changeId"]
    vault.as_token("ola").edit("/a", old_text="2", new_text="3")
    with refused("CONFLICT", "in the same words (last by ola, at ") as caught:
        vault.undo(change)
    assert (caught.value.details["rest"], "nothing else to undo" in caught.value.message) == (0, True)
    with refused("CONFLICT", "Excluding /b has no effect"):
        vault.undo(change, exclude=["/b"])
    assert vault.undo(change, exclude=["/a", "/b"])["warnings"] == [
        "Excluding /b has no effect: no file of this undo is there. Check the path.",
        "Nothing is undone: all that there was to undo is excluded.",
    ]


def test_an_agent_that_the_journal_does_not_know_is_an_error(open_vault):
    vault = open_vault()
    vault.as_token("kiln-bot").write("/hr/a", "x")
    with refused("NOT_FOUND", "Did you mean kiln-bot?"):
        vault.undo(agent="kiln-bott", since="1h")
    with refused("NOT_FOUND", "List the journal"):
        vault.as_token("limited", folder=["/team"]).undo(agent="kiln-bott", since="1h")
    assert "no change by kiln-bot" in vault.undo(agent="kiln-bot", since="2999-01-01")["warnings"][0]


def test_a_note_that_can_no_longer_be_read_can_be_excluded(open_vault):
    vault = open_vault({"a.md": "ash", "b.md": "salt"})
    change = vault.batch([write("/a", "mud"), write("/b", "clay")])["changeId"]
    write_files(vault.root, {"a.md": b"caf\xe9"})
    with refused("CONFLICT", "cannot be read"):
        vault.undo(change)
    assert vault.undo(change, exclude=["/a"])["paths"] == ["/b"]


def test_a_link_typed_between_two_of_an_agents_moves_keeps_its_note(open_vault):
    vault = open_vault({"a.md": "A", "b.md": "B", "F/a.md": "Another", "l.md": "list [[b]]\n"})
    bot = vault.as_token("bot")
    bot.move("/b", "/c"), vault.write("/l", "me [[a]]\n", merge_strategy="append"), bot.move("/a", "/z")
    vault.undo(agent="bot", since="1h")
    assert vault.text("l.md") == "list [[b]]\nme [[a]]\n"


def test_what_was_undone_is_not_undone_again(open_vault):
    vault = open_vault({"l.md": "- one\n- two\n", "n.md": "N"})
    bot = vault.as_token("bot")
    edited, deleted = bot.write("/l", "- one\n")["changeId"], bot.delete("/n")["changeId"]
    vault.undo(edited), vault.undo(deleted)
    vault.write("/l", "- one\n- two (done)\n"), vault.delete("/n")
    assert vault.undo(agent="bot", since="1h")["paths"] == vault.undo(edited)["paths"] == []
    again = bot.write("/l", "- three\n", merge_strategy="append")["changeId"]
    vault.undo(vault.undo(again)["changeId"])
    assert vault.undo(agent="bot", since="1h")["paths"] == ["/l"]
    assert files_in(vault.root) == {"l.md": b"- one\n- two (done)\n"}


@pytest.mark.parametrize("is_reused", [True, False])
def test_undoing_a_folders_move_leaves_what_is_not_its_own_or_is_excluded(open_vault, is_reused):
    vault = open_vault({"A/n.md": "N"})
    change = vault.move("/A/", "/B")["changeId"]
    if is_reused:
        vault.move("/B/", "/C")
    vault.write("/B/mine", "Mine")
    vault.undo(change, exclude=["/C" if is_reused else "/B/mine"])
    assert sorted(files_in(vault.root)) == sorted(["B/mine.md", "C/n.md" if is_reused else "A/n.md"])


def test_links_to_a_moved_note_that_is_excluded_stay_mended(open_vault):
    vault = open_vault({"a.md": "A", "l.md": "[[a]]\n"})
    change = vault.batch([move("/a", "/b"), write("/l", "More\n", mergeStrategy="append")])["changeId"]
    vault.write("/a", "Another")
    vault.undo(change, exclude=["/a"])
    assert vault.text("l.md") == "[[b]]\n"


def test_an_agents_global_memories_are_undone_with_the_rest(open_vault, tmp_path, home, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path)), monkeypatch.setenv("USERPROFILE", str(tmp_path))
    vault = open_vault()
    try:
        vault.add("I prefer tabs.", scope="global"), vault.write("/a", "A")
        outdated = vault.undo(agent="tester", since="1h", dry_run=True)["previewId"]
        later = vault.add("I like dark themes.", scope="global")["path"]
        with refused("CONFLICT", "as the dry run showed"):
            vault.undo(agent="tester", since="1h", preview_id=outdated)
        shown = vault.undo(agent="tester", since="1h", dry_run=True)
        assert later in shown["warnings"][0]
        assert "global vault" in vault.undo(agent="tester", since="1h", preview_id=shown["previewId"])["warnings"][0]
        assert (vault.recall("tabs")["memories"], files_in(vault.root)) == ([], {})
    finally:
        stop_owner(Seat(tmp_path / "memory-vault", Places.under(home)))


def test_an_agents_other_work_in_the_default_vault_is_left(open_vault, default_vault):
    default_vault.mkdir()
    with connect(default_vault) as other:
        other.write("/Plan", "Kept"), other.add("We keep orders in Postgres.")
        before = files_in(default_vault)
        vault = open_vault()
        vault.caller = replace(vault.caller, agent=other.changes(since="1h")["changes"][0]["source"])
        vault.write("/a", "A"), vault.add("I prefer tabs.", scope="global")
        assert vault.undo(agent=vault.caller.agent, since="1h")["paths"] == ["/a"]
        assert files_in(default_vault) == before


def test_the_move_of_an_empty_folder_is_undone(open_vault):
    vault = open_vault()
    (vault.root / "empty/inner").mkdir(parents=True)
    moved = vault.move("/empty", "/far/away")["changeId"]
    undone = vault.undo(moved)
    assert undone["files"] == [{"path": "/empty", "action": "moved", "previousPath": "/far/away"}]
    assert ((vault.root / "empty/inner").is_dir(), (vault.root / "far").exists()) == (True, False)
    vault.undo(undone["changeId"])
    assert (vault.root / "far/away/inner").is_dir()
    vault.undo(agent="tester", since="1h")
    assert ((vault.root / "empty/inner").is_dir(), vault.journal_verify()["ok"]) == (True, True)


def test_undoing_an_undo_does_not_trash_an_attachment_that_was_changed_since(open_vault):
    vault = open_vault({"pot.png": b"first"})
    back = vault.undo(vault.delete("/pot.png")["changeId"])["changeId"]
    (vault.root / "pot.png").write_bytes(b"other")
    with refused("CONFLICT", "has been changed since"):
        vault.undo(back)
    (vault.root / "pot.png").write_bytes(b"first")
    assert vault.undo(back)["files"] == [{"path": "/pot.png", "action": "trashed"}]
