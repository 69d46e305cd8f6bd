"""Writes `interrupted.tar.xz`: vaults whose owner was killed inside a move, a delete, a restore or an erasure.

It is run with release 0.1.0 on the import path, since that release's stored plans are what the migration has to read.
"""

import json
import os
import sys
import tarfile
import tempfile
import threading
from pathlib import Path

from tests.harness import OpenVault, write_files

BEFORE = {"f/a.md": b"[b](../b.md)", "b.md": b"See [[f/a]] here.", "c.md": b"[a](f/a.md)"}
CHANGES = {
    "move": (lambda vault: vault.move("/f", "/g/h"), (0, 1, 3)),
    "delete": (lambda vault: vault.delete("/z"), (0, 2)),
    "restore": (lambda vault: vault.restore("/z", to="/y"), (0, 2)),
    "erase": (lambda vault: vault.delete("/z", permanent=True), (0, 1)),
}
"""Each with the numbers of calls to the disk after which it is killed. Zero is before it has changed anything."""


def _kill(folder, name, left):
    def before_each(event, arguments):
        nonlocal left
        syncs = event == "open" and arguments[0] == str(root)
        is_step = syncs or event in ("os.link", "os.remove", "os.rename")
        if is_step and threading.current_thread() is threading.main_thread() and (left := left - 1) < 0:
            os.kill(os.getpid(), 9)

    os.environ.update(HOME=str(folder), VAULT_MEMORY_HOME=str(folder / "home"), VAULT_MEMORY_MODEL="none")
    write_files(root := folder / "vault", BEFORE)
    vault = OpenVault(root).settled()
    vault.write("/z", "zircon"), vault.write("/z", "zircon salt"), vault.delete("/z")
    if name != "restore":
        vault.write("/z", "zircon clay")
    vault.settled().vault.keyword.commit()
    sys.addaudithook(before_each)
    CHANGES[name][0](vault)


def _add(tar, folder):
    (record,) = folder.glob("home/data/vaults/*/checkout.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"path": "/moved/vault"}))
    for path in (folder / "vault", record.parent):
        name = str(path.relative_to(folder.parent))
        tar.add(path, name, filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(Path(__file__).with_suffix(".tar.xz"), "w:xz") as tar:
        for name, (_, points) in CHANGES.items():
            for point in points:
                folder = Path(scratch, f"{name}-{point}").resolve()
                if not (child := os.fork()):
                    _kill(folder, name, point)
                    os._exit(0)
                assert os.waitpid(child, 0)[1] == 9
                _add(tar, folder)
