import difflib

from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.notes.alignment import hunks
from vault_memory.notes.editing.diff import unified_diff


def test_the_format_is_the_usual_one():
    old = [f"{n}\n" for n in range(30)]
    new = ["top\n", *old[:5], *old[6:20], "x\n", *old[21:]]
    for before, after in ((old, new), ([], ["a\n"]), (["a\n"], []), (old, old)):
        expected = "".join(difflib.unified_diff(before, after, "v1", "v2"))
        assert unified_diff("".join(before), "".join(after), "v1", "v2") == expected


def test_a_missing_final_newline_is_marked():
    assert unified_diff("a", "a\n", "v1", "v2").endswith("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n")


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("abcdefg", max_size=20), st.text("abcdefg", max_size=20), st.sampled_from([1, 1, 400]))
def test_hunks_turn_the_old_into_the_new(old, new, times):
    old, new = list(old * times), list(new * times)
    for hunk in reversed(hunks(old, new)):
        old[hunk.start : hunk.end] = new[hunk.new_start : hunk.new_end]
    assert old == new
