"""Finding one's way without a browser: search, the switcher, folders and the addresses of places in notes."""

import re

import pytest

from tests.harness import OpenVault, write_files
from tests.web.visitor import Visitor, links_in
from vault_memory.server.pages.rendering.landing import passage_at
from vault_memory.server.pages.urls import url

FILES = {
    "Zürich café.md": "#crème",
    "studio/Firing.md": "#clay Load the kiln.",
    "studio/Wheel.md": "#clay Centre it.\n- [ ] trim the foot\n",
    "Gas.md": "The kiln burns gas.",
    "Journal.md": "## Monday\n### Notes\nwedged\n## Tuesday\nfired\n### Notes\n",
    "Links.md": "[[Journal#Tuesday#Notes]]",
    "Gallery.md": "Celadon ![[scans/2031/Scan 2.png|300]] and ![[studio/Firing#Load]], see [[Gas#^a1b2]].",
    **{f"items/Item {number}.md": "" for number in (1, 100, 2)},
    **{f"items/Box {number}/a.md": "" for number in (10, 9)},
    **{f"scans/2031/Scan {number}.png": b"png" for number in (10, 2)},
    "hidden/a.png": b"png",
    ".obsidian/app.json": '{"userIgnoreFilters": ["hidden/"]}',
}


@pytest.fixture(scope="module")
def visitor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding")
    write_files(folder / "vault", FILES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VAULT_MEMORY_HOME", str(folder / "home"))
        patch.setenv("VAULT_MEMORY_MODEL", "none")
        vault = OpenVault(folder / "vault")
    yield Visitor(vault.settled().vault).signed_in()
    vault.close()


def hits(html):
    return sorted(re.findall(r'class="hit" href="/notes/(?:\w+/)*([^"?]*)', html))


def listed(html):
    return re.findall(r'<span class="name">([^<\n]*)', html)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("tag:clay kil", ["Firing"]),
        ("path:studio -wheel kil", ["Firing"]),
        ('"load the" kil', ["Firing"]),
        ("burns AND kil", ["Gas"]),
        ("burns OR cent", ["Gas", "Wheel"]),
        ("task:tri", ["Wheel"]),
        ("kiln -bur", ["Firing", "Gas"]),
        ("tag:clay kil ", []),
    ],
)
def test_the_last_word_is_completed_after_an_operator(visitor, query, found):
    assert hits(visitor.page(url("search", q=query))) == found


@pytest.mark.parametrize("page", ["/tags/clay", "/folders/studio"])
def test_searching_a_tag_or_folder_starts_with_its_notes(visitor, page):
    search = next(link for link in links_in(visitor.page(page)) if link.startswith("/search?"))
    assert hits(visitor.page(search)) == ["Firing", "Wheel"]


@pytest.mark.parametrize("typed", ["zurich", "ZÜRICH CAFE", "Zu\u0308r", "cafe"])
def test_the_switcher_ignores_accents(visitor, typed):
    assert listed(visitor.page(url("suggest/notes", q=typed))) == ["Zürich café"]


def test_tags_complete_without_accents(visitor):
    assert "#crème" in visitor.page("/suggest/tags?q=creme")


def test_a_link_to_a_repeated_heading_leads_to_that_one(visitor):
    link = next(link for link in links_in(visitor.page("/notes/Links")) if "Journal" in link)
    assert visitor.client.get(link).location == "/notes/Journal#note-h-notes_2"
    assert 'id="note-h-notes_2"' in visitor.page(link)


@pytest.mark.parametrize(
    ("query", "address"),
    [("journal", "Journal"), ("file:journal", "Journal"), ("tuesday", "Journal?line=4#note-h-tuesday")],
)
def test_a_hit_opens_at_the_top_unless_a_place_in_it_matched(visitor, query, address):
    assert f"/notes/{address}" in links_in(visitor.page(url("search", q=query)))


def test_names_sort_by_their_numbers(visitor):
    names = ["Box 9", "Box 10", "Item 1", "Item 2", "Item 100"]
    assert listed(visitor.page("/folders/items")) == names
    assert re.findall(r'title="([^"]*)"', visitor.page("/tree?folder=/items")) == names


def test_a_folder_of_attachments_shows_its_files(visitor):
    assert "scans" in (top := listed(visitor.page("/folders")))
    assert "hidden" not in top
    assert listed(visitor.page("/folders/scans/2031")) == ["Scan 2.png", "Scan 10.png"]
    tree = visitor.page("/tree?open=/scans&open=/scans/2031")
    assert links_in(tree)[:2] == ["/notes/scans/2031/Scan%202.png", "/notes/scans/2031/Scan%2010.png"]


def test_a_snippet_reads_as_the_page_does(visitor):
    snippet = re.search(r"<p>(<mark>Celadon.*?)</p>", visitor.page("/search?q=celadon"))[1]
    assert snippet == "<mark>Celadon</mark> Scan 2.png and Firing &gt; Load, see Gas."


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_passage_is_a_line_as_it_is_shown(ending):
    passage = passage_at("one\n> - **two** [2](http://a.test)\nthree".replace("\n", ending), 2, [])
    assert (passage["before"], passage["text"], passage["after"]) == ("one", "two 2", "three")
    assert [passage_at("one\n", line, []) for line in (-1, 0, 2)] == [None] * 3


def test_of_a_long_line_the_passage_is_where_the_words_are():
    line = f"red {'filler ' * 200}red iron {'filler ' * 200}"
    assert passage_at(line, 1, ["iron", "red"])["text"].startswith("red iron")
