"""The steps of a change set. This is the one module that changes the vault's notes and attachments.

A step knows how to change the disk, how to tell history, whether a killed process got to it, and what to do instead if
another program has changed its file. The committer decides when each of these is called.
"""

import errno
import math
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath, folders_above
from vault_memory.model.privacy import PRIVATE, may_be_private
from vault_memory.notes.merge.files import Merged, merge_files, merge_relinked
from vault_memory.system.files import where_supported
from vault_memory.system.holds import patiently
from vault_memory.vault.changes.work import Interference, Work
from vault_memory.vault.disk import files, replacing
from vault_memory.vault.disk.checkout import keep_out_of_git, let_into_git
from vault_memory.vault.disk.conflict_copies import Detachment, copy_names
from vault_memory.vault.disk.folder import files_below
from vault_memory.vault.disk.staging import new_folders, stage
from vault_memory.vault.history.folders import record_folder
from vault_memory.vault.history.history import History
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.observer import Observer, outside_writer
from vault_memory.vault.history.trashed import add_trash_record, drop_trash_record

PURGE = "purge"
"""History remembers under this name that the stores may still hold erased text."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """A stored plan holds a step's class name and fields, so both are part of history's format."""

    kinds: ClassVar[dict[str, type["Step"]]] = {}

    path: NotePath
    writer: Writer | None = None
    """None if the journal is not told, as of a hidden file."""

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


@dataclass(frozen=True, kw_only=True, eq=False)
class Put(Step):
    """Writes a whole file."""

    data: bytes
    before: bytes | None = None
    """The digest of the file that it replaces. None if there must be none."""
    like: NotePath | None = None
    """Where that file is when the change set begins. The new one gets its permissions and attributes."""
    is_versioned: bool = False
    note: int | None = None
    """The id of the deleted note that it brings back."""
    action: str | None = None
    """What history calls it, if not `created` or `updated`."""
    mends_links: bool = False
    """It changes only links, after a move. Such a change is worth no conflict copy."""

    def prepare(self, work: Work) -> None:
        like = work.root / self.like if self.like else None
        # Beside the old file, it goes along if their folder is moved first. No survey would clean up in the trash.
        beside = self.like if self.like and not self.like.startswith(f"{TRASH}/") else self.path
        _require_writable(folder := _nearest_folder(work.root, self.path))
        work.staged[self] = stage(
            folder if beside == self.path else _nearest_folder(work.root, beside), self.data, like
        )

    def apply(self, work: Work) -> None:
        target = work.root / self.path
        with nullcontext() if self.before else _place_for(self, self.path, work):
            if self not in work.staged:
                if self.before and not target.is_file():
                    raise Interference
                work.staged[self] = stage(target.parent, self.data, target if self.before else None)
            staged = work.staged[self]
            if not replacing.put_in_place(
                staged.path, target, self.before, lambda file, held: work.displaced.append((self.path, file, held))
            ):
                raise Interference
        work.placed[self] = staged
        work.changed(self.path)
        if staged.path.parts[:-1] != target.parts[:-1]:
            work.unsynced.add(staged.path.parent.relative_to(work.root).as_posix())
        # After an exchange it is the displaced file's name.
        with suppress(OSError):
            staged.path.unlink(missing_ok=True)
            del work.staged[self]

    def record(self, history: History, work: Work, version: int = 0) -> None:
        if self.writer is None:
            return
        if not self.is_versioned:
            journal, action = history.journal, "updated" if self.before else "created"
            note = journal.attachment_at(self.path) if self.before else journal.new_attachment()
            journal.append(self.writer, action, self.path, digest=files.digest_of(self.data), note=note)
            return
        head, placed = history.present(self.path), work.placed.get(self)
        if self.before is None and not (head and head.digest == files.digest_of(self.data)):
            _vacate(history, self.path)
            head = deleted if (deleted := history.head_by_id(self.note)) and deleted.state != "present" else None
        file_id, written = (placed.file_id, placed.written) if placed else (None, None)
        work.notes[self.path] = history.record(
            head,
            self.path,
            self.data,
            self.writer,
            file_id=file_id,
            written=written,
            action=self.action,
            version=version,
        ).id

    def resume(self, history: History, work: Work) -> bool:
        if (found := files.snapshot(work.root / self.path, math.inf)) is None or found.digest == self.before:
            return False
        # It may have been edited since.
        if is_done := self._merged(history, self.path, found.data) == Merged(found.data):
            work.changed(self.path)
        return is_done

    def instead(self, observer: Observer, work: Work) -> list[Step]:
        history, path = observer.history, self.path
        known = history.present(path) if self.before else None
        observer.look_at(path)
        if known and (now := history.head_by_id(known.id)) and now.state == "present":
            path = NotePath(now.file)
        found = files.snapshot(work.root / path, math.inf)
        kept, copy = self._merged(history, path, found.data) if found else Merged(b"", self.data)
        steps: list[Step] = []
        if found and kept != found.data:
            steps.append(replace(self, path=path, data=kept, before=found.digest, like=None))
        if copy is None:
            outcome = "Both changes are kept."
        elif self.mends_links:
            outcome = "Its links were left, so check them."
        else:
            name = _free_copy_name(work.root, path, self.writer.name if self.writer else "")
            steps.append(Put(path=name, writer=self.writer, data=copy, is_versioned=self.is_versioned))
            outcome = f"Its text stays, and this change is in {name.wire}."
        work.notices.append((path, f"Another program changed {path.wire} meanwhile. {outcome}"))
        return steps

    def _merged(self, history: History, path: NotePath, edited: bytes) -> Merged:
        if edited == self.data or (self.before and not history.has_content(self.before)):
            return Merged(edited, None if edited == self.data else self.data)
        base = history.content(self.before) if self.before else b""
        if self.mends_links:
            return merge_relinked(path, base, self.data, edited)
        return merge_files(path, base, edited, self.data)


@dataclass(frozen=True, kw_only=True, eq=False)
class Move(Step):
    """Renames a file or a folder. It never overwrites."""

    to: NotePath
    inode: int | None = None
    """Of what is moved, if that is on the disk already, to tell it from anything put at either path after a kill."""

    @property
    def paths(self) -> tuple[NotePath, ...]:
        return self.path, self.to

    @property
    def needs_plan(self) -> bool:
        return self.writer is not None

    def prepare(self, work: Work) -> None:
        for path in self.paths:
            _require_writable(_nearest_folder(work.root, path))
        if PRIVATE in self.paths and (folder := work.root / self.path).is_dir():
            _require_writable(folder)

    def apply(self, work: Work) -> None:
        old, new = work.root / self.path, work.root / self.to
        if not files.is_taken(old):
            raise Interference
        work.before_removing(self.path)
        with _place_for(self, self.to, work):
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
                _vacate(history, new)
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
        head, name = observer.look_at(self.to), _free_copy_name(work.root, self.to, "", detached="other note")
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
        _require_digest(work.root / self.path, self.digest)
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
            return [replace(self, to=_free_copy_name(work.root, self.to, ""))]
        return Step.instead(self, observer, work)


@dataclass(frozen=True, kw_only=True, eq=False)
class Restore(Move):
    """Moves a file out of the trash."""

    note: int | None = None
    """The id that it had, as a note or as an attachment."""
    digest: bytes | None = None
    """Of its text, if history keeps such a file."""

    def complete(self, work: Work) -> None:
        super().complete(work)
        work.sync_folders()
        _remove_empty_folders(work.root, self.path)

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
        _vacate(history, self.to)
        head = head if head and head.state != "present" else None
        if found and found.digest == self.digest:
            history.record(head, self.to, found.data, self.writer, file_id=found.file_id, action="restored")
        elif head:
            # Any other text is another program's, and is recorded when the file is indexed.
            history.place(head._replace(file_id=None), self.to, self.writer)

    def _has_left(self, old: Path, new: Path) -> bool:
        return False


@dataclass(frozen=True, kw_only=True, eq=False)
class Erase(Step):
    """Deletes files for good, and makes history forget their note."""

    files: tuple[NotePath, ...]
    """The one at `path` first, if it is among them; then its copies in the trash."""
    note: int | None = None
    """Its id, unless it is the note that is at `path`."""
    digest: bytes | None = None
    """If given, nothing is erased unless the first file has these bytes."""

    @property
    def paths(self) -> tuple[NotePath, ...]:
        return self.path, *self.files

    @property
    def needs_plan(self) -> bool:
        return self.writer is not None

    def prepare(self, work: Work) -> None:
        for file in self.files:
            _require_writable(_nearest_folder(work.root, file))

    def apply(self, work: Work) -> None:
        for file in self.files[:1]:
            _delete(work.root / file, self.digest)
        work.changed(self.path, *self.files[:1])

    def complete(self, work: Work) -> None:
        for file in self.files[1:]:
            _delete(work.root / file)
            work.changed(file)
        work.sync_folders()
        for file in self.files:
            _remove_empty_folders(work.root, file)

    def record(self, history: History, work: Work) -> None:
        if self.writer is None:
            return
        for file in self.files:
            drop_trash_record(history, file.removeprefix(f"{TRASH}/")) if file.startswith(f"{TRASH}/") else None
        is_present = self.note is None and self.path in self.files
        if head := history.present(self.path) if is_present else history.head_by_id(self.note):
            history.erase(head, self.writer)
        else:
            journal = history.journal
            note = self.note or (journal.attachment_at(self.path) if is_present else journal.new_attachment())
            history.journal.append(self.writer, "erased", self.path, note=note)
        history.remember(PURGE, "wanted")

    def resume(self, history: History, work: Work) -> bool:
        if is_begun := not any(files.is_taken(work.root / file) for file in self.files[:1]):
            work.changed(self.path, *self.files[:1])
        return is_begun


@dataclass(frozen=True, kw_only=True, eq=False)
class Link(Step):
    """Makes a symbolic link."""

    target: str

    def apply(self, work: Work) -> None:
        with _place_for(self, self.path, work):
            try:
                os.symlink(self.target, work.root / self.path)
            except FileExistsError:
                raise Interference from None
        work.changed(self.path)


@dataclass(frozen=True, kw_only=True, eq=False)
class SetExecutable(Step):
    """Sets or clears a file's execute permissions, where the file system has them."""

    executable: bool

    def apply(self, work: Work) -> None:
        with suppress(FileNotFoundError), where_supported():
            mode = stat.S_IMODE((work.root / self.path).stat().st_mode)
            (work.root / self.path).chmod(mode | (mode & 0o444) >> 2 if self.executable else mode & ~0o111)
            work.unsynced.add(self.path)


@dataclass(frozen=True, kw_only=True, eq=False)
class RemoveFolder(Step):
    """Removes a folder if it is empty."""

    def apply(self, work: Work) -> None:
        work.before_removing(self.path)
        try:
            (work.root / self.path).rmdir()
        except OSError as error:
            # A later step may need the path, so only a folder that is meant to stay is left.
            if error.errno in (errno.EIO, errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                raise
        else:
            work.unsynced.add(self.path.folder)


@contextmanager
def _place_for(step: Step, path: NotePath, work: Work) -> Iterator[None]:
    """Makes the folders that something new at this path needs, and keeps the private ones out of git."""
    top = path.partition("/")[0]
    if top in (PRIVATE, TRASH) and path not in (top, f"{top}/.gitignore"):
        keep_out_of_git(work.root / top)
    is_there = os.path.isdir(f"{work.root}/{path.folder}")
    with nullcontext() if is_there else new_folders(work.root / path.folder) as made:
        yield
    work.made[step] = made or []


def _nearest_folder(root: Path, path: str) -> Path:
    while (path := path.rpartition("/")[0]) and not os.path.isdir(f"{root}/{path}"):
        pass
    return root / path


def _require_writable(folder: Path) -> None:
    """To be synced, it has to be readable too."""
    if not os.access(folder, os.R_OK | os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(folder))


def _digest_at(path: Path) -> bytes | None:
    with suppress(OSError):
        return found.digest if (found := files.snapshot(path, math.inf)) else None
    return None


def _require_digest(file: Path, digest: bytes | None) -> None:
    if digest and not ((found := files.snapshot(file, math.inf)) and found.digest == digest):
        raise Interference


def _delete(file: Path, digest: bytes | None = None) -> None:
    def unless_changed() -> None:
        _require_digest(file, digest)
        file.unlink(missing_ok=True)

    patiently(unless_changed)


def _is_listed(path: Path) -> bool:
    """Under this very spelling, also where names ignore case."""
    return files.is_taken(path) and path.name in os.listdir(path.parent)


def _has_both_names(old: Path, new: Path) -> bool:
    return _is_listed(old) and _is_listed(new) and replacing.is_one_file(old, new)


def _vacate(history: History, path: NotePath) -> None:
    """Another program may have freed the path a moment ago, unseen."""
    if head := history.present(path):
        history.remove(head, outside_writer())


def _free_copy_name(root: Path, path: NotePath, whose: str, *, detached: Detachment | None = None) -> NotePath:
    return next(name for name in copy_names(path, whose, detached=detached) if not files.is_taken(root / name))


def _remove_empty_folders(root: Path, file: NotePath) -> None:
    """Those in the trash that held only this file."""
    with suppress(OSError):
        for folder in folders_above(file)[:-1] if file.startswith(f"{TRASH}/") else ():
            (root / folder).rmdir()
