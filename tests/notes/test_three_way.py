import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.errors import Conflict
from vault_memory.notes.merge.three_way import merge_texts


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a\nb\nc\n", "b\nc\n", "a\nb\nC\n", "b\nC\n"),
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a\nb\nc\nd\n", "c\nd\n", "a\nd\n", "d\n"),
        ("- a", "- a\n- b", "- a\n- c", "- a\n- b\n- c"),
        ("- a\n", "- a\n- b\n- c\n", "- a\n- c\n- d\n", "- a\n- b\n- c\n- d\n"),
        ("", "- a\n  - ok\n", "- b\n  - ok\n", "- a\n  - ok\n- b\n  - ok\n"),
        ("P\n", "P\n\nA\n", "P\n\nB\n", "P\n\nA\n\nB\n"),
        ("P\n\nQ\n", "P\n\nA\n\nQ\n", "P\n\nB\n\nQ\n", "P\n\nA\n\nB\n\nQ\n"),
        ("- a\n", "- a\n\n## New\nx\n", "- a\n- b\n", "- a\n- b\n\n## New\nx\n"),
        ("P\n", "P\n\n## Log\n- a\n", "P\n\n## Log\n- b\n", "P\n\n## Log\n- a\n- b\n"),
        ("# A\n\n# Z\n", "# A\n\n# B\n\n# Z\n", "# A\n\n# C\n\n# Z\n", "# A\n\n# B\n\n# C\n\n# Z\n"),
        ("", "```\na\n```\n", "```\nb\n```\n", "```\na\n```\n```\nb\n```\n"),
        ("```\n```\n", "```\nif a {\n}\n```\n", "```\nif b {\n}\n```\n", "```\nif a {\n}\nif b {\n}\n```\n"),
        ("Fire slowly. Cool fast.", "Fire gently. Cool fast.", "Fire slowly. Cool well.", "Fire gently. Cool well."),
        ("# T\n\n", "# T\n- a\n", "# T\n- b\n", "# T\n- a\n- b\n"),
        ("One.", "One. Two.", "One. Three.", "One. Two. Three."),
        ("今天烧窑。明天上釉。", "昨天烧窑。明天上釉。", "今天烧窑。后天上釉。", "昨天烧窑。后天上釉。"),
        ("a b\n", "a c\nx\n", "a c\ny\n", "a c\nx\ny\n"),
        ("a b\n", "a c\nnew\n", "a b\nnew\n", "a c\nnew\n"),
        ("- [ ] buy clay\n", "- [x] buy clay\n", "- [ ] buy red clay\n", "- [x] buy red clay\n"),
        ("a\r\nb\r\n", "\ufeffA\r\nb\r\n", "a\nb\nc\n", "\ufeffA\r\nb\r\nc\r\n"),
    ],
)
def test_bodies_merge(base, ours, theirs, merged):
    assert merge_texts(base, ours, theirs) == merged
    assert merge_texts(base, merged, theirs) == merged


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a: 1\nb: 2", "a: 3\nb: 2", "a: 1\nb: 4 # why", "a: 3\nb: 4 # why"),
        ("a: 1", "a: 1\nzip: 01234", "rev: 1.10\ndue:", "rev: 1.10\ndue:\nzip: 01234"),
        ("tags: [a, b]", "tags: [a, b, c]", "tags: [b, C, d]", "tags: [b, c, d]"),
        ("tags: a", "tags: a, b", "tags:\n  - a\n  - c", "tags:\n  - a\n  - b\n  - c"),
        ("x: 1", "k: 1\nx: 1", "x: 1\nk: 1\ny: 2", "k: 1\nx: 1\ny: 2"),
        ("by: [a]", "by: [a, b]", "by: [a, c]", "by: [a, b, c]"),
        ("m: {a: 1, b: 1}", "m: {a: 2, b: 1}", "m: {a: 1, b: 2}", "m: {a: 2, b: 2}"),
        ("d: {{date}}\na: 1\nb: 1", "d: {{date}}\na: 2\nb: 1", "d: {{date}}\na: 1\nb: 2", "d: {{date}}\na: 2\nb: 2"),
    ],
)
def test_properties_merge_key_by_key(base, ours, theirs, merged):
    base, ours, theirs, merged = (f"---\n{source}\n---\nx\n" for source in (base, ours, theirs, merged))
    assert merge_texts(base, ours, theirs) == merged


def test_both_sides_add_a_first_header():
    assert merge_texts("x", "---\na: 1\n---\nx", "---\nb: 2\n---\nx") == "---\na: 1\nb: 2\n---\nx"


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("cone 3.5", "cone 4.5", "cone 3.7"),
        ("Fire", "Fire slowly.", "Fire fast."),
        ("\nb", "x\ny\nz\n", "b\nc\nz"),
        ("\nb", "", "x\ny\nb\nz"),
        ("the kiln", "the red kiln", "the blue kiln"),
        ("a\nb c\nd\n", "a\nd\n", "a\nb c e\nd\n"),
        ("a\nb c\nd\n", "a\nd\n", "a\ne b c\nd\n"),
        ("## A\n- a\n- b\n", "", "## A\n- a\n- new\n- b\n"),
        ("Pay 5.\n", "Do not pay.\n", "Pay 50.\n"),
        ("---\na: 1\n---\n", "", "---\na: 2\n---\n"),
        ("---\nat: [1, 2]\n---\n", "---\nat: [3, 2]\n---\n", "---\nat: [4, 2]\n---\n"),
        ("---\na: 1\n---\n", "---\na: b: c\n---\n", "---\na: 2\n---\n"),
    ],
)
def test_changes_to_the_same_thing_conflict(base, ours, theirs):
    for first, second in ((ours, theirs), (theirs, ours)):
        with pytest.raises(Conflict):
            merge_texts(base, first, second)


def test_a_conflict_shows_both_texts():
    with pytest.raises(Conflict, match="the property 'a'") as raised:
        merge_texts(*(f"---\na: {n}\n---\nsame\ncone {n}\n" for n in (1, 2, 3)))
    assert raised.value.details["conflicts"] == [
        {"property": "a", "base": "1", "current": "2", "incoming": "3"},
        {"line": 5, "base": "cone 1\n", "current": "cone 2\n", "incoming": "cone 3\n"},
    ]


def test_a_conflict_stays_small_and_shows_the_difference():
    with pytest.raises(Conflict, match=r"mine.*yours") as raised:
        merge_texts(*("".join(f"{'w ' * 2000}{word}\n# {n}\n" for n in range(9)) for word in ("old", "mine", "yours")))
    assert raised.value.details["total"] == 9
    assert len(json.dumps(raised.value.to_wire())) < 12_000


@pytest.mark.parametrize("pattern", [["a\n"], ["a\n", "b\n", "c\n"]])
def test_edits_among_repeated_lines_merge(pattern):
    base = pattern * 6000
    ours, theirs, merged = base.copy(), base.copy(), base.copy()
    for index in range(10, len(base), 1000):
        ours[index] = merged[index] = "mine\n"
        theirs[index + 500] = merged[index + 500] = "yours\n"
    assert merge_texts(*map("".join, (base, ours, theirs))) == "".join(merged)


edits = st.sampled_from(["keep", "keep", "delete", "change", "add"])


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.tuples(edits, edits), min_size=1, max_size=8))
def test_a_merge_keeps_every_addition_and_deletion_or_refuses(plan):
    def version(side, name):
        forms = {"keep": "k{0}\n", "delete": "", "change": "{1}{0}\n", "add": "k{0}\n{1}{0}\n"}
        return "".join(forms[pair[side]].format(index, name) for index, pair in enumerate(plan))

    base, ours, theirs = "".join(f"k{index}\n" for index in range(len(plan))), version(0, "o"), version(1, "t")
    old, mine, other = (set(text.split()) for text in (base, ours, theirs))
    try:
        merged = merge_texts(base, ours, theirs)
    except Conflict:
        assert old - mine or old - other
        assert any("keep" not in pair for pair in plan)
    else:
        assert sorted(merged.split()) == sorted((mine & other) | (mine - old) | (other - old))


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("a: 2\n", "a: 1  # wait\n", "# wait\na: 2\n"),
        ("a: 2  # mine\n", "# ask first\na: 1  # wait\n", "# ask first\n# wait\na: 2  # mine\n"),
        ("a: 1  # mine\n", "a: 'no #comment'  \n", "a: 'no #comment'  # mine\n"),
    ],
)
def test_a_comment_outlives_a_change_to_its_line(ours: str, theirs: str, merged: str) -> None:
    base, ours, theirs, merged = (f"---\n{head}---\nText\n" for head in ("a: 1\n", ours, theirs, merged))
    assert merge_texts(base, ours, theirs).replace('"', "'") == merged
