"""A change whose process dies, or whose disk fails, at any point is finished or has not begun."""

import errno
import os
import sys
import threading
from contextlib import contextmanager
from itertools import count

import pytest

from tests.harness import OpenVault, eventually, files_in, paths, refused, write_files
from tests.processes import script
from tests.skips import not_on_windows
from tests.steps import delete, edit, move, write
from vault_memory.errors import VaultError
from vault_memory.vault.disk import replacing

BEFORE = {"f/a.md": b"zircon [b](../b.md)", "b.md": b"See [[f/a]] here.\n", "c.md": b"[a](f/a.md)", "p.png": b"\x89"}
MIXED = [write("/n/new", "new"), edit("/b", "See", "Saw"), move("/c", "/t"), move("/b", "/c"), move("/t", "/b")]
MIXED += [delete("/p.png"), delete("/f/a"), write("/f/a", "another")]
CHANGES = {
    "move": lambda vault: vault.move("/f/a", "/g/h/a"),
    "folder": lambda vault: vault.move("/f", "/g/h"),
    "delete": lambda vault: vault.delete("/f/a"),
    "restore": lambda vault: vault.restore("/f/a", to="/d"),
    "erase": lambda vault: vault.delete("/f/a", permanent=True),
    "batch": lambda vault: vault.batch(MIXED),
    "undo": lambda vault: vault.undo(agent="tester", since="1h"),
}
FIRST = {"restore": "delete", "undo": "batch"}
"""What has to be done before each."""
forks = not_on_windows("there is no fork, with which a process is killed at each step")


def ready_for(name, root):
    write_files(root, BEFORE)
    vault = OpenVault(root).settled()
    if name in FIRST:
        CHANGES[FIRST[name]](vault)
    return vault.settled()


def kill_at_each_step(folder, name):
    """Leaves a vault for each point between the calls that change the disk. In the last, the change has ended."""

    def run(root, left):
        def before_each(event, arguments):
            nonlocal left
            # A folder is opened to be synced, which is between the disk's change and history's.
            is_step = event in ("os.link", "os.remove", "os.rename") or (
                event == "open" and os.path.isdir(arguments[0])
            )
            if is_step and threading.current_thread() is threading.main_thread() and (left := left - 1) < 0:
                os.kill(os.getpid(), 9)

        vault = ready_for(name, root)
        vault.vault.keyword.commit()
        sys.addaudithook(before_each)
        CHANGES[name](vault)

    for step in count():
        if not (child := os.fork()):
            run(folder / str(step), step)
            os._exit(0)
        if os.waitpid(child, 0)[1] != 9:
            break


def after_kills(folder, name):
    source = """
        import pathlib, sys, tests.vault.test_interrupted as test
        test.kill_at_each_step(pathlib.Path(sys.argv[1]), sys.argv[2])
    """
    assert not script(source, folder / "kills", name).stderr
    return sorted((folder / "kills").iterdir(), key=lambda root: int(root.name))


def outcome(vault):
    """The files, the trash, and all that the journal says."""
    vault.doctor()
    told = ("agent", "action", "path", "previousPath", "version")
    entries = vault.journal_list(limit=1000)["entries"]
    journal = sorted(str([entry.get(name) for name in told]) for entry in entries)
    changes = len({entry["changeId"] for entry in entries if entry["agent"] == "tester"})
    assert not list(vault.root.rglob("*.tmp")) and vault.problems() == {} and vault.journal_verify()["ok"]
    return files_in(vault.root), paths(vault.list(trash=True)), journal, changes


@forks
@pytest.mark.parametrize("name", CHANGES)
def test_after_a_kill_it_is_all_or_nothing(tmp_path, open_vault, name):
    outcomes = []
    for root in after_kills(tmp_path, name):
        outcomes.append(outcome(vault := open_vault(at=root)))
        if name == "erase" and outcomes[-1] != outcomes[0]:
            folders = (root, vault.vault.checkout.data, vault.vault.checkout.cache)
            eventually(lambda folders=folders: not holds(folders, b"zircon"))
        vault.close()
    nothing, everything = outcomes[0], outcomes[-1]
    begun = outcomes.index(everything)
    assert nothing[0] != everything[0] and len(outcomes) - begun >= 2
    assert outcomes == [nothing] * begun + [everything] * (len(outcomes) - begun)


def holds(folders, word):
    try:
        return any(word in file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file())
    except FileNotFoundError:
        return True


@forks
def test_what_was_done_after_the_kill_is_kept_and_its_links_are_mended(tmp_path, open_vault):
    not_begun, *later = after_kills(tmp_path, "folder")
    begun = next(root for root in later if (root / "g/h").exists())
    open_vault({"g/h/a.md": "unrelated"}, at=not_begun)
    assert files_in(not_begun) == {**BEFORE, "g/h/a.md": b"unrelated"}
    assert files_in(begun)["b.md"] == BEFORE["b.md"]
    write_files(begun, {"f/new.md": "new", "b.md": "See [[f/a|it]] here.\nTyped.\n", "c.md": "Typed.\n\n[a](f/a.md)"})
    vault = open_vault(at=begun)
    assert files_in(begun) == {
        "g/h/a.md": b"zircon [b](../../b.md)",
        "b.md": b"See [[g/h/a|it]] here.\nTyped.\n",
        "c.md": b"Typed.\n\n[a](g/h/a.md)",
        "f/new.md": b"new",
        "p.png": b"\x89",
    }
    assert [version["source"] for version in vault.history("/b")["versions"]] == ["tester", "external", "external"]


@forks
def test_a_restore_keeps_its_history_and_an_edit_made_after_the_kill(tmp_path, open_vault):
    begun = next(root for root in after_kills(tmp_path, "restore") if (root / "d.md").exists())
    vault = open_vault({"d.md": "typed since"}, at=begun)
    assert (vault.text("d.md"), vault.read("/d", version=1)["content"]) == ("typed since", "zircon [b](../b.md)")


@contextmanager
def disk_failing_after(monkeypatch, calls):
    left = count(calls, -1)

    def failing(work):
        def run(*arguments):
            if next(left) <= 0:
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return work(*arguments)

        return run

    with monkeypatch.context() as patch:
        for name in ("rename_unless_taken", "swap_in"):
            patch.setattr(replacing, name, failing(getattr(replacing, name)))
        yield


@pytest.mark.parametrize("calls", [0, 1, 3, 6])
def test_a_batch_that_the_disk_cuts_short_says_so_and_is_finished_when_that_is_mended(
    tmp_path, open_vault, monkeypatch, calls
):
    vault, whole = open_vault(BEFORE), open_vault(BEFORE, at=tmp_path / "whole")
    before, _ = outcome(vault), whole.batch(MIXED)
    with disk_failing_after(monkeypatch, calls):
        with refused("UNAVAILABLE", "only partly made" if calls else "Nothing was changed"):
            vault.batch(MIXED)
        if calls:
            eventually(lambda: "Input/output error" in vault.problems().get("/", ""))
    eventually(lambda: not vault.problems())
    assert outcome(vault) == (outcome(whole) if calls else before)


def test_one_that_cannot_be_finished_is_given_up_by_undoing_it(root, open_vault, monkeypatch):
    vault = open_vault(BEFORE)
    vault.vault.committer.worker.stop()
    with disk_failing_after(monkeypatch, 3), pytest.raises(VaultError) as caught:
        vault.batch(MIXED)
    vault.undo(change_id=caught.value.details["changeId"])
    vault.close()
    open_vault()
    assert files_in(root) == BEFORE
