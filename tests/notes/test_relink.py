import posixpath
import random
from collections.abc import Iterable
from urllib.parse import quote

import pytest

from vault_memory.errors import InvalidPath
from vault_memory.notes.document import parse_document
from vault_memory.notes.links.extract import note_links
from vault_memory.notes.links.relink import relink
from vault_memory.notes.links.resolve import Resolver, link_name, resolve
from vault_memory.notes.structure import scan

FILES = ["log/Log.md", "shop/Kiln.md", "shop/deep/Plan.md", "log/sub/Slip.md", "img/pot.png"]


def resolver(files: Iterable[str]) -> Resolver:
    named: dict[str, list[str]] = {}
    for file in files:
        named.setdefault(link_name(file), []).append(file)
    return lambda target, source: resolve(target, source, lambda key: named.get(key, []), lambda _: [])


def move(text: str, old: str, new: str) -> str:
    """`text` is the note log/Log.md."""
    after = resolver(new if file == old else file for file in FILES)
    return relink(text, FILES[0], new if old == FILES[0] else FILES[0], {old: new}, resolver(FILES), after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[kiln]] ![[ Kiln.md#^a | x ]]", "[[Big oven]] ![[ Big oven.md#^a | x ]]"),
        ("[[shop/Kiln#Vents]] [[/shop/Kiln]]", "[[yard/Big oven#Vents]] [[/yard/Big oven]]"),
        ("[[../shop/Kiln]]", "[[../yard/Big oven]]"),
        ("[Kiln](../shop/Kiln.md#a%20b 'Kiln')", "[Kiln](../yard/Big%20oven.md#a%20b 'Kiln')"),
        ("[x](<Kiln.md>)", "[x](<Big oven.md>)"),
        ("[a][k] [k]\n\n[k]: Kiln", "[a][k] [k]\n\n[k]: Big%20oven"),
        ("|a|\r\n|-|\r\n|[[Kiln\\|k]]|", "|a|\r\n|-|\r\n|[[Big oven\\|k]]|"),
        ("%%[[Kiln]]%% `[[Kiln]]` Kiln [[Gone]]", "%%[[Big oven]]%% `[[Kiln]]` Kiln [[Gone]]"),
    ],
)
def test_links_to_a_moved_note_keep_their_style(before: str, after: str) -> None:
    assert move(before, "shop/Kiln.md", "yard/Big oven.md") == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"[[Kiln]]" # [[Kiln]]', '"[[Ola\'s \\"hot\\"]]" # [[Kiln]]'),
        ("['it''s [[Kiln]]', x]", "['it''s [[Ola''s \"hot\"]]', x]"),
        ('&a "\\u00e9\\n [[\\x4biln|\\t]]"\r\nb: *a', '&a "\\u00e9\\n [[Ola\'s \\"hot\\"|\\t]]"\r\nb: *a'),
        ("see\r\n  [[Kiln]]", 'see\r\n  [[Ola\'s "hot"]]'),
        ("| # [[Kiln]]\r\n  [[Kiln]]\r\n  x", '| # [[Kiln]]\r\n  [[Ola\'s "hot"]]\r\n  x'),
    ],
)
def test_properties_keep_their_quoting(before: str, after: str) -> None:
    note = "\ufeff---\r\né: 🔥\r\nup: {}\r\n---\r\nx"
    assert move(note.format(before), "shop/Kiln.md", 'Ola\'s "hot".md') == note.format(after)


def test_a_link_that_still_resolves_is_left() -> None:
    assert move("[[kiln]] [x](Kiln.md)", "shop/Kiln.md", "yard/Kiln.md") == "[[kiln]] [x](Kiln.md)"


def test_a_markdown_link_that_any_editor_could_follow_stays_so() -> None:
    assert move("[s](sub/Slip.md) [k](Kiln.md)", "log/Log.md", "old/Log.md") == "[s](../log/sub/Slip.md) [k](Kiln.md)"
    assert move("[s](sub/Slip.md)", "log/sub/Slip.md", "log/old/sub/Slip.md") == "[s](old/sub/Slip.md)"
    assert move("[top](Log.md#Top)", "log/Log.md", "old/Log.md") == "[top](Log.md#Top)"


def test_relative_links_from_the_moved_note() -> None:
    text = "![p](../img/pot.png) [[sub/Slip]] [[./sub/Slip]] [[#Top]] [[Log#Top]]"
    assert (
        move(text, "log/Log.md", "Day.md") == "![p](./img/pot.png) [[sub/Slip]] [[./log/sub/Slip]] [[#Top]] [[Day#Top]]"
    )


def test_a_link_that_the_new_name_would_capture() -> None:
    assert move("[[Plan]] [[Kiln]]", "shop/Kiln.md", "log/Plan.md") == "[[shop/deep/Plan]] [[Plan]]"


def test_encoding_follows_the_old_link() -> None:
    assert move("[x](Kiln.md)", "shop/Kiln.md", "é 5%) a|b.md") == "[x](é%205%25%29%20a%7Cb.md)"
    files, moved = ["Log.md", "è.md"], {"è.md": "é (1).md"}
    after = resolver(["Log.md", *moved.values()])
    assert relink("[x](%C3%A8.md)", "Log.md", "Log.md", moved, resolver(files), after) == "[x](%C3%A9%20(1).md)"


@pytest.mark.parametrize("name", ["C#", "a|b", "a^b", "a]]b", "a%%b", "a]", " a"])
def test_a_name_that_a_wikilink_cannot_hold(name: str) -> None:
    with pytest.raises(InvalidPath, match="Choose a name"):
        move("[[Kiln]]", "shop/Kiln.md", f"{name}.md")


def test_every_link_follows_any_move() -> None:
    generator = random.Random(3)
    folders = ["", "a/", "b/", "a/b/", "a/c d/"]
    names = ["Plan.md", "plan.md", "Crème (2).md", "v2.1.md", "it's.md", "pot.png", "5%.md"]
    places = [folder + name for folder in folders for name in names]

    def link(file: str, source: str) -> str:
        relative = posixpath.relpath(f"/{file}", posixpath.dirname(f"/{source}"))
        path = generator.choice([file, f"/{file}", relative, f"./{relative}", posixpath.basename(file)])
        path = generator.choice([path, path.removesuffix(".md")])
        return generator.choice([f"[[{path}]]", f"![[{path}#h|l]]", f"[l]({quote(path)}#h)", f"[l](<{path}>)"])

    def meanings(text: str, source: str, resolver: Resolver) -> list[str | None]:
        document = parse_document(text)
        return [resolver(link.target, source) for link in note_links(document, scan(document.body))]

    def without_targets(text: str) -> str:
        body = parse_document(text).body
        for found in reversed(scan(body).links):
            body = body[: found.span[0]] + body[found.span[1] :]
        return body

    for _ in range(200):
        *files, free, other = generator.sample(places, 10)
        source = generator.choice(files)
        moved = dict(zip(generator.sample(files, 2), (free, other), strict=True))
        before, after = resolver(files), resolver(moved.get(file, file) for file in files)
        text = '---\nup: "{}"\n---\n{} and {}\n> - {}\n\n%% {} %%'.format(
            *(link(generator.choice(files), source) for _ in range(5))
        ).replace("\n", generator.choice(["\n", "\r\n"]))
        result = relink(text, source, moved.get(source, source), moved, before, after)
        pairs = zip(meanings(text, source, before), meanings(result, moved.get(source, source), after), strict=True)
        assert all(old is None or new == moved.get(old, old) for old, new in pairs), (text, moved)
        assert without_targets(result) == without_targets(text)
