"""What every step of a change set has in common."""

import errno
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath, folders_above
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.changes.work import Interference, Work
from vault_memory.vault.disk import files
from vault_memory.vault.disk.checkout import keep_out_of_git
from vault_memory.vault.disk.conflict_copies import Detachment, copy_names
from vault_memory.vault.disk.staging import new_folders
from vault_memory.vault.history.history import History
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.observer import Observer, outside_writer


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """A stored plan holds a step's class name and fields, so both are part of history's format."""

    kinds: ClassVar[dict[str, type["Step"]]] = {}

    path: NotePath
    writer: Writer | None = None
    """Who makes the change. None if the journal is not told of it, as for a hidden file."""

    def __init_subclass__(cls) -> None:
        Step.kinds[cls.__name__] = cls

    @property
    def paths(self) -> tuple[NotePath, ...]:
        return (self.path,)

    @property
    def needs_plan(self) -> bool:
        """Whether history would get something wrong after a kill, even if this is the only step."""
        return False

    def prepare(self, work: Work) -> None:
        """Does what needs space or permission, while the change set can still be refused."""

    def apply(self, work: Work) -> None:
        """Changes the disk, or raises Interference."""
        raise NotImplementedError

    def complete(self, work: Work) -> None:
        """Does what a power cut must not keep without the change itself, once that is durable. It may be repeated."""

    def record(self, history: History, work: Work) -> None:
        """Tells history. Doing so twice changes nothing more."""

    def resume(self, history: History, work: Work) -> bool:
        """After a kill: whether the disk has this change, or so much of it that `complete` does the rest."""
        return False

    def instead(self, observer: Observer, work: Work) -> list["Step"]:
        """What to do when another program has got in between and it is too late to refuse. That program wins."""
        work.notices.append((self.path, f"Another program changed {self.path.wire} meanwhile, so it was left."))
        return []


@contextmanager
def place_for(step: Step, path: NotePath, work: Work) -> Iterator[None]:
    """Makes the folders that something new at this path needs, and keeps the private ones out of git."""
    top = path.partition("/")[0]
    if top in (PRIVATE, TRASH) and path not in (top, f"{top}/.gitignore"):
        keep_out_of_git(work.root / top)
    is_there = os.path.isdir(f"{work.root}/{path.folder}")
    with nullcontext() if is_there else new_folders(work.root / path.folder) as made:
        yield
    work.made[step] = made or []


def nearest_folder(root: Path, path: str) -> Path:
    while (path := path.rpartition("/")[0]) and not os.path.isdir(f"{root}/{path}"):
        pass
    return root / path


def require_writable_folder(folder: Path) -> None:
    """Refuses a folder that we may not write to, or may not read, which syncing it takes."""
    if not os.access(folder, os.R_OK | os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(folder))


def require_digest(file: Path, digest: bytes | None) -> None:
    if digest and not ((found := files.snapshot(file, math.inf)) and found.digest == digest):
        raise Interference


def vacate(history: History, path: NotePath) -> None:
    """Has history give up its note at this path, which another program may have freed a moment ago, unseen."""
    if head := history.present(path):
        history.remove(head, outside_writer())


def free_copy_name(root: Path, path: NotePath, whose: str, *, detached: Detachment | None = None) -> NotePath:
    return next(name for name in copy_names(path, whose, detached=detached) if not files.is_taken(root / name))


def remove_empty_folders(root: Path, file: NotePath) -> None:
    """Removes the folders in the trash that held only this file."""
    with suppress(OSError):
        for folder in folders_above(file)[:-1] if file.startswith(f"{TRASH}/") else ():
            (root / folder).rmdir()
