"""Which history belongs to which folder."""

import shutil

import pytest

from tests.harness import git, refused, write_files
from tests.processes import bound_by_permissions, script


@pytest.fixture
def with_history(open_vault):
    vault = open_vault({"a.md": "one"})
    vault.write("/a", "two")
    vault.close()


def test_a_moved_vault_keeps_its_history(root, open_vault, with_history):
    moved = root.rename(root.with_name("moved"))
    root.mkdir()
    assert open_vault({"a.md": "new"}).read("/a")["version"] == 1
    assert open_vault(at=moved).read("/a", version=1)["content"] == "one"


def test_a_copy_gets_its_own(root, open_vault, with_history):
    copy = open_vault(at=shutil.copytree(root, root.with_name("copy")))
    assert copy.read("/a")["version"] == 1
    copy.delete("/a", permanent=True)
    assert open_vault().read("/a", version=1)["content"] == "one"


def test_git_clean_loses_no_history(root, open_vault, with_history):
    git(root, "init")
    git(root, "add", ".")
    git(root, "clean", "-fdx")
    assert open_vault().read("/a")["version"] == 2


def test_a_vault_that_goes_away_has_lost_no_notes(root, open_vault):
    vault = open_vault({"a.md": "one"})
    away = root.rename(root.with_name("away"))
    for use in (vault.read, lambda path: vault.write(path, "x")):
        with refused("UNAVAILABLE", "gone"):
            use("/a")
    away.rename(root)
    assert "events" not in vault.history("/a")


def test_a_read_only_vault_is_searched_and_refuses_writes(root):
    (root / "a.md").write_text("ash")
    root.chmod(0o555)
    source = """
        import sys, pathlib
        from tests.harness import OpenVault, refused
        vault = OpenVault(pathlib.Path(sys.argv[1])).settled()
        for use in (lambda: vault.write("/a", "x"), lambda: vault.write("/f/b", "x"), lambda: vault.delete("/a"),
                    lambda: vault.move("/a", "/b"), lambda: vault.delete("/a", permanent=True)):
            with refused("FORBIDDEN"):
                use()
        print(vault.find("ash"), "events" in vault.history("/a"))
        vault.close()
    """
    done = script(source, root, prefix=bound_by_permissions())
    root.chmod(0o755)
    assert done.stdout == "['/a'] False\n", done.stderr
    assert [path.name for path in root.iterdir()] == ["a.md"]


def test_a_cache_folder_that_cannot_be_made_is_a_clear_error(home, open_vault):
    write_files(home, {"cache": "a file"})
    with refused("UNAVAILABLE", "Cannot open"):
        open_vault()
