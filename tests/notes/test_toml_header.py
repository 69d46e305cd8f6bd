"""Pages of site generators, which open with TOML between `+++` lines or with JSON."""

import random
import tomllib

import pytest

from tests.harness import refused
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.compose import ChangeRequest, compose
from vault_memory.notes.editing.insert import insert
from vault_memory.notes.links.relink import relink
from vault_memory.notes.links.resolve import resolver_among
from vault_memory.notes.merge.three_way import merge_texts
from vault_memory.notes.properties.all_numbers import with_all_numbers
from vault_memory.notes.properties.splice import set_properties

PAGE = """\
+++
# The page
title   = 'Kiln'  # short
date = 2031-05-04T09:15:00Z
tags = [
  "clay", # first
  "fire",
]
cover.image = "a.png"
size = {w = 1, h = 2.50}

[params]
text = \"\"\"
x = [1] # "no"
\"\"\"

[[menu.main]]
name = "One"
[extra]
[[menu.main]]
name = "Two"
+++

Body.
"""


def test_values_are_read_as_those_of_yaml_are():
    page = parse_document(PAGE)
    assert (page.body, page.problem) == ("\nBody.\n", None)
    assert with_all_numbers(page)["size"]["h"] == 2.5
    assert page.properties == {
        "title": "Kiln",
        "date": "2031-05-04T09:15:00Z",
        "tags": ["clay", "fire"],
        "cover": {"image": "a.png"},
        "size": {"w": 1, "h": "2.50"},
        "params": {"text": 'x = [1] # "no"\n'},
        "menu": {"main": [{"name": "One"}, {"name": "Two"}]},
        "extra": {},
    }


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({"title": "Oven"}, "'Kiln'", "'Oven'"),
        ({"title": "It's"}, "'Kiln'", '"It\'s"'),
        ({"title": None}, "title   = 'Kiln'  # short\n", ""),
        ({"date": "2032-01-01"}, "2031-05-04T09:15:00Z", "2032-01-01"),
        ({"draft": True, "a b": [1]}, "2.50}\n", '2.50}\ndraft = true\n"a b" = [1]\n'),
        ({"tags": ["clay", "fire", "ash"]}, '"fire",\n', '"fire",\n  "ash",\n'),
        ({"tags": ["mud", "fire"]}, '"clay"', '"mud"'),
        ({"tags": ["clay"]}, '  "fire",\n', ""),
        ({"cover": {"image": "a.png", "alt": "A"}}, "2.50}\n", '2.50}\ncover.alt = "A"\n'),
        ({"size": {"w": 3, "h": "2.50"}}, "w = 1", "w = 3"),
        ({"extra": {"n": 1}}, "[extra]\n", "[extra]\nn = 1\n"),
        ({"menu": {"main": [{"name": "One"}, {"name": "2"}]}}, '"Two"', '"2"'),
        ({"menu": {"main": [{"name": "One"}, {"name": "Two"}, {"n": 3}]}}, '"Two"\n', '"Two"\n[[menu.main]]\nn = 3\n'),
    ],
)
def test_only_the_changed_value_is_rewritten(changes, old, new, newline):
    before, after = ("\ufeff" + text.replace("\n", newline) for text in (PAGE, PAGE.replace(old, new)))
    assert set_properties(before, changes) == after


def test_any_values_read_back_and_leave_valid_toml():
    chance = random.Random(18)

    def value(depth=0):
        names = chance.sample(["name", "main", "image", "w", "é.x"], chance.randrange(3))
        if depth > 2 or chance.random() < 0.4:
            return chance.choice([1, -2.5, True, "clay", "", "2031-05-04", "2031-02-30", "a'\"\\\n+++\n\x1b\x7f#"])
        return (
            {name: value(depth + 1) for name in names} if chance.random() < 0.6 else [value(depth + 1) for _ in names]
        )

    for _ in range(60):
        text, wanted = PAGE, parse_document(PAGE).properties
        for name in chance.choices([*wanted, "new"], k=4):
            wanted = wanted | {name: value() if chance.random() < 0.8 else None}
            page = parse_document(text := set_properties(text, {name: wanted[name]}))
            assert page.properties == {name: item for name, item in wanted.items() if item is not None}
            assert text.startswith("+++\n") and text.endswith("+++\n\nBody.\n") and "# The page\n" in text
            assert tomllib.loads(page.head.strip("+\n")).keys() == page.properties.keys()


@pytest.mark.parametrize(
    ("text", "changes", "cause"),
    [
        ('+++\ntitle = "a"\ndraft = no\n+++\n', {"a": 1}, "at line 3"),
        ("+++\ntitle: a\n+++\n", {"a": 1}, "Write it as TOML"),
        (f"+++\nb = 1\n{'a.' * 50_000}a = 1\n+++\n", {"a": 1}, "levels deep"),
        (f"+++\nb = {'[' * 5000}\n+++\n", {"a": 1}, "levels deep"),
        ("+++\n+++\n", {"a": [None]}, "no empty value"),
        ('\n+++\ntitle = "a"\n+++\n', {"a": 1}, "first line"),
        ('{\n  "title": "a"\n}\n\nBody.\n', {"a": 1}, "JSON header"),
        ('{"title": "Posts"}', {"a": 1}, "JSON header"),
    ],
    ids=range(8),
)
def test_a_change_that_would_break_the_page_is_refused_with_the_cause(text, changes, cause):
    with refused("INVALID_ARGUMENT", cause):
        set_properties(text, changes)


@pytest.mark.parametrize("text", ["+++\nJust prose\n+++\n", "+++ b/file\n", '{"cone": 6}\n', "{{date}}\n"])
def test_what_is_no_header_gets_one(text):
    assert set_properties(text, {"a": 1}) == f"---\na: 1\n---\n{text}"


@pytest.mark.parametrize("strategy", ["replace", "append", "merge"])
def test_no_write_puts_yaml_above_a_header(strategy):
    change = ChangeRequest("---\ncone: 6\n---\nMore.\n", tags=["ash"])
    written = compose('+++\ntitle = "A"\n+++\nBody.\n', "a", change, strategy)
    assert written.startswith('+++\ntitle = "A"\ncone = 6\ntags = ["ash"]\n+++\n') and "---" not in written
    page = '{"title": "A"}\n\nBody.\n'
    with refused("INVALID_ARGUMENT", "JSON header"):
        compose(page, "a", ChangeRequest(f"---\ncone: 6\n---\n{page}"), strategy)
    assert compose(page, "a", ChangeRequest(page + "\nMore.\n"), strategy).startswith(page)
    assert compose(None, "a", ChangeRequest('{"title": "A"}', tags=["data"]), strategy).startswith("---\n")


def test_added_text_goes_below_a_json_header():
    assert insert('{"title": "A"}\nBody.\n', None, "New.", "append") == '{"title": "A"}\nBody.\n\nNew.\n'
    assert insert('{\n"title": "A"\n}\n\nBody.\n', None, "New.", "prepend") == '{\n"title": "A"\n}\n\nNew.\n\nBody.\n'


def test_headers_merge_key_by_key():
    base = '+++\ntags = ["a"]\n[params]\nx = 1\n+++\nBody.\n'
    ours, theirs = (
        set_properties(base, {"tags": ["a", "b"], "n": 1}),
        set_properties(base, {"tags": ["a", "c"], "m": 2}),
    )
    assert merge_texts(base, ours, theirs) == base.replace('"a"]\n', '"a", "b", "c"]\nn = 1\nm = 2\n')
    assert merge_texts("B\n", "+++\na = 1\n+++\nB\n", "+++\nb = 2\n+++\nB\n") == "+++\na = 1\nb = 2\n+++\nB\n"
    assert merge_texts("B\n", "+++\na = 1\n+++\nB\n", "---\nb: 2\n---\nB\n") == "+++\na = 1\nb = 2\n+++\nB\n"


def test_links_in_values_follow_a_move():
    text = '+++\nup = "\\"[[Kiln]]\\"" # [[Kiln]]\n[p]\nsee = [\'[[Kiln|k]]\', """\n[k](Kiln.md)"""]\n+++\n'
    moved = relink(
        text, "n.md", "n.md", {"Kiln.md": "Oven.md"}, resolver_among(["Kiln.md"]), resolver_among(["Oven.md"])
    )
    assert moved == text.replace("Kiln", "Oven").replace("# [[Oven", "# [[Kiln")


def test_a_page_is_found_by_its_properties(open_vault):
    vault = open_vault({"page.md": PAGE})
    assert vault.find("tag:fire") == vault.find("[title:kiln]") == ["/page"]
    note = vault.read("/page")
    assert (note["title"], note["tags"], note["content"]) == ("Kiln", ["clay", "fire"], "\nBody.\n")
    assert vault.write("/page", note["content"], tags=note["tags"], metadata=note["metadata"])["action"] == "unchanged"
