"""A delete, restore or erasure whose process dies is finished or rolled back at the next start."""

import os

import pytest

from tests.harness import eventually, files_in, paths, refused, write_files
from tests.processes import script

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks a process for each step")

KILLED = """
    import itertools, os, pathlib, signal, sys, threading
    from tests.harness import OpenVault
    folder = pathlib.Path(sys.argv[1])
    os.environ.update(VAULT_MEMORY_HOME=sys.argv[2], VAULT_MEMORY_MODEL="none")

    def change(root, call, steps_left):
        root.mkdir(parents=True)
        vault = OpenVault(root).settled()
        vault.write("/a", "zircon")
        vault.write("/a", "zircon salt")
        vault.delete("/a")
        if call != "restore":
            vault.write("/a", "zircon clay")
        vault.settled().vault.keyword.commit()

        def before_each_step(event, arguments):
            nonlocal steps_left
            # A folder is opened to be synced, which is between the disk's change and history's.
            syncs = event == "open" and arguments[0] == str(root)
            if threading.current_thread() is threading.main_thread() and (syncs or event in ("os.link", "os.remove")):
                if (steps_left := steps_left - 1) < 0:
                    os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(before_each_step)
        vault.restore("/a", to="/b") if call == "restore" else vault.delete("/a", permanent=call == "erase")

    for call, step in itertools.product(("delete", "restore", "erase"), range(3)):
        if not (child := os.fork()):
            change(folder / call / str(step), call, step)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
"""


@pytest.fixture(scope="module")
def crashes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashes")
    assert not script(KILLED, folder, folder / "home").stderr
    return folder


@pytest.fixture
def after_kills_in(crashes, open_vault, monkeypatch):
    """The vaults whose process died before the first change to the disk, between two, and after the last."""
    monkeypatch.setenv("VAULT_MEMORY_HOME", str(crashes / "home"))
    return lambda call: [open_vault(at=crashes / call / str(step)) for step in range(3)]


def trashed(vault):
    return paths(vault.list(trash=True))


def test_a_delete(after_kills_in):
    not_begun, *begun = after_kills_in("delete")
    assert (not_begun.everything(), trashed(not_begun)) == (["/a"], ["/a"])
    for vault in begun:
        assert (files_in(vault.root), trashed(vault)) == ({}, ["/a", "/a"])
        last = vault.history("/a")["events"][0]
        assert (last["action"], last["source"]) == ("trashed", "tester")


def test_a_restore_keeps_the_history_and_a_later_edit(crashes, after_kills_in):
    write_files(crashes, {"restore/2/b.md": "typed since"})
    not_begun, begun, edited = after_kills_in("restore")
    assert (not_begun.everything(), trashed(not_begun)) == ([], ["/a"])
    for vault, text in ((begun, b"zircon salt"), (edited, b"typed since")):
        assert (files_in(vault.root), trashed(vault)) == ({"b.md": text}, [])
        assert vault.read("/b", version=1)["content"] == "zircon"


def holds(folders, word):
    try:
        return any(word in file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file())
    except FileNotFoundError:
        return True


def test_an_erasure_leaves_no_word_behind(after_kills_in):
    not_begun, *begun = after_kills_in("erase")
    assert (not_begun.read("/a")["version"], trashed(not_begun)) == (3, ["/a"])
    for vault in begun:
        with refused("NOT_FOUND"):
            vault.history("/a")
        folders = (vault.root, vault.vault.checkout.data, vault.vault.checkout.cache)
        eventually(lambda folders=folders: not holds(folders, b"zircon"))
