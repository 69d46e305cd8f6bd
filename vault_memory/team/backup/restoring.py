"""Putting a checked backup in place. Whatever it displaces is kept."""

import filecmp
import json
import os
import re
import shutil
import tarfile
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from vault_memory.config.places import TRASH, Places
from vault_memory.errors import Conflict, InvalidArgument
from vault_memory.model.paths import NotePath
from vault_memory.system.durability import sync_file
from vault_memory.system.names import is_link_at
from vault_memory.team.audit import faults_in
from vault_memory.team.backup import layout
from vault_memory.team.backup.checking import content_of, path_in_vault
from vault_memory.vault.changes.committer import commit_without_owner
from vault_memory.vault.changes.steps import Move
from vault_memory.vault.disk.checkout import claim_checkout
from vault_memory.vault.disk.staging import confirm, staged
from vault_memory.vault.history import history
from vault_memory.vault.history.history import History
from vault_memory.vault.history.plans import Plans
from vault_memory.vault.sync.restored import note_restore
from vault_memory.vault.sync.state import SyncState


@dataclass
class Restored:
    restored: int = 0
    unchanged: int = 0
    kept: int = 0
    """Files that differ from the backup's, and were left."""
    history: bool = False
    warnings: list[str] = field(default_factory=list)


def require_clear_way(tar: tarfile.TarFile, root: Path) -> None:
    """Refuses to restore if a symbolic link, or a file in place of a folder or the reverse, is in the way."""
    wanted = {Path(name): member.isdir() for member in tar if (name := path_in_vault(member))}
    wanted |= {folder: True for path in (*wanted, Path(TRASH, "-")) for folder in path.parents}
    for path, is_folder in wanted.items():
        if is_link_at(there := root / path) or (there.exists() and there.is_dir() != is_folder):
            kind = "a symbolic link" if is_link_at(there) else "a file" if is_folder else "a folder"
            raise Conflict(f"{there} is {kind} and is in the way, so nothing was restored. Move it.")


def restore(tar: tarfile.TarFile, root: Path, places: Places, *, overwrite: bool) -> Restored:
    """Puts a backup in place. The caller has run `check` and `require_clear_way`, and holds the vault's lock."""
    root.mkdir(parents=True, exist_ok=True)
    done, data = Restored(), claim_checkout(root, places).data
    label = f"before-restore-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    with tempfile.TemporaryDirectory(prefix="restore-", dir=data) as scratch:
        _unpack(tar, tar.getmember(layout.HISTORY), Path(scratch, history.FILE))
        ignored = _prepare_history(Path(scratch), done)
        done.history = overwrite or not _has_history(data)
        # Sync is told first, so that it does not take the files of a restore that was cut short for edits.
        commit = json.load(content_of(tar, tar.getmember(layout.MARK))).get("commit")
        commit = commit if isinstance(commit, str) and re.fullmatch("[0-9a-f]{40,64}", commit) else ""
        paths = [path for member in tar if member.isfile() and (path := path_in_vault(member))]
        files = [path for path in paths if overwrite or not (root / path).exists()]
        for folder in [data, Path(scratch)] if done.history else [data]:
            with closing((past := History(folder)).database):
                note_restore(past, commit, files, ignored)
        for member in tar:
            if (path := path_in_vault(member)) and member.isdir():
                (root / path).mkdir(parents=True, exist_ok=True)
            elif path:
                _place(tar, member, root, path, root / TRASH / label if overwrite else None, done)
        if done.history:
            for name in (f"{history.FILE}-wal", history.FILE):
                with suppress(FileNotFoundError):
                    (data / name).rename(data / f"{label}-{name}")
            Path(scratch, history.FILE).rename(data / history.FILE)
    for member in tar:
        if done.history and member.name in (layout.RETRIEVALS, layout.SETTINGS) and member.size:
            name = Path(member.name).name
            _unpack(tar, member, target := data / (name if member.name == layout.RETRIEVALS else f"restored-{name}"))
            if member.name == layout.SETTINGS:
                done.warnings.append(f"Its user settings are in {target}. To use them, copy them to {places.settings}.")
    confirm(data / history.FILE)
    _explain(done, root / TRASH / label)
    return done


def _explain(done: Restored, displaced: Path) -> None:
    if done.kept:
        done.warnings.append(
            f"Files that differ from the backup's were left: {done.kept:,}. --overwrite replaces them."
        )
    if not done.history:
        done.warnings.append("The vault has a history of its own, which was left. --overwrite puts the backup's there.")
    if displaced.exists():
        done.warnings.append(f"The files that were replaced are in {displaced}.")


def _unpack(tar: tarfile.TarFile, member: tarfile.TarInfo, target: Path) -> None:
    with target.open("wb") as file:
        shutil.copyfileobj(content_of(tar, member), file)
        file.flush()
        sync_file(file.fileno())


def _prepare_history(folder: Path, done: Restored) -> list[str]:
    """Returns what git ignored when the backup was made."""
    with closing((past := History(folder)).database) as database:
        if database.set_aside or not database.is_sound():
            raise InvalidArgument(
                "The backup's history is damaged, so nothing was restored. Unpack its notes with tar."
            )
        ignored: list[str] = []
        with suppress(ValueError):
            ignored += SyncState.load(past).ignored
        # Unfinished work names files to write at the next start, and a new identity has the indexes rebuilt.
        for table in ("state", "identity"):
            database.run(f"DELETE FROM {table}")
        Plans(database).drop_all()
        if fault := next(faults_in(past.journal), None):
            done.warnings.append(f"The backup's journal does not verify. {fault.message}")
    return ignored


def _has_history(data: Path) -> bool:
    with closing(History(data).database) as database:
        return bool(database.row("SELECT 1 FROM changes"))


def _place(
    tar: tarfile.TarFile, member: tarfile.TarInfo, root: Path, path: str, aside: Path | None, done: Restored
) -> None:
    """Unpacks one file into the vault. A different file at its path is moved to `aside`, or stays if that is None."""
    (target := root / path).parent.mkdir(parents=True, exist_ok=True)
    with staged(target, b"") as temporary:
        _unpack(tar, member, temporary)
        if target.exists() and filecmp.cmp(temporary, target, shallow=False):
            done.unchanged += 1
            return
        if target.exists():
            if aside is None:
                done.kept += 1
                return
            _move(root, target, aside / path)
        with suppress(OSError, OverflowError, ValueError):
            temporary.chmod(member.mode & temporary.stat().st_mode & 0o666 | 0o600)
            os.utime(temporary, (time.time(), member.mtime))
        _move(root, temporary, target)
    done.restored += 1


def _move(root: Path, old: Path, new: Path) -> None:
    path, to = (NotePath(file.relative_to(root).as_posix()) for file in (old, new))
    if not commit_without_owner(root, Move(path=path, to=to)):
        raise Conflict(f"Another program is changing {new}. Stop it, and restore again.")
