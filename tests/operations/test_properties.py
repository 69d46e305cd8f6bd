"""Frontmatter and tags as people write them, through the whole product."""

import pytest

from tests.harness import files_in, paths, refused


@pytest.mark.parametrize(
    ("header", "newline"),
    [
        ("start: 14:45\nat: 2031-05-04T09:15:00\n", "\n"),
        ('# keep\nby: "[[Ola]]"\n', "\n"),
        ("zip: 01234\r\nrev: 1.10\r\nok: no\r\n", "\r\n"),
    ],
)
def test_setting_a_property_adds_one_line_and_removing_it_restores_the_bytes(open_vault, header, newline):
    text = f"\ufeff---{newline}{header}---{newline}no final newline"
    vault = open_vault({"a.md": text})
    vault.write("/a", "", merge_strategy="merge", metadata={"done": True})
    assert vault.text("a.md") == text.replace(header, f"{header}done: true{newline}")
    vault.edit("/a", metadata={"done": None})
    assert vault.text("a.md") == text


def test_broken_yaml_refuses_only_changes_to_properties(open_vault):
    text = "---\ntitle: Kiln: first firing\n---\nashes\n"
    vault = open_vault({"a.md": text})
    with refused("INVALID_ARGUMENT", "line 2"):
        vault.write("/a", "", merge_strategy="merge", tags=["x"])
    assert files_in(vault.root) == {"a.md": text.encode()}
    assert "line 2" in vault.read("/a")["warnings"][0]
    vault.write("/a", "more\n", merge_strategy="append")
    assert vault.text("a.md") == f"{text}more\n"
    assert vault.find("ashes more") == ["/a"]


@pytest.mark.parametrize("line", ["made: [date", "due: 2031-02-30", "due: [2031-13-01T09:00]"])
def test_one_odd_header_is_one_warning(open_vault, line):
    vault = open_vault({"a.md": "clay", "b.md": f"---\n{line}\n---\nclay", "c.md": "---\ndue: 2032-02-29\n---\nclay"})
    assert sorted(vault.find("clay")) == ["/a", "/b", "/c"]
    assert list(vault.problems()) == ["/b"]


def test_an_impossible_date_stays_text_and_editable(open_vault):
    vault = open_vault({"a.md": "---\ndue: 2031-02-30\n---\n"})
    assert "due holds 2031-02-30" in vault.problems()["/a"]
    vault.edit("/a", metadata={"done": False})
    assert vault.read("/a")["metadata"] == {"due": "2031-02-30", "done": False}
    vault.edit("/a", metadata={"due": "2031-02-28"})
    assert not vault.problems()


def test_prose_between_rules_is_searched_and_never_lost(open_vault):
    vault = open_vault({"a.md": "---\nJust prose\n---\nrest"})
    vault.write("/a", "more", merge_strategy="append")
    vault.edit("/a", tags=["kiln"])
    assert vault.read("/a")["content"] == "---\nJust prose\n---\nrest\nmore"
    assert vault.find("prose") == ["/a"]


def test_tags_in_every_spelling(open_vault):
    notes = {
        '---\ntags:\n  - "clay"\n  - "clay/red"\n---\n': ["clay", "clay/red"],
        "---\ntags: clay\n---\n": ["clay"],
        "---\ntags: clay, slip\n---\n": ["clay", "slip"],
        "---\ntags:\n---\n": [],
        "\ufeff---\ntags: [kiln]\n---\nx": ["kiln"],
        "```\n#pragma once\n```\norder #42 #shop": ["shop"],
    }
    vault = open_vault({f"{number}.md": text for number, text in enumerate(notes)})
    assert [note["tags"] for note in vault.list()["documents"]] == list(notes.values())


def test_a_tag_filter_ignores_case_and_takes_in_nested_tags(open_vault):
    vault = open_vault({"a.md": "#Clay/red", "b.md": "#claymore", "c.md": "#old/clay"})
    assert paths(vault.list(tags=["clay"])) == ["/a"]


def test_a_tag_with_a_space_is_not_split_and_the_doctor_names_it(open_vault):
    vault = open_vault({"a.md": "---\ntags: [machine learning, clay]\n---\nx\n", "b.md": "---\ntags: deep kiln\n---\n"})
    assert (vault.read("/a")["tags"], vault.find("tag:machine"), vault.find("learning")) == (
        ["machine learning", "clay"],
        [],
        ["/a"],
    )
    assert "'machine learning'" in vault.doctor()["findings"][0]["message"]
    vault.write("/b", "x", merge_strategy="append", tags=["new"])
    assert vault.text("b.md") == "---\ntags:\n  - deep kiln\n  - new\n---\nx"


def test_the_notes_with_a_property_are_listed_again_after_an_edit(open_vault):
    vault = open_vault({"a.md": "---\nglaze: ash\n---\n", "b.md": "---\nglaze:\n---\n", "c.md": "clay"})

    def listed():
        asked = ({"value": "Ash"}, {"value": ""}, {"notes": True})
        answers = (vault.call("memory_properties", name="glaze", **one) for one in asked)
        return [[note["path"] for note in answer["documents"]] for answer in answers]

    assert listed() == [["/a"], ["/b"], ["/a", "/b"]]
    vault.edit("/c", metadata={"glaze": "ash"})
    assert listed() == [["/a", "/c"], ["/b"], ["/a", "/b", "/c"]]
