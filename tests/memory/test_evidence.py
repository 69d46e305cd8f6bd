"""What a context quotes of ordinary notes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.notes.document import parse_document
from vault_memory.notes.passages import passages_of
from vault_memory.notes.statements import statements_of
from vault_memory.notes.structure import scan

FILLER = "".join(f"- **Ana:** The weather was mild again on day {day}, and lunch was late.\n" for day in range(60))
PIECES = [
    "word ",
    "A sentence. ",
    "\n",
    "\r\n",
    "\n\n",
    "- item ",
    "```\n",
    "| a | b |\n",
    "。",
    "x" * 400,
    "long line " * 9,
]


def statements(text):
    document = parse_document(text)
    return statements_of(passages_of(document, scan(document.body)))


def quoted(vault, question, budget=2000):
    return [(item["line"], item["content"]) for item in vault.context(question, budget)["items"]]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_statements_hold_every_word_once_and_know_their_lines(text):
    found, lines = statements(text), text.replace("\r\n", "\n").split("\n")
    assert "".join("".join(one.text for one in found).split()) == "".join(text.split())
    for one in found:
        assert one.text.split("\n")[0] in lines[one.line - 1]


def test_a_wrapped_paragraph_and_a_block_of_code_stay_whole():
    wrapped = "The kiln is fired on the first Monday of each month, unless the wind\nis from the east.\n"
    code = "```sh\nkiln start\n\nkiln stop\n```\n"
    assert [one.text for one in statements(f"{wrapped}- Shut the door\n{code}End")] == [
        *(wrapped, "- Shut the door\n", code, "End")
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_long_note_gives_its_best_lines_each_under_its_heading_and_day(open_vault, ending):
    first, second = "- **Ben:** The tenmoku glaze needs cone ten.", "- **Cy:** My tenmoku glaze crawled at cone ten."
    text = f"---\ndate: 2031-05-04\n---\n# Studio\n{FILLER}{first}\n{FILLER}## Faults\n{FILLER}{second}\n{FILLER}"
    vault = open_vault({"a.md": text.replace("\n", ending)})
    assert quoted(vault, "What cone does the tenmoku glaze need?", 85) == [
        (65, f"# Studio (2031-05-04)\n{first}"),
        (187, f"# Studio › Faults (2031-05-04)\n{second}"),
    ]


def test_an_answer_comes_with_its_question_though_it_shares_no_word(open_vault):
    talk = "- **Ana:** Where did you buy the potter's wheel?\n- **Ben:** From a school that was closing.\n"
    vault = open_vault({"Talk.md": FILLER + talk + FILLER})
    assert talk.strip() in quoted(vault, "Where did Ben buy his potter's wheel?", 60)[0][1]


def test_a_row_comes_with_the_names_of_its_columns(open_vault):
    rows = "".join(f"| glaze {number} | {number} | matt and speckled |\n" for number in range(30))
    vault = open_vault({"Glazes.md": f"| Name | Cone | Look |\n|---|---|---|\n{rows}| tenmoku      | 10 | black |\n"})
    assert quoted(vault, "tenmoku", 42) == [(33, "# Glazes\n| Name | Cone | Look |\n| tenmoku | 10 | black |")]


def test_the_same_line_on_two_days_is_given_for_both(open_vault):
    vault = open_vault({f"2031-05-0{day}.md": "Fired the kiln." for day in (1, 2)})
    assert sorted(text for _, text in quoted(vault, "kiln")) == [f"# 2031-05-0{day}\nFired the kiln." for day in (1, 2)]


def test_no_line_of_a_long_private_key_is_quoted(open_vault):
    key = "".join(f"MIIE{number:02}{'Qk7vX2pLw9' * 5}zzzzzzzz\n" for number in range(24))
    text = f"-----BEGIN PRIVATE KEY-----\n{key}-----END PRIVATE KEY-----\nThat unlocks the tenmoku server.\n"
    found = quoted(open_vault({"a.md": text}), "tenmoku server")
    assert ("Qk7vX2" in str(found), "That unlocks" in str(found)) == (False, True)


def test_a_question_that_nothing_answers_gets_nothing(embedder, open_vault):
    vault = open_vault({"a.md": FILLER, "b.md": "My wife has the capital for a second kiln."})
    assert [quoted(vault, one) for one in ("What is the capital city of Peru?", "What is the wifi password?")] == [
        [],
        [],
    ]
    assert "second kiln" in quoted(vault, "Who has the money for another kiln?")[0][1]


def test_statements_under_like_headings_keep_their_own(open_vault):
    rules = {"Staging": "The database may be wiped.", "Production": "The database must never be wiped."}
    vault = open_vault({"Places.md": "".join(f"## {name}\n### Data\n{rule}\n\n" for name, rule in rules.items())})
    found = [text for _, text in quoted(vault, "can the database be wiped?")]
    assert found == [f"# Places › {name} › Data\n{rule}" for name, rule in rules.items()]


def test_an_item_comes_with_what_leads_in_to_it(open_vault):
    others = "".join(f"- Feed the cat on day {day} of the month\n" for day in range(12))
    text = (
        f"Never do these:\n\n{others}- On Fridays\n{others.replace('- ', '  - ')}  - Vacuum the orders table\n\nEnd.\n"
    )
    (line, found), *_ = quoted(open_vault({"Rules.md": text}), "vacuum the orders table", 26)
    assert (line, found) == (28, "# Rules\nNever do these:\n- On Fridays\n  - Vacuum the orders table")
