"""One sync: commit, fetch, merge, push."""

import random
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from vault_memory.errors import Conflict, Forbidden, Unavailable
from vault_memory.git.log import traced_differences
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, TreeEntry, set_entries
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.sync.incoming import bring_files
from vault_memory.vault.sync.outgoing import commit_changes
from vault_memory.vault.sync.setup import hide_local_folders, resume_from
from vault_memory.vault.sync.state import HeldBack, Step, SyncState
from vault_memory.vault.sync.tree_merge import merge_commits

_PUSHES = 8


@dataclass
class Report:
    committed: list[Difference] = field(default_factory=list)
    pulled: list[Difference] = field(default_factory=list)
    pushed: bool = False
    copies: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def scratch_folder(vault: WritableVault) -> Path:
    """Emptied of what an interrupted sync left. Only the holder of the sync lock may use it."""
    shutil.rmtree(folder := vault.checkout.cache / "sync", ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class Cycle:
    def __init__(self, vault: WritableVault, repository: Repository, state: SyncState) -> None:
        self._vault, self._repository, self._state = vault, repository, state
        self._scratch = scratch_folder(vault)
        self._branch = repository.require_at_rest()
        self._is_for_pushing = False
        self.report = Report()

    def run(self) -> Report:
        repository, notices = self._repository, self.report.notices
        self.finish_interrupted()
        hide_local_folders(repository)
        if repository.git.run("ls-files", "--", f"{repository.prefix}{PRIVATE}/").output:
            notices.append(f"git tracks files in {PRIVATE}/. Take them out with `git rm -r --cached {PRIVATE}`.")
        if repository.prefix:
            notices.append("The vault is inside another repository, so its notes travel when you push and pull that.")
        elif remote := Remote.of(repository, self._branch):
            remote.require_intended()
            self._is_for_pushing = True
            self._exchange(remote)
            return self.report
        else:
            notices.append("There is no remote, so nothing was shared. Add one with `vault-memory sync --setup URL`.")
        with self._vault.move_lock:
            self._commit()
        return self.report

    def finish_interrupted(self) -> None:
        """If someone has moved the branch on since, the files are theirs to have dealt with."""
        if step := self._state.unfinished:
            with self._vault.move_lock:
                if step.branch == self._branch and self._repository.head() in (step.old, step.new):
                    self._take(step)
                self._state.unfinished = None
                self._store()

    def _exchange(self, remote: Remote) -> None:
        # Fetching comes first, so that what is edited while the network is slow is in the commit.
        try:
            remote.fetch()
        except Unavailable:
            # A restored vault's first commit must wait until it can follow the team's.
            if not self._state.restored_from:
                with self._vault.move_lock:
                    self._commit()
            raise
        if self._state.restored_from:
            with self._vault.move_lock:
                resume_from(remote, self._state.restored_from, self._vault.history.journal)
            self._state.restored_from = None
        for attempt in range(_PUSHES):
            branch, theirs = remote.shared()
            with self._vault.move_lock:
                try:
                    ours = self._commit() if attempt else self._commit_afresh(theirs)
                except Unavailable:
                    self._follow_without_identity(theirs)
                    raise
                head = self._join(ours, theirs)
            if head in (None, theirs) or (complaint := remote.push(str(head), branch)) is None:
                self.report.pushed = head not in (None, theirs)
                self._state.unpushed = []
                remote.track(branch)
                return
            time.sleep(random.uniform(0, 0.1 * (attempt + 1)))
            remote.fetch()
            if remote.shared()[1] == theirs:
                raise Forbidden(f"The remote rejected the push: {complaint.rstrip('.')}. Your work is kept here.")
        raise Conflict(f"Others pushed first {_PUSHES} times in a row. Your work is kept here; sync again.")

    def _follow_without_identity(self, theirs: str | None) -> None:
        """Receiving takes no commit, so a stray file must not leave a replica that can make none behind for ever."""
        repository = self._repository
        try:
            _ = repository.author
        except Unavailable:
            if theirs and (head := repository.head()) and repository.common_ancestor(head, theirs) == head:
                self._join(head, theirs)

    def _commit_afresh(self, theirs: str | None) -> str | None:
        """In place of our own commits that never went out.

        They may hold what has since been made private, or what the remote rejects. Anyone else's commits stay.
        """
        repository, state = self._repository, self._state
        if state.unpushed and (head := repository.head()):
            waiting = repository.commits(head, *([f"^{theirs}"] if theirs else []))
            if (
                waiting
                and waiting == repository.commits(head, "--not", "--remotes")
                and {*waiting} <= {*state.unpushed}
            ):
                state.committed_to = state.pushed_to
                return self._commit_on(theirs and repository.common_ancestor(head, theirs), head)
        return self._commit()

    def _commit(self) -> str | None:
        return self._commit_on(head := self._repository.head(), head)

    def _commit_on(self, base: str | None, head: str | None) -> str | None:
        """Moves the branch from `head` to the files as they are, on top of `base`. Returns where it then is."""
        vault, repository, state = self._vault, self._repository, self._state
        if repository.require_at_rest() != self._branch:
            raise Conflict("Another branch was checked out during the sync. Sync again.")
        feed = vault.history.last_sequence
        outgoing = commit_changes(vault, repository, base, state, self._scratch)
        state.held = {
            path.encode(errors="replace").decode(): HeldBack(
                hold.reason.encode(errors="replace").decode(), bool(hold.marks)
            )
            for path, hold in outgoing.held.items()
        }
        if outgoing.commit is None and base == head:
            return head
        new = outgoing.commit or base or repository.commit(repository.tree_of(None), [], "Start the vault\n")
        if self._is_for_pushing:
            state.pushed_to = state.pushed_to if state.unpushed else state.committed_to
            state.unpushed = state.unpushed * (base == head) + repository.commits(new, *([f"^{base}"] if base else []))
        state.committed_to = feed
        self._take(Step(branch=self._branch, old=head, new=new, brings_files=False))
        self.report.committed += outgoing.changes
        return new

    def _join(self, ours: str | None, theirs: str | None) -> str | None:
        base = self._repository.common_ancestor(ours, theirs) if ours and theirs else None
        if theirs is None or base == theirs:
            return ours
        if ours is None or base == ours:
            joined = theirs
        else:
            merge = merge_commits(self._repository, base, ours, theirs, self._scratch)
            joined = merge.commit
            self._state.unpushed.append(joined)
            self.report.copies += merge.copies
            self.report.notices += merge.notices
        self.report.pulled += self._take(Step(branch=self._branch, old=ours, new=joined, brings_files=True))
        return joined

    def _take(self, step: Step) -> list[Difference]:
        """It is recorded first, so that the next sync can finish it."""
        repository = self._repository
        changes = traced_differences(repository.git, step.old, step.new)

        def record() -> None:
            self._state.unfinished = step
            self._store()

        is_due = repository.head() != step.new
        if is_due and step.brings_files:
            # A step that cannot even begin must not be left for the next sync to finish.
            brought = bring_files(self._vault, repository, step, changes, self._scratch, record)
            self.report.copies += brought.copies
            self.report.notices += brought.notices
        else:
            record()
        if is_due:
            repository.move_branch(step.branch, step.old, step.new)
        self._update_index({change.old_path: None for change in changes} | {c.path: c.new for c in changes})
        self._state.unfinished = None
        self._store()
        return changes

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
