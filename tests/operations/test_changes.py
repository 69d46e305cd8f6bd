from tests.harness import refused, write_files


def summary(result):
    return {one["path"]: (one["action"], one["linesAdded"], one["linesRemoved"]) for one in result["changes"]}


def test_what_changed_since_a_time_and_by_whom(open_vault, root):
    vault = open_vault(dict.fromkeys(("a.md", "b.md", "c.md", "d.md", "still.md"), "1\n2\n"))
    ola = vault.as_token("ola")
    first = ola.write("/a", "3\n", merge_strategy="append")["changeId"]
    second = vault.edit("/a", old_text="1", new_text="one")["changeId"]
    ola.write("/new", "x\n")
    ola.write("/new", "y\n", merge_strategy="append")
    vault.edit("/b", old_text="2\n", new_text="")
    vault.move("/b", "/moved")
    vault.delete("/c")
    write_files(root, {"d.md": "1\n2\nby hand\n"})

    result = vault.changes(since="1h")
    assert summary(result) == {
        "/d": ("updated", 1, 0),
        "/c": ("trashed", 0, 2),
        "/moved": ("moved", 0, 1),
        "/new": ("created", 2, 0),
        "/a": ("updated", 2, 1),
    }
    by_hand, _, moved, _, both = result["changes"]
    assert (by_hand["source"], moved["previousPath"], result["total"]) == ("external", "/b", 5)
    assert (both["changeId"], both["changeIds"], both["sources"]) == (second, [second, first], ["tester", "ola"])
    assert summary(vault.changes(agent="ola")) == {"/new": ("created", 2, 0), "/a": ("updated", 1, 0)}
    assert summary(vault.changes(agent="external", since="today")) == {"/d": ("updated", 1, 0)}
    page = vault.changes(since="1h", limit=2, offset=2)
    assert (list(summary(page)), page["nextOffset"]) == (["/moved", "/new"], 4)

    assert summary(vault.changes())["/new"] == ("updated", 1, 0)
    assert vault.changes(limit=0)["revision"]
    assert vault.changes(since="2999-01-01", agent="ola")["changes"] == []
    with refused("NOT_FOUND", "Did you mean ola"):
        vault.changes(agent="olla")
    vault.undo(by_hand["changeId"])
    assert vault.text("d.md") == "1\n2\n"


def test_a_page_of_changes_is_full_though_the_latest_notes_are_excluded(open_vault):
    vault = open_vault({".vault-memory/config.toml": 'exclude = ["skip/"]\n'})
    for path in ("/a", "/b", "/c", *(f"/skip/{number}" for number in range(5))):
        vault.write(path, "Text")
    page = vault.changes(limit=2)
    assert ([change["path"] for change in page["changes"]], page["nextOffset"]) == (["/c", "/b"], 2)
