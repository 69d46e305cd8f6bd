"""The rules that replace markdown-it's own must read plain Markdown as it does, and none may fail on any text."""

import random
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from vault_memory.model.text import lines_of
from vault_memory.notes.structure import scan
from vault_memory.notes.syntax.dialect import STYLED

STOCK = MarkdownIt("js-default", {"html": True, "inline_definitions": True})
COMMON = [
    *(
        "\n",
        "\n",
        "\n",
        "\n\n",
        " ",
        "  ",
        "    ",
        "\t",
        "> ",
        ">",
        "- ",
        "1. ",
        "* ",
        "# ",
        "## ",
        " # ",
        "---",
        "===",
    ),
    *("```", "`", "*", "_", "a", "b c", "[", "]", "(", ")", "![i](p)", "[t](u)", "[t](<u v> 'w')", "[r]", "[r]: d"),
    *("\\", "<b>", "<div>", "<!--", "-->", "<x:y>", "&amp;", '"', "a|b\n-|-\n"),
]
OBSIDIAN = [
    *("[[", "]]", "[[N]]", "![[N#h|l]]", "[[ N \\|l]]", "%%", "\n%%", "$", "$$", "\n$$", "#tag", " ^id", "\n^id", "|"),
    *("> [!tip]- ", "- [ ] ", "[^1]", "[^1]: ", "^[", "==", "\r", "\r\n", "\0", "\u2028", "\x0c", "é"),
]


def outline(tokens: list[Token]) -> list[tuple[Any, ...]]:
    cells = ("th", "td", "tbody", "thead")
    return [(token.type, token.tag, token.map) for token in tokens if token.tag not in cells and token.type != "inline"]


def phrases(tokens: list[Token]) -> list[str]:
    def destination(token: Token) -> str:
        stock = token.attrs.get("href", token.attrs.get("src"))
        return unquote(unescapeAll(token.meta.get("written", "")) if stock is None else str(stock))

    return [token.type + destination(token) for token in tokens if not token.type.startswith("text")]


def test_plain_markdown_is_read_as_the_library_reads_it() -> None:
    generator = random.Random(1)
    for _ in range(1500):
        text = "".join(generator.choices(COMMON, k=generator.randint(1, 14))) + "\n"
        # Longer labels keep wikilinks, callouts and tasks out.
        text = text.replace("[", "[aa")
        env: dict[str, Any] = {}
        ours, theirs = STYLED.blocks_of(text, env), STOCK.parse(text)
        assert outline(ours) == outline(theirs), text
        if "|" not in text:
            found = [phrases(STYLED.inlines_of(token.content, env)) for token in ours if token.type == "inline"]
            assert found == [phrases(token.children or []) for token in theirs if token.type == "inline"], text


def test_lines_and_spans_hold_for_any_text() -> None:
    generator = random.Random(2)
    for _ in range(3000):
        body = "".join(generator.choices(COMMON + OBSIDIAN, k=generator.randint(1, 25)))
        structure, lines = scan(body), lines_of(body)
        bounds = [line for block in structure.blocks for line in (block.line, block.end_line)]
        assert bounds == sorted(bounds), body
        assert all(0 <= block.line < block.end_line <= len(lines) for block in structure.blocks), body
        edges = [edge for span in structure.muted for edge in span]
        assert edges == sorted(set(edges)) and all(0 <= edge <= len(body) for edge in edges), body
        for link in structure.links:
            written = body[slice(*link.span)].replace("\0", "\ufffd")
            decoded = written if link.style == "wiki" else unquote(unescapeAll(written))
            assert link.target.split() == decoded.split(), body
            assert "[" in lines[link.line], body
