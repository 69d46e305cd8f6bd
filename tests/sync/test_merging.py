"""What two people's changes come to."""

import re

import pytest

from tests.harness import paths
from tests.skips import WINDOWS, needs_case_renames
from tests.sync.team import in_turn

LONG = "".join(f"Line {number} of the firing log.\n" for number in range(12))


@pytest.mark.parametrize(
    ("base", "first", "second", "merged"),
    [
        pytest.param(
            "---\ncone: 6\nzip: 01234\n---\nText\n",
            "---\ncone: 9\nzip: 01234\n---\nText\n",
            "---\ncone: 6\nzip: 01234\nclay: red\n---\nText\n",
            "---\ncone: 9\nzip: 01234\nclay: red\n---\nText\n",
            id="properties",
        ),
        pytest.param(
            "---\ntags: [a, b]\n---\n",
            "---\ntags: [a, b, c]\n---\n",
            "---\ntags: [b, d]\n---\n",
            "---\ntags: [b, c, d]\n---\n",
            id="tags",
        ),
        pytest.param("- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- b\n- c\n", id="additions"),
        pytest.param("- a\r\n", "- a\r\n- b\r\n", "- a\r\n- c\r\n", "- a\r\n- b\r\n- c\r\n", id="crlf"),
        pytest.param(
            "The kiln is old. The wheel is slow.\n",
            "The kiln is new. The wheel is slow.\n",
            "The kiln is old. The wheel is fast.\n",
            "The kiln is new. The wheel is fast.\n",
            id="sentences",
        ),
    ],
)
def test_changes_to_one_note_merge(team, base, first, second, merged):
    ana, ben = team.pair({"Kiln.md": base})
    result = in_turn(ana.save({"Kiln.md": first}), ben.save({"Kiln.md": second}))
    assert result["conflicts"] == []
    assert ana.files() == {"Kiln.md": merged.encode()}


def test_a_conflict_keeps_both_texts_and_sync_carries_on(team):
    ana, ben = team.pair({"Prices.md": "Mug 10\n\nBowl 20\n"})
    ana.save({"Prices.md": "Mug 11\n\nBowl 20\n"})
    ben.save({"Prices.md": "Mug 12\n\nBowl 20\n\nVase 30\n", "New.md": "New\n"})
    [conflict] = in_turn(ana, ben)["conflicts"]
    assert conflict["path"] == "/Prices"
    assert conflict["copyPath"].startswith("/Prices (conflicted copy Ben 2")
    assert ana.files() == {
        "New.md": b"New\n",
        "Prices.md": b"Mug 11\n\nBowl 20\n\nVase 30\n",
        f"{conflict['copyPath'][1:]}.md": b"Mug 12\n\nBowl 20\n\nVase 30\n",
    }
    assert ana.status()["sync"]["conflicts"] == ben.status()["sync"]["conflicts"] == [conflict]
    ana.delete(conflict["copyPath"])
    assert in_turn(ana, ben)["conflicts"] == ben.status()["sync"]["conflicts"] == []


def test_conflicting_attachments_are_both_kept(team):
    ana, ben = team.pair({"pot.png": b"\0old"})
    [conflict] = in_turn(ana.save({"pot.png": b"\0ana"}), ben.save({"pot.png": b"\0ben"}))["conflicts"]
    assert conflict["copyPath"].endswith(").png")
    assert ana.files() == {"pot.png": b"\0ana", conflict["copyPath"][1:]: b"\0ben"}
    assert ana.status()["sync"]["conflicts"] == [conflict]


@pytest.mark.parametrize("mover_first", [True, False])
def test_an_edit_follows_a_rename(team, mover_first):
    mover, editor = team.pair({"Log.md": LONG, "Index.md": "[[Log]]\n"})
    mover.move("/Log", "/old/Firings")
    editor.save({"Log.md": LONG + "One more.\n"})
    in_turn(*((mover, editor) if mover_first else (editor, mover)))
    assert editor.files() == {"old/Firings.md": f"{LONG}One more.\n".encode(), "Index.md": b"[[Firings]]\n"}
    assert editor.read("/old/Firings", version=1)["content"] == LONG


@pytest.mark.parametrize("mover_first", [True, False])
def test_an_edit_follows_a_note_that_was_moved_and_rewritten(team, mover_first):
    mover, editor = team.pair({"Idea.md": "Raku\n"})
    mover.move("/Idea", "/Plan")
    mover.write("/Plan", f"{LONG}Raku\n")
    editor.save({"Idea.md": "Raku\nSoda\n"})
    in_turn(*((mover, editor) if mover_first else (editor, mover)))
    assert editor.files() == {"Plan.md": f"{LONG}Raku\nSoda\n".encode()}


@pytest.mark.parametrize("deleter_first", [True, False])
def test_an_edit_beats_a_delete(team, deleter_first):
    deleter, editor = team.pair({"Kiln.md": "Old\n"})
    deleter.delete("/Kiln")
    editor.save({"Kiln.md": "New\n"})
    result = in_turn(*((deleter, editor) if deleter_first else (editor, deleter)))
    assert deleter.files() == {"Kiln.md": b"New\n"}
    assert "deleted" in result["warnings"][0]


@pytest.mark.parametrize("how", ["edited", "moved"])
def test_a_note_that_stays_has_the_edits_from_before_it_was_deleted(team, how):
    ana, ben = team.pair({"Log.md": LONG})
    ana.save({"Log.md": f"Hers.\n{LONG}"}).sync(), ana.delete("/Log")
    ben.save({"Log.md": f"{LONG}His.\n"}) if how == "edited" else ben.move("/Log", "/Firings")
    in_turn(ana, ben)
    assert list(ana.files().values()) == [f"Hers.\n{LONG}".encode() + b"His.\n" * (how == "edited")]


def test_what_a_teammate_deletes_is_in_the_trash(team):
    ana, ben = team.pair({"jobs/Kiln.md": "Old\n", "Keep.md": "Keep\n"})
    ana.save({"jobs/Kiln.md": "Last\n"}).sync(), ana.delete("/jobs/Kiln", permanent=True)
    assert in_turn(ana, ben)["pulled"] == [{"path": "/jobs/Kiln", "action": "deleted"}]
    assert paths(ben.list(trash=True)) == ["/jobs/Kiln"]
    assert (ben.text(".trash/jobs/Kiln.md"), (ben.root / "jobs").exists()) == ("Last\n", False)


def test_two_people_start_the_same_daily_note(team):
    ana, ben = team.pair({"Keep.md": ""})
    in_turn(ana.save({"Today.md": "# Today\n\n- fired\n"}), ben.save({"Today.md": "# Today\n\n- glazed\n"}))
    assert ana.text("Today.md") == "# Today\n\n- fired\n- glazed\n"


@needs_case_renames
def test_names_that_differ_by_case_become_one_note(team):
    ana, ben = team.pair({"Keep.md": ""})
    in_turn(ana.save({"Kiln.md": "- a\n"}), ben.save({"kiln.md": "- b\n"}))
    assert ana.files() == {"Keep.md": b"", "Kiln.md": b"- a\n- b\n"}


@pytest.mark.parametrize("file_first", [True, False])
def test_a_file_and_a_folder_of_one_name_both_stay(team, file_first):
    ana, ben = team.pair({"Keep.md": "Keep"})
    ana.save({"jobs": "a file"}), ben.save({"jobs/Kiln.md": "a note"})
    in_turn(*((ana, ben) if file_first else (ben, ana)))
    assert sorted(ana.files().values()) == [b"Keep", b"a file", b"a note"]


def test_odd_names_and_bytes_travel_unchanged(team):
    files = {"-rf [x]*.md": b"a", "Crème 図/:(top)x.md": b"\xef\xbb\xbfb\r\n", 'q"uote.md': b"caf\xe9", "e.md": b""}
    # Windows has no such characters in a name.
    files = {re.sub('[*:"]', "", name): data for name, data in files.items()} if WINDOWS else files
    ana, ben = team.pair({"Keep.md": "Keep"})
    in_turn(ana.save(files), ben)
    assert ben.files() == files | {"Keep.md": b"Keep"}


def test_a_clone_with_windows_line_endings_merges_and_then_rests(team):
    ana, _ = team.pair({"List.md": "- a\n"})
    cy = team.join("Cy", "--config", "core.autocrlf=true")
    ana.save({"List.md": "- a\n- b\n"}).sync()
    cy.save({"List.md": "- a\r\n- c\r\n"}).sync()
    ana.sync()
    assert (ana.text("List.md"), cy.text("List.md")) == ("- a\n- b\n- c\n", "- a\r\n- b\r\n- c\r\n")
    assert cy.sync()["committed"] == []


@pytest.mark.parametrize("editor_first", [True, False])
def test_an_edit_that_follows_a_guessed_rename_is_pointed_out(team, editor_first):
    editor, other = team.pair({"Acme.md": f"Acme\n{LONG}"})
    other.git("rm", "Acme.md"), other.save({"Globex.md": f"Globex\n{LONG}"}).commit()
    editor.save({"Acme.md": f"Acme\n{LONG}A discount.\n"})
    (warning,) = in_turn(*((editor, other) if editor_first else (other, editor)))["warnings"]
    assert "/Acme.md went into /Globex.md" in warning


def test_settings_that_the_team_stops_sharing_stay(team):
    ana, ben = team.pair({"Kiln.md": "a"})
    ana.save({".obsidian/app.json": "{}"}).git("add", ".obsidian"), ana.git("commit", "-m", "Add")
    in_turn(ana, ben)
    ana.git("rm", "-r", "--cached", ".obsidian"), ana.git("commit", "-m", "Untrack")
    ana.sync(), ben.sync(), ben.sync()
    assert (ben.text(".obsidian/app.json"), team.shared()) == ("{}", ["Kiln.md"])
