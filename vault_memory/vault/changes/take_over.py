"""In a branch, giving it its own copy of a parent's note before that is changed."""

import time
from dataclasses import dataclass

from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.steps import Put
from vault_memory.vault.changes.work import Work
from vault_memory.vault.disk.files import Snapshot
from vault_memory.vault.history.history import Head, History
from vault_memory.vault.history.inheritance import Heirloom, keep_heirloom
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.sessions import is_session_place
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.parents import SOURCE, Inherited, inherited

INHERITED = "inherited"


@dataclass(frozen=True, kw_only=True, eq=False)
class TakeOver(Put):
    """Writes the parent's text, and records that the note starts from it, which a merge will need."""

    version: int
    their_version: int

    def record(self, history: History, work: Work, version: int = 0) -> None:
        super().record(history, work, self.version)
        if head := history.present(self.path):
            keep_heirloom(history, Heirloom(self.path, head.id, self.their_version, self.data))


def parents_note(draft: Draft, path: NotePath) -> Inherited | None:
    """The note that a branch shows at this path, if that is its parent's. The parent is asked on the first try only."""
    if is_session_place(path) or not draft.vault.access.sees(path) or draft.has_had(path):
        return None
    if (key := (INHERITED, path)) not in draft.kept:
        draft.kept[key] = inherited(draft.vault, path)
    note: Inherited | None = draft.kept[key]
    return note


def as_current(draft: Draft, path: NotePath, note: Inherited) -> Current:
    file, now = Snapshot(note.text.encode(), draft.vault.root.stat()), time.time()
    return Current(path, note.text, file, Head(0, path, "present", note.version, file.digest, SOURCE, now, now))


def take_from_parent(draft: Draft, path: NotePath) -> None:
    """Drafts the branch's own copy of a note, if only the parent has one at this path."""
    if note := parents_note(draft, path):
        draft.require_creatable(path)
        draft.put(
            path,
            note.text.encode(),
            kind=TakeOver,
            at_least=note.version,
            writer=Writer(SOURCE, change=draft.writer.change),
            action=INHERITED,
            version=note.version,
            their_version=note.their_version,
        )
