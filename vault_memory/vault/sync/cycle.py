"""One sync: commit, fetch, merge, push."""

import random
import shlex
import shutil
import time
from pathlib import Path

from vault_memory.errors import Conflict, Forbidden, Unavailable
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.sync import restored
from vault_memory.vault.sync.branch import SYNC, Branch, Report
from vault_memory.vault.sync.copies import follow_originals
from vault_memory.vault.sync.guard import Hold
from vault_memory.vault.sync.outgoing import Outgoing, commit_staged, stage_changes
from vault_memory.vault.sync.setup import hide_local_folders
from vault_memory.vault.sync.state import HeldBack, Step, SyncState, as_text
from vault_memory.vault.sync.tree_merge import merge_commits
from vault_memory.vault.sync.twins import keep_twins
from vault_memory.vault.sync.unpushed import hold_on_dropped, holds_on_push
from vault_memory.vault.sync.vanished import ONCE
from vault_memory.vault.sync.working_files import WorkingFiles

_PUSHES, _STAGINGS = 8, 10


def scratch_folder(vault: WritableVault) -> Path:
    """Gives sync's scratch folder, emptied. Only the holder of the sync lock may use it."""
    shutil.rmtree(folder := vault.checkout.cache / "sync", ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _to_store(held: dict[str, Hold]) -> dict[str, HeldBack]:
    return {as_text(path): HeldBack(as_text(hold.reason), bool(hold.marks)) for path, hold in held.items()}


class Cycle:
    def __init__(self, vault: WritableVault, repository: Repository, state: SyncState) -> None:
        self._vault, self._repository, self._state = vault, repository, state
        self._scratch = scratch_folder(vault)
        self._is_for_pushing, self.report = False, Report()
        self.branch = Branch(vault, repository, state, self._scratch, self.report)

    def run(self, *, is_asked_for: bool) -> Report:
        repository, notices = self._repository, self.report.notices
        self.branch.finish_interrupted()
        hide_local_folders(repository)
        if repository.git.run("ls-files", "--", f"{repository.prefix}{PRIVATE}/").output:
            notices.append(f"git tracks files in {PRIVATE}/. Take them out with `git rm -r --cached {PRIVATE}`.")
        if repository.prefix:
            notices.append("The vault is inside another repository, so its notes travel when you push and pull that.")
        elif remote := Remote.of(repository, self.branch.name):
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
        remote = None if repository.prefix else Remote.of(repository, self.branch.name)
        branch, theirs = remote.shared() if remote else ("", None)
        base = self._base_for(head, theirs) if remote else head
        held = stage_changes(self._vault, repository, base, head, self._state, self._scratch).held
        if remote and head:
            on_push = holds_on_push(self._vault, remote, head, self._state)
            for name, hold in (*on_push.items(), *hold_on_dropped(remote, branch, head, theirs, self._state).items()):
                held[name] = hold._replace(marks=(*hold.marks, *held.get(name, hold).marks))
        return held

    def _fetch(self, remote: Remote) -> None:
        # Fetching comes first, so that what is edited while the network is slow is in the commit.
        try:
            remote.fetch()
        except Unavailable:
            # A restored vault's first commit must wait until it can follow the team's.
            if self._state.restored_from is None:
                with self._vault.move_lock:
                    self._commit()
            raise

    def _exchange(self, remote: Remote) -> None:
        if (commit := self._state.restored_from) is not None:
            with self._vault.move_lock:
                self.branch.resume_after_restore(remote, commit)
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
                base = self._repository.common_ancestor(ours, theirs) if ours and theirs else None
                # If the remote has all our commits, none of them can have been taken off it.
                if base != ours:
                    self._require_not_rewritten(remote, branch, ours, theirs)
                head = self._join(base, ours, theirs)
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

    def _require_not_rewritten(self, remote: Remote, branch: str, head: str | None, theirs: str | None) -> None:
        """Refuses after a forced push. Only a person can tell a purged secret from overwritten work."""
        for name, hold in hold_on_dropped(remote, branch, head, theirs, self._state).items():
            self._state.held |= _to_store({name: hold})
            raise Conflict(
                f"Nothing was received or pushed because of the commit {name}. {hold.reason} To share it again, run"
                f" `vault-memory sync --allow {name}`."
            )

    def _push(self, remote: Remote, head: str, branch: str, theirs: str | None) -> Forbidden | Unavailable | None:
        if not (held := holds_on_push(self._vault, remote, head, self._state)):
            return remote.push(head, branch)
        self._state.held |= _to_store(held)
        name, hold = next(iter(held.items()))
        shared = theirs or self._repository.last_shared()
        undo = f"git reset {shared[:10]}" if shared else "git update-ref -d HEAD"
        raise Forbidden(
            f"Nothing was pushed because of {name}. {hold.reason}"
            + f" The status names {len(held) - 1:,} more." * (len(held) > 1)
            + f" `{undo}` takes back the commits that the team lacks and leaves your files, for the next sync to"
            f" check. To push them as they are, run `vault-memory sync --allow {shlex.quote(name)}`."
        )

    def _follow_without_identity(self, theirs: str | None) -> None:
        """Receiving takes no commit, so a stray file must not leave a replica that can make none behind for ever."""
        repository = self._repository
        try:
            _ = repository.author
        except Unavailable:
            if theirs and (head := repository.head()) and repository.common_ancestor(head, theirs) == head:
                self._join(head, head, theirs)

    def _base_for(self, head: str | None, theirs: str | None) -> str | None:
        """Gives the parent of the next commit, which takes the place of our own commits that never went out.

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
        if repository.require_at_rest() != self.branch.name:
            raise Conflict("Another branch was checked out during the sync. Sync again.")
        self._keep_twins(head)
        outgoing = self._stage(base, head)
        feed, self.branch.vanished = vault.history.last_sequence, outgoing.vanished
        state.held = _to_store(outgoing.held)
        state.apart, state.ignored = outgoing.selection.apart, outgoing.selection.ignored
        if base != head:
            state.committed_to = state.pushed_to
        elif not outgoing.changes:
            state.mark_as_matched(vault.history)
            return head
        if outgoing.changes:
            new = commit_staged(vault, repository, base, outgoing, state, self._scratch)
        else:
            new = base or repository.commit(repository.tree_of(None), [], "Start the vault\n")
        if self._is_for_pushing:
            state.pushed_to = state.pushed_to if state.unpushed else state.committed_to
            state.unpushed = state.unpushed + repository.commits(new, *([f"^{base}"] if base else []))
        state.committed_to, state.allowed = feed, [mark for mark in state.allowed if not mark.startswith(ONCE)]
        state.mark_as_matched(vault.history)
        self.branch.take(Step(branch=self.branch.name, old=head, new=new, brings_files=False))
        self.report.committed += outgoing.changes
        return new

    def _stage(self, base: str | None, head: str | None) -> Outgoing:
        """Stages the files with each conflict copy named after its original, which an editor may move meanwhile."""
        follow_originals(self._vault, SYNC)
        for _ in range(_STAGINGS):
            outgoing = stage_changes(self._vault, self._repository, base, head, self._state, self._scratch)
            if not follow_originals(self._vault, SYNC):
                return outgoing
        raise Conflict("Other programs keep moving the files, so nothing was committed. Sync again in a moment.")

    def _join(self, base: str | None, ours: str | None, theirs: str | None) -> str | None:
        """Brings the team's commit into the branch and returns its new tip. `base` is the two sides' last in common."""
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
            if (had := self._repository.git.value("merge-base", "--fork-point", self.branch.name, theirs)) not in (
                None,
                base,
            ):
                self.report.notices.append(
                    f"You have amended or dropped the commit {str(had)[:10]}, which the team already has, so its text"
                    " is merged with yours. Check the files that it changed."
                )
        self.branch.take(Step(branch=self.branch.name, old=ours, new=joined, brings_files=True))
        self._keep_twins(joined)
        return joined

    def _keep_twins(self, commit: str | None) -> None:
        if commit and self._vault.folder.ignores_case:
            whose = self._repository.config("user.name") or ""
            files = WorkingFiles(self._vault, whose, lambda _: False, lambda *_: None)
            files.sign(SYNC.agent)
            keep_twins(self._vault, self._repository, commit, files, self._scratch)
            self._vault.indexer.hint(sorted(files.touched))
            self.report.copies += files.copies
            self.report.notices += files.notices
