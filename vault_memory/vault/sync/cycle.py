"""One sync: commit, fetch, merge, push."""

import os
import random
import shlex
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from vault_memory.errors import Conflict, Forbidden, Unavailable
from vault_memory.git.ignoring import ignored_places
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, TreeEntry, differences, set_entries
from vault_memory.model.paths import NotePath, folders_above, is_hidden
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.history.history import THROUGH_GIT
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.sync import restored
from vault_memory.vault.sync.copies import follow_originals
from vault_memory.vault.sync.guard import Hold, is_local
from vault_memory.vault.sync.incoming import bring_files
from vault_memory.vault.sync.lineage import trace
from vault_memory.vault.sync.links import mend_unshared_links
from vault_memory.vault.sync.outgoing import commit_staged, stage_changes
from vault_memory.vault.sync.setup import hide_local_folders
from vault_memory.vault.sync.state import HeldBack, Step, SyncState
from vault_memory.vault.sync.tree_merge import merge_commits
from vault_memory.vault.sync.unpushed import holds_on_push
from vault_memory.vault.sync.vanished import Vanished
from vault_memory.vault.sync.working_tree import WorkingTree

_PUSHES = 8
_SYNC = Writer(f"sync{THROUGH_GIT}")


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


def _as_text(text: str) -> str:
    return text.encode(errors="replace").decode()


def _to_store(held: dict[str, Hold]) -> dict[str, HeldBack]:
    return {_as_text(path): HeldBack(_as_text(hold.reason), bool(hold.marks)) for path, hold in held.items()}


class Cycle:
    def __init__(self, vault: WritableVault, repository: Repository, state: SyncState) -> None:
        self._vault, self._repository, self._state = vault, repository, state
        self._scratch = scratch_folder(vault)
        self._branch = repository.require_at_rest()
        self._is_for_pushing = False
        self._vanished: Vanished | None = None
        self.report = Report()

    def run(self, *, is_asked_for: bool) -> Report:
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
            self._fetch(remote)
            if not is_asked_for:
                remote.require_known()
            self._exchange(remote)
            return self.report
        else:
            notices.append("There is no remote, so nothing was shared. Add one with `vault-memory sync --setup URL`.")
        with self._vault.move_lock:
            self._commit()
        return self.report

    def holds(self) -> dict[str, Hold]:
        """What a sync would hold back now, as far as is known without asking the remote."""
        repository, head = self._repository, self._repository.head()
        remote = None if repository.prefix else Remote.of(repository, self._branch)
        base = self._base_for(head, remote.shared()[1]) if remote else head
        held = stage_changes(self._vault, repository, base, head, self._state, self._scratch).held
        for name, hold in holds_on_push(self._vault, remote, head, self._state).items() if remote and head else ():
            held[name] = hold._replace(marks=(*hold.marks, *held.get(name, hold).marks))
        return held

    def finish_interrupted(self) -> None:
        """If someone has moved the branch on since, the files are theirs to have dealt with."""
        if step := self._state.unfinished:
            with self._vault.move_lock:
                if step.branch == self._branch and self._repository.head() in (step.old, step.new):
                    self._take(step)
                self._state.unfinished = None
                self._store()

    def _fetch(self, remote: Remote) -> None:
        # Fetching comes first, so that what is edited while the network is slow is in the commit.
        try:
            remote.fetch()
        except Unavailable:
            # A restored vault's first commit must wait until it can follow the team's.
            if not self._state.restored_from:
                with self._vault.move_lock:
                    self._commit()
            raise

    def _exchange(self, remote: Remote) -> None:
        if commit := self._state.restored_from:
            with self._vault.move_lock:
                self._resume_after_restore(remote, commit)
                restored.forget_restore(self._vault.history, self._state)
        for attempt in range(_PUSHES):
            branch, theirs = remote.shared()
            with self._vault.move_lock:
                try:
                    head = self._repository.head()
                    ours = self._commit_on(head if attempt else self._base_for(head, theirs), head)
                except Unavailable:
                    self._follow_without_identity(theirs)
                    raise
                head = self._join(ours, theirs)
            if head is None or head == theirs or (failure := self._push(remote, head, branch, theirs)) is None:
                self.report.pushed = head not in (None, theirs)
                self._state.unpushed = []
                remote.track(branch)
                return
            time.sleep(random.uniform(0, 0.1 * (attempt + 1)))
            remote.fetch()
            if remote.shared()[1] == theirs:
                raise failure
        raise Conflict(f"Others pushed first {_PUSHES} times in a row. Your work is kept here; sync again.")

    def _push(self, remote: Remote, head: str, branch: str, theirs: str | None) -> Forbidden | Unavailable | None:
        if not (held := holds_on_push(self._vault, remote, head, self._state)):
            return remote.push(head, branch)
        self._state.held |= _to_store(held)
        name, hold = next(iter(held.items()))
        undo = f"git reset {theirs[:10]}" if theirs else "git update-ref -d HEAD"
        raise Forbidden(
            f"Nothing was pushed because of {name}. {hold.reason}"
            + f" The status names {len(held) - 1:,} more." * (len(held) > 1)
            + f" `{undo}` takes back the commits that the team lacks and leaves your files, for the next sync to"
            f" check. To push them as they are, run `vault-memory sync --allow {shlex.quote(name)}`."
        )

    def _resume_after_restore(self, remote: Remote, commit: str) -> None:
        """The restored files are as of this commit, and the rest as of the branch. The earlier ones catch up."""
        repository, history = self._repository, self._vault.history
        head, theirs, files = repository.head(), remote.shared()[1], restored.restored_files(history)
        if not (theirs and repository.common_ancestor(commit, theirs) == commit) or head == commit:
            return
        if head is None:
            restored.start_from(remote, commit, history)
        elif repository.common_ancestor(head, commit) == head:
            step = Step(branch=self._branch, old=head, new=commit, brings_files=False)
            self._bring(step, restored.changes_but_to(files, trace(repository.git, head, commit)), by_path=True)
            self._take(step)
        else:
            step = Step(branch=self._branch, old=commit, new=head, brings_files=False)
            self._bring(step, restored.changes_to(files, trace(repository.git, commit, head)), by_path=True)

    def _follow_without_identity(self, theirs: str | None) -> None:
        """Receiving takes no commit, so a stray file must not leave a replica that can make none behind for ever."""
        repository = self._repository
        try:
            _ = repository.author
        except Unavailable:
            if theirs and (head := repository.head()) and repository.common_ancestor(head, theirs) == head:
                self._join(head, theirs)

    def _base_for(self, head: str | None, theirs: str | None) -> str | None:
        """What the next commit follows. It takes the place of our own commits that never went out.

        They may hold what has since been made private, or what the remote rejects. Anyone else's commits stay.
        """
        repository = self._repository
        if head and self._state.unpushed:
            waiting = repository.commits(head, *([f"^{theirs}"] if theirs else []))
            if (
                waiting
                and {*waiting} <= {*self._state.unpushed}
                and waiting == repository.commits(head, "--not", "--remotes")
            ):
                return theirs and repository.common_ancestor(head, theirs)
        return head

    def _commit(self) -> str | None:
        return self._commit_on(head := self._repository.head(), head)

    def _commit_on(self, base: str | None, head: str | None) -> str | None:
        """Moves the branch from `head` to the files as they are, on top of `base`. Returns where it then is."""
        vault, repository, state = self._vault, self._repository, self._state
        if repository.require_at_rest() != self._branch:
            raise Conflict("Another branch was checked out during the sync. Sync again.")
        follow_originals(vault, _SYNC)
        outgoing = stage_changes(vault, repository, base, head, state, self._scratch)
        feed, state.held, self._vanished = vault.history.last_sequence, _to_store(outgoing.held), outgoing.vanished
        state.apart = outgoing.apart
        if base != head:
            state.committed_to = state.pushed_to
        elif not outgoing.changes:
            state.matched_at = feed
            return head
        if outgoing.changes:
            new = commit_staged(vault, repository, base, outgoing, state, self._scratch)
        else:
            new = base or repository.commit(repository.tree_of(None), [], "Start the vault\n")
        if self._is_for_pushing:
            state.pushed_to = state.pushed_to if state.unpushed else state.committed_to
            state.unpushed = state.unpushed + repository.commits(new, *([f"^{base}"] if base else []))
        state.committed_to = feed
        self._take(Step(branch=self._branch, old=head, new=new, brings_files=False))
        state.matched_at = feed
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
        self._take(Step(branch=self._branch, old=ours, new=joined, brings_files=True))
        return joined

    def _take(self, step: Step) -> None:
        """It is recorded first, so that the next sync can finish it."""
        repository, state, brought = self._repository, self._state, None
        is_due = repository.head() != step.new
        if is_due and step.brings_files:
            changes = trace(repository.git, step.old, step.new)
            self._require_none_vanished(changes)
            brought = self._bring(step, changes)
            self.report.pulled += changes
        else:
            self._begin(step)
        if is_due:
            repository.move_branch(step.branch, step.old, step.new)
        self._update_index({change.path: change.new for change in differences(repository.git, step.old, step.new)})
        state.unfinished = None
        if step.brings_files:
            state.matched_at = self._vault.history.last_sequence
            state.apart |= brought.apart if brought else {}
            still_ignored = ignored_places(repository) if state.unignored else ()
            state.unignored = [
                p for p in state.unignored if p not in still_ignored and os.path.lexists(self._vault.root / p)
            ]
        self._store()
        if brought and brought.moved:
            mend_unshared_links(self._vault, repository, brought.moved, _SYNC)

    def _begin(self, step: Step) -> None:
        self._state.unfinished = step
        self._store()

    def _require_none_vanished(self, changes: list[Difference]) -> None:
        """A file written in place of a drive is hidden when that is back, and its old text then counts as an edit."""
        for change in changes if (gone := self._vanished) else ():
            if gone and change.new and not gone.places.isdisjoint((change.old_path, *folders_above(change.path))):
                raise Conflict(
                    f"The team has changed /{change.path}, so nothing is received or pushed while /{gone.folder} is"
                    f" held back. {gone.hold.reason}"
                )

    def _bring(self, step: Step, changes: list[Difference], *, by_path: bool = False) -> WorkingTree:
        state, root = self._state, self._vault.root

        def begin() -> None:
            # A step that cannot even begin must not be left for the next sync to finish.
            if any(change.old_path.rpartition("/")[2] == ".gitignore" for change in changes):
                places = (_as_text(place) for place in ignored_places(self._repository) if not is_local(place))
                state.unignored = sorted({*state.unignored, *places})
            self._begin(step) if step.brings_files else self._store()

        brought = bring_files(
            self._vault, self._repository, step, changes, self._scratch, begin, None if by_path else state
        )
        self.report.copies += brought.files.copies
        self.report.notices += brought.files.notices
        arrived = {*state.hidden_copies, *brought.files.copies, *(change.path for change in changes if change.new)}
        hidden = (_as_text(path) for path in arrived if is_hidden(path) and is_conflict_copy(NotePath(path)))
        state.hidden_copies = sorted(path for path in hidden if os.path.lexists(root / path))
        return brought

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
