"""Which project a folder belongs to, and where in it the files of a transcript are."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from vault_memory.git.identity import checkout_at, identity_of, main_checkout


@dataclass(frozen=True)
class Project:
    name: str
    root: Path | None = None
    """The top of its checkout; None if the folder is not on this machine."""
    folder: str = ""
    """The folder that was named, from that root."""

    @property
    def repository(self) -> str:
        """The start of the project's first commit, which is alike in all clones and tells it from a namesake."""
        is_checkout = self.root is not None and checkout_at(self.root) == self.root
        return next(iter(identity_of(self.root).first_commits), "") if self.root and is_checkout else ""


def project_of(folder: str) -> Project:
    """Returns a folder's project, the same for every worktree. Anything but the path of a folder gives only a name."""
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return Project(PureWindowsPath(folder).name)
    start = Path(folder).resolve()
    root = checkout_at(start) or start
    return Project(main_checkout(root).name.removesuffix(".git"), root, start.relative_to(root).as_posix())


def within(project: Project, start: str, path: str) -> str | None:
    """A path of the transcript from the project's root; None if it lies outside.

    `start` is the folder in which the session began. The project may since have moved, or be on another machine.
    """
    if project.root and path.startswith(top := f"{project.root.as_posix()}/"):
        return path.removeprefix(top)
    if start and path.startswith(f"{start}/"):
        path = path.removeprefix(f"{start}/")
    elif path.startswith(("/", "~")) or path[1:3] == ":/":
        return None
    path = posixpath.normpath(posixpath.join(project.folder, path))
    return None if path.split("/")[0] in ("..", ".") else path


def project_named(name_or_folder: str, directory: str | None) -> Project:
    """Returns the project of a name or a folder. A relative folder, such as `.`, starts from `directory`."""
    given = name_or_folder.strip()
    is_relative = given in (".", "..") or "/" in given
    return project_of(os.path.join(directory, given) if directory and is_relative else given)
