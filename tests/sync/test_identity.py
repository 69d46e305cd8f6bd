"""An edit goes to the note that it was made to, whatever happens to names meanwhile."""

import os
import re

import pytest

from tests.harness import refused
from tests.sync.team import in_turn, run_git
from tests.sync.test_sharing import KEY
from vault_memory.git.command import Git

KILN = "# Kiln\n\nFire to cone six, with the vents open until the glaze has melted.\n"
BREAD = "# Bread\n\nMix flour and water, then leave it overnight under a damp cloth.\n"
MORE = "Check at noon.\n"
either_first = pytest.mark.parametrize("order", [1, -1], ids=["mover first", "editor first"])


def swap(member, first="x.md", second="y.md", *, by="operations"):
    for old, new in ((first, "spare" + first), (second, first), ("spare" + first, second)):
        if by == "git":
            member.git("mv", old, new)
        else:
            member.move(old, new) if by == "operations" else (member.root / old).rename(member.root / new)
    if by == "git":
        member.commit()


def texts(member):
    return {path: data.decode() for path, data in member.files().items()}


def past(member, path):
    return {member.read(path, version=one["version"])["content"] for one in member.history(path)["versions"]}


@either_first
@pytest.mark.parametrize("by", ["operations", "an editor", "git"])
def test_an_edit_follows_a_swap(team, by, order):
    mover, editor = team.pair({"x.md": KILN, "y.md": BREAD})
    swap(mover, by=by)
    result = in_turn(*(mover, editor.save({"x.md": KILN + MORE}))[::order])
    assert (texts(editor), result.get("warnings")) == ({"x.md": BREAD, "y.md": KILN + MORE}, None)
    for member in (mover, editor):
        assert (past(member, "/x"), past(member, "/y")) == ({BREAD}, {KILN, KILN + MORE})


def test_a_swap_is_shared_though_git_sees_the_same_sizes_and_times(team):
    """As git does on Windows, where it has no inodes."""
    root = team.clone("Ana", "-c", "core.checkStat=minimal", "-c", "core.trustCtime=false")
    for name, text in {"x.md": b"Kiln\n", "y.md": b"Loaf\n"}.items():
        (root / name).write_bytes(text)
        os.utime(root / name, (10**9, 10**9))
    (ana := team.open(root)).sync()
    swap(ana)
    ana.sync()
    assert run_git(team.remote, "show", "main:x.md", "main:y.md").stdout == "Loaf\nKiln\n"


def test_a_swap_is_stated_even_where_no_text_would_tell_it(team):
    ana, ben = team.pair({"x.md": "", "y.md": "", "a.md": "One\n", "b.md": "Two\n"})
    swap(ana), swap(ana, "a.md", "b.md")
    ana.write("/a", "Three\n"), ana.write("/b", "Four\n"), ana.sync()
    assert 'Moved: "x.md" to "y.md"' in ana.git("log", "-1", "--format=%(trailers)")
    in_turn(ben.save({"x.md": "Ben\n", "a.md": "One\nBen\n"}), ana)
    assert texts(ana) == {"x.md": "", "y.md": "Ben\n", "a.md": "Three\n", "b.md": "Four\nBen\n"}
    assert past(team.join("Cy"), "/b") == {"One\n", "Four\n", "Four\nBen\n"}


def test_swapped_attachments_are_known_by_their_bytes(team):
    ana, ben = team.pair({"x.png": b"\0x", "y.png": b"\0why"})
    swap(ana, "x.png", "y.png", by="an editor")
    in_turn(ana, ben.save({"x.png": b"\0x2"}))
    assert ana.files() == {"x.png": b"\0why", "y.png": b"\0x2"}


@either_first
@pytest.mark.parametrize("how", ["moved there", "made there", "moved there in git"])
def test_an_edited_note_is_kept_apart_from_the_one_that_took_its_path(team, how, order):
    mover, editor = team.pair({"x.md": KILN, "y.md": BREAD})
    if how == "moved there in git":
        mover.git("mv", "--force", "y.md", "x.md"), mover.commit()
    else:
        mover.delete("/x"), mover.move("/y", "/x") if how == "moved there" else mover.write("/x", BREAD)
    result = in_turn(*(mover, editor.save({"x.md": KILN + MORE}))[::order])
    [conflict], [warning] = result["conflicts"], result["warnings"]
    found = texts(editor)
    assert (found["x.md"], found[f"{conflict['copyPath'][1:]}.md"]) == (BREAD, KILN + MORE)
    assert conflict["copyPath"] in warning


def test_an_attachment_that_an_operation_moved_onto_anothers_path_is_told_from_it(team):
    ana, ben = team.pair({"x.csv": "a,b\n1,2\n", "y.csv": "name\nOla\n"})
    ana.delete("x.csv"), ana.move("y.csv", "x.csv"), ana.save({"x.csv": "town\nBergen\n"})
    in_turn(ana, ben.save({"x.csv": "a,b\n1,2\n5,6\n"}))
    assert sorted(texts(ana).values()) == ["a,b\n1,2\n5,6\n", "town\nBergen\n"]


def test_a_blank_copy_of_a_template_in_a_commit_by_hand_is_no_rename(team):
    ana, ben = team.pair({"Acme.md": KILN, "Template.md": KILN})
    ana.git("mv", "Acme.md", "Globex.md"), ana.commit()
    in_turn(ana, ben.save({"Acme.md": KILN + MORE}))
    assert (ana.text("Acme.md"), ana.text("Globex.md")) == (KILN + MORE, KILN)


@either_first
def test_a_new_note_from_the_same_template_is_no_rename(team, order):
    mover, editor = team.pair({"Acme.md": f"Acme\n{KILN}"})
    mover.delete("/Acme"), mover.write("/Globex", f"Globex\n{KILN}")
    in_turn(*(mover, editor.save({"Acme.md": f"Acme\n{KILN}{MORE}"}))[::order])
    assert texts(mover) == {"Acme.md": f"Acme\n{KILN}{MORE}", "Globex.md": f"Globex\n{KILN}"}


def test_a_note_that_was_deleted_and_restored_elsewhere_is_the_same(team):
    ana, ben = team.pair({"x.md": KILN})
    ana.delete("/x"), ana.sync(), ana.restore("/x", to="/z"), ana.write("/z", f"Hot\n{KILN}")
    in_turn(ana, ben.save({"x.md": KILN + MORE}))
    assert texts(ana) == {"z.md": f"Hot\n{KILN}{MORE}"}


def test_a_note_that_was_edited_just_before_its_deletion_is_the_same_when_it_is_restored(team):
    ana, ben = team.pair({"x.md": KILN})
    ana.write("/x", f"Hot\n{KILN}"), ana.delete("/x"), ana.sync(), ana.restore("/x", to="/z")
    in_turn(ana, ben.save({"x.md": KILN + MORE}))
    assert texts(ana) == {"z.md": f"Hot\n{KILN}{MORE}"}


def test_moves_are_followed_through_merges_by_hand_and_offline_commits(team):
    ana, ben = team.pair({"x.md": "One\n", "y.md": "Two\n"})
    cy = team.join("Cy")
    cy.save({"c.md": "Cy\n"}).commit()
    away = team.remote.rename(team.folder / "away")
    for step in (lambda: swap(ana), lambda: (ana.move("/y", "/z"), ana.write("/z", "Uno\n"))):
        step()
        with refused("UNAVAILABLE"):
            ana.sync()
    away.rename(team.remote), ana.sync()
    cy.git("pull", "--no-rebase", "--no-edit"), cy.git("push")
    in_turn(ben.save({"x.md": "One\nBen\n"}), ana)
    assert texts(ana) == {"c.md": "Cy\n", "x.md": "Two\n", "z.md": "Uno\nBen\n"}


def test_a_note_that_took_anothers_path_offline_is_still_told_from_it(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD})
    away = team.remote.rename(team.folder / "away")
    ana.delete("/x"), ana.move("/y", "/x")
    with refused("UNAVAILABLE"):
        ana.sync()
    away.rename(team.remote)
    in_turn(ana, ben.save({"y.md": BREAD + MORE}))
    assert texts(ana) == {"x.md": BREAD + MORE}


def test_of_two_notes_moved_to_one_name_the_later_stays_where_it_was(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD, "Index.md": "[[y]]\n"})
    ana.move("/x", "/z"), ben.move("/y", "/z")
    assert "stays where it was" in in_turn(ana, ben)["warnings"][0]
    assert texts(ben) == {"z.md": KILN, "y.md": BREAD, "Index.md": "[[y]]\n"}


def test_the_teams_edit_reaches_a_note_whose_move_is_held_back(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD})
    swap(ana)
    ana.save({"y.md": f"{KEY}\n{KILN}"})
    ben.save({"x.md": KILN + MORE}).sync()
    assert [held["path"] for held in ana.sync()["held"]] == ["/x", "/y"]
    assert texts(ana) == {"x.md": BREAD, "y.md": f"{KEY}\n{KILN}{MORE}"}
    assert run_git(team.remote, "show", "main:x.md").stdout == KILN + MORE
    ana.sync_allow("/y"), in_turn(ana, ben)
    assert past(ben, "/x") == {BREAD}


def test_a_held_note_at_a_freed_path_does_not_hold_up_the_move(team):
    ana, ben = team.pair({"Untitled.md": KILN})
    ana.move("/Untitled", "/Kiln"), ana.write("/Untitled", KEY), ana.sync(), ben.sync()
    assert texts(ben) == {"Kiln.md": KILN}


def test_false_statements_lose_nothing(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD})
    lines = ['Moved: "../a" to "x.md"', 'Moved: "y.md" to ".git/config"', 'Moved: "\\x" to "y.md"', 'New: "none.md"']
    lines.append(f'Deleted: "x.md" as "x.md" in {"0" * 40} with {ana.git("rev-parse", "HEAD:y.md")}')
    ana.git("rm", "x.md")
    ana.save({"z.md": "New\n"}).commit("\n".join(["Add", "", f"Moves-Since: {ana.head()}", *lines]))
    in_turn(ana, ben.save({"y.md": BREAD + MORE}))
    assert {BREAD + MORE, "New\n"} <= set(texts(ben).values())
    assert (ben.root / ".trash/x.md").read_text() == KILN


@either_first
def test_a_new_link_follows_a_move(team, order):
    mover, editor = team.pair({"Tools.md": KILN, "a/Index.md": "See [[Tools]] first.\n"})
    mover.move("/Tools", "/shop/Kit")
    card = '{"nodes": [{"id": "1", "type": "file", "file": "%s"}]}'
    editor.save({"a/Index.md": "See [[Tools|these]] now.\n", "New.md": "[[Tools#Kiln]] [t](Tools.md) `[[Tools]]`\n"})
    editor.save({"Board.canvas": card % "Tools.md", "private/Diary.md": "[[Tools]]\n"})
    first, second = (mover, editor)[::order]
    assert [member.sync()["conflicts"] for member in (first, second, first)] == [[], [], []]
    assert editor.text("private/Diary.md") == "[[Kit]]\n"
    for member in (mover, editor):
        assert member.text("a/Index.md") == "See [[Kit|these]] now.\n"
        assert member.text("Board.canvas") == card % "shop/Kit.md"
        assert member.text("New.md").endswith("Kit.md) `[[Tools]]`\n")
        assert member.doctor()["findings"] == []


def swap_and_delete_between_syncs(member):
    """The index links to the kiln throughout, and each step is a commit of its own."""
    member.move("/x", "/z")
    member.move("/y", "/x")
    member.move("/z", "/y")
    member.sync()
    member.delete("/Index")
    member.sync()
    member.move("/y", "/shop/Kiln")
    member.sync()


def test_a_note_that_outlives_its_deletion_has_its_links_right(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD, "Index.md": "Kiln: [[/x]]\n\nMore.\n"})
    swap_and_delete_between_syncs(ana)
    in_turn(ana, ben.save({"Index.md": f"Kiln: [[/x]]\n\nMore.\n{MORE}"}))
    assert ben.text("Index.md") == f"Kiln: [[/shop/Kiln]]\n\nMore.\n{MORE}"


def test_so_it_has_when_the_same_sync_moved_and_edited_what_it_links_to(team):
    ana, ben = team.pair({"x.md": KILN, "Index.md": "Kiln: [[/x]]\n\nMore.\n"})
    ana.delete("/Index"), ana.move("/x", "/Kiln"), ana.write("/Kiln", KILN + MORE)
    in_turn(ana, ben.save({"Index.md": f"Kiln: [[/x]]\n\nMore.\n{MORE}"}))
    assert ben.text("Index.md") == f"Kiln: [[/Kiln]]\n\nMore.\n{MORE}"


def test_a_note_that_a_teammate_deleted_comes_back_with_its_links_right(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD, "Index.md": "Kiln: [[/x]]\n"})
    swap_and_delete_between_syncs(ana)
    ben.sync()
    ben.restore("/Index")
    assert ben.text("Index.md") == "Kiln: [[/shop/Kiln]]\n"


def edited_and_deleted_in_a_merge(team):
    """Ben has a change of his own, so the edit and the deletion reach him by a merge."""
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD, "Index.md": "Kiln: [[/x]]\n"})
    ana.write("/New", "New\n"), ana.write("/Index", "New: [[/New]]", merge_strategy="append")
    swap_and_delete_between_syncs(ana)
    swap(ana, "New.md", "x.md")
    in_turn(ana, ben.save({"Ben.md": "Ben\n"}))
    return ana, ben


def test_the_trash_has_the_teams_last_text_also_after_a_merge(team):
    _, ben = edited_and_deleted_in_a_merge(team)
    ben.move("/x", "/Newer"), ben.restore("/Index")
    assert ben.text("Index.md").split() == ["Kiln:", "[[/shop/Kiln]]", "New:", "[[/Newer]]"]


def test_a_note_that_two_people_restore_is_one(team):
    ana, ben = edited_and_deleted_in_a_merge(team)
    ana.restore("/Index"), ben.restore("/Index", to="/Contents")
    in_turn(ana, ben)
    assert [path for path, text in texts(ben).items() if "Kiln: " in text] == ["Index.md"]


def test_a_note_that_lost_its_name_is_not_renamed_after_the_one_that_took_it(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD})
    ana.delete("/x")
    ana.move("/y", "/x")
    in_turn(ana, ben.save({"x.md": KILN + MORE}))
    [displaced] = ben.files().keys() - {"x.md"}
    assert (displaced.startswith("x (conflicted copy"), displaced.endswith(", other note).md")) == (True, True)
    ana.move("/x", "/Loaf")
    in_turn(ana, ben)
    assert texts(ben) == {"Loaf.md": BREAD, displaced: KILN + MORE}


def test_an_edit_is_not_merged_into_a_text_that_has_replaced_its_note(team):
    old = f"---\ntags: [a]\n---\n{KILN}\n{KILN.upper()}"
    ana, ben = team.pair({"x.md": old})
    in_turn(ana.save({"x.md": BREAD}), ben.save({"x.md": old + MORE}))
    assert sorted(texts(ben).values()) == sorted([BREAD, old + MORE])


@pytest.mark.parametrize("way_back", ["an edit", "a restore"])
def test_a_conflict_copy_finds_its_note_when_that_comes_back(team, way_back):
    ana, ben = team.pair({"shop/Prices.md": "Mug 10\n"})
    in_turn(ana.save({"shop/Prices.md": "Mug 11\n"}), ben.save({"shop/Prices.md": "Mug 12\n"}))
    ana.delete("/shop/Prices")
    ana.move("/shop/", "/store")
    ben.save({"shop/Prices.md": "Mug 11\nJug 20\n"}) if way_back == "an edit" else ana.restore("/shop/Prices")
    in_turn(ana, ben)
    assert sorted(path[:14] for path in ben.files()) == ["shop/Prices (c", "shop/Prices.md"]


def in_conflict(team):
    ana, ben = team.pair({"Prices.md": "Mug 10\n", "Bread.md": BREAD})
    cy = team.join("Cy")
    in_turn(ana.save({"Prices.md": "Mug 11\n"}), ben.save({"Prices.md": "Mug 12\n"}))
    return ana, ben, cy


def copy_in(member):
    [name] = (path for path, text in texts(member).items() if text == "Mug 12\n")
    return re.sub(r"conflicted copy Ben [\d-]+", "…", name)


def test_the_copy_of_a_deleted_note_does_not_pass_to_the_one_that_takes_its_name(team):
    ana, _, cy = in_conflict(team)
    ana.delete("/Prices"), ana.move("/Bread", "/Prices")
    in_turn(ana, cy)
    cy.move("/Prices", "/Loaf")
    in_turn(cy, ana)
    assert copy_in(ana) == "Prices (…, note deleted).md"
    ana.restore("/Prices", to="/Costs")
    in_turn(ana, cy)
    assert copy_in(cy) == "Costs (…).md"


def test_a_new_copy_is_not_left_with_the_note_that_took_a_deleted_ones_name(team):
    ana, ben, cy = in_conflict(team)
    ben.save({"Prices.md": "Mug 10\n"}).sync()
    cy.delete("/Prices"), cy.move("/Bread", "/Prices")
    in_turn(cy, ana)
    assert (copy_in(ana), ana.text("Prices.md")) == ("Prices (…, note deleted).md", BREAD)


def test_a_copy_stays_with_its_note_when_their_folder_moves_after_a_swap(team):
    ana, ben, _ = in_conflict(team)
    ana.move("/Prices", "/shop/Prices"), ana.move("/Bread", "/shop/Bread"), ana.sync()
    swap(ana, "shop/Prices.md", "shop/Bread.md")
    ana.move("/shop/", "/store")
    in_turn(ana, ben)
    assert (copy_in(ben), ben.text("store/Bread.md")) == ("store/Bread (…).md", "Mug 11\n")


def test_a_copy_stays_with_a_note_that_is_swapped_while_the_commit_is_made(team, monkeypatch):
    ana, ben, _ = in_conflict(team)
    ben.move("/Bread", "/Loaf"), ben.sync()
    ana.move("/Prices", "/Costs")
    attempt = Git.attempt

    def after_a_swap(git, command, *arguments, **options):
        if command == "status":
            monkeypatch.setattr(Git, "attempt", attempt)
            swap(ana, "Costs.md", "Bread.md", by="an editor")
        return attempt(git, command, *arguments, **options)

    monkeypatch.setattr(Git, "attempt", after_a_swap)
    in_turn(ana, ben)
    assert (copy_in(ben), ben.text("Bread.md"), ben.text("Loaf.md")) == ("Bread (…).md", "Mug 11\n", BREAD)


def test_a_link_in_an_edit_that_is_held_back_follows_the_team_s_move(team):
    ana, ben = team.pair({"x.md": KILN, "Index.md": "Notes\n"})
    ana.move("/x", "/z"), ana.sync()
    assert ben.save({"Index.md": f"Notes\n[[x]] {KEY}\n"}).sync()["held"]
    assert ben.text("Index.md") == f"Notes\n[[z]] {KEY}\n"


def test_a_new_link_follows_a_swap(team):
    ana, ben = team.pair({"x.md": KILN, "y.md": BREAD, "Index.md": "Kiln: [[x]]\n"})
    swap(ana)
    in_turn(ana, ben.save({"Index.md": "Kiln: [[x]]\nBread: [[y]]\n"}))
    assert ben.text("Index.md") == "Kiln: [[y]]\nBread: [[x]]\n"


@pytest.mark.parametrize("name", ["Prices.md", "Prices.png"])
def test_a_conflict_copy_belongs_to_its_note_after_a_move(team, name):
    ana, ben = team.pair({name: "Mug 10\n"})
    [conflict] = in_turn(ana.save({name: "Mug 11\n"}), ben.save({name: "Mug 12\n"}))["conflicts"]
    moved = ana.move(name, "/shop/Costs")["path"]
    ana.save({name: "Another\n"} if name.endswith(".md") else {})
    assert ana.status()["sync"]["conflicts"] == [conflict | {"path": moved}]
    ana.sync()
    assert [one["path"] for one in team.join("Cy").status()["sync"]["conflicts"]] == [moved]


def test_a_conflict_copy_follows_a_move_that_was_made_before_it_arrived(team):
    ana, ben = team.pair({"Prices.md": "Mug 10\n"})
    cy = team.join("Cy")
    in_turn(ana.save({"Prices.md": "Mug 11\n"}), ben.save({"Prices.md": "Mug 12\n"}))
    (cy.root / "Prices.md").rename(cy.root / "Costs.md")
    in_turn(cy, ana)
    assert [name.partition(" (")[0] for name in sorted(ana.files())] == ["Costs", "Costs.md"]
