"""A move whose process dies is finished or rolled back at the next start."""

import os
from itertools import count

import pytest

from tests.harness import files_in, write_files
from tests.processes import script

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks a process for each step")

BEFORE = {"f/a.md": b"[b](../b.md)", "b.md": b"[[f/a]]", "c.md": b"[a](f/a.md)"}
AFTER = {"g/h/a.md": b"[b](../../b.md)", "b.md": b"[[g/h/a]]", "c.md": b"[a](g/h/a.md)"}
KILLED = """
    import itertools, os, pathlib, signal, sys, threading
    from tests.harness import OpenVault, write_files
    folder, path, to, files = pathlib.Path(sys.argv[1]), *sys.argv[2:4], eval(sys.argv[4])

    def move(root, steps_left):
        write_files(root, files)
        vault = OpenVault(root).settled()

        def before_each_step(event, _):
            nonlocal steps_left
            if event in ("os.link", "os.remove", "os.rename") and threading.current_thread() is threading.main_thread():
                if (steps_left := steps_left - 1) < 0:
                    os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(before_each_step)
        vault.move(path, to)

    for step in itertools.count():
        if not (child := os.fork()):
            move(folder / str(step), step)
            os._exit(0)
        if os.waitpid(child, 0)[1] != signal.SIGKILL:
            break
"""


def killed_at_each_step(folder, path, to):
    done = script(KILLED, folder, path, to, repr(BEFORE))
    assert not done.stderr
    return [folder / str(step) for step in range(next(n for n in count() if not (folder / str(n)).exists()))]


@pytest.mark.parametrize(("path", "to"), [("/f/a", "/g/h/a"), ("/f", "/g/h")])
def test_it_is_all_or_nothing(tmp_path, open_vault, path, to):
    outcomes = []
    for root in killed_at_each_step(tmp_path, path, to):
        vault = open_vault(at=root)
        assert files_in(root) in (BEFORE, AFTER)
        outcomes.append(files_in(root) == AFTER)
        assert not list(root.rglob("*.tmp"))
        assert vault.read("a", version=1)["content"] == "[b](../b.md)"
        assert vault.doctor()["ok"]
        vault.close()
    assert outcomes[:4] == [False, True, True, True]
    assert all(outcomes[1:])


def test_what_was_done_after_the_crash_is_kept(tmp_path, open_vault):
    not_begun, begun, *_ = killed_at_each_step(tmp_path, "/f", "/g/h")
    open_vault({"g/h/a.md": "unrelated"}, at=not_begun)
    assert files_in(not_begun) == {**BEFORE, "g/h/a.md": b"unrelated"}
    write_files(begun, later := {"f/new.md": b"new", "b.md": b"typed since"})
    open_vault(at=begun)
    assert files_in(begun) == AFTER | later
