"""Files that a virus scanner, the indexer or OneDrive holds for a moment, with a double of Windows' refusals."""

import errno
import math
import os

import pytest

from tests.crashes.calls import Interception
from tests.harness import files_in, refused
from tests.skips import needs_proc

pytestmark = needs_proc

CHANGES = ("rename", "link", "unlink")


class Hold:
    """Refuses these calls on a file of this name, so many times."""

    def __init__(self, name, calls, times, meanwhile=lambda: None):
        self._name, self._calls, self.times, self._meanwhile = name, calls, times, meanwhile

    def __call__(self, call, carry_out):
        if self.times and call.name in self._calls and self._name in map(os.path.basename, call.paths):
            self.times -= 1
            self._meanwhile()
            error = PermissionError(errno.EACCES, "The file is being used by another process")
            error.winerror = 5 if call.name == "rename" else 32
            raise error
        return carry_out()


@pytest.fixture
def disk(root):
    with Interception(lambda path: path.startswith(str(root))).installed(has_renameat2=False) as interception:
        yield interception


def test_every_change_outlasts_a_brief_hold(open_vault, disk):
    vault = open_vault({"Kiln.md": "hot"})
    for calls, change in (
        (("read",), lambda: vault.read("/Kiln")),
        (CHANGES, lambda: vault.write("/Kiln", "cold\n")),
        (CHANGES, lambda: vault.move("/Kiln", "/Oven")),
        (CHANGES, lambda: vault.move("/Oven", "/Kiln")),
        (CHANGES, lambda: vault.delete("/Kiln")),
        (CHANGES, lambda: vault.restore("/Kiln")),
        (CHANGES, lambda: vault.delete("/Kiln", permanent=True)),
    ):
        with disk.handled_by(hold := Hold("Kiln.md", calls, 3)):
            change()
        assert hold.times == 0
    assert files_in(vault.root) == {}


def test_what_the_holder_saves_meanwhile_is_kept(open_vault, disk):
    vault = open_vault({"Kiln.md": "one\n\ntwo\n\nthree\n"})
    saving = Hold("Kiln.md", CHANGES, 1, lambda: (vault.root / "Kiln.md").write_bytes(b"one\n\ntwo\n\ntheirs\n"))
    with disk.handled_by(saving):
        vault.edit("/Kiln", old_text="one", new_text="ours")
    assert vault.text("Kiln.md") == "ours\n\ntwo\n\ntheirs\n"


def test_a_lasting_hold_is_named_and_leaves_no_trace(open_vault, disk):
    vault = open_vault({"Kiln.md": "hot"})
    with disk.handled_by(Hold("Kiln.md", CHANGES, math.inf)), refused("UNAVAILABLE", "another program has it open"):
        vault.write("/Kiln", "cold")
    assert sorted(os.listdir(vault.root)) == [".vault-memory", "Kiln.md"]
    assert vault.text("Kiln.md") == "hot"


def test_a_note_that_was_held_is_indexed_once_it_is_free(root, open_vault, disk):
    (root / "Kiln.md").write_bytes(b"cobalt")
    os.utime(root / "Kiln.md", (1e9, 1e9))
    with disk.handled_by(Hold("Kiln.md", ("read",), math.inf)):
        vault = open_vault()
        assert "another program has it open" in vault.problems()["/Kiln"]
    vault.vault.indexer.catch_up_with_disk()
    assert (vault.find("cobalt"), vault.problems()) == (["/Kiln"], {})
