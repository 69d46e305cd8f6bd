from tests.harness import eventually, files_in, refused, save_whole, write_files


def story(vault, path):
    return [(item["version"], item["action"], item["source"]) for item in vault.history(path)["versions"]]


def test_every_state_counts_whoever_made_it(open_vault):
    vault = open_vault({"a.md": "one\n"})
    vault.write("/a", "two\n")
    save_whole(vault.root / "a.md", "three\n")
    vault.restore("/a", version=1)
    assert story(vault, "/a") == [
        (4, "restored", "tester"),
        (3, "updated", "external"),
        (2, "updated", "tester"),
        (1, "created", "external"),
    ]
    assert (vault.text("a.md"), vault.read("/a", version=3)["content"]) == ("one\n", "three\n")


def test_a_diff_between_any_two_versions(open_vault):
    vault = open_vault({"a.md": "one\n"})
    for text in ("two\n", "three\n"):
        vault.write("/a", text)
    assert vault.history("/a", diff_from=1)["diff"].endswith("-one\n+three\n")
    assert vault.history("/a", diff_to=2)["diff"].endswith("-one\n+two\n")
    assert vault.history("/a", diff_to=1)["diff"].endswith("+one\n")
    with refused("NOT_FOUND", "no version 9"):
        vault.history("/a", diff_from=9)


def test_a_version_is_restored_elsewhere_only_to_a_free_path(open_vault):
    vault = open_vault({"a.md": "---\r\nx: 1\r\n---\r\none", "b.md": "taken"})
    vault.write("/a", "two")
    with refused("CONFLICT"):
        vault.restore("/a", version=1, to="/b")
    vault.restore("/a", version=1, to="/c")
    assert (vault.text("b.md"), vault.text("c.md")) == ("taken", "---\r\nx: 1\r\n---\r\none")


def test_whatever_another_program_removed_can_be_restored(open_vault):
    files = {"a.md": b"one", "Board.canvas": b'{"nodes":[]}', "Cre\u0300me.md": b"two"}
    vault = open_vault(files)
    for name in files:
        (vault.root / name).unlink()
    eventually(lambda: not vault.everything())
    for path in ("/a", "/Board.canvas", "/Crème"):
        assert vault.history(path)["events"][0]["action"] == "deleted"
        vault.restore(path, version=1)
    assert files_in(vault.root) == files
    assert vault.restore("/Board.canvas", version=1, to="/Copy")["path"] == "/Copy.canvas"
    assert vault.text("Copy.canvas") == '{"nodes":[]}'


def test_retention_drops_old_versions_but_never_the_last(home, open_vault):
    vault = open_vault({"a.md": "one", "b.md": "only"})
    vault.write("/a", "two")
    vault.close()
    write_files(home, {"data/settings.toml": "[history]\nkeep_days = 1e-9"})
    vault = open_vault()
    vault.vault.prune_history()
    eventually(lambda: story(vault, "/a") == [(2, "updated", "tester")])
    assert vault.read("/b", version=1)["content"] == "only"
