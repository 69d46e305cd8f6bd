import pytest

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.model.text import lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.edit import replace_section, replace_text
from vault_memory.notes.sections import find_section

NOTE = """\
---
cone: 6
---
# Kiln

## Vents

Open them. ^v-2

### Top
```
## Not a heading
```

## C# *notes*

# Wheel
## Vents
None."""


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("---\na: x\n---\nx", "x", "y", "---\na: x\n---\ny"),
        ("\ufeffa\r\nb\r\nc\r\n", "a\nb\n", "a\nnew\nb\n", "\ufeffa\r\nnew\r\nb\r\nc\r\n"),
        ("a\r\nb\r\n", "\nb", "", "a\r\n"),
        ("a\nb\n", "a\r\nb", "c\r\nd", "c\nd\n"),
        ("e\u0301 cre\u0300me e\u0301", "crème", "slip", "e\u0301 slip e\u0301"),
        ("crè", "cre\u0300", "x", "x"),
    ],
)
def test_replace_text(text, old, new, result):
    assert replace_text(text, old, new) == result


def test_several_matches_are_listed():
    with pytest.raises(InvalidArgument, match=r"line 6 .* line 18 ") as raised:
        replace_text(NOTE, "Vents", "x")
    assert [candidate["line"] for candidate in raised.value.details["candidates"]] == [6, 18]


def test_a_miss_shows_the_nearest_line():
    with pytest.raises(NotFound, match="line 8") as raised:
        replace_text(NOTE, "## Vents\n\nopen thm.", "x")
    assert raised.value.details["candidates"][0] == {"line": 8, "text": "Open them. ^v-2"}


@pytest.mark.parametrize(
    ("old", "error", "expected"),
    [("cone: 6", NotFound, "in the frontmatter"), ("", InvalidArgument, "empty"), ("``", InvalidArgument, "4 places")],
)
def test_other_refusals(old, error, expected):
    with pytest.raises(error, match=expected):
        replace_text(NOTE, old, "x")


@pytest.mark.parametrize(
    ("section", "lines"),
    [
        *(("kiln", (4, 16)), ("Kiln#Vents", (6, 14)), ("#Wheel # vents", (18, 19)), ("Kiln#Top", (10, 14))),
        *(("### Top", (10, 14)), ("C# notes", (15, 16)), ("## C# *notes*", (15, 16)), ("Kiln#C# notes", (15, 16))),
        *(("^v-2", (8, 8)), ("#^V-2", (8, 8))),
    ],
)
def test_a_section_is_found_and_writing_it_back_changes_nothing(section, lines):
    assert find_section(parse_document(NOTE), section) == lines
    assert replace_section(NOTE, section, "".join(lines_of(NOTE)[lines[0] - 1 : lines[1]])) == NOTE


def test_the_level_tells_headings_apart():
    assert find_section(parse_document("# A\n## A\n"), "## A") == (2, 2)


@pytest.mark.parametrize(
    ("section", "error", "expected"),
    [
        ("Vents", InvalidArgument, r"'Kiln#Vents' \(line 6\), 'Wheel#Vents' \(line 18\)"),
        ("Not a heading", NotFound, "'Kiln#Vents#Top'"),
        ("^gone", NotFound, r"\^v-2"),
    ],
)
def test_an_unclear_section_lists_the_candidates(section, error, expected):
    with pytest.raises(error, match=expected):
        replace_section(NOTE, section, "x")


@pytest.mark.parametrize(
    ("text", "section", "content", "result"),
    [
        ("## A\n\nold\n### B\nb\n\n## C\n", "A", "new", "## A\n\nnew\n\n## C\n"),
        ("## A\r\nold\r\n## C", "A", "\n## a\n\nx\ny\n", "## A\r\nx\r\ny\r\n## C"),
        ("## A\n\n## C\n", "A", "new", "## A\n\nnew\n\n## C\n"),
        ("## A", "A", "new", "## A\nnew\n"),
        ("## A\n\nold\n\n## C\n", "A", "", "## A\n\n## C\n"),
        ("A\n=\n```\n```\nC\n=\n", "A", "new", "A\n=\nnew\n\nC\n=\n"),
        ("a\n\nold ^id\n\nb\n", "^id", "new", "a\n\nnew ^id\n\nb\n"),
        ("- a\n- old ^id\n- b\n", "^ID", "- new", "- a\n- new ^id\n- b\n"),
        ("> old\n\n^id\n\nb\n", "^id", "> new", "> new\n\n^id\n\nb\n"),
    ],
)
def test_replace_section(text, section, content, result):
    assert replace_section(text, section, content) == result


def test_an_open_fence_may_not_swallow_later_sections():
    with pytest.raises(InvalidArgument, match="open"):
        replace_section(NOTE, "Top", "```\ncode")
