"""Bases on a real vault: running them, and keeping their files."""

import csv
import io
import json
import time

import pytest

from tests.harness import eventually, paths, refused, write_files
from tests.skips import needs_creation_times
from vault_memory.system.file_times import creation_time

BOOKS = """\
filters:
  and:
    - categories.contains(link("Books"))
    - '!file.name.contains("Template")'
properties:
  note.rating:
    displayName: Rating
views:
  - type: table
    name: Best
    filters: rating > 6
    order: [file.name, rating]
    groupBy: {property: author, direction: ASC}
    sort: [{property: rating, direction: DESC}]
    summaries: {rating: Sum}
    columnSize:
      file.name:   209   # by hand
  - type: cards
    name: Author
    filters: list(author).contains(this)
"""


def book(author, rating):
    return f'---\ncategories: ["[[Books]]"]\nauthor: "[[{author}]]"\nrating: {rating}\n---\n'


LIBRARY = {
    "bases/Books.base": BOOKS,
    "books/Dune.md": book("Frank", "9.50") + "![[cover.png]]",
    "books/Whipping Star.md": book("people/Frank|F. H.", 7),
    "books/Emma.md": book("Jane", 8),
    "books/Sanditon.md": book("Jane", 5),
    "books/Book Template.md": book("Jane", 10),
    "people/Frank.md": "![[Books.base#Author]]\n",
    "people/Jane.md": "# Jane\n\n> ```base\n> filters: author == this\n> ```\n\n"
    "```base\nviews:\n- {name: Odd, filters: 1 +}\n```\n",
    "cover.png": b"\x89PNG",
}


def names(result):
    return [row["values"][0] for row in result["rows"]]


def columns(vault, *order, filters="true"):
    rows = vault.query(base=json.dumps({"filters": filters, "views": [{"order": order}]}))["rows"]
    return {row["path"]: row["values"] for row in rows}


def test_a_base_runs_from_a_file_a_note_or_a_text(open_vault):
    vault = open_vault(LIBRARY)
    best = vault.query(path="Books.base")
    assert (best["columns"], best["total"], best["summaries"]) == (["file.name", "Rating"], 3, {"Rating": 24.5})
    assert best["rows"] == [
        {"path": "/books/Dune", "group": "[[Frank]]", "values": ["Dune", 9.5]},
        {"path": "/books/Whipping Star", "group": "[[Frank]]", "values": ["Whipping Star", 7]},
        {"path": "/books/Emma", "group": "[[Jane]]", "values": ["Emma", 8]},
    ]
    assert [(group["total"], group["summaries"]["Rating"]) for group in best["groups"]] == [(2, 16.5), (1, 8)]
    page = vault.query(base=BOOKS, limit=1, offset=1)
    assert (names(page), page["nextOffset"], page["views"]) == (["Whipping Star"], 2, ["Best", "Author"])

    assert names(vault.query(path="/bases/Books.base#Author", this_path="Jane")) == ["Emma", "Sanditon"]
    assert names(vault.query(path="/people/Frank")) == ["Dune", "Whipping Star"]
    assert names(vault.query(path="Jane")) == ["Book Template", "Emma", "Sanditon"]
    assert columns(vault, "file.size", "file.backlinks", "rating", filters='file.ext == "png"') == {
        "/cover.png": [4, ["[[books/Dune.md|Dune]]"], None]
    }

    with refused("INVALID_QUERY", "line 9, column 27"):
        vault.query(path="Jane", view="Odd")
    for code, arguments in [
        ("INVALID_ARGUMENT", {}),
        ("INVALID_ARGUMENT", {"path": "Books.base", "base": ""}),
        ("INVALID_ARGUMENT", {"path": "Dune"}),
        ("INVALID_ARGUMENT", {"path": "cover.png"}),
        ("NOT_FOUND", {"path": "Boks.base"}),
        ("NOT_FOUND", {"path": "Books.base#Worst"}),
        ("NOT_FOUND", {"base": "", "this_path": "Nobody"}),
    ]:
        with refused(code):
            vault.query(**arguments)


def test_a_query_follows_every_change_and_shows_only_what_its_caller_sees(open_vault):
    vault = open_vault(LIBRARY | {".obsidian/app.json": '{"userIgnoreFilters": ["old/"]}', "old/x.md": book("Jane", 9)})
    reader = vault.as_token("reader", folder=["/people"])
    assert names(vault.query(path="Books.base")) == ["Dune", "Whipping Star", "Emma"]
    assert columns(reader, "file.backlinks", filters='!file("Dune").isTruthy()') == {
        "/people/Frank": [[]],
        "/people/Jane": [[]],
    }
    vault.edit("/books/Sanditon", metadata={"rating": 9})
    vault.delete("/books/Dune")
    vault.move("/books/Emma", "/people/Emma")
    assert names(vault.query(path="Books.base")) == ["Sanditon", "Emma", "Whipping Star"]
    assert names(reader.query(base=BOOKS)) == ["Emma"]
    write_files(vault.root, {"people/Emma.md": book("Jane", 1)})
    eventually(lambda: reader.query(base=BOOKS)["total"] == 0)


def test_a_base_is_read_listed_changed_and_moved_like_a_note(open_vault):
    stored = "\ufeff---\r\n" + BOOKS.replace("\n", "\r\n")
    vault, path = open_vault(LIBRARY | {"bases/Books.base": stored}), "/bases/Books.base"
    read = vault.read("Books.base")
    assert (read["path"], read["type"], read["content"], read["version"]) == (path, "base", stored[1:], 1)
    assert paths(vault.list(folder="/bases")) == [path]

    assert vault.write(path, "---\n" + BOOKS)["action"] == "unchanged"
    vault.edit(path, old_text="rating > 6", new_text="rating > 8")
    assert vault.text(path[1:]) == stored.replace("> 6", "> 8")
    vault.write(path, "---\n" + BOOKS.replace("Rating", "Stars"), merge_strategy="merge", base_version=1)
    assert vault.query(path=path)["summaries"] == {"Stars": 9.5}
    appended = vault.write(path, "  - {type: list, name: New, filters: a = 1}\n", merge_strategy="append")
    assert "line 22, column 40" in appended["warnings"][0]

    before = vault.text(path[1:])
    with refused("INVALID_ARGUMENT", "nothing was written"):
        vault.edit(path, old_text="[file.name, rating]", new_text="[file.name, rating")
    with refused("INVALID_ARGUMENT", "line 1, column 1"):
        vault.write("/bases/New.base", "Just words.")
    with refused("INVALID_ARGUMENT", "has no metadata"):
        vault.edit(path, metadata={"a": 1})
    with refused("CONFLICT"):
        vault.write(path, "---\n" + BOOKS.replace("> 6", "> 1"), merge_strategy="merge", base_version=1)
    assert vault.text(path[1:]) == before

    moved = vault.move(path, "/Library")
    assert (moved["path"], vault.text("people/Frank.md")) == ("/Library.base", "![[Library.base#Author]]\n")
    vault.undo(change_id=moved["changeId"])
    vault.undo(change_id=appended["changeId"])
    assert vault.text(path[1:]) == stored.replace("> 6", "> 8").replace("Rating", "Stars")
    assert vault.write("/New.base", "filters: a\n")["path"] == "/New.base"
    assert vault.text("New.base") == "filters: a\n"


def test_the_command_prints_a_table_in_which_text_stays_text(served):
    cells = {"a": "=1+1", "b": "x\\|y\n<b>%%", "c": -2}
    for name, value in cells.items():
        served.client.write(f"/querying/{name}", "", metadata={"v": value, "g": "one"})
    base = "{filters: file.inFolder('querying'), views: [{order: [file.name, v], groupBy: g, summaries: {v: Sum}}]}"

    def printed(*options):
        return served.cli("query", "--base", base, *options).stdout

    assert (
        printed()
        == "file.name  v\n\none  v: -2\na          =1+1\nb          x\\|y <b>%%\nc          -2\n3 rows  v: -2\n"
    )
    assert list(csv.reader(io.StringIO(printed("--format", "csv")))) == [
        *(["g", "file.name", "v"], ["one", "a", "'=1+1"], ["one", "b", cells["b"]], ["one", "c", "-2"])
    ]
    assert printed("--format", "md").splitlines()[3] == r"| one | b | x\\\|y<br>&lt;b>%&#37; |"


@needs_creation_times
def test_a_file_that_is_older_than_the_vault_has_its_own_creation_time(open_vault, root):
    write_files(root, {"old.md": "first", "old.png": "first"})
    if creation_time(str(root / "old.md")) is None:
        pytest.skip("This file system keeps no creation times")
    time.sleep(0.05)
    vault = open_vault({"old.md": "second", "old.png": "second"})
    assert vault.query(base="filters: file.ctime < file.mtime")["total"] == 2


def test_an_unfinished_formula_stops_a_base_that_is_sent_but_not_one_that_is_saved(open_vault):
    base = "formulas: {a: 'file.'}\nviews: [{order: [file.name, formula.a]}]"
    vault = open_vault({"Draft.base": base})
    saved = vault.query(path="Draft.base")
    assert saved["rows"][0]["values"] == ["Draft.base", None]
    assert "line 1, column" in saved["warnings"][0]
    with refused("INVALID_QUERY"):
        vault.query(base=base)
