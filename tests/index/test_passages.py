from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.model.text import lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.passages import TARGET, passages_of
from vault_memory.notes.structure import scan

PIECES = ["# Kiln\n", "\n", "\r\n", "A few words. " * 9, "- item\n", "%% aside %%", "```\n", "[a](https://example.org)"]


def cut(text):
    document = parse_document(text)
    return passages_of(document, scan(document.body))


@settings(derandomize=True, database=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_passages_hold_every_word_in_order_and_know_their_lines(body):
    text = f"---\na: 1\n---\n{body}"
    passages = cut(text)
    assert [word for passage in passages for word in passage.text.split()] == body.split()
    assert all(lines_of(passage.text)[0].strip() in lines_of(text)[passage.line - 1] for passage in passages)


def test_a_section_starts_a_passage_and_names_those_that_follow():
    first, second, third = cut(f"# Kiln\n\n{'Bricks. ' * 30}\n\n## Vents\n\n{'Air. ' * 60}\n\n{'Draught. ' * 30}\n")
    assert [first.heading_at(20), second.heading_at(20), third.heading] == ["Kiln", "Vents", "Vents"]


def test_one_huge_line_is_cut_too():
    assert max(len(passage.text) for passage in cut("字" * 100_000)) <= 2 * TARGET


def test_prose_leaves_out_comments_and_link_destinations():
    (passage,) = cut("Fire %%slowly%% the [kiln](https://example.org/vents).")
    assert passage.prose == "Fire the [kiln]."
