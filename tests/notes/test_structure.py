import pytest

from vault_memory.notes.structure import Block, Heading, scan
from vault_memory.notes.syntax.effort import MOST_MARKS


def targets(body: str) -> list[str]:
    return [link.target for link in scan(body).links]


def prose(body: str) -> str:
    for start, end in reversed(scan(body).muted):
        body = body[:start] + body[end:]
    return body


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "target", "fragment", "written"),
    [
        ("[[Kiln#Vents]]", "Kiln", "Vents", "Kiln"),
        ("[[Kiln#^v-2]]", "Kiln", "^v-2", "Kiln"),
        ("[[#Costs]]", "", "Costs", ""),
        ("![[ a/Kiln #Vents#Top| air ]]", "a/Kiln", "Vents#Top", "a/Kiln"),
        ("[[100%20]]", "100%20", "", "100%20"),
        ("[x](Cone%20chart.md#Hot%20end)", "Cone chart.md", "Hot end", "Cone%20chart.md"),
        ('![x](<../Cone chart.png> "title")', "../Cone chart.png", "", "../Cone chart.png"),
        ("[x `]`](a\\(b&#38;.md)", "a(b&.md", "", "a\\(b&#38;.md"),
        ("[x][R]\n\n[r]: <Cone chart.md>", "Cone chart.md", "", "Cone chart.md"),
        ("> - one\n>   two\t[[Kiln]]", "Kiln", "", "Kiln"),
        ("> [!tip] See [[Kiln]]", "Kiln", "", "Kiln"),
        ("## [[Kiln]] ##", "Kiln", "", "Kiln"),
        ("a|b\n-|-\nx \\| y|[[Kiln\\|oven]]", "Kiln", "", "Kiln"),
        ("a|b\n-|-\n1|2|[[Kiln]]", "Kiln", "", "Kiln"),
        ("a %% [[Kiln]] %%", "Kiln", "", "Kiln"),
        ("%%\n\n- [[Kiln]]\n%%", "Kiln", "", "Kiln"),
        ("%%\nx\n%% [[Kiln]]", "Kiln", "", "Kiln"),
        ("[^1]: [[Kiln]]", "Kiln", "", "Kiln"),
        ("- [ ] [[窑]] ^a", "窑", "", "窑"),
        ("$5 for [[Kiln]], $6 for clay", "Kiln", "", "Kiln"),
    ],
)
def test_a_link_and_its_place(text: str, target: str, fragment: str, written: str, newline: str) -> None:
    body = f"🔥\n\n{text}\n".replace("\n", newline)
    (link,) = scan(body).links
    assert (link.target, link.fragment, body[slice(*link.span)]) == (target, fragment, written)
    assert link.embed == text.startswith("!")
    assert link.style == ("wiki" if "[[" in text else "markdown")
    assert "[" in body.split(newline)[link.line]


@pytest.mark.parametrize(
    "body",
    [
        "`[[a]] #b`",
        "```\n[[a]] #b\n```",
        "> ~~~\n> [[a]] #b",
        "    [[a]] #b",
        "%%\n```\n[[a]] #b\n```\n%%",
        "%% `[[a]] #b` %%",
        "$$\n[[a]] #b\n$$",
        "so $$\n[[a]] #b\n$$",
        "$[[a]] #b$",
        "<div>\n[[a]] #b\n</div>",
        "x <!-- [[a]] #b -->",
        "\\[[a]] \\#b",
        "[[]] [[|x]] [x]() [[a\nb]]",
        "[x #y](https://example.com/#b) [m](mailto:a@example.com) [p](//example.com)",
        "C# and page#part and &#35; and #42",
    ],
)
def test_what_is_neither_link_nor_tag(body: str) -> None:
    structure = scan(body)
    assert (structure.links, structure.tags) == ([], [])


def test_tags() -> None:
    assert scan("```c\n#pragma once\n```\norder #42 #shop").tags == ["shop"]
    body = "#Clay/red, #q2031. #陶器。 #मिट्टी #🔥 #a_b-c\n> #quoted\n\n|#cell|\n|-|\n\n%%#hidden%%\n# Title #last"
    expected = ["Clay/red", "q2031", "陶器", "मिट्टी", "🔥", "a_b-c", "quoted", "cell", "hidden", "last"]
    assert scan(body).tags == expected


def test_headings_are_plain_and_only_the_notes_own() -> None:
    body = "# A *b* `c` [[d|e]] [[f#g]] %%x%%[^1] ^id\nUnder\n---\n> # quoted\n\n%%\n# hidden\n%%\n[^1]: n"
    assert scan(body).headings == [Heading(1, "A b c e f > g", 0, 1), Heading(2, "Under", 1, 3)]


def test_blocks() -> None:
    body = "# H\ntext\nmore\n- a\n  - b\n-\n\n|h|\n|-|\n|r|\n\n```\nc\n```\n<div>\n\n$$\nx\n$$\n***\n%%\n\n%% tail"
    assert [(block.kind, block.line, block.end_line) for block in scan(body).blocks] == [
        *(("heading", 0, 1), ("paragraph", 1, 3), ("item", 3, 4), ("item", 4, 5), ("item", 5, 6), ("row", 7, 9)),
        *(("row", 9, 10), ("code", 11, 14), ("html", 14, 15), ("math", 16, 19), ("rule", 19, 20), ("other", 20, 23)),
    ]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("one\ntwo ^id", (0, 2)),
        ("![[pot.png]]^id", (0, 1)),
        ("- a\n- b ^id\n  - c\n- d", (1, 3)),
        ("> a\n> b\n\n^id", (0, 2)),
        ("> [!note]\n> b\n^id", (0, 3)),
        ("|a|\n|-|\n^id", (0, 3)),
        ("```\nx\n```\n^id", (0, 3)),
        ("x^id", None),
        ("`x ^id`", None),
        ("a ^id b", None),
    ],
)
def test_block_ids(body: str, lines: tuple[int, int] | None) -> None:
    assert scan(body).block_ids.get("id") == lines


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("a %%[[b|c]]%% d", "a  d"),
        ("a\r\n%%\r\nb\r\n\r\nc%% d", "a\r\n d"),
        ("a\n\n%%\nnever closed\n\nb", "a\n\n"),
        ("- %% open\n- b", "- \n- b"),
        ("a %% b\n\nc", "a %% b\n\nc"),
        ("<b>a</b> <!-- b -->", "a "),
        ('<div title="a>b">\nc <style>d</style>\n</div>', "\nc \n"),
        ("[a](https://example.com 'b') ![c](d.png)", "[a] ![c]"),
        ("[[a|b]] [[c]] ![[d.png|200]] ^e", "[[b]] [[c]] ![[d.png]] "),
        ("[a][b]\n\n[b]: c", "[a]\n\n"),
    ],
)
def test_muted(body: str, left: str) -> None:
    assert prose(body) == left


@pytest.mark.parametrize("noise", ["[[", "[", "![", "%%", "> ", "- ", "[a](", "<a ", "$$", "> # h\nb\n", "[a]: b '\n"])
def test_a_link_is_found_after_a_flood(noise: str) -> None:
    assert targets(f"{noise * 4000}\n\n[[Kiln]]")[-1] == "Kiln"


def test_a_deep_outline_keeps_its_links() -> None:
    assert targets("".join(f"{'  ' * depth}- [[n{depth}]]\n" for depth in range(25))) == [f"n{n}" for n in range(25)]


def test_past_the_limit_on_marks_the_rest_is_text() -> None:
    structure = scan(f"[[a]] {'$ ' * MOST_MARKS}[[b]]\n\n# Heading")
    assert [link.target for link in structure.links] == ["a"]
    assert structure.headings[0].text == "Heading"
    assert structure.problem


@pytest.mark.parametrize("depth", [1, 32, 33])
def test_a_destination_may_hold_32_levels_of_parentheses(depth: int) -> None:
    name = "(" * depth + "a" + ")" * depth
    assert targets(f"[x]({name})") == [name] * (depth <= 32)


def test_past_the_limit_on_blocks_the_rest_is_code(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("vault_memory.notes.syntax.dispatch.MOST_TOKENS", 50)
    structure = scan("- [[a]]\n" * 100)
    assert structure.blocks[-1] == Block("code", 10, 100)
    assert len(structure.links) == 10
    assert structure.problem
