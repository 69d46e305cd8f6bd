"""The branch that a team shares."""

import os
import re
from dataclasses import dataclass

from vault_memory.errors import Conflict, Forbidden, Unavailable
from vault_memory.git.command import Done, Git, is_disk_full
from vault_memory.git.repository import Repository

_USUAL = ("main", "master")
_AGREED = "vaultMemorySyncsWith"
_SECONDS = 900
_CUT_OFF = re.compile(r"hung up|disconnect|[Cc]onnect(ion| to)|Broken pipe|curl \d+|SSL|TLS|Empty reply|no answer in")
_IMPATIENT_SSH = "ssh -o ConnectTimeout=60 -o ServerAliveInterval=20"
"""An SSH command that gives up on a line that has been silent for a minute, as `_STALLED` does for HTTP."""
_STALLED = {"GIT_HTTP_LOW_SPEED_LIMIT": "100", "GIT_HTTP_LOW_SPEED_TIME": "60"}


def _over_network(git: Git, ssh_command: str | None, *arguments: str) -> Done:
    """`ssh_command` is the user's setting `core.sshCommand`, which our own must not replace."""
    if {"GIT_SSH", "GIT_SSH_COMMAND"}.isdisjoint(git.inherited or os.environ) and not ssh_command:
        git = git.setting(GIT_SSH_COMMAND=_IMPATIENT_SSH)
    return git.setting(**_STALLED, LANGUAGE="en").attempt(*arguments, seconds=_SECONDS)


def _unreachable(done: Done) -> Unavailable:
    if is_disk_full(done.complaint):
        return Unavailable(
            f"{done.complaint.rstrip('.')}. Your work is kept here. Free some disk space, then sync again."
        )
    return Unavailable(
        f"Cannot reach the remote: {done.complaint.rstrip('.')}. Your work is kept here. Check the network, the"
        " address and your git credentials, then sync again."
    )


def default_branch(git: Git, url: str) -> str | None:
    """Returns the default branch at this URL, or None for an empty repository. Raises Unavailable if there is none."""
    ssh_command = git.value("config", "core.sshCommand")
    if (done := _over_network(git, ssh_command, "ls-remote", "--symref", "--", url, "HEAD")).code:
        raise _unreachable(done)
    first = done.text.partition("\t")[0]
    return first.removeprefix("ref: refs/heads/") if first.startswith("ref: refs/heads/") else None


@dataclass(frozen=True)
class Remote:
    repository: Repository
    name: str
    local_branch: str

    @staticmethod
    def of(repository: Repository, branch: str) -> "Remote | None":
        names = repository.remotes()
        wanted = (repository.config(f"branch.{branch}.remote"), "origin", *names[: len(names) == 1])
        return next((Remote(repository, name, branch) for name in wanted if name and name in names), None)

    @property
    def url(self) -> str:
        return self.repository.config(f"remote.{self.name}.url") or self.name

    def _reach(self, *arguments: str) -> Done:
        return _over_network(self.repository.git, self.repository.config("core.sshCommand"), *arguments)

    def fetch(self, *more: str) -> None:
        options = ("--quiet", "--prune", "--no-tags", "--no-prune-tags", "--no-recurse-submodules", *more)
        if (done := self._reach("fetch", *options, "--", self.name)).code:
            raise _unreachable(done)

    def fetch_all_history(self) -> None:
        """Fetches the history that a shallow clone lacks."""
        git = self.repository.git
        if git.value("rev-parse", "--is-shallow-repository") == "true":
            self.fetch("--unshallow")

    def dropped_commit(self, branch: str, head: str, theirs: str) -> str | None:
        """The branch's last commit that the remote had and has no more, as after a forced push."""
        tracking = f"refs/remotes/{self.name}/{branch}"
        last = self.repository.git.value("merge-base", "--fork-point", tracking, head)
        return last if last and last != theirs and self.repository.common_ancestor(last, theirs) != last else None

    def forget_branches(self) -> None:
        """Drops the tracking branches, since what was fetched from another address says nothing of this one."""
        git = self.repository.git
        names = git.run("for-each-ref", "--format=delete %(refname)", f"refs/remotes/{self.name}/").output
        git.run("update-ref", "--no-deref", "--stdin", stdin=names)

    @property
    def _followed(self) -> str:
        """The remote's branch that the settings name for ours, or else the one of the same name."""
        configured = self.repository.config(f"branch.{self.local_branch}.merge") or self.local_branch
        return configured.removeprefix("refs/heads/")

    def shared(self) -> tuple[str, str | None]:
        """Returns the remote's branch that the local one goes with, and its commit as last fetched."""
        name = self._followed
        # Those who clone an empty repository each get their own default name for the one branch.
        for option in (name, *(_USUAL if name in _USUAL else ())):
            if commit := self.repository.commit_at(f"refs/remotes/{self.name}/{option}"):
                return option, commit
        return name, None

    def require_intended(self) -> None:
        """Refuses a branch that follows another only because it was started from it. `git push` would refuse too."""
        if (local := self.local_branch) == self._followed:
            return
        name = self.shared()[0]
        if name not in (local, self.repository.config(f"branch.{local}.{_AGREED}")) and not {name, local} <= {*_USUAL}:
            raise Conflict(
                f"You are on the branch {local}, which follows {self.name}/{name}, so nothing was synced. To share it"
                " there, run `vault-memory sync --setup URL`. To sync it as a branch of its own, run"
                " `git branch --unset-upstream`."
            )

    def require_known(self) -> None:
        """Refuses a branch that the remote lacks, unless it is the first of a remote that has none."""
        (name, commit), git = self.shared(), self.repository.git
        is_meant = name in (*_USUAL, self.repository.config(f"branch.{self.local_branch}.{_AGREED}"))
        if not commit and (not is_meant or git.run("for-each-ref", "--count=1", f"refs/remotes/{self.name}/").output):
            raise Conflict(
                f"You are on the branch {self.local_branch}, which {self.name} does not have, so automatic sync waits."
                " To share the branch, run `vault-memory sync`."
            )

    def push(self, commit: str, branch: str) -> Forbidden | Unavailable | None:
        """Pushes a commit, and returns the error if that fails.

        The caller raises it unless someone else pushed first.
        """
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        done = self._reach("push", *options, "--", self.name, f"{commit}:refs/heads/{branch}")
        if done.code and _CUT_OFF.search(done.complaint) and "rejected]" not in done.complaint:
            return _unreachable(done)
        message = f"The remote rejected the push: {done.complaint.rstrip('.')}. Your work is kept here."
        return Forbidden(message) if done.code else None

    def track(self, branch: str) -> None:
        """Has the local branch follow this one, so that a plain `git pull` and `git push` work too."""
        for key, value in (("remote", self.name), ("merge", f"refs/heads/{branch}"), (_AGREED, branch)):
            if self.repository.config(key := f"branch.{self.local_branch}.{key}") != value:
                self.repository.configure("config", key, value)
