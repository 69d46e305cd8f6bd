import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.notes.document import parse_document
from vault_memory.notes.properties.splice import set_properties

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def note(source):
    return f"---\n{source}\n---\nbody\n"


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("start: 14:45\nat: 2031-05-04T09:15:00", {"done": True}, "start: 14:45\nat: 2031-05-04T09:15:00\ndone: true"),
        ('# keep\nby: "[[Ola]]"', {"cone": 6}, '# keep\nby: "[[Ola]]"\ncone: 6'),
        ("a:   'x'  # why\nb: 1", {"a": "it's"}, "a:   'it''s'  # why\nb: 1"),
        ("a: # why\nb: 1", {"a": 2}, "a: 2 # why\nb: 1"),
        ("a: 1\n# about b\nb:\n  - x\n\nc: 3", {"b": None}, "a: 1\n# about b\n\nc: 3"),
        ("a: [x,  'y'] # why", {"a": ["x", "y", "p, q"]}, "a: [x,  'y', \"p, q\"] # why"),
        ('a:\n- "x" # one\n# two\n- "y"', {"a": ["x", "z"]}, 'a:\n- "x" # one\n- "z"\n# two'),
        ("a:\n    - 007\n    - x", {"a": ["y", "007"]}, "a:\n    - y\n    - 007"),
        ("a: x # why", {"a": ["x", "y"]}, "a: # why\n  - x\n  - y"),
        ("a:\n  - x\nb: 1", {"a": []}, "a: []\nb: 1"),
        ("a:\n  k: 1.10 # why\n  m: 2", {"a": {"k": "1.10", "m": 3}}, "a:\n  k: 1.10 # why\n  m: 3"),
        ("a: |\n    x\nb: 1", {"a": "y\nz"}, "a: |-\n    y\n    z\nb: 1"),
        ("a: >\n  x\n\nb: 1", {"a": None}, "\nb: 1"),
        ("  a: 1", {"b": ["x"]}, "  a: 1\n  b:\n    - x"),
        ('{\n  "a": 1\n}', {"b": ["x"]}, '{\n  "a": 1,\n  "b": ["x"]\n}'),
        ('{"a": 1, "b": "x"}', {"a": None, "b": "y"}, '{"b": "y"}'),
        ("a: 1", {"a": True}, "a: true"),
        ("a: 1", {"up": "[[Kiln]]", "due": "2031-05-04"}, 'a: 1\nup: "[[Kiln]]"\ndue: 2031-05-04'),
        ("a: 1", {"id": 2**60}, f'a: 1\nid: "{2**60}"'),
    ],
)
def test_only_the_changed_lines_change(before, changes, after):
    assert set_properties(note(before), changes) == note(after)


def test_a_new_line_takes_the_header_s_ending():
    text = "---\r\nzip: 01234\r\nrev: 1.10\r\nok: no\r\n---"
    assert set_properties(text, {"status": "done"}) == text.replace("no\r\n", "no\r\nstatus: done\r\n")


def test_setting_what_is_there_changes_nothing():
    text = note("zip: 01234\nn: 1.0\nlist: [ a ]")
    assert set_properties(text, {"zip": "01234", "n": 1, "list": ("a",), "absent": None}) == text


@pytest.mark.parametrize(
    "text",
    [
        *("", "x", "\ufeff", "\ufeffx\r\n", "\nx", "x\ry\r", "---\nJust prose\n---\nrest", "---\nopen: 1\n"),
        *("---\n---", "---\n---\nx", "---\n\n---\n", "---\n  \n\n---\n", "---\n---\n---\na: 1\n---\n"),
        *map(note, ["# c", "# c\n", "{}", "{ }", "{a: 1,}", "{a}", "{a: }", "{\n a: 1 # c\n}", "  a: 1", "a: 1\n\n"]),
        *map(note, ["a: |+\n  x\n", "a: |\n  x\n\n# c", "a: 1\n...", "? a\n: 1", "a: &x 1\nb: *x", "😀: é"]),
    ],
)
@pytest.mark.parametrize("value", ["x", ["x", {"k": None}]])
def test_adding_then_removing_restores_every_byte(text, value):
    added = set_properties(text, {"new": value})
    assert parse_document(added).properties["new"] == value
    assert set_properties(added, {"new": None}) == text


def test_the_last_property_leaves_fences_if_the_body_would_become_a_header():
    assert set_properties("---\na: 1\n---\n---\nb: 2\n---\n", {"a": None}) == "---\n---\n---\nb: 2\n---\n"


@pytest.mark.parametrize(
    ("source", "changes", "error", "expected"),
    [
        ("title: Kiln: first firing", {"a": 1}, InvalidArgument, "line 2"),
        ("title: Kiln: first firing", {"title": None}, InvalidArgument, "line 2"),
        ("a: &x [1]\nb: *x", {"a": [2]}, InvalidArgument, "alias"),
        ("a: 1", {" ": 1}, InvalidArgument, "cannot name"),
        ("a: 1", {"b": "\ud800"}, InvalidArgument, "surrogate"),
        ("a: 1", {"b": json.loads("[" * 100 + "]" * 100)}, InvalidArgument, "levels deep"),
        ("a: 1", {"b": "x" * 2**18}, TooLarge, "256 KB"),
    ],
)
def test_refusals(source, changes, error, expected):
    with pytest.raises(error, match=expected):
        set_properties(note(source), changes)


tricky = st.sampled_from(["no", "1.10", "14:45", "2031-02-30", "a: b", "a #b", "---", "x\n---\ny", "<<", "\x85", "- x"])
texts = tricky | st.text(" \n\t#:-,[]{}'\"\\a1.é", max_size=6) | st.text(max_size=4)
scalars = texts | st.booleans() | st.integers(-(2**53), 2**53) | st.sampled_from([0.5, -2.25])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner | st.none(), max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
names = st.sampled_from("abc") | texts.filter(str.strip)
VALUES_AS_WRITTEN = [
    *("", " x", " 'x' # c", " [x, 'y']", " [\n  x, # c\n  y,\n ]", " {k: 1}", " []", " |\n  x\n  y", " >-\n  x\n"),
    *("\n- x\n# c\n- y", "\n  -\n  - k: 1\n    m: 2", " # c\n  k:\n    - 1", "\n  x\n  y", " !!str 1", "\n  -\n    x"),
]


@st.composite
def notes(draw):
    keys = draw(st.lists(st.sampled_from(["a", "b", "'c'", "😀"]), unique=True))
    parts = [f"{key}:{draw(st.sampled_from(VALUES_AS_WRITTEN))}\n" for key in keys]
    source = draw(st.sampled_from(["", "\n", "# c\n"])).join(parts)
    source = draw(st.sampled_from([source, source, '{"a": ["x"], "b": {"k": 1}}\n']))
    text = draw(st.sampled_from([f"---\n{source}---\n", ""])) + draw(st.sampled_from(["", "x", "\nx\n---\n"]))
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@seeded
@given(notes(), st.dictionaries(names, values | st.none(), max_size=3))
def test_any_change_reads_back_and_leaves_the_rest(text, changes):
    before, after = parse_document(text), parse_document(set_properties(text, changes))
    kept = {name: value for name, value in before.properties.items() if name not in changes}
    assert after.properties == kept | {name: value for name, value in changes.items() if value is not None}
    assert after.body == before.body
    assert set_properties(after.text, changes) == after.text


@seeded
@given(notes(), values)
def test_any_added_property_can_be_taken_back(text, value):
    assert set_properties(set_properties(text, {"new": value}), {"new": None}) == text


@seeded
@given(texts)
def test_other_yaml_readers_see_the_same_text(value):
    assert yaml.safe_load(set_properties("", {"a": value})[4:-4]) == {"a": value}
