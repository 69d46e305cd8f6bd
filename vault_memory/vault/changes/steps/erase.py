"""The step that deletes a note or an attachment for good."""

from dataclasses import dataclass
from pathlib import Path

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath
from vault_memory.system.holds import patiently
from vault_memory.vault.changes.steps.step import (
    Step,
    nearest_folder,
    remove_empty_folders,
    require_digest,
    require_writable_folder,
)
from vault_memory.vault.changes.work import Work
from vault_memory.vault.disk import files
from vault_memory.vault.history.history import History
from vault_memory.vault.history.trashed import drop_trash_record

PURGE = "purge"
"""History remembers under this name that the stores may still hold erased text."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Erase(Step):
    """Deletes files for good, and makes history forget their note."""

    files: tuple[NotePath, ...]
    """The file at `path` comes first, if it is to go, and then its copies in the trash."""
    note: int | None = None
    """The id of the note to forget. None means the note that is at `path`."""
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
            require_writable_folder(nearest_folder(work.root, file))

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
            remove_empty_folders(work.root, file)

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


def _delete(file: Path, digest: bytes | None = None) -> None:
    def unless_changed() -> None:
        require_digest(file, digest)
        file.unlink(missing_ok=True)

    patiently(unless_changed)
