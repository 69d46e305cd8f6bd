"""The step that writes a file."""

import math
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath
from vault_memory.notes.merge.files import Merged, merge_files, merge_relinked
from vault_memory.vault.changes.steps.step import (
    Step,
    free_copy_name,
    nearest_folder,
    place_for,
    require_writable_folder,
    vacate,
)
from vault_memory.vault.changes.work import Interference, Work
from vault_memory.vault.disk import files, replacing
from vault_memory.vault.disk.staging import stage
from vault_memory.vault.history.history import History
from vault_memory.vault.history.observer import Observer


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
        require_writable_folder(folder := nearest_folder(work.root, self.path))
        work.staged[self] = stage(folder if beside == self.path else nearest_folder(work.root, beside), self.data, like)

    def apply(self, work: Work) -> None:
        target = work.root / self.path
        with nullcontext() if self.before else place_for(self, self.path, work):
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
            vacate(history, self.path)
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
            name = free_copy_name(work.root, path, self.writer.name if self.writer else "")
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
