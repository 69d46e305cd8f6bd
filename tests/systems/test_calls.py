"""What the vault counts on from each system's own calls. These run on every system, so also under Wine."""

import errno
import os
import sys
import time
from types import SimpleNamespace

import pytest

from tests.harness import eventually
from tests.skips import WINDOWS
from tests.sync.team import run_git
from vault_memory.git.command import Git
from vault_memory.git.trees import export
from vault_memory.system.durability import sync_before_rename, sync_file
from vault_memory.system.file_times import change_time, stamp_of

F_FULLFSYNC, F_BARRIERFSYNC = 51, 85


def test_an_edited_file_has_one_stamp_whoever_is_asked(tmp_path):
    (file := tmp_path / "Kiln.md").write_bytes(b"hot")
    before = stamp_of(file.stat())
    file.write_bytes(b"cold")
    (entry,) = (one for one in list(os.scandir(tmp_path)) if one.name == file.name)
    with file.open("rb") as opened:
        (after,) = set(map(stamp_of, (entry.stat(), file.stat(), os.fstat(opened.fileno()))))
    assert after != before


def test_a_file_went_to_the_trash_when_it_was_moved_and_not_when_it_was_made(tmp_path):
    (file := tmp_path / "Kiln.md").write_bytes(b"hot")
    os.utime(file, (1e9, 1e9))
    made = change_time(file, file.stat())
    eventually(lambda: time.time() > made + 0.05)
    trashed = file.rename(tmp_path / "Trashed.md")
    assert made < change_time(trashed, trashed.stat()) < time.time() + 1


def test_git_makes_a_pulled_file_with_its_folders_and_allows_long_paths_on_windows(tmp_path):
    (clone := tmp_path / "clone" / "Jobs").mkdir(parents=True)
    (clone / "Kiln.md").write_bytes(b"hot")
    run_git(clone.parent, "init"), run_git(clone, "add", ".")
    export(git := Git(clone.parent), ["Jobs/Kiln.md"], tmp_path / "scratch" / "new")
    assert (tmp_path / "scratch/new/Jobs/Kiln.md").read_bytes() == b"hot"
    assert git.attempt("config", "core.longpaths").text == ("true" if WINDOWS else "")


@pytest.mark.parametrize(
    ("sync", "lacking", "expected"),
    [
        (sync_file, (), [F_FULLFSYNC]),
        (sync_file, (F_FULLFSYNC,), ["fsync"]),
        (sync_before_rename, (), [F_BARRIERFSYNC]),
        (sync_before_rename, (F_BARRIERFSYNC,), [F_FULLFSYNC]),
    ],
)
def test_macos_uses_the_strongest_sync_that_the_disk_has(monkeypatch, sync, lacking, expected):
    done = []

    def fcntl(_, command):
        if command in lacking:
            raise OSError(errno.ENOTSUP, "Operation not supported")
        done.append(command)

    with monkeypatch.context() as macos:
        macos.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl))
        macos.setattr(os, "fsync", lambda _: done.append("fsync"))
        macos.setattr(sys, "platform", "darwin")
        sync(-1)
    assert done == expected
