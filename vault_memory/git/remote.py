"""The branch that a team shares."""

from dataclasses import dataclass

from vault_memory.errors import Conflict, Unavailable
from vault_memory.git.command import Done, Git
from vault_memory.git.repository import Repository

_USUAL = ("main", "master")
_AGREED = "vaultMemorySyncsWith"
_SECONDS = 900
_STALLED = {"GIT_HTTP_LOW_SPEED_LIMIT": "100", "GIT_HTTP_LOW_SPEED_TIME": "60"}


def _over_network(git: Git, *arguments: str) -> Done:
    return git.setting(**_STALLED).attempt(*arguments, seconds=_SECONDS)


def _unreachable(done: Done) -> Unavailable:
    return Unavailable(
        f"Cannot reach the remote: {done.complaint.rstrip('.')}. Your work is kept here. Check the network, the"
        " address and your git credentials, then sync again."
    )


def default_branch(git: Git, url: str) -> str | None:
    """None if the repository there is empty. Raises Unavailable if there is none."""
    if (done := _over_network(git, "ls-remote", "--symref", "--", url, "HEAD")).code:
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

    def fetch(self) -> None:
        options = ("--quiet", "--prune", "--no-tags", "--no-prune-tags", "--no-recurse-submodules")
        if (done := _over_network(self.repository.git, "fetch", *options, "--", self.name)).code:
            raise _unreachable(done)

    def shared(self) -> tuple[str, str | None]:
        """Its branch that ours goes with, and that branch's commit as last fetched."""
        configured = self.repository.config(f"branch.{self.local_branch}.merge") or self.local_branch
        name = configured.removeprefix("refs/heads/")
        # Those who clone an empty repository each get their own default name for the one branch.
        for option in (name, *(_USUAL if name in _USUAL else ())):
            if commit := self.repository.commit_at(f"refs/remotes/{self.name}/{option}"):
                return option, commit
        return name, None

    def require_intended(self) -> None:
        """A branch that was merely started from another one follows it, but `git push` would not send it there."""
        local, name = self.local_branch, self.shared()[0]
        if name not in (local, self.repository.config(f"branch.{local}.{_AGREED}")) and not {name, local} <= {*_USUAL}:
            raise Conflict(
                f"You are on the branch {local}, which follows {self.name}/{name}, so nothing was synced. To share it"
                " there, run `vault-memory sync --setup URL`. To sync it as a branch of its own, run"
                " `git branch --unset-upstream`."
            )

    def push(self, commit: str, branch: str) -> str | None:
        """Git's complaint, if it fails."""
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        done = _over_network(self.repository.git, "push", *options, "--", self.name, f"{commit}:refs/heads/{branch}")
        return done.complaint if done.code else None

    def track(self, branch: str) -> None:
        """So that a plain `git pull` and `git push` work too."""
        for key, value in (("remote", self.name), ("merge", f"refs/heads/{branch}"), (_AGREED, branch)):
            if self.repository.config(key := f"branch.{self.local_branch}.{key}") != value:
                self.repository.configure("config", key, value)
