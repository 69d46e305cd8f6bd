"""People with a clone each, around one bare repository."""

import shutil
import subprocess

from tests.harness import OpenVault, files_in, write_files
from tests.processes import write_program


def run_git(folder, *arguments, check=True, **options):
    """As whoever that clone is configured for."""
    return subprocess.run(
        ["git", "-C", folder, *arguments], capture_output=True, encoding="utf-8", check=check, **options
    )


def remove_repository(folder):
    """Git's objects are read-only, and Windows deletes no such file."""
    for file in folder.glob("**/objects/*/*"):
        file.chmod(0o600)
    shutil.rmtree(folder)


def identify(folder, name):
    run_git(folder, "config", "user.name", name)
    run_git(folder, "config", "user.email", f"{name.lower()}@example.invalid")


class Member(OpenVault):
    def git(self, *arguments, **options):
        return run_git(self.root, *arguments, **options).stdout.strip()

    def save(self, files):
        write_files(self.root, files)
        return self

    def commit(self, message="By hand"):
        self.git("add", "--all"), self.git("commit", "-m", message)
        return self.head()

    def files(self):
        return files_in(self.root)

    def head(self):
        return self.git("rev-parse", "HEAD")


class Team:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.remote = folder / "remote.git"
        run_git(folder, "init", "--bare", "--initial-branch=main", self.remote)

    def clone(self, name, *options):
        run_git(self.folder, "clone", *options, self.remote, root := self.folder / name)
        identify(root, name)
        return root

    def open(self, root):
        self._stack.callback((member := Member(root)).close)
        return member.settled()

    def join(self, name, *options):
        return self.open(self.clone(name, *options))

    def pair(self, files):
        """Two who have both synced these files."""
        (ana := self.join("Ana").save(files)).sync()
        return ana, self.join("Ben")

    def shared(self):
        return run_git(self.remote, "ls-tree", "-r", "-z", "--name-only", "main").stdout.split("\0")[:-1]

    def hook(self, name, source):
        return write_program(self.remote / "hooks" / name, source)


def ever_shared(team):
    return run_git(team.remote, "cat-file", "--batch-all-objects", "--batch", errors="replace").stdout


def in_turn(first, second):
    """Both get everything. Returns what the second, who has to merge, is told."""
    first.sync()
    result = second.sync()
    first.sync()
    assert first.files() == second.files(), (first.files(), second.files())
    assert first.git("status", "--porcelain") == second.git("status", "--porcelain") == ""
    return result
