"""Syncing and settling conflicts in the web UI."""

import re
from html import unescape

import pytest

from tests.harness import paths
from tests.sync.team import in_turn
from tests.sync.test_sharing import KEY
from tests.web.visitor import Visitor, links_in

BASE = "---\ncone: 6\n---\nMug 10\n\nSame <b>\n\nBowl 20"


@pytest.fixture
def conflict(team):
    ana, ben = team.pair({"Prices.md": BASE, "pot.png": b"\0old", "Shop.md": "![[pot.png]]\n"})
    ana.save({"Prices.md": BASE.replace("6", "8").replace("0", "1"), "pot.png": b"\0ana"})
    ben.save({"Prices.md": BASE.replace("6", "9").replace("0", "2"), "pot.png": b"\0ben"})
    in_turn(ana, ben)
    visitor = Visitor(ben.vault).signed_in()
    assert "2 conflicts" in visitor.page("/")
    note, image = [link for link in links_in(visitor.page("/sync")) if link.startswith("/conflicts/")]
    return ben, visitor, note, image


def settle(visitor, address, html, status=200, **fields):
    hidden = dict(re.findall(r'name="(version|copyVersion)" value="(\d*)"', html))
    return visitor.post(address, status, **hidden, **fields)


def test_a_note_and_its_copy_lead_to_the_comparison(conflict):
    _, visitor, note, _ = conflict
    assert note in links_in(visitor.page("/notes/Prices"))
    assert note in links_in(visitor.page(note.replace("/conflicts/", "/notes/")))
    assert "/conflicts/" not in visitor.page("/notes/Shop")


def test_the_copy_stays_if_the_original_was_deleted_after_the_comparison(conflict):
    ben, visitor, note, _ = conflict
    html = visitor.page(note)
    visitor.post("/delete/Prices")
    settle(visitor, note, html, 409, keep="original")
    settle(visitor, note, html, 409, keep="chosen", part0="copy", part1="copy")
    assert len(list(ben.vault.root.glob("Prices*"))) == 1


def test_each_difference_is_settled_and_a_later_edit_stays(conflict):
    ben, visitor, note, _ = conflict
    html = visitor.page(note)
    parts = list(dict.fromkeys(re.findall(r'name="(part\d+)"', html)))
    assert "Same &lt;b&gt;" in html and html.count('value="both"') == 2
    ben.edit("/Prices", old_text="Same", new_text="Later")
    settle(visitor, note, html, keep="chosen", **dict(zip(parts, ["copy", "original", "both"], strict=True)))
    assert ben.text("Prices.md") == "---\ncone: 9\n---\nMug 11\n\nLater <b>\n\nBowl 21\nBowl 22"
    assert [path.partition(" (")[0] for path in paths(ben.list(trash=True))] == ["/Prices"]


@pytest.mark.parametrize(("keep", "word", "image"), [("original", "Mug 11", b"\0ana"), ("copy", "Mug 12", b"\0ben")])
def test_one_side_is_kept_whole(conflict, keep, word, image):
    ben, visitor, *addresses = conflict
    for address in addresses:
        settle(visitor, address, visitor.page(address), keep=keep)
    assert word in ben.text("Prices.md")
    assert ben.files() == {"Prices.md": ben.files()["Prices.md"], "pot.png": image, "Shop.md": b"![[pot.png]]\n"}
    assert {b"\0ana", b"\0ben"} == {path.read_bytes() for path in ben.root.rglob("*.png")}


def test_a_copy_that_changed_meanwhile_is_not_thrown_away(conflict):
    ben, visitor, note, _ = conflict
    html = visitor.page(note)
    ben.write(ben.status()["sync"]["conflicts"][0]["copyPath"], "More", merge_strategy="append")
    assert "has changed" in settle(visitor, note, html, 409, keep="original")
    assert len(ben.status()["sync"]["conflicts"]) == 2


def test_a_copy_can_take_the_name_of_a_deleted_original(conflict):
    ben, visitor, note, _ = conflict
    ben.delete("/Prices")
    settle(visitor, note, visitor.page(note), keep="copy")
    assert "Mug 12" in ben.text("Prices.md")


def test_the_sync_page_syncs_allows_and_says_why_it_failed(team):
    ana, _ = team.pair({"Kiln.md": "a"})
    visitor = Visitor(ana.save({"Cloud.md": KEY, "Kiln.md": "b"}).vault).signed_in()
    html = visitor.press(visitor.page("/sync"), "Sync now")
    assert "Committed 1 change. Pushed." in html
    hook = team.hook("pre-receive", "raise SystemExit('<i>no')")
    html = visitor.press(visitor.press(html, "Allow"), "Sync now")
    assert "<i>no" not in html and "<i>no" in unescape(html)
    hook.unlink()
    assert "It syncs by itself" in visitor.press(visitor.press(html, "Sync now"), "Sync by itself")
    assert team.shared() == ["Cloud.md", "Kiln.md"]
    writer = Visitor(ana.vault).signed_in(ana.token_create("writer")["token"])
    writer.post("/sync/auto", 403, auto="false")
    assert ana.status()["sync"]["auto"]


def test_history_shows_and_restores_the_teams_commits(team):
    ana, _ = team.pair({"Kiln.md": "Old"})
    first = ana.head()
    ana.save({"Kiln.md": "New"}).sync()
    visitor = Visitor((cy := team.join("Cy")).vault).signed_in()
    assert f"Commit {first[:7]}" in visitor.page("/history/Kiln")
    visitor.press(visitor.page("/history/Kiln?version=-1"), "Restore this version")
    assert cy.text("Kiln.md") == "Old"


def test_history_lists_the_current_version_first_though_it_is_older(conflict):
    html = conflict[1].page("/history/Prices")
    assert re.findall(r'class="name">Version (\d)', html) == ["3", "2", "1"]


def test_the_copy_of_a_deleted_note_is_not_set_against_a_new_one_of_its_name(conflict):
    ben, visitor, note, _ = conflict
    ben.delete("/Prices"), ben.write("/Prices", "Another note\n")
    html = visitor.page(note)
    assert ("but of another note" in html, "Keep the copy" in html) == (True, False)
    settle(visitor, note, html, 409, keep="copy")
    assert ben.text("Prices.md") == "Another note\n"
