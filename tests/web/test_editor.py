"""The editor without JavaScript: conflicts, drafts, and the kinds of file that it edits."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from tests.harness import files_in, write_files
from tests.web.visitor import Visitor, links_in, typed_in
from vault_memory.model.paths import NotePath
from vault_memory.notes.merge.sides import conflict_sides
from vault_memory.server.pages.editing.choosing import Chooser

SKILL = "---\nname: fire\ndescription: Fire it\n---\nOpen the vents.\n\nHeat slowly.\n"


def fields_in(html):
    form = re.search(r'<form id="editor".*?</form>', html, re.DOTALL)[0]
    hidden = {name: unescape(value) for name, value in re.findall(r'"hidden" name="(\w+)" value="([^"]*)"', form)}
    return unescape(re.search(r'action="([^"]*)"', form)[1]), hidden | {"text": typed_in(form)}


def save(visitor, html, status=200, /, **changes):
    action, fields = fields_in(html)
    return visitor.post(action, status, **fields | changes)


def leave_draft(visitor, html, text, /, **changes):
    """As the editor's script does."""
    fields = fields_in(html)[1] | {"text": text, "revision": 1} | changes
    del fields["once"]
    return json.loads(visitor.post("/drafts", **fields))


def drafts_of(visitor):
    return list(dict.fromkeys(link for link in links_in(visitor.page("/drafts")) if "?draft=" in link))


def test_only_the_conflicting_passages_are_chosen(visit):
    text = "---\r\ncone: 6\r\nkiln: gas\r\n---\r\none\r\n\r\nred\r\n\r\nthree\r\n\r\nsmall\r\n"
    visitor = visit({"Note.md": text})
    editor = visitor.page("/edit/Note")
    theirs = text.replace("6", "8").replace("gas", "wood").replace("one\r", "ONE\r").replace("red", "green")
    write_files(visitor.root, {"Note.md": (theirs := theirs.replace("small", "big"))})
    mine = typed_in(editor).replace("6", "9").replace("red", "<blue>").replace("three", "3").replace("small", "huge")
    html = save(visitor, editor, 409, text=mine)
    assert (typed_in(html), html.count("<fieldset"), html.count('value="both"')) == (mine, 3, 2)
    assert "&lt;blue&gt;" in html and len(drafts_of(visitor)) == 1
    html = save(visitor, html, 409, part0="original", part1="copy")
    assert ("still needs your choice" in html, html.count("checked")) == (True, 2)
    assert files_in(visitor.root) == {"Note.md": theirs.encode()}
    write_files(visitor.root, {"Note.md": theirs.replace("ONE", "Later")})
    save(visitor, html, part0="original", part1="copy", part2="both")
    merged = b"---\r\ncone: 8\r\nkiln: wood\r\n---\r\nLater\r\n\r\n<blue>\r\n\r\n3\r\n\r\nbig\r\nhuge\r\n"
    assert (files_in(visitor.root), drafts_of(visitor)) == ({"Note.md": merged}, [])


@pytest.mark.parametrize("file", ["Note.md", "Books.base"])
def test_whatever_is_chosen_every_edit_that_does_not_conflict_stays(file):
    for seed in range(100):
        chance = random.Random(seed)
        editors = ["both", *chance.choices(["none", "theirs", "mine", "both"], k=8)]
        chance.shuffle(editors)
        base, theirs, mine = (
            [f"{side if who in (side, 'both') and side else 'old'}{at}\nsame{at}\n" for at, who in enumerate(editors)]
            for side in ("", "theirs", "mine")
        )
        chooser = Chooser(*conflict_sides(NotePath(file), *map("".join, (base, theirs, mine))))
        choices = chance.choices(["original", "copy"], k=editors.count("both"))
        form, waiting = {f"part{at}": choice for at, choice in enumerate(choices)}, iter(choices)
        is_mine = [next(waiting) == "copy" if who == "both" else who == "mine" for who in editors]
        assert chooser.chosen(form) == "".join((mine if yes else theirs)[at] for at, yes in enumerate(is_mine)), seed


def test_a_session_is_edited_though_it_has_no_versions(open_vault):
    vault = open_vault()
    vault.session_start(session_id="s1"), vault.session_add("s1", "A red pot.")
    visitor = Visitor(vault.vault).signed_in()
    editor = visitor.page("/edit/private/sessions/s1")
    leave_draft(visitor, editor, typed_in(editor).replace("red", "blue"))
    save(visitor, editor := visitor.page("/edit/private/sessions/s1"))
    assert "A blue pot." in vault.text("private/sessions/s1.md")
    assert "cannot be merged" in save(visitor, editor, 409, text=typed_in(editor).replace("blue", "green"))
    vault.delete("/private/sessions/s1", permanent=True)
    assert drafts_of(visitor) == []


def test_a_choice_never_drops_a_passage_that_was_not_shown(visit):
    visitor = visit({"Note.md": "red\n"})
    editor = visitor.page("/edit/Note")
    write_files(visitor.root, {"Note.md": "green\n"})
    html = save(visitor, editor, 409, text="blue\n")
    write_files(visitor.root, {"Note.md": "purple\n"})
    html = save(visitor, html, 409, part0="copy")
    assert "purple" in html
    save(visitor, html, apart=1, name="Mine")
    assert files_in(visitor.root) == {"Note.md": b"purple\n", "Mine.md": b"blue\n"}


@pytest.mark.parametrize("base", ["1-000000000000", "7"])
def test_with_no_version_to_merge_from_every_difference_is_chosen(visit, base):
    visitor = visit({"Note.md": "one\n\ntwo\n"})
    html = save(visitor, visitor.page("/edit/Note"), 409, text="1\n\n2\n", base=base)
    save(visitor, html, part0="original", part1="copy")
    assert files_in(visitor.root) == {"Note.md": b"one\n\n2\n"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Books.base", "views:\r\n  - name: red\r\n    type: table\r\n  - type: table\r\n    name: small\r\n"),
        ("Map.canvas", '{"nodes":[\n{"id":"a","type":"text","text":"red"},\n{"id":"b"},\n{"id":"small"}\n]}'),
    ],
)
def test_a_base_or_a_canvas_is_edited_as_text(visit, name, text):
    visitor = visit({name: text})
    assert f"/edit/{name}" in links_in(visitor.page(f"/notes/{name}"))
    assert "unsaved draft" not in visitor.page(f"/notes/{name}")
    editor = visitor.page(f"/edit/{name}")
    assert typed_in(save(visitor, editor, 400, text="views: [")) == "views: ["
    assert "unsaved draft" in visitor.page(f"/notes/{name}")
    write_files(visitor.root, {name: text.replace("red", "green").replace("small", "big")})
    html = save(visitor, editor, 409, text=typed_in(editor).replace("red", "blue"))
    assert (html.count("<fieldset"), 'value="both"' in html) == (1, False)
    save(visitor, html, part0="copy")
    assert files_in(visitor.root) == {name: text.replace("red", "blue").replace("small", "big").encode()}


def test_a_draft_follows_its_note_through_a_move_and_a_restart(open_vault):
    vault = open_vault({"a/Note.md": "one\n\ntwo\n", "Other.md": "other\n"})
    visitor = Visitor(vault.vault).signed_in()
    leave_draft(visitor, visitor.page("/edit/a/Note"), "one\n\ntwo\nmine\n")
    vault.move("/a/Note", "/b/Moved"), vault.move("/Other", "/a/Note")
    vault.edit("/b/Moved", old_text="one", new_text="ONE")
    vault.vault.history.prune(float("inf"))
    vault.close()
    visitor = Visitor(open_vault().vault).signed_in()
    assert "unsaved draft" in visitor.page("/notes/b/Moved") and "unsaved draft" not in visitor.page("/notes/a/Note")
    assert [link.partition("?")[0] for link in drafts_of(visitor)] == ["/edit/b/Moved"]
    save(visitor, visitor.page("/edit/b/Moved"))
    assert files_in(visitor.root) == {"a/Note.md": b"other\n", "b/Moved.md": b"ONE\n\ntwo\nmine\n"}
    assert drafts_of(visitor) == []


def test_a_draft_is_its_authors_alone_and_goes_when_its_note_is_erased(open_vault):
    vault = open_vault({"Note.md": "one\n"})
    owner = Visitor(vault.vault).signed_in()
    ana, ben = (Visitor(vault.vault).signed_in(vault.token_create(name)["token"]) for name in ("ana", "ben"))
    leave_draft(ana, editor := ana.page("/edit/Note"), "zirconium")
    [address] = drafts_of(ana)
    for other in (owner, ben):
        other.post(f"/drafts/{address.partition('=')[2]}", revision=9)
        assert (drafts_of(other), typed_in(other.page(address))) == ([], "one\n")
        assert "unsaved draft" not in other.page("/notes/Note")
    assert not [file for file in vault.root.rglob("*") if file.is_file() and b"zirconium" in file.read_bytes()]
    vault.move("/Note", "/private/Hidden")
    assert typed_in(html := ana.page(address)) == "zirconium" and "Hidden" not in html + ana.page("/drafts")
    vault.move("/private/Hidden", "/Note"), vault.delete("/Note")
    assert "unsaved draft" in ana.page("/notes/Note", 404) and "has been deleted" in ana.page("/edit/Note")
    vault.delete("/Note", permanent=True)
    assert (leave_draft(ana, editor, "zirconium", revision=2), drafts_of(ana)) == ({"erased": True}, [])
    assert not [file for file in vault.vault.checkout.data.glob("history*") if b"zirconium" in file.read_bytes()]


def test_no_tab_and_no_late_request_takes_anothers_text(visit):
    visitor = visit({"Note.md": "one\n"})
    leave_draft(visitor, first := visitor.page("/edit/Note"), "first", revision=2)
    leave_draft(visitor, first, "late", revision=1)
    second = visitor.page("/edit/Note")
    leave_draft(visitor, second, typed_in(second) + ", second")
    assert [typed_in(visitor.page(link)) for link in drafts_of(visitor)] == ["first, second"]
    question = visitor.page("/drafts/" + drafts_of(visitor)[0].partition("=")[2])
    leave_draft(visitor, first, "first, again", revision=3)
    leave_draft(visitor, second, "first, second, more", revision=2)
    question = visitor.press(question, "Discard for good")
    assert "so it is kept" in question and len(drafts_of(visitor)) == 2
    visitor.press(question, "Discard for good")
    assert [typed_in(visitor.page(link)) for link in drafts_of(visitor)] == ["first, again"]


def test_new_notes_and_skills_have_drafts(visit):
    visitor = visit()
    leave_draft(visitor, visitor.page("/new"), "An idea", path="Ideas/")
    leave_draft(visitor, visitor.page("/edit-skill"), SKILL)
    assert "another unsaved draft" in visitor.page("/new")
    skill, note = map(visitor.page, drafts_of(visitor))
    assert "Saved as version 1" in save(visitor, skill) and 'value="Ideas/"' in note
    save(visitor, note, path="Ideas/One")
    assert (files_in(visitor.root)["Ideas/One.md"], drafts_of(visitor)) == (b"An idea", [])


def test_a_corrected_memory_is_the_persons_and_keeps_the_old_wording_in_its_chain(open_vault):
    vault = open_vault()
    bot, visitor = vault.as_token("bot"), Visitor(vault.vault).signed_in()
    old = bot.add("The users table is defined in db/users.sql.", scope="agent", tags=["db"])
    editor = visitor.page(f"/edit{old['path']}")
    typed = typed_in(editor).replace(
        "The users table is defined in db/users.sql", "The people table is in db/people.sql"
    )
    html = save(visitor, editor, text=typed.replace("---\n", "---\n# checked\nreviewer: me\n", 1))
    assert "Saved as your correction" in html and "The users table is defined" in html
    before, now = bot.explain(old["id"])["chain"]
    assert (before["agent"], before["state"], before["text"][:15]) == ("bot", "superseded", "The users table")
    assert (now["agent"], now["state"], now["tags"], now["refs"]) == ("web", "current", ["db"], ["db/people.sql"])
    assert (
        "table:users" in old["entities"] and "table:users" not in now["entities"] and "table:people" in now["entities"]
    )
    assert vault.source(now["path"])["text"].startswith("---\n# checked\nreviewer: me\n")
    assert [one["id"] for one in bot.recall("table")["memories"]] == [now["id"]]
    vault.undo(vault.history(now["path"])["versions"][0]["changeId"])
    assert [one["id"] for one in bot.recall("table")["memories"]] == [old["id"]]


def test_a_correction_merges_with_an_update_made_meanwhile(open_vault):
    vault = open_vault({"Mine.md": "---\ntype: memory\n---\nBy hand.\n"})
    visitor, old = Visitor(vault.vault).signed_in(), vault.add("The kiln fires on Fridays at nine.")
    editor = visitor.page(f"/edit{old['path']}")
    vault.update(old["id"], "The kiln fires on Mondays at nine.")
    html = save(visitor, editor, 409, text=typed_in(editor).replace("Fridays at", "Sundays at"))
    assert "Mondays" in html
    save(visitor, html, part0="copy")
    chain = vault.explain(old["id"])["chain"]
    assert [(one["text"][18:24], one["state"]) for one in chain] == [
        ("Friday", "superseded"),
        ("Monday", "superseded"),
        ("Sunday", "current"),
    ]
    # Neither a change to the header alone, nor one to a memory that was typed by hand, makes another memory.
    names = files_in(vault.root).keys()
    for path, was, now in ((chain[-1]["path"], "type: memory", "type: memory\npinned: true"), ("/Mine", "By", "My")):
        save(visitor, editor := visitor.page(f"/edit{path}"), text=typed_in(editor).replace(was, now))
        assert now in vault.source(path)["text"] and files_in(vault.root).keys() == names


@pytest.fixture
def skilled(open_vault):
    (vault := open_vault({"skills/glaze/SKILL.md": SKILL.replace("fire", "glaze")})).skill_upload(SKILL)
    return vault, Visitor(vault.vault).signed_in()


def test_a_skill_merges_with_an_edit_of_its_file(skilled):
    vault, visitor = skilled
    editor = visitor.page("/edit-skill/fire")
    write_files(vault.root, {"skills/fire/SKILL.md": SKILL.replace("vents", "door")})
    assert "Saved as version 2, and merged" in save(visitor, editor, text=SKILL.replace("slowly", "fast"))
    assert vault.skill_read("fire", version=2)["content"] == SKILL.replace("vents", "door").replace("slowly", "fast")


def test_a_skill_is_not_saved_under_a_name_that_is_taken(skilled):
    vault, visitor = skilled
    before = files_in(vault.root)
    for address, name in (("/edit-skill", "fire"), ("/edit-skill", "glaze"), ("/edit-skill/fire", "glaze")):
        text = SKILL.replace("fire", name) + "Mine.\n"
        html = save(visitor, visitor.page(address), 409, text=text)
        assert (f"There is a skill {name} already" in html, typed_in(html)) == (True, text)
    assert files_in(vault.root) == before


def test_an_old_version_of_a_skill_opens_with_what_saving_it_takes_back(skilled):
    vault, visitor = skilled
    vault.skill_upload(SKILL + "Wear gloves.\n")
    [address] = [link for link in links_in(visitor.page("/skills/fire?version=1")) if link.startswith("/edit-skill")]
    editor = visitor.page(address)
    assert (typed_in(editor), "<del>Wear gloves.</del>" in editor) == (SKILL, True)
    assert "Saved as version 3" in save(visitor, editor)
    assert vault.skill_read("fire")["content"] == SKILL


def test_renaming_a_skill_retires_the_old_name_in_one_change(skilled):
    vault, visitor = skilled
    write_files(vault.root, {"skills/fire/scripts/ramp.sh": "echo"})
    before = files_in(vault.root)
    save(visitor, visitor.page("/edit-skill/fire"), text=SKILL.replace("fire", "bisque"))
    states = {one["name"]: one["status"] for one in vault.skill_list()["skills"]}
    assert states == {"bisque": "active", "fire": "deprecated", "glaze": "active"}
    assert "bisque" in vault.skill_read("fire")["reason"] and "skills/bisque/scripts/ramp.sh" in files_in(vault.root)
    vault.undo(vault.history("/skills/bisque/SKILL")["versions"][0]["changeId"])
    assert files_in(vault.root) == before


@pytest.mark.parametrize(
    ("address", "label", "fields"),
    [("/move/Note", "Move", {"to": "Moved"}), ("/trash", "Restore", {}), ("/notes/Note", "Delete", {})],
)
def test_a_form_that_is_sent_twice_is_carried_out_once(visit, address, label, fields):
    visitor = visit({"Note.md": "text", "Old.md": "old"})
    visitor.post("/delete/Old")
    form = next(one for one in re.findall(r"<form.*?</form>", visitor.page(address), re.DOTALL) if f">{label}<" in one)
    action = unescape(found[1]) if (found := re.search(r'action="([^"]*)"', form)) else address
    data = dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)) | fields
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: visitor.client.post(action, data=data), range(3)))
    assert len({(answer.status_code, answer.location) for answer in answers}) == 1
    assert visitor.page(answers[0].location).count(">Undo<") == 1
