"""The steps that rename a file or a folder: within the vault, into the trash and out of it."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import PRIVATE, may_be_private
from vault_memory.system.holds import patiently
from vault_memory.vault.changes.steps.step import (
    Step,
    free_copy_name,
    nearest_folder,
    place_for,
    remove_empty_folders,
    require_digest,
    require_writable_folder,
    vacate,
)
from vault_memory.vault.changes.work import Interference, Work
from vault_memory.vault.disk import files, replacing
from vault_memory.vault.disk.checkout import keep_out_of_git, let_into_git
from vault_memory.vault.disk.folder import files_below
from vault_memory.vault.history.folders import record_folder
from vault_memory.vault.history.history import History
from vault_memory.vault.history.observer import Observer
from vault_memory.vault.history.trashed import add_trash_record, drop_trash_record


@dataclass(frozen=True, kw_only=True, eq=False)
class Move(Step):
    """Renames a file or a folder. It never overwrites."""

    to: NotePath
    inode: int | None = None
    """The inode of what is moved, if that is on the disk already. It tells it from a newcomer after a kill."""

    @property
    def paths(self) -> tuple[NotePath, ...]:
        return self.path, self.to

    @property
    def needs_plan(self) -> bool:
        return self.writer is not None

    def prepare(self, work: Work) -> None:
        for path in self.paths:
            require_writable_folder(nearest_folder(work.root, path))
        if PRIVATE in self.paths and (folder := work.root / self.path).is_dir():
            require_writable_folder(folder)
            # `complete` reads it under the disk lock, where nothing is downloaded.
            files.fetch(folder / ".gitignore")

    def apply(self, work: Work) -> None:
        old, new = work.root / self.path, work.root / self.to
        if not files.is_taken(old):
            raise Interference
        work.before_removing(self.path)
        with place_for(self, self.to, work):
            try:
                replacing.rename_new(old, new)
            except FileExistsError:
                raise Interference from None
        self._moved(work)

    def _moved(self, work: Work) -> None:
        work.changed(self.path, self.to)
        if not os.path.isfile(new := work.root / self.to):
            work.follow_move(work.root / self.path, new)

    def complete(self, work: Work) -> None:
        old, new = work.root / self.path, work.root / self.to
        if _has_both_names(old, new):
            patiently(old.unlink)
            work.changed(self.path)
        if not new.is_dir() or new.is_symlink():
            return
        for file in files_below(work.root, self.to):
            work.touched |= dict.fromkeys((file, NotePath(self.path + file[len(self.to) :])))
        if self.to == PRIVATE:
            keep_out_of_git(new)
        elif self.path == PRIVATE and not may_be_private(self.to):
            let_into_git(new)

    def record(self, history: History, work: Work) -> None:
        if (writer := self.writer) is None:
            return
        if is_folder := (work.root / self.to).is_dir():
            record_folder(history, writer.change, self.to, self.path)
        last_entry = history.journal.head if is_folder else None
        for new in files_below(work.root, self.to) if is_folder else [self.to]:
            old, there = self.path + new[len(self.to) :], history.present(new)
            if there and there.file_id and there.file_id == files.file_id_at(work.root / new):
                continue
            if head := history.present(old):
                vacate(history, new)
                history.place(head, new, writer)
            elif not is_folder or not new.is_versioned:
                history.journal.append(writer, "moved", new, previous_file=old, note=history.journal.attachment_at(old))
        if is_folder and history.journal.head == last_entry:
            history.journal.append(writer, "moved", self.to, previous_file=self.path)

    def resume(self, history: History, work: Work) -> bool:
        old, new = work.root / self.path, work.root / self.to
        if not _is_listed(new) or (_is_listed(old) and not (_has_both_names(old, new) or self._has_left(old, new))):
            return False
        self._moved(work)
        return True

    def _has_left(self, old: Path, new: Path) -> bool:
        """With something at both paths: whether another program made the one at the old path."""
        return self.inode is not None and old.lstat().st_ino != self.inode

    def instead(self, observer: Observer, work: Work) -> list[Step]:
        if not (files.is_taken(work.root / self.path) and files.is_taken(work.root / self.to)):
            return super().instead(observer, work)
        # Later steps count on the path, so the newcomer makes way.
        head, name = observer.look_at(self.to), free_copy_name(work.root, self.to, "", detached="other note")
        work.notices.append((self.to, f"Another program made {self.to.wire} meanwhile. That is now {name.wire}."))
        return [Move(path=self.to, to=name, writer=self.writer if head else None), self]


@dataclass(frozen=True, kw_only=True, eq=False)
class Trash(Move):
    """Moves a file to a free place in the trash."""

    digest: bytes | None = None
    """If given, a file with other bytes stays where it is."""

    @property
    def needs_plan(self) -> bool:
        return True

    def apply(self, work: Work) -> None:
        require_digest(work.root / self.path, self.digest)
        super().apply(work)

    def record(self, history: History, work: Work) -> None:
        note = None
        if self.writer and (head := history.present(self.path)):
            note = history.remove(head, self.writer, "trashed", "trashed").id
        elif self.writer:
            note = history.journal.attachment_at(self.path)
            history.journal.append(self.writer, "trashed", self.path, note=note)
        add_trash_record(history, self.to.removeprefix(f"{TRASH}/"), self.path, note, work.root / self.to)

    def _has_left(self, old: Path, new: Path) -> bool:
        return True

    def instead(self, observer: Observer, work: Work) -> list[Step]:
        if files.is_taken(work.root / self.to):
            return [replace(self, to=free_copy_name(work.root, self.to, ""))]
        return Step.instead(self, observer, work)


@dataclass(frozen=True, kw_only=True, eq=False)
class Restore(Move):
    """Moves a file out of the trash."""

    note: int | None = None
    """The id that it had, as a note or as an attachment."""
    digest: bytes | None = None
    """The digest of the file's text, if history keeps such a file."""

    def complete(self, work: Work) -> None:
        super().complete(work)
        work.sync_folders()
        remove_empty_folders(work.root, self.path)

    def record(self, history: History, work: Work) -> None:
        assert self.writer
        drop_trash_record(history, self.path.removeprefix(f"{TRASH}/"))
        head = history.head_by_id(self.note)
        if self.digest is None and head is None:
            note = self.note if self.note and self.note < 0 else history.journal.new_attachment()
            # An undo must be able to tell whether another program has changed it since.
            history.journal.append(self.writer, "restored", self.to, digest=_digest_at(work.root / self.to), note=note)
            return
        found = files.text_snapshot(work.root / self.to)
        if (
            found
            and (there := history.present(self.to))
            and (there.digest, there.file_id) == (found.digest, found.file_id)
        ):
            return
        vacate(history, self.to)
        head = head if head and head.state != "present" else None
        if found and found.digest == self.digest:
            history.record(head, self.to, found.data, self.writer, file_id=found.file_id, action="restored")
        elif head:
            # Any other text is another program's, and is recorded when the file is indexed.
            history.place(head._replace(file_id=None), self.to, self.writer)

    def _has_left(self, old: Path, new: Path) -> bool:
        return False


def _digest_at(path: Path) -> bytes | None:
    """Gives None for a file that cannot be read now, as when it is in the cloud: the disk lock is held."""
    with suppress(OSError, files.NotDownloaded):
        return found.digest if (found := files.snapshot(path, math.inf)) else None
    return None


def _is_listed(path: Path) -> bool:
    """Whether something is there under this very spelling, also where names ignore case."""
    return files.is_taken(path) and path.name in os.listdir(path.parent)


def _has_both_names(old: Path, new: Path) -> bool:
    return _is_listed(old) and _is_listed(new) and replacing.is_one_file(old, new)
