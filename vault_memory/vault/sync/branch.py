"""Moving the branch from one commit to another, with the files and git's index following, also after a kill."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from vault_memory.errors import Conflict, Unavailable
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, TreeEntry, differences, set_entries
from vault_memory.model.paths import NotePath, folders_above, is_hidden
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.history.history import THROUGH_GIT
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.sync import restored
from vault_memory.vault.sync.copies import learn_originals
from vault_memory.vault.sync.incoming import bring_files
from vault_memory.vault.sync.lineage import trace
from vault_memory.vault.sync.links import mend_unshared_links
from vault_memory.vault.sync.state import Step, SyncState, as_text
from vault_memory.vault.sync.vanished import Vanished
from vault_memory.vault.sync.working_tree import WorkingTree

SYNC = Writer(f"sync{THROUGH_GIT}")
"""History names this writer for what a sync changes of its own accord."""


@dataclass
class Report:
    committed: list[Difference] = field(default_factory=list)
    pulled: list[Difference] = field(default_factory=list)
    pushed: bool = False
    copies: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Branch:
    def __init__(
        self, vault: WritableVault, repository: Repository, state: SyncState, scratch: Path, report: Report
    ) -> None:
        self._vault, self._repository, self._state = vault, repository, state
        self._scratch, self._report = scratch, report
        self.name = repository.require_at_rest()
        self.vanished: Vanished | None = None
        """The deletions that the last commit held back."""

    def finish_interrupted(self) -> None:
        """Finishes the step that a kill cut short, unless someone has moved the branch on since."""
        if step := self._state.unfinished:
            with self._vault.move_lock:
                if step.branch == self.name and self._repository.head() in (step.old, step.new):
                    self.take(step)
                self._state.unfinished = None
                self._store()

    def take(self, step: Step) -> None:
        """Moves the branch, its files and git's index. The step is stored first, for the next sync to finish."""
        repository, state, brought = self._repository, self._state, None
        is_due = repository.head() != step.new
        if is_due and step.brings_files:
            changes = trace(repository.git, step.old, step.new)
            self._require_none_vanished(changes)
            brought = self._bring(step, changes)
            self._report.pulled += changes
        else:
            self._begin(step)
        if is_due:
            repository.move_branch(step.branch, step.old, step.new)
        self._update_index(new := {one.path: one.new for one in differences(repository.git, step.old, step.new)})
        state.unfinished = None
        if step.brings_files:
            state.mark_as_matched(self._vault.history)
            state.apart |= brought.apart if brought else {}
            learn_originals(self._vault, repository.git, step.new, filter(new.get, new), state)
        self._store()
        if brought and brought.moved:
            mend_unshared_links(self._vault, repository, brought.moved, SYNC)

    def _begin(self, step: Step) -> None:
        self._state.unfinished = step
        self._store()

    def _require_none_vanished(self, changes: list[Difference]) -> None:
        """A file written in place of a drive is hidden when that is back, and its old text then counts as an edit."""
        if (gone := self.vanished) is None or {one.path for one in changes if not one.new}.issuperset(gone.files):
            return
        for change in changes:
            if not gone.places.isdisjoint((change.old_path, *folders_above(change.path))):
                raise Conflict(
                    f"The team has changed /{change.path}, so nothing is received or pushed while /{gone.folder} is"
                    f" held back. {gone.hold.reason} If you meant to delete them, allow that with `sync --allow`."
                )

    def _bring(self, step: Step, changes: list[Difference], *, by_path: bool = False) -> WorkingTree:
        state, root = self._state, self._vault.root

        def begin() -> None:
            # A step that cannot even begin must not be left for the next sync to finish.
            self._begin(step) if step.brings_files else self._store()

        brought = bring_files(
            self._vault, self._repository, step, changes, self._scratch, begin, None if by_path else state
        )
        self._report.copies += brought.files.copies
        self._report.notices += brought.files.notices
        arrived = {*state.hidden_copies, *brought.files.copies, *(change.path for change in changes if change.new)}
        hidden = (as_text(path) for path in arrived if is_hidden(path) and is_conflict_copy(NotePath(path)))
        state.hidden_copies = sorted(path for path in hidden if os.path.lexists(root / path))
        return brought

    def resume_after_restore(self, remote: Remote, commit: str) -> None:
        """Brings the restored files, which are as of this commit, and the branch's other files to one commit."""
        repository, files = self._repository, restored.restored_files(self._vault.history)
        if (theirs := remote.shared()[1]) is None:
            return
        remote.fetch_all_history()
        head, is_known = repository.head(), bool(commit) and repository.common_ancestor(commit, theirs) == commit
        # A commit by hand may already hold what was restored.
        shared = head and repository.common_ancestor(head, theirs)
        start = commit if is_known else shared or theirs
        tree, changes = restored.shared_since(
            repository, files, commit if is_known else None, start, theirs, self._scratch
        )
        self._bring(Step(branch=self.name, old=tree, new=start, brings_files=False), changes, by_path=True)
        if not is_known:
            return
        if head is None:
            restored.start_from(remote, commit, self._vault.history)
        elif head != commit and repository.common_ancestor(head, commit) == head:
            step = Step(branch=self.name, old=head, new=commit, brings_files=False)
            self._bring(step, restored.changes_but_to(files, trace(repository.git, head, commit)), by_path=True)
            self.take(step)
        elif shared:
            step = Step(branch=self.name, old=commit, new=shared, brings_files=False)
            self._bring(step, restored.changes_to(files, trace(repository.git, commit, shared)), by_path=True)

    def _update_index(self, entries: dict[str, TreeEntry | None]) -> None:
        repository = self._repository
        with suppress(Unavailable):
            set_entries(repository.git, entries)
            entries = {}
        # An editor's git integration takes the lock for a moment whenever files change.
        repository.wait_for_index()
        set_entries(repository.git, entries)
        repository.git.attempt("update-index", "-q", "--refresh")

    def _store(self) -> None:
        self._state.store(self._vault.history)
