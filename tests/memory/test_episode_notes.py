"""An episode's note: readable, inert, and safe to edit."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness import refused
from vault_memory.memory.episodes.bounds import fit_to_keep
from vault_memory.memory.episodes.episode import Command, Commit, Episode, Trouble, episode_id
from vault_memory.memory.episodes.excerpts import Scrubber
from vault_memory.memory.episodes.note import file_name, note_text
from vault_memory.model.paths import require_portable, segments_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.links.extract import note_links
from vault_memory.notes.structure import scan

FIRST = Episode(
    episode_id("one"), "Fix the ramp", 0, 60, title="Fix the ramp", summary="Looking", tests_before="failed"
)
LATER = replace(FIRST, title="Ramp fix", summary="Mended", outcome="success", tests_before="")


def written(episode, current=None):
    return note_text(episode, current, diff=None, recalled=())[0]


def test_the_properties_are_flat_and_link_to_what_belongs():
    episode = replace(FIRST, files_changed=("db/migrations/1.py",), commit="1234567")
    properties = parse_document(note_text(episode, None, diff="a.diff", recalled=["memory/b"])[0]).properties
    assert properties == {
        "type": "episode",
        "title": "Fix the ramp",
        "outcome": "unknown",
        "id": FIRST.id,
        "format": 1,
        "created": "1970-01-01T00:00:00.000Z",
        "ended": "1970-01-01T00:01:00.000Z",
        "commit": "1234567",
        "intent": "debug",
        "task_type": "bugfix",
        "domains": ["python", "database"],
        "tests_before": "failed",
        "files_changed": ["db/migrations/1.py"],
        "diff": "[[a.diff]]",
        "recalled": ["[[memory/b]]"],
    }


@pytest.mark.parametrize(
    ("prompt", "changed", "task_type"),
    [
        ("Add a retry, so that uploads don't fail", (), "feature"),
        ("Add unit tests for the parser", (), "test"),
        ("Why is the export slow?", (), "research"),
        ("Why is the export slow?", ("a.py",), "performance"),
        ("Rename Kiln to Oven", (), "refactor"),
        ("Почини это", (), "other"),
    ],
)
def test_the_task_type(prompt, changed, task_type):
    note = parse_document(written(replace(FIRST, prompt=prompt, files_changed=changed)))
    assert note.properties["task_type"] == task_type


PIECES = [
    "`",
    "```",
    "\n",
    "\r",
    " ",
    "a",
    "[[b]]",
    "![c](d.png)",
    "#tag",
    "## H",
    "<img>",
    "%%",
    "<!--",
    "---",
    "$$",
    "/",
]


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_a_sessions_text_makes_no_link_tag_heading_or_bad_name(text):
    lists = {"commands": (Command(text),), "errors": (Trouble(text, text, True, (text,)),), "files_read": (text, text)}
    episode = Episode(
        FIRST.id, text, 0, 0, summary=text, follow_ups=(text,), commits=(Commit("1a2b3c4", text),), **lists
    )
    episode = fit_to_keep(replace(episode, project=text, branch=text), Scrubber())
    note = parse_document(written(episode))
    structure = scan(note.body)
    assert not note.problem and not structure.tags and not note_links(note, structure)
    assert "H" not in {heading.text for heading in structure.headings} and len(structure.muted) == 1
    assert note_text(episode, note.text, diff=None, recalled=()) == (note.text, True)
    require_portable(segments := segments_of(file_name(episode)), segments)


def test_capturing_again_gives_what_a_first_capture_would():
    again, fresh = parse_document(written(LATER, written(FIRST))), parse_document(written(LATER))
    assert (again.body, again.properties) == (fresh.body, fresh.properties)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_what_a_person_adds_or_corrects_outlasts_every_capture(newline):
    text = written(FIRST).replace("outcome: unknown", "outcome: partial # I checked\ntags: [kiln]") + "\nMy own note\n"
    text = written(LATER, written(LATER, text.replace("\n", newline)))
    note = parse_document(text)
    assert (note.properties["outcome"], note.properties["tags"]) == ("partial", ["kiln"])
    assert note.properties["title"] == "Ramp fix" and "Mended" in note.body and "Looking" not in note.body
    assert text.endswith(f"My own note{newline}") and text.count("\n") == text.count(newline)


@pytest.mark.parametrize("edit", [("Looking", "In my words"), ("<!-- A new capture", "<!-- Gone")])
def test_text_that_a_person_has_edited_is_left_alone(edit):
    edited = written(FIRST).replace(*edit)
    text, updated = note_text(LATER, written(LATER, edited), diff=None, recalled=())
    assert not updated and edit[1] in text and "Mended" not in text
    assert parse_document(text).properties["outcome"] == "success"


def test_a_note_from_a_newer_release_or_with_broken_properties_is_untouched():
    with refused("UNAVAILABLE", "Upgrade"):
        written(LATER, written(FIRST).replace("format: 1", "format: 2"))
    with refused("INVALID_ARGUMENT"):
        written(LATER, written(FIRST).replace("format: 1", "format: ["))
