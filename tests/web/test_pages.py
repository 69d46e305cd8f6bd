import io
import json
import re
import tomllib
from html import unescape

import pytest

from tests.harness import eventually, files_in, write_files
from tests.skips import HAS_LINKS, WINDOWS
from tests.web.visitor import links_in
from vault_memory.config.places import Places
from vault_memory.server.pages.urls import url

AWKWARD = ["C# and F#", "What? 100%", "a%20b", "🗂️ 索引/ملاحظة", "a&b=c+d", "v1.2", '"><img src=x onerror=alert(1)>']
if WINDOWS:
    AWKWARD = [re.sub('[?"<>]', "", name) for name in AWKWARD]


def test_every_link_on_every_page_works_whatever_the_names(visit):
    files = {f"{name}.md": "---\ntags: ['<b>&?/x']\n---\nkiln [[Hub]] [[Absent]] ![[p 1%.png]]\n" for name in AWKWARD}
    visitor = visit(files | {"Hub.md": "# Hub\nkiln", "p 1%.png": b"png", "Broken.md": "---\na: [\n---\ntext"})
    before, seen, pending = files_in(visitor.root), set(), ["/", "/search?q=kiln", "/tree", "/suggest/notes"]
    while pending:
        if (address := pending.pop().partition("#")[0]) not in seen:
            seen.add(address)
            html = visitor.page(address)
            assert "<img src=x" not in html
            assert "<b>" not in html
            # Each day leads on to the next.
            pending += [] if address.startswith("/daily/") else links_in(html)
    assert {url(view, name) for name in AWKWARD for view in ("notes", "edit", "history", "graph", "move")} <= seen
    assert files_in(visitor.root) == before


def test_a_result_marks_its_words_and_leads_to_its_heading(visit):
    visitor = visit({"a/Kiln.md": "# Kiln\n\n## Vents\n\n🔥 <b> open the damper\n", "b/Other.md": "damper"})
    html = visitor.page("/search?q=damper&folder=a")
    assert re.search(r'<a class="hit" href="[^"]*#note-h-vents">(?:(?!</a>).)*<mark>damper</mark>', html, re.S)
    assert "/notes/a/Kiln?line=5&mark=damper#note-h-vents" in links_in(html)
    assert "/notes/b/Other" not in html
    assert "<meter" in html


def test_the_trail_above_a_tag_of_endless_levels_has_an_end(visit):
    assert visit().page("/tags/" + "a/" * 450 + "b").count('href="/tags/a') == 100


def test_a_half_typed_word_finds_notes(visit):
    assert "/notes/Kiln" in visit({"Kiln.md": "open the damper"}).page("/suggest/hits?q=open+damp")


@pytest.mark.parametrize("query", ["q=a&mode=odd", "q=a&since=never", "q=a&folder=..", "q=" + "a" * 5000])
def test_a_faulty_search_is_explained_on_the_search_page(visit, query):
    assert "notice warning" in visit().page(f"/search?{query}")


def test_names_complete_by_start_alias_and_near_miss(visit):
    visitor = visit({"a/Kiln.md": "---\naliases: [Oven]\n---\n", "b/Kiln.md": "", "Old kiln.md": "", "C#.md": ""})

    def links(text):
        return re.findall(r'data-insert="([^"]*)"', visitor.page(url("suggest/notes", q=text, source="/a/Plan")))

    assert sorted(links("kil")[:2]) == ["[[Kiln]]", "[[b/Kiln]]"]
    assert links("kil")[2:] == ["[[Old kiln]]"]
    assert links("oven") == ["[[Kiln]]"]
    assert links("old klin") == ["[[Old kiln]]"]
    assert links("c#") == ["[C#](/C%23.md)"]


def test_the_tree_gives_a_large_folder_a_page_at_a_time(visit):
    visitor = visit({f"Many/{number:03}.md": "" for number in range(130)})
    assert links_in(visitor.page("/tree")) == []
    assert links_in(visitor.page("/tree?open=/Many&current=/Many/120"))[99:] == ["/notes/Many/099", "/notes/Many/120"]
    assert len(links_in(visitor.page("/tree?folder=/Many&pages=2/Many"))) == 130


def test_home_shows_who_changed_what_and_what_is_broken(visit):
    visitor = visit({"Broken.md": "---\na: [\n---\n"})
    visitor.post("/new", path="Mine", text="#fresh", base=0)
    html = visitor.page("/")
    assert html.index("Created in the browser") < html.index("Created in another program")
    assert "/tags/fresh" in html
    assert "frontmatter" in html


def test_the_revision_follows_outside_changes_to_attachments_too(visit):
    visitor = visit()
    before = visitor.page("/live")
    write_files(visitor.root, {"a.png": b"png"})
    assert eventually(lambda: visitor.page("/live") != before)


def test_canvases_and_files_without_text_open(visit):
    canvas = json.dumps({"nodes": [{"id": "1", "type": "text", "text": "A **card**"}]})
    visitor = visit({"Map.canvas": canvas, "Bad.canvas": "{", "Bad.pdf": b"no pdf", "Note.md": "[[Map.canvas]]"})
    assert "/notes/Map.canvas" in links_in(visitor.page("/notes/Note"))
    assert "<strong>card</strong>" in visitor.page("/notes/Map.canvas")
    assert "not valid JSON" in visitor.page("/notes/Bad.canvas")
    assert "/files/Bad.pdf" in links_in(visitor.page("/notes/Bad.pdf"))


@pytest.mark.parametrize(
    ("name", "kind", "disposition"),
    [("é.svg", "image/svg+xml", "inline"), ("a.html", "text/html", "attachment"), ("a.js", "text/plain", "inline")],
)
def test_attachments_are_sandboxed(visit, name, kind, disposition):
    with visit({name: "<script>"}).client.get(url("files", name)) as response:
        assert (response.mimetype, response.text) == (kind, "<script>")
        assert response.headers["Content-Disposition"].startswith(disposition)
        assert response.headers["Content-Security-Policy"].startswith("sandbox;")
        assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_hidden_files_and_links_out_of_the_vault_are_not_served(visit, tmp_path):
    visitor = visit({".obsidian/app.json": "{}"})
    (tmp_path / "outside.txt").write_text("outside")
    if HAS_LINKS:
        (visitor.root / "link.txt").symlink_to(tmp_path / "outside.txt")
    for path in (".obsidian/app.json", "..%2Foutside.txt", "..%5Coutside.txt", *["link.txt"] * HAS_LINKS):
        assert visitor.client.get(f"/files/{path}").status_code == 400


def test_an_attachment_never_overwrites(visit):
    visitor = visit({"attachments/a b.png": b"old"})
    assert json.loads(visitor.post("/attach", file=(io.BytesIO(b"new"), "a#b.png")))["link"] == "[[a b 2.png]]"
    visitor.post("/attach", 400, file=(io.BytesIO(b"new"), "note.md"))
    assert files_in(visitor.root) == {"attachments/a b.png": b"old", "attachments/a b 2.png": b"new"}


@pytest.mark.parametrize(("setting", "place"), [("/", ""), ("art", "art/"), ("./", "team/"), ("./art", "team/art/")])
def test_an_attachment_goes_where_obsidian_puts_them(visit, setting, place):
    visitor = visit({".obsidian/app.json": json.dumps({"attachmentFolderPath": setting})})
    visitor.post("/attach", file=(io.BytesIO(b"new"), "a.png"), source="/team/plan")
    assert files_in(visitor.root) == {f"{place}a.png": b"new"}


@pytest.mark.parametrize("allowed", [False, True])
def test_remote_images_load_only_if_the_user_allows_them(visit, allowed):
    settings = Places.of_user().settings
    write_files(settings.parent, {settings.name: f"[web]\nremote_images = {json.dumps(allowed)}\n"})
    response = visit({"Note.md": "![](https://remote.invalid/a.png)"}).client.get("/notes/Note")
    assert ('src="https://remote.invalid/a.png"' in response.text) == allowed
    assert ("https:" in response.headers["Content-Security-Policy"]) == allowed


def test_errors_are_pages_except_under_the_api(visit):
    visitor = visit({"Kiln plan.md": ""})
    assert "<main" in visitor.page("/nowhere", 404)
    assert "/notes/Kiln%20plan" in links_in(visitor.page("/notes/Kiln plna", 404))
    assert visitor.client.get("/api/nowhere").is_json


@pytest.mark.parametrize(
    ("client", "key", "parse"),
    [("cursor", "mcpServers", json.loads), ("vscode", "servers", json.loads), ("codex", "mcp_servers", tomllib.loads)],
)
def test_connect_gives_each_client_its_own_settings(visit, client, key, parse):
    visitor = visit()

    def entry(options):
        html = visitor.page(f"/connect?client={client}&{options}")
        return parse(unescape(re.findall(r"<pre[^>]*><code>(.*?)</code>", html, re.S)[-1]))[key]["vault-memory"]

    assert entry("read-only=on")["args"][-4:] == ["mcp", "--vault", str(visitor.root), "--read-only"]
    assert entry("http=on")["url"] == "http://localhost/mcp"
