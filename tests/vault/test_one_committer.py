"""Only the steps of a change set change the vault's notes and attachments, whichever operation asks."""

import os
import sys
import traceback
from pathlib import Path

from tests.harness import OpenVault, git
from tests.processes import script
from tests.team.test_every_operation import calls, fill
from vault_memory.errors import VaultError
from vault_memory.operations.table import OPERATIONS

_TARGETS = {"os.rename": (0, 1), "os.link": (1,), "os.symlink": (1,), "os.remove": (0,), "os.rmdir": (0,)}
_TARGETS |= {"os.mkdir": (0,), "os.chmod": (0,), "os.truncate": (0,), "shutil.rmtree": (0,), "open": (0,)}


def modules_that_change_files(folder):
    """Calls every operation that writes, and a sync that brings changes. It needs a process of its own for its hook."""
    root, other, found = folder / "vault", folder / "other", set()
    for place in (root, other):
        place.mkdir()
    git(folder, "init", "--bare", "-b", "main", "remote")
    fill(vault := OpenVault(root), root, ["hr"])
    teammate = OpenVault(other)

    def note(event, arguments):
        if event not in _TARGETS or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            return
        files = [Path(os.fsdecode(arguments[at])) for at in _TARGETS[event] if not isinstance(arguments[at], int)]
        inside = [file.relative_to(root).parts for file in files if file.is_relative_to(root)]
        # Hidden files are our own: temporary ones, the checkout's id and the feedback logs.
        if any(
            parts and parts != ("private",) and not any(p[0] == "." and p != ".trash" for p in parts)
            for parts in inside
        ):
            frames = [Path(frame.filename).as_posix() for frame in traceback.extract_stack()]
            modules = [name.rpartition("vault_memory/")[2] for name in frames if "vault_memory/" in name]
            found.add([name for name in modules if not name.startswith(("vault/disk/", "system/"))][-1])

    sys.addaudithook(note)
    for name, given in calls("hr").items():
        for arguments in given if OPERATIONS[name].effect == "write" else ():
            # The global vault is another's, and would outlive this test with its owner.
            if arguments.get("scope") == "global":
                continue
            try:
                vault.call(name, **arguments)
            except VaultError:
                continue
    vault.write("/moving", "moving"), vault.write("/going/a", "going"), vault.write("/changing", "one")
    for one in (vault, teammate):
        one.sync_setup(url=str(folder / "remote"))
        git(one.root, "config", "user.name", "Ola"), git(one.root, "config", "user.email", "ola@example.invalid")
        one.sync()
    teammate.move("/moving", "/moved/a"), teammate.delete("/going/a"), teammate.write("/changing", "two")
    teammate.sync(), vault.write("/changing", "three")
    assert len(vault.sync()["pulled"]) >= 3
    vault.close(), teammate.close()
    return sorted(found)


def test_one_package_changes_the_vault_s_files(tmp_path):
    source = """
        import pathlib, sys, tests.vault.test_one_committer as test
        print(*test.modules_that_change_files(pathlib.Path(sys.argv[1])))
    """
    done = script(source, tmp_path)
    assert {module.rpartition("/")[0] for module in done.stdout.split()} == {"vault/changes/steps"}, done.stderr
