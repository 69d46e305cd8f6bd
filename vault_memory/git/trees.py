"""The files of a commit, and how two commits differ."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vault_memory.git.command import Git, joined

_ABSENT = "000000"


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """Whether the entry is a regular file, and no symbolic link or submodule."""
        return self.mode.startswith("100")


class Place(NamedTuple):
    commit: str
    path: str


class Difference(NamedTuple):
    """The change to one file. Its two paths differ if it was renamed."""

    old_path: str
    path: str
    old: TreeEntry | None
    new: TreeEntry | None
    deleted_as: str | None = None
    """The blob that it had when it was deleted, if it is gone or has come back."""
    is_guessed: bool = False
    """No commit states its move, and only the likeness of its text tells it."""
    deleted_from: Place | None = None
    """Where it last was, if it is gone."""

    @property
    def is_move(self) -> bool:
        return self.old_path != self.path


Files = dict[str, TreeEntry]


def difference_in(header: str, items: Iterator[str]) -> Difference:
    """One record of git's raw format, whose paths are the next items."""
    old_mode, new_mode, old_blob, new_blob, status = header.lstrip("\n:").split()
    old, new = (None if m == _ABSENT else TreeEntry(m, b) for m, b in ((old_mode, old_blob), (new_mode, new_blob)))
    old_path = next(items)
    return Difference(old_path, next(items) if status[0] in "RC" else old_path, old, new)


def differences(git: Git, old: str | None, new: str) -> list[Difference]:
    """Returns how two trees differ, path by path and with no renames. None stands for the empty tree."""
    items = iter(git.run("diff-tree", "-r", "-z", "--no-renames", old or git.run("mktree").text, new).items)
    return [difference_in(header, items) for header in items]


def differences_of_each(git: Git, pairs: Sequence[tuple[str | None, str]]) -> list[list[Difference]]:
    """Returns the `differences` of many pairs with one run of git.

    The first of a pair is None only for a root commit.
    """
    lines = "".join(f"{new} {old or ''}".strip() + "\n" for old, new in pairs).encode()
    options = ("--stdin", "--always", "--root", "-r", "-z", "--no-renames")
    items, found = iter(git.run("diff-tree", *options, stdin=lines).items if pairs else ()), list[list[Difference]]()
    for item in items:
        if item.startswith(":"):
            found[-1].append(difference_in(item, items))
        else:
            found.append([])
    return found


def sides_of(changes: Iterable[Difference]) -> tuple[Files, Files]:
    """The changed files as they were, and as they are."""
    changes = list(changes)
    return {c.old_path: c.old for c in changes if c.old}, {c.path: c.new for c in changes if c.new}


def entries(git: Git, tree: str, pathspec: str = ".") -> Files:
    rows = (item.partition("\t") for item in git.run("ls-tree", "-r", "-z", tree, "--", pathspec).items)
    return {path: TreeEntry(*about.split()[::2]) for about, _, path in rows}


def read_blobs(git: Git, blobs: Collection[str]) -> dict[str, bytes]:
    """Returns the content of each of these blobs that git still has."""
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    return objects_in_batch(git.run("cat-file", "--batch", stdin=asked).output if blobs else b"")


def objects_in_batch(output: bytes) -> dict[str, bytes]:
    """Returns the content of each object that `git cat-file --batch` has printed, by its id."""
    found, at = {}, 0
    while (end := output.find(b"\n", at)) > 0:
        header, at = output[at:end].split(), end + 1
        if header[-1].isdigit():
            found[header[0].decode()] = output[at : at + int(header[-1])]
            at += int(header[-1]) + 1
    return found


def blob_sizes(git: Git, blobs: Collection[str]) -> dict[str, int]:
    """Returns the size of each of these blobs that git has."""
    return _sizes(git, blobs, "blob")


def known_commits(git: Git, commits: Collection[str]) -> set[str]:
    return set(_sizes(git, commits, "commit"))


def _sizes(git: Git, names: Collection[str], kind: str) -> dict[str, int]:
    asked = "".join(f"{name}\n" for name in names).encode()
    lines = git.run("cat-file", "--batch-check", stdin=asked).text.splitlines() if names else []
    return {row[0]: int(row[2]) for row in map(str.split, lines) if row[1] == kind}


def checked_out_forms(data: bytes) -> list[bytes]:
    """A blob's bytes as git stores them, and as they are checked out on Windows."""
    return [data, data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")]


def blob_names(data: bytes, like: str) -> list[str]:
    """What git may call a file with these bytes, in the repository that has the object `like`."""
    kind, forms = "sha1" if len(like) == 40 else "sha256", dict.fromkeys((data, data.replace(b"\r\n", b"\n")))
    return [hashlib.new(kind, b"blob %d\0%b" % (len(form), form), usedforsecurity=False).hexdigest() for form in forms]


def write_blob(git: Git, data: bytes) -> str:
    return git.run("hash-object", "-w", "--stdin", stdin=data).text


def set_entries(git: Git, changes: Mapping[str, TreeEntry | None]) -> None:
    """Sets these paths in git's index. None removes a path."""
    if removed := [path for path, entry in changes.items() if entry is None]:
        git.run("update-index", "--force-remove", "-z", "--stdin", stdin=joined(removed))
    if lines := [f"{entry.mode} {entry.blob}\t{path}" for path, entry in changes.items() if entry]:
        git.run("update-index", "-z", "--index-info", stdin=joined(lines))


def export(git: Git, paths: Collection[str], folder: Path) -> None:
    """Writes files of the index into `folder` as a checkout would, with its line endings and filters."""
    git.run("checkout-index", "-f", "-z", "--stdin", f"--prefix={folder.as_posix()}/", stdin=joined(paths))
