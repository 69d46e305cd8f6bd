"""Other programs' formats as Markdown, with no vault."""

import io
import json
import random

import pytest

from tests.harness import refused
from tests.importing.exports import chatgpt, claude, docx, said
from vault_memory.converters.chats.json_items import json_items
from vault_memory.converters.chats.transcript import conversation_in, pieces_of
from vault_memory.converters.documents import html, word
from vault_memory.converters.logseq.graph import Graph
from vault_memory.converters.logseq.outline import parse_page
from vault_memory.converters.logseq.writing import page_text
from vault_memory.converters.naming import name_for_title
from vault_memory.converters.rules import rules_in
from vault_memory.model.paths import NotePath, has_control_characters, windows_fault
from vault_memory.notes.links.spelling import fits_wikilink
from vault_memory.notes.structure import scan

CITE = "\ue200cite\ue202turn0search1\ue201"
BLOCK = "6543a1b2-0000-4000-8000-00000000abcd"


def pieces(item, most=10_000):
    chat = conversation_in(item, lambda _: None)
    return [piece.text for piece in pieces_of(chat.branch(chat.last), most, {})]


def answer(item):
    return "".join(pieces(item)).strip().partition("\n\n")[2]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (
            said("assistant", f"Hot.{CITE}", metadata={"content_references": [{"matched_text": CITE, "alt": "(K)"}]}),
            "Hot. (K)",
        ),
        (said("assistant", f'In \ue200entity\ue202["city","Oslo"]\ue201 {CITE}.'), "In Oslo."),
        (
            said(
                "assistant",
                "Hot【3†source】",
                metadata={"citations": [{"start_ix": 3, "end_ix": 13, "metadata": {"url": "https://k.example/a"}}]},
            ),
            "Hot ([k.example](https://k.example/a))",
        ),
        (said("assistant", r"\(x^2\) and `\(y\)`"), r"$x^2$ and `\(y\)`"),
        (said("assistant", "# Plan\n```sh\n# cut off"), "### Plan\n```sh\n# cut off\n```"),
        (said("assistant", "1 + 1", recipient="python"), "```python\n1 + 1\n```"),
        (said("assistant", 'search("kilns")', recipient="web"), ""),
        (
            said("assistant", '{"name": "a", "type": "code/c", "content": "x;"}', recipient="canmore.create_textdoc"),
            "*Canvas: a*\n\n```c\nx;\n```",
        ),
        (said("user", "About me", metadata={"is_visually_hidden_from_conversation": True}), ""),
        (said("user", {"content_type": "audio_transcription", "text": "Half \ud83d"}), "Half ?"),
        (said("user", "%%time\n#include <a.h>\n`#b`\n\n    #c"), "\\%%time\n\\#include <a.h>\n`#b`\n\n    #c"),
        (said("user", "$$\nx\n$$\n\n<!-- cut\n\n$$\n<?php"), "$$\nx\n$$\n\n\\<!-- cut\n\n\\$$\n\\<?php"),
        (said("user", "<!--\n" * 9), "```\n" + "<!--\n" * 9 + "```"),
        (said("user", "Use password=hunter2kiln"), "Use password=[REDACTED]"),
    ],
)
def test_a_message_of_chatgpt(message, text):
    assert answer(chatgpt("c", "T", message)) == text


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (
            {"text": "Hm. Hi", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi"}]},
            "Hi",
        ),
        (
            {
                "content": [
                    {"type": "text", "text": "Hot\nCold", "citations": [{"end_index": 2, "url": "https://k.io"}]}
                ]
            },
            "Hot ([k.io](https://k.io))\nCold",
        ),
        (
            {"content": [{"type": "tool_use", "name": "artifacts", "input": {"title": "a.py", "content": "x = 1"}}]},
            "*a.py*\n\n```py\nx = 1\n```",
        ),
        ('<antArtifact title="A" language="c">x;</antArtifact>', "*A*\n\n```c\nx;\n```"),
        (
            {"text": "See", "attachments": [{"file_name": "a.md", "extracted_content": "```\nx"}]},
            "*Attached: a.md*\n\n````\n```\nx\n````\n\nSee",
        ),
    ],
)
def test_a_message_of_claude(message, text):
    assert answer(claude("c", "T", message)) == text


def test_only_the_branch_that_was_shown_is_taken():
    shown = "".join(pieces(chatgpt("c", "T", "Ask", "first", said("assistant", "second"), parents={2: 0}, shown=1)))
    assert ("first" in shown, "second" in shown) == (True, False)
    again = {"text": "second", "sender": "assistant", "parent_message_uuid": "m0"}
    newest = "".join(pieces(claude("c", "T", "Ask", "first", again)))
    assert ("first" in newest, "second" in newest) == (False, True)


def test_a_long_message_is_cut_into_whole_code_blocks():
    parts = pieces(chatgpt("c", "T", "```py\n" + "x = 1\n" * 100 + "```"), most=200)
    assert len(parts) > 2
    assert sum(part.count("x = 1\n") for part in parts) == 100
    assert all(part.count("```py\n") == 1 and part.endswith("\n```\n") for part in parts)


def test_no_value_of_another_type_stops_a_conversation():
    def spoiled(value):
        if chance.random() < 0.08:
            return chance.choice([None, 7, -1e300, "0001-01-01", "\ud800", [], [None], {}, True])
        if isinstance(value, dict):
            return {name: spoiled(one) for name, one in value.items()}
        return [spoiled(one) for one in value] if isinstance(value, list) else value

    chance, cited = random.Random(1), {"start_ix": 0, "end_ix": 1, "end_index": 1, "url": "https://k.io", "alt": "a"}
    metadata = {"citations": [cited], "content_references": [cited], "attachments": [{"id": "f", "name": "n"}]}
    items = [chatgpt("c", "T", "a", said("assistant", CITE, metadata=metadata), parents={0: 1})]
    items.append(claude("c", "T", "a", {"content": [{"type": "text", "text": "b", "citations": [cited]}]}))
    texts = [pieces({name: spoiled(one) for name, one in item.items()}) for item in items * 150]
    assert any(texts) and all(piece.encode() for text in texts for piece in text)


def test_a_list_is_read_across_chunks_and_up_to_where_it_breaks():
    items = [{"text": "é]," * size} for size in (1, 300_000, 2, 3)]
    assert list(json_items(io.StringIO(json.dumps({"conversations": items})))) == items
    assert list(json_items(io.StringIO(json.dumps(items[0])))) == items[:1]
    read = []
    with refused("INVALID_ARGUMENT", "item 4"):
        read.extend(json_items(io.StringIO(json.dumps(items)[:-9])))
    assert read == items[:3]


def test_any_title_gives_a_name_for_every_system_and_for_links():
    chance, bits = random.Random(2), [*'<>:"/\\|?*#^[]%. \n\0\u202e\ud800é', "CON", "nul.", "..", "長" * 50, ".md"]
    for _ in range(500):
        name = name_for_title("".join(chance.choices(bits, k=chance.randrange(7))))
        assert name and not (windows_fault(name) or has_control_characters(name) or name.startswith("."))
        assert fits_wikilink(name) and "/" not in name and len(name.encode()) <= 121


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("# Shop\n## Git\n- Rebase\n  - often\n- Sign\n", [("Rebase\n- often", "Git"), ("Sign", "Git")]),
        ("## A\n### B\nNever:\n\n- push\n- force\n", [("Never:\n- push", "A/B"), ("Never:\n- force", "A/B")]),
        ("Test it.\n```sh\n# no\n- x\n```\nLint it.", [("Test it.\n\n```sh\n# no\n- x\n```", ""), ("Lint it.", "")]),
        ("Release:\n1. Tag\n   - v1\n2. Push\n", [("Release:\n\n1. Tag\n   - v1\n\n2. Push", "")]),
        ("# Rules\n1. Sign\n2. Avoid:\n  - tabs\n", [("Sign", "Rules"), ("Avoid:\n- tabs", "Rules")]),
        ("# Rules\nThe steps:\n1. Never:\n- push\n2. Tag", [("The steps:\n\n1. Never:\n- push\n\n2. Tag", "Rules")]),
        ("---\n# Why\nalwaysApply: true\n---\nSign", [("Sign", "")]),
        ("---\n# Git\nNote: sign\n\n---\n", [("Note: sign", "Git")]),
        ("<!-- hi -->\n\n@AGENTS.md\n\n- [Git](#git)\n\n---\n## Never push to main\n", [("Never push to main", "")]),
        (
            "<!-- a --> Sign <!-- b -->\n\n" + "@a" * 50 + " b",
            [("<!-- a --> Sign <!-- b -->", ""), ("@a" * 50 + " b", "")],
        ),
        ("\ufeff## T\r\n| a |\r\n|---|\r\n| b |", [("| a |\n|---|\n| b |", "T")]),
    ],
)
def test_rules(text, rules):
    assert [(rule.text, "/".join(rule.headings)) for rule in rules_in(text).rules] == rules


@pytest.mark.parametrize(
    "globs", ["*.{ts,tsx}, src/**", '["*.{ts,tsx}", "src/**"] # why', "\n  - '*.{ts,tsx}'\n  - src/**"]
)
def test_the_header_of_a_cursor_rule(globs):
    found = rules_in(f"---\ndescription: Types: all\nglobs: {globs}\nalwaysApply: true\n---\nBe strict.")
    assert (found.description, found.globs, found.always, len(found.rules)) == (
        "Types: all",
        ["*.{ts,tsx}", "src/**"],
        True,
        1,
    )


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "alias:: A, [[b, c]]\ntags:: [[two words]]\nrank:: 3\n\n- x",
            "---\naliases:\n  - A\n  - b, c\ntags:\n  - two-words\nrank: 3\n---\n- x",
        ),
        (
            "- TODO [#A] Fire\n  DEADLINE: <2024-05-04 Sat ++2w>\n  collapsed:: true\n  - DONE Load",
            "- [ ] Fire ⏫ 🔁 every 2 weeks 📅 2024-05-04\n\t- [x] Load",
        ),
        (
            f"- (({BLOCK})) {{{{embed (({BLOCK}))}}}} `(({BLOCK}))`",
            f"- [[a/b#^{BLOCK}|Cone six]] ![[a/b#^{BLOCK}]] `(({BLOCK}))`",
        ),
        (
            "- [[May 4th, 2024]] #[[C# tips]] [it]([[Bee]]) {{embed [[A/B]]}}",
            "- [[2024-05-04|May 4th, 2024]] [[C tips|C# tips]] [[a/b|it]] ![[a/b]]",
        ),
        (
            "## Top\n\t- ^^hot^^ ![k](../assets/k (1).png){:height 1, :width 2}\n\t  by:: me",
            "## Top\n\n- ==hot== ![k](../assets/k%20(1).png)\n  [by:: me]",
        ),
        (
            "- ```\n  - TODO a:: [[b]]\n  ```\r\n- #+BEGIN_TIP\n  Wax\n  #+END_TIP",
            "- ```\n  - TODO a:: [[b]]\n  ```\n- > [!tip]\n  > Wax",
        ),
    ],
)
def test_a_logseq_page(page, text):
    other = f"alias:: Bee\n- TODO Cone six\n  id:: {BLOCK}"
    pages = {"pages/P.md": page, "pages/a___b.md": other, "journals/2024_05_04.md": "- x"}
    graph = Graph({NotePath(name): parse_page(one) for name, one in pages.items()}, "")
    assert page_text(graph, NotePath("pages/P.md")) == f"{text}\n"
    assert (BLOCK in scan(page_text(graph, NotePath("pages/a___b.md"))).block_ids) == (BLOCK in page)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<meta charset=iso-8859-1><p>\x93Café\x94".encode("latin-1"), "“Café”"),
        ("<meta charset=shift_jis><p>窯".encode("shift_jis"), "窯"),
        ("<p>窯".encode("utf-16"), "窯"),
        (b"<title>T</title><nav>Menu</nav><script>x()</script><p hidden>no<p>a<p>b", "a\n\nb"),
        (b"<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        (b"<table><tr><td rowspan=2>a<td>b|c<tr><td>d</table>", "| a | b\\|c |\n| --- | --- |\n|  | d |"),
        (b"<table><tr><td><h1>Laid out</h1><p>a</table>", "# Laid out\n\na"),
        (b"<pre><code class=language-md>```\n*a*</code></pre>", "````md\n```\n*a*\n````"),
        (b"<p>1. [[a]] #b $5 &lt;i&gt; a_b %%c", "1\\. \\[\\[a\\]\\] \\#b \\$5 \\<i> a_b \\%%c"),
        (
            b"<a href='javascript:x()'>a</a> <img src='file:///k.png' alt=k> <a href='b c.html#x'>b</a>",
            "a k [b](./b%20c.html)",
        ),
        (b"<link rel=canonical href='https://k.io/a/b'><a href='../c'>c</a>", "[c](https://k.io/c)"),
    ],
)
def test_a_web_page(page, text):
    assert html.convert(page).markdown == f"{text}\n"


def test_a_page_in_an_encoding_that_it_does_not_name_is_refused():
    with refused("INVALID_ARGUMENT", "meta charset"):
        html.convert("<p>Café".encode("latin-1"))


def test_a_word_file_keeps_its_footnotes():
    assert word.convert(docx("Cone 6", "About 1,222 °C")).markdown == "# Report\n\nCone 6[^1]\n\n[^1]: About 1,222 °C\n"
