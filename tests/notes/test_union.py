from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.notes.merge.union import union

TABLE = "| a | b |\n|---|---|\n| 1 | 2 |\n"


@pytest.mark.parametrize(
    ("current", "incoming", "merged"),
    [
        ("## A\n- a\n\n## B\n- b\n", "## a\n- c", "## A\n- a\n- c\n\n## B\n- b\n"),
        ("## A\n- a\n- x\n\nEnd.\n", "## A\n- a\n- b\n", "## A\n- a\n- x\n- b\n\nEnd.\n"),
        ("## A\n- a\n\nEnd.\n", "## A\n- b\n\nNew.\n", "## A\n- a\n- b\n\nEnd.\n\nNew.\n"),
        ("- a\n- c\n", "- z\n- a\n- b\n* c\n", "- z\n- a\n- b\n- c\n"),
        ("- a\n\n- b\n", "- c\n", "- a\n\n- b\n\n- c\n"),
        ("- a\n\t- x\n- b\n", "- a\n  - y\n- b\n  - x\n", "- a\n\t- x\n\t- y\n- b\n  - x\n"),
        ("One.\n\nThree.", "Two.\n\nThree.\n\nFour.", "One.\n\nTwo.\n\nThree.\n\nFour.\n"),
        ("Mon\nTue\n", "Mon\nWed\n", "Mon\nTue\nWed\n"),
        ("Mon\nTue\n", "Tue\nWed\n", "Mon\nTue\nWed\n"),
        ("Mon\nok\n", "Tue\nok\n", "Mon\nok\n\nTue\nok\n"),
        (TABLE + "\nEnd.\n", "|a|b|\n|-|-|\n|1|2|\n| 3 | 4 |\n", TABLE + "| 3 | 4 |\n\nEnd.\n"),
        (TABLE + "\nEnd.\n", "| 3 | 4 |", TABLE + "| 3 | 4 |\n\nEnd.\n"),
        ("```\na\n# b\n```\n", "```\na\n# c\n```\n", "```\na\n# b\n```\n\n```\na\n# c\n```\n"),
        ("> [!note]\n> a\n", "> [!note]\n> b\n", "> [!note]\n> a\n\n> [!note]\n> b\n"),
        ("# T\n\n## A\n\n## C\n", "## B\nb\n\n## C\n", "# T\n\n## A\n\n## B\nb\n\n## C\n"),
        ("# T\n## A\n# U\n", "## A\n## B\n", "# T\n## A\n\n## B\n\n# U\n"),
        ("## A\n### N\n- a\n## B\n### N\n- b\n", "## B\n### N\n- a\n", "## A\n### N\n- a\n## B\n### N\n- b\n- a\n"),
        ("# T\n\nIntro.\n\n## A\n", "More.", "# T\n\nIntro.\n\nMore.\n\n## A\n"),
        ("## A\n- a\n\n## B\n- b\n", "- a\n- c\n", "## A\n- a\n- c\n\n## B\n- b\n"),
        ("## A\n\n## B\n", "## A\n\nText.\n", "## A\n\nText.\n\n## B\n"),
        ("## A\na\n## B\nb\n", "## A\n```\nopen\n", "## A\na\n## B\nb\n\n## A\n```\nopen\n"),
        ("# T\n\n- a\n", "- a\n\n## New\n", "# T\n\n- a\n\n## New\n"),
        ("## A\n- a\n", "- a\n- b\n\n## New\n", "## A\n- a\n- b\n\n## New\n"),
        ("- a\n", "# T\n\n- a\n- b\n", "# T\n\n- a\n- b\n"),
        ("```\n- a\n```\n", "- a\n", "```\n- a\n```\n\n- a\n"),
    ],
)
def test_new_parts_land_in_place(current, incoming, merged):
    assert union(current, incoming) == merged
    assert union(merged, incoming) == merged


def test_added_lines_take_the_note_s_endings():
    assert union("- a\r\n- b", "- a\n- c\n", "\r\n") == "- a\r\n- b\r\n- c\r\n"


LINES = ["", "", "# T", "## A", "## B", "### C", "one", "two", "three", "- a", "- b", "  - c", "    deep", "1. n"]
LINES += ["```", "---", "> q", ">", "| h |", "|---|", "| r |", "$$", "<div>", "%%", "[^1]: f", "==="]
bodies = st.lists(st.sampled_from(LINES), max_size=12).map("\n".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=250)
@given(bodies, bodies)
def test_a_union_drops_nothing_and_is_idempotent(current, incoming):
    merged = union(current, incoming)
    remaining = iter(merged.splitlines())
    assert all(line in remaining for line in current.splitlines())
    ours, theirs, both = (Counter(filter(None, map(str.strip, x.splitlines()))) for x in (current, incoming, merged))
    # Tables with the same head are one table, and headings the same heading, however they are ruled.
    assert theirs.keys() - {"---", "|---|", "==="} <= both.keys()
    assert both <= ours + theirs
    assert union(merged, incoming) == merged
    assert union(merged, merged) == merged
