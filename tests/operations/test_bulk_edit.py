import os

from tests.harness import files_in, refused, write_files

BOOKS = {
    "Books/Dune.md": '---\nstatus: read\nby: "[[Herbert]]"\nrating: 9\ntags: [book/sf]\n---\nA desert planet.\n',
    "Books/Emma.md": "---\r\nStatus: to read # soon\r\nrating: 6\r\ndue: 2031-05-04T09:00\r\n---\r\nPlanets? #book",
    "Books/Deep/Ulysses.md": "A day.\n- [ ] Reread #soon\n",
    "Notebook.md": "---\nstatus: [read, lent]\n---\nThe desert. `#book`\n",
    "Map.canvas": '{"nodes":[{"type":"text","text":"desert #book"}]}',
}
SET = {"metadata": {"seen": True}}


def test_a_status_is_set_on_many_notes_and_taken_back_in_two_calls(open_vault):
    vault = open_vault({f"Books/{n}.md": f"---\nstatus: 'open' # {n}\n---\nText" for n in range(40)} | {"Other.md": ""})
    before = files_in(vault.root)
    preview = vault.bulk_edit(folder="/Books", metadata={"status": "done"}, dry_run=True)
    assert (len(preview["diffs"]), "changeId" in preview, files_in(vault.root)) == (40, False, before)
    result = vault.bulk_edit(folder="/Books", metadata={"status": "done"})
    assert (result["total"], result["paths"], result["skipped"]) == (40, preview["paths"], [])
    assert files_in(vault.root) == {path: data.replace(b"open", b"done") for path, data in before.items()}
    assert vault.bulk_edit(folder="/Books", metadata={"status": "done"})["warnings"] == ["No note had to change."]
    vault.undo(result["changeId"])
    assert files_in(vault.root) == before


def test_which_notes_are_chosen(open_vault):
    vault = open_vault(BOOKS)
    for filters, names in [
        (SET, "Ulysses Dune Emma Notebook"),
        ({"folder": "/Books", "tags": ["book"], **SET}, "Dune Emma"),
        ({"properties": {"status": "read"}, **SET}, "Dune Notebook"),
        ({"properties": {"by": "herbert", "rating": ">6"}, **SET}, "Dune"),
        ({"properties": {"due": "2031-05-04"}, **SET}, "Emma"),
        ({"query": "[status:read] -tag:book", **SET}, "Notebook"),
        ({"query": "-[status]", **SET}, "Ulysses"),
        ({"query": "planet", **SET}, "Dune"),
        ({"query": "task-todo:(reread tag:soon -desert)", **SET}, "Ulysses"),
        ({"query": "task-todo:rereads OR task-done:reread", **SET}, ""),
        ({"query": "-(tag:book OR [status])", **SET}, "Ulysses"),
        ({"query": "planet*", **SET}, "Dune Emma"),
        ({"query": '"desert  planet" OR ulysses', **SET}, "Ulysses Dune"),
        *(({"query": text, **SET}, "") for text in ("dessert", "tag:boook", "tga:book", "which has a desert planet?")),
        ({"rename_tag": {"from": "#book", "to": "text"}}, "Dune Emma"),
        ({"rename_property": "status=state", "folder": "Books"}, "Dune Emma"),
        ({"remove_tags": ["book"], "old_text": "day", "new_text": ""}, "Ulysses Emma"),
        ({"old_text": "Desert", "new_text": "x"}, ""),
    ]:
        result = vault.bulk_edit(**filters, dry_run=True)
        assert [path.rpartition("/")[2] for path in result["paths"]] == names.split(), filters
    assert "/Books/Emma" in vault.bulk_edit(query="[status:read]", dry_run=True, **SET)["warnings"][0]
    assert "No note matches tag:boook." in vault.bulk_edit(tags=["boook"], **SET)["warnings"]

    before = files_in(vault.root)
    for code, arguments in [
        *(("INVALID_ARGUMENT", {name: empty, **SET}) for name, empty in [("query", " "), ("folder", ""), ("tags", "")]),
        *(("INVALID_ARGUMENT", {"properties": one, **SET}) for one in ({}, {"status": []}, {"status": None})),
        ("INVALID_ARGUMENT", {"tag": "book", **SET}),
        ("NOT_FOUND", {"folder": "/books", **SET}),
        *(("INVALID_QUERY", {"query": text, **SET}) for text in ("-tag:boook", "NOT tga:book", "-[stauts:read]")),
        *(("INVALID_QUERY", {"query": text, **SET}) for text in ("[due:<tomorrow]", "(a OR b", "desert *", 'a ""')),
        *(("INVALID_QUERY", {"query": text, **SET}) for text in ("[status:]", "[status:a OR ]", 'path:""')),
        ("INVALID_ARGUMENT", {"folder": "/Books"}),
        ("INVALID_ARGUMENT", {"oldText": "a"}),
        ("INVALID_ARGUMENT", {"oldText": "", "newText": "a"}),
        ("INVALID_ARGUMENT", {"addTags": ["two words"]}),
        ("INVALID_ARGUMENT", {"addTags": ["a"], "removeTags": ["#A"]}),
        ("INVALID_ARGUMENT", {"metadata": {"": 1}}),
        *(
            ("INVALID_ARGUMENT", {"renameTag": one})
            for one in ({"from": "a"}, "book=2031", "book=#", {"from": 1, "to": 2})
        ),
    ]:
        with refused(code):
            vault.call("memory_bulk_edit", **arguments)
    with refused("INVALID_PATH", "memory_bulk_edit (the command bulk-edit) with the folder /Books."):
        vault.edit("/Books/*", **SET)
    assert files_in(vault.root) == before


def test_it_goes_by_the_files_as_they_are_now(open_vault):
    vault = open_vault({"was.md": "#old a", "same.md": "#old b"})
    status = (vault.root / "same.md").stat()
    write_files(vault.root, {"was.md": "no more", "is.md": "#old", "same.md": "#new b"})
    os.utime(vault.root / "same.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert vault.bulk_edit(tags=["old"], **SET)["paths"] == ["/is"]


def test_notes_that_cannot_be_changed_are_skipped_with_the_reason(open_vault):
    notes = {
        "fine.md": "---\nold: 1\n---\n",
        "broken.md": "---\nold: [\n---\n",
        "unrelated.md": "---\nother: [\n---\n",
        "clash.md": "---\nold: 1\nnew: 2\n---\n",
        "locked.md": "---\nold: 1\n---\n",
        "agent.md": "---\ntype: agent\nold: 1\n---\n",
        "hugo.md": '{"title": "T", "old": 1}\n\nold:: 1\n',
        "latin.md": b"---\nold: \xe9\n---\n",
        "private/mine.md": "---\nold: 1\n---\n",
    }
    vault = open_vault(notes)
    (vault.root / "locked.md").chmod(0o444)
    before, bot = files_in(vault.root), vault.as_token("bot")
    for filters in ({}, {"properties": {"old": 1}}):
        result = bot.bulk_edit(rename_property={"from": "old", "to": "new"}, dry_run=not filters, **filters)
        reasons = {"/agent": "admin", "/broken": "line 2", "/clash": "both", "/hugo": "JSON header"}
        reasons |= {"/latin": "UTF-8", "/locked": "read-only"}
        assert (result["paths"], [one["path"] for one in result["skipped"]]) == (["/fine"], list(reasons))
        assert all(reasons[one["path"]] in one["reason"] for one in result["skipped"])
    assert files_in(vault.root) == before | {"fine.md": b"---\nnew: 1\n---\n"}


def test_a_bulk_edit_shares_no_secret_and_breaks_no_memory(open_vault):
    vault = open_vault(
        {
            "Diary.md": "---\nsensitivity: secret\n---\n",
            "Show.md": "---\ntype: episode\nscope: wide\n---\n",
            "Run.md": "---\ntype: episode\nid: ep-1\n---\n",
        }
    )
    latest = vault.update(vault.add("Fire at cone 6")["id"], text="Fire at cone 10")["path"]
    before = files_in(vault.root)
    for edit, skipped, reason in [
        ({"rename_property": "sensitivity=level"}, "/Diary", "would share it"),
        ({"metadata": {"sensitivity": "public"}, "query": "diary"}, "/Diary", "would share it"),
        ({"rename_property": "type=sort"}, "/Run", "its type"),
        ({"rename_property": "supersedes=after"}, latest, "its supersedes"),
        ({"metadata": {"scope": None}}, latest, "its scope"),
        ({"metadata": {"id": 1}}, latest, "its id"),
    ]:
        result = vault.bulk_edit(**edit, dry_run=True)
        assert reason in {one["path"]: one["reason"] for one in result["skipped"]}[skipped]
        assert skipped not in result["paths"]
    assert vault.bulk_edit(rename_property="type=sort")["paths"] == ["/Show"]
    assert [name for name, data in files_in(vault.root).items() if data != before[name]] == ["Show.md"]
    assert vault.bulk_edit(add_tags=["a"], metadata={"importance": 0.9})["total"] == 4


def test_a_rename_or_move_names_the_queries_that_it_leaves_behind(open_vault):
    vault = open_vault(
        {
            "Books/Dune.md": "#book/sf\nrating:: 9\n",
            "Books/All.base": 'filters: file.hasTag("book/sf") && file.inFolder("Books")\nviews: [{order: [rating]}]',
            "Shelf.md": '```dataview\nLIST FROM #bookish WHERE rating AND sequel = link("Dune")\n```\n',
            "Hidden/Own.md": "```dataview\nLIST FROM #book\n```\n",
        }
    )

    def named(result):
        return [warning.partition(" those in ")[2].partition(" still")[0] for warning in result.get("warnings", [])]

    token = vault.as_token("reader", folder=["Books"])
    assert named(token.bulk_edit(rename_tag="book=text", dry_run=True)) == ["/Books/All.base"]
    assert named(vault.bulk_edit(rename_tag="book=text")) == ["/Books/All.base, /Hidden/Own"]
    assert named(vault.bulk_edit(rename_property="rating=score")) == ["/Books/All.base, /Shelf"]
    assert vault.text("Books/Dune.md") == "#text/sf\nscore:: 9\n"
    assert "score:: stays as it is in /Books/Dune" in vault.bulk_edit(metadata={"score": 1})["warnings"][0]
    assert named(vault.move("/Books", "/Read")) == ["/Read/All.base"]
    assert named(vault.move("/Read/Dune", "/Dune")) == named(vault.move("/Dune", "/Read/Dune")) == []
    assert named(vault.move("/Read/Dune", "/Read/Arrakis")) == ["/Shelf"]
