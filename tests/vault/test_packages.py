import builtins
import os

import pytest

from tests.harness import eventually, files_in, refused, write_files
from vault_memory.vault.disk import exclusions

CONFIG = ".vault-memory/config.toml"
README = "ash [[Kiln]] [up](../../../Kiln.md)"
NODE = {"app/node_modules/x/README.md": README, "app/node_modules/x/node_modules/y/README.md": README}
PYTHON = {"app/py/pyvenv.cfg": "home = /usr/bin", "app/py/a/b.md": README, "app/py/lib/site-packages/x/c.md": README}
PROJECT = {"Kiln.md": "ash", "app/Plan.md": "[[Kiln]]", **NODE, **PYTHON}


def named_in_status(vault):
    status = vault.status()
    assert not status["problems"]
    return {folder["path"]: folder["message"] for folder in status.get("leftOut", ())}


@pytest.fixture
def visited(monkeypatch):
    """The files that are opened and the folders that are listed inside the project's packages."""
    found = []

    def watching(function):
        def watched(path=".", *arguments, **options):
            found.extend([path] * ("/node_modules" in str(path) or "/py/" in str(path)))
            return function(path, *arguments, **options)

        return watched

    monkeypatch.setattr(os, "scandir", watching(os.scandir))
    monkeypatch.setattr(builtins, "open", watching(builtins.open))
    return found


def test_installed_packages_are_left_out_and_own_notes_stay(open_vault):
    own = ["venv/a", "env/a", "vendor/a", "conda-meta/a", "drafts/a", "a"]
    marks = ["c/conda-meta/history", "go/go.mod", "go/vendor/modules.txt", "vendor/modules.txt", "pyvenv.cfg"]
    marks += ["php/vendor/autoload.php", "php/vendor/composer/installed.json"]
    installed = ["bower_components", "c", "go/vendor", "lib/site-packages", "php/vendor"]
    notes = {f"{path}.md": "ash" for path in (*own, *(f"{folder}/x/README" for folder in installed))}
    vault = open_vault({**notes, **dict.fromkeys(marks, "x"), ".gitignore": "drafts/\nvenv/\n"})
    assert sorted(vault.find("ash")) == sorted(f"/{path}" for path in own)
    assert list(named_in_status(vault)) == [f"/{folder}" for folder in installed]


def test_they_are_never_entered_and_are_no_fault(open_vault, visited):
    vault = open_vault(PROJECT)
    assert (vault.doctor()["ok"], vault.health()["status"], visited) == (True, "healthy", [])
    assert "installed packages" in named_in_status(vault)["/app/py"]
    assert vault.read("/app/py/a/b")["content"] == README
    assert "excluded" in vault.write("/app/py/a/b", "salt")["warnings"][0]
    with refused("NOT_FOUND", "'!/app/py/'"):
        vault.links("/app/py/a/b")


def test_a_token_learns_only_of_those_in_its_folders(open_vault):
    vault = open_vault({**PROJECT, "web/node_modules/a.md": "", "private/node_modules/a.md": ""})
    assert list(named_in_status(vault.as_token("bot", folder=["/web"]))) == ["/web/node_modules"]


def test_packages_that_come_and_go_while_the_vault_is_open(open_vault):
    vault = open_vault({"Kiln.md": "ash"})
    write_files(vault.root, NODE | PYTHON)
    eventually(lambda: list(named_in_status(vault)) == ["/app/node_modules", "/app/py"])
    assert (vault.find("ash"), vault.vault.history.present("app/py/a/b.md")) == (["/Kiln"], None)
    (vault.root / "app/py/pyvenv.cfg").unlink()
    eventually(lambda: vault.everything() == ["/app/py/a/b", "/Kiln"])
    assert list(named_in_status(vault)) == ["/app/node_modules", "/app/py/lib/site-packages"]
    write_files(vault.root, {"app/py/pyvenv.cfg": "home = /usr/bin"})
    eventually(lambda: vault.everything() == ["/Kiln"])
    assert list(named_in_status(vault)) == ["/app/node_modules", "/app/py"]


def test_notes_indexed_earlier_drop_out_and_are_not_deleted(open_vault, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(exclusions, "holds_packages", lambda _: False)
        vault = open_vault(PROJECT)
        assert len(vault.find("ash")) == 5
        journal = vault.journal_head()["hash"]
        vault.close()
    vault = open_vault()
    assert (vault.find("ash"), vault.journal_head()["hash"]) == (["/Kiln"], journal)


@pytest.mark.parametrize(
    ("patterns", "left_out"),
    [
        (["!node_modules/"], ["/app/py"]),
        (["!/app/py/"], ["/app/node_modules"]),
        (["/*", "!/app", "!*/", "!*.md"], ["/app/node_modules", "/app/py"]),
    ],
)
def test_a_pattern_that_names_a_folder_brings_it_back_whole(open_vault, patterns, left_out):
    vault = open_vault(PROJECT)
    write_files(vault.root, {CONFIG: f"exclude = {patterns}"})
    vault.vault.reload_settings()
    vault.doctor()
    assert (list(named_in_status(vault)), len(vault.find("ash"))) == (left_out, 5 - 2 * len(left_out))


@pytest.mark.parametrize("config", ["", 'exclude = ["old/", "node_modules/"]'])
def test_a_move_does_not_enter_them(open_vault, visited, config):
    vault = open_vault({**PROJECT, CONFIG: config})
    vault.move("/Kiln", "/Oven")
    assert visited == []
    assert (vault.text("app/Plan.md"), vault.text("app/py/a/b.md")) == ("[[Oven]]", README)


@pytest.mark.parametrize("is_admin", [True, False])
def test_they_move_with_their_folder_unread(open_vault, visited, is_admin):
    vault = open_vault(PROJECT)
    before, mover = files_in(vault.root), vault if is_admin else vault.as_token("bot")
    moved = mover.move("/app", "/code/app")
    assert vault.find("ash") == ["/Kiln"]
    assert files_in(vault.root) == {path.replace("app/", "code/app/"): data for path, data in before.items()}
    eventually(lambda: list(named_in_status(vault)) == ["/code/app/node_modules", "/code/app/py"])
    assert [path for path in visited if str(path).endswith(".md")] == []
    mover.undo(moved["changeId"])
    assert files_in(vault.root) == before
    assert [path for path in visited if str(path).endswith(".md")] == []
