"""A repository's state, its commits and its index."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vault_memory.errors import Conflict, Unavailable
from vault_memory.git.command import Git
from vault_memory.git.identity import checkout_at

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_LOCK_SECONDS = 3


@dataclass(frozen=True)
class Repository:
    git: Git
    """The git that runs in the repository's top folder, from which paths count."""
    own_folder: Path
    """The `.git` folder, or this work tree's part of it."""
    info_folder: Path
    """`.git/info`, which holds the rules and attributes of this clone alone. All its work trees share it."""
    prefix: str
    """The way from the top to the folder that it was found from, ending with a slash; empty if that is the top."""

    @staticmethod
    def around(git: Git) -> "Repository | None":
        """The repository that holds the folder, unless it ignores the folder."""
        if checkout_at(git.folder) is None:
            return None
        asked = ("--show-toplevel", "--absolute-git-dir", "--git-path", "info/exclude", "--show-prefix")
        top, own, exclude, prefix = git.run("rev-parse", *asked).text.split("\n")
        at_top = git.within(Path(top))
        if prefix and not at_top.setting(GIT_LITERAL_PATHSPECS="0").attempt("check-ignore", "-q", f"./{prefix}").code:
            return None
        return Repository(at_top, Path(own), (git.folder / exclude).parent, prefix)

    @property
    def pathspec(self) -> str:
        return self.prefix or "."

    def commit_at(self, name: str) -> str | None:
        return self.git.value("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def head(self) -> str | None:
        """Returns the present commit, or None before the first one."""
        return self.commit_at("HEAD")

    def branch(self) -> str | None:
        name = self.git.value("symbolic-ref", "--quiet", "HEAD")
        return name and name.removeprefix("refs/heads/")

    @cached_property
    def _settings(self) -> dict[str, str]:
        """Git's settings, which are read once since a sync asks for many. One `Repository` serves one job."""
        return {
            key: value for key, _, value in (i.partition("\n") for i in self.git.run("config", "--list", "-z").items)
        }

    def config(self, key: str) -> str | None:
        """Returns one of git's settings. The last part of the key may be in any case."""
        section, _, name = key.rpartition(".")
        return self._settings.get(f"{section}.{name.lower()}")

    def configure(self, *arguments: str) -> None:
        """Runs a command that changes the settings."""
        self.git.run(*arguments)
        vars(self).pop("_settings", None)

    def remotes(self) -> list[str]:
        return sorted({key[7:].rpartition(".")[0] for key in self._settings if key.startswith("remote.")} - {""})

    def tree_of(self, commit: str | None) -> str:
        """Returns a name for the commit's tree, or for the empty tree if there is no commit."""
        return f"{commit}^{{tree}}" if commit else self.git.run("mktree").text

    def common_ancestor(self, first: str, second: str) -> str | None:
        return first if first == second else self.git.value("merge-base", first, second)

    def last_shared(self) -> str | None:
        """The branch's last commit that some remote has."""
        remote = self.git.run("rev-parse", "--remotes").text.split()
        return self.git.value("merge-base", "HEAD", *remote[:500]) if remote else None

    def commits(self, *revisions: str) -> list[str]:
        return self.git.run("rev-list", *revisions, "--").text.split()

    def require_at_rest(self) -> str:
        """Returns the branch. Refuses while someone else is in the middle of something."""
        for name, activity in _UNDER_WAY.items():
            if (self.own_folder / name).exists():
                raise Conflict(f"A git {activity} is under way, and sync leaves it alone. Finish or abort it first.")
        if self.git.run("ls-files", "--unmerged").output:
            raise Conflict("git has unresolved conflicts, and sync leaves them alone. See `git status`.")
        if (branch := self.branch()) is None:
            raise Conflict("git is not on a branch, so nothing was synced. Go back to one with `git switch`.")
        self.wait_for_index()
        return branch

    def wait_for_index(self) -> None:
        lock, deadline = self.own_folder / "index.lock", time.monotonic() + _LOCK_SECONDS
        while lock.exists():
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"Another git command holds {lock}. Sync again when it ends; if none is running, delete that file."
                )
            time.sleep(0.05)

    @cached_property
    def author(self) -> str:
        """The user's name. A name that git would only guess from the computer's is refused."""
        asked = (f"GIT_{role}_IDENT" for role in ("AUTHOR", "COMMITTER"))
        author, committer = (self.git.value("-c", "user.useConfigOnly=true", "var", name) for name in asked)
        if not (author and committer):
            raise Unavailable(
                "git does not know who you are (it has no identity), so nothing was committed. Run"
                ' `git config --global user.name "Your Name"` and `git config --global user.email you@example.com`.'
            )
        return author.partition(" <")[0]

    def commit(self, tree: str, parents: list[str], message: str) -> str:
        """Makes a commit and moves no branch. No hook runs, since one might rewrite or stash the notes."""
        _ = self.author
        is_set = self.config("commit.gpgSign") is not None
        signed = ["-S"] if is_set and self.git.value("config", "--type=bool", "commit.gpgSign") == "true" else []
        options = [*signed, *(word for parent in parents for word in ("-p", parent))]
        # Our messages are UTF-8, whatever the user's own are.
        git = (
            self.git.setting(GIT_CONFIG_PARAMETERS="'i18n.commitEncoding=UTF-8'")
            if self.config("i18n.commitEncoding")
            else self.git
        )
        return git.run("commit-tree", *options, tree, stdin=message.encode(errors="replace")).text

    def move_branch(self, branch: str, old: str | None, new: str) -> None:
        """Points the branch at `new`. It fails if the branch is no longer at `old`."""
        self.git.run("update-ref", "-m", "vault-memory sync", f"refs/heads/{branch}", new, old or "")

    @contextmanager
    def scratch_index(self, commit: str | None, folder: Path, *, with_stats: bool = False) -> Iterator[Git]:
        """A git whose index holds this commit, so that what the user has staged is neither used nor changed."""
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            index = Path(scratch, "index")
            if with_stats:
                with suppress(FileNotFoundError):
                    shutil.copy2(self.own_folder / "index", index)
            git = self.git.setting(GIT_INDEX_FILE=str(index))
            git.run("read-tree", *(["--reset", commit] if commit else ["--empty"]))
            yield git
