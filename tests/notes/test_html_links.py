"""Addresses in HTML are links."""

import posixpath
import random

import pytest

from tests.harness import files_in
from vault_memory.notes.links.relink import link_targets, relink
from vault_memory.notes.links.resolve import resolver_among
from vault_memory.notes.structure import scan


def moved(text, files, moves, source="a/n.md"):
    before, after = resolver_among([source, *files]), resolver_among(moves.get(f, f) for f in [source, *files])
    return relink(text, source, moves.get(source, source), moves, before, after)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ('Text <img src="s/p.png" width="200"> more', ["s/p.png"]),
        ("<p align=center>\r\n  <IMG\r\n SRC = 'a b.png'>\r\n<a href=N.md#top>n</a></p>", ["a b.png", "N.md"]),
        (
            '<video poster="p.png" src="v.mp4"><source src="w.webm"><track src=t.vtt>',
            ["p.png", "v.mp4", "w.webm", "t.vtt"],
        ),
        (
            '<audio src=a.mp3></audio><iframe src="f.pdf#page=2"></iframe><embed src=e.pdf/>',
            ["a.mp3", "f.pdf", "e.pdf"],
        ),
        ('<img srcset="a.png 1x,b,c.png 2x, d.png">', ["a.png", "b,c.png", "d.png"]),
        ('<img src="caf%C3%A9%20&amp;&#39;.png?raw=true">', ["café &'.png"]),
        ('> - <img\n>   src="q.png">\n\n| a |\n|---|\n| <img src="t.png"> |', ["q.png", "t.png"]),
        ('[<img src="in.png">](Out.md)', ["Out.md", "in.png"]),
        ('<img alt="src=no.png" data-src="no.png" src="p.png" src="no.png">', ["p.png"]),
        ('`<img src="no.png">`\n\n    <img src="no.png">\n\n```\n<img src="no.png">\n```', []),
        ('<!-- <img src="no.png"> -->\n\nA <!-- <img src="no.png"> --> %% <img src="no.png"> %%', []),
        ('%%\n<img src="no.png">\n%%\n\n<div><script>"<img src=no.png>"</script>%%<img src=no.png>%%</div>', []),
        ('<a href="https://example.org/a"></a><a href=" mailto:a@b"></a><img src="//h/a"><img src=""><a href>', []),
        ('<div><img src="{{ base }}/a.png"><img src={logo} /><p src="no.png"></div>', []),
        ('---\nbanner: "[x] <img src=no.png> [[N]]"\n---\n', ["N"]),
    ],
)
def test_the_addresses_that_are_links(text, targets):
    assert link_targets(text) == targets


def test_a_flood_of_commas_is_read_in_one_pass():
    assert link_targets(f'<div><img srcset="a{"," * 500_000}b 1x, c.png">') == ["c.png"]


def test_an_address_has_its_own_line():
    links = scan('[[a]]\r\n\r\n<div>\r\n<a\r\n href="b#c">\r\n<img src=d></div>\r\n\r\n[[e]]').links
    assert [(k.line, k.fragment, k.embed) for k in links] == [(0, "", 0), (4, "c", 0), (5, "", 1), (7, "", 0)]


@pytest.mark.parametrize(
    ("old", "files", "moves", "new"),
    [
        ('"s/p.png"', ["a/s/p.png"], {"a/s/p.png": "i/p.png"}, '"../i/p.png"'),
        ('"s/p.png"', ["a/s/p.png"], {"a/n.md": "n.md"}, '"a/s/p.png"'),
        ('"p.png"', ["a/p.png", "p.png"], {"a/p.png": "a/i/p.png"}, '"i/p.png"'),
        ('"p.png"', ["a/p.png", "p.png"], {"p.png": "q.png"}, '"p.png"'),
        ('"./p.png?v=2#x"', ["a/p.png"], {"a/p.png": "a/q #1.png"}, '"./q%20%231.png?v=2#x"'),
        ("p.png", ["a/p.png"], {"a/p.png": "a/it's a&b.png"}, "it%27s%20a%26b.png"),
        ("'my p.png'", ["a/my p.png"], {"a/my p.png": "a/é q.png"}, "'é q.png'"),
        ('"%C3%A9.png"', ["a/é.png"], {"a/é.png": "a/ü.png"}, '"%C3%BC.png"'),
        ('"/i/p.png"', ["i/p.png"], {"i/p.png": "j/p.png"}, '"/j/p.png"'),
        ('"i/p.png"', ["i/p.png"], {"a/n.md": "b/n.md"}, '"i/p.png"'),
        ('"i/p.png"', ["i/p.png", "b/i/p.png"], {"a/n.md": "b/n.md"}, '"../i/p.png"'),
        ('"gone.png"', [], {"a/n.md": "b/n.md"}, '"gone.png"'),
    ],
)
def test_a_move_rewrites_only_the_address(old, files, moves, new):
    assert moved(f"A <img src={old} width=2>\r\n", files, moves) == f"A <img src={new} width=2>\r\n"


def test_a_browser_finds_the_file_after_any_move():
    chance = random.Random(4)
    for _ in range(200):
        folder = lambda: chance.choice(["", "a/", "a/b/", "c d/"])  # noqa: E731
        source, to = folder() + "n.md", folder() + "m.md"
        image = folder() + "".join(chance.choices("x é'\"&%#?,=|(){}<>`;", k=4)).strip() + "y.png"
        form = chance.choice(
            ["<img src={}>", 'A <a href="{}">', "<div><img srcset='{} 2x'>", "|a|\n|-|\n|<img src={}>|"]
        )
        text = form.format(posixpath.relpath("/a/p.png", posixpath.dirname(f"/{source}")))
        (target,) = link_targets(moved(text, ["a/p.png"], {"a/p.png": image, source: to}, source))
        assert posixpath.normpath(posixpath.join(posixpath.dirname(to), target)) == image


def test_backlinks_doctor_moves_and_undo_follow_addresses(open_vault):
    note = '<img src="sub/pic.png" width="200">\n\n<a href="gone.pdf">x</a> ![](sub/pic.png)\n'
    vault = open_vault({"n.md": note, "sub/pic.png": b"1"})
    before = files_in(vault.root)
    assert [(one["path"], one["line"]) for one in vault.links("/sub/pic.png")["backlinks"]] == [("/n", 1), ("/n", 3)]
    assert [(one["line"], "gone.pdf" in one["message"]) for one in vault.doctor()["findings"]] == [(3, True)]
    first = vault.move("/n", "/deep/n")
    assert vault.text("deep/n.md") == note.replace("sub/", "../sub/")
    second = vault.move("/sub/pic.png", "/deep/pot.png")
    assert vault.text("deep/n.md").startswith('<img src="./pot.png" width="200">')
    for done in (second, first):
        vault.undo(change_id=done["changeId"])
    assert files_in(vault.root) == before
