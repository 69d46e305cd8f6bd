"""The files of a commit, and how two commits differ."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from vault_memory.git.command import Git, joined

_ABSENT = "000000"
RENAMES = ("-M", "-l5000", "--no-rename-empty")


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """It is no symbolic link or submodule."""
        return self.mode.startswith("100")


class Difference(NamedTuple):
    """One file. Its two paths differ if it was renamed."""

    old_path: str
    path: str
    old: TreeEntry | None
    new: TreeEntry | None


def difference_in(header: str, items: Iterator[str]) -> Difference:
    """One record of git's raw format, whose paths are the next items."""
    old_mode, new_mode, old_blob, new_blob, status = header.lstrip("\n:").split()
    old, new = (None if m == _ABSENT else TreeEntry(m, b) for m, b in ((old_mode, old_blob), (new_mode, new_blob)))
    old_path = next(items)
    return Difference(old_path, next(items) if status[0] in "RC" else old_path, old, new)


def differences(git: Git, old: str, new: str) -> list[Difference]:
    items = iter(git.run("diff-tree", "-r", "-z", *RENAMES, old, new).items)
    return [difference_in(header, items) for header in items]


def entries(git: Git, tree: str, pathspec: str = ".") -> dict[str, TreeEntry]:
    rows = (item.partition("\t") for item in git.run("ls-tree", "-r", "-z", tree, "--", pathspec).items)
    return {path: TreeEntry(*about.split()[::2]) for about, _, path in rows}


def read_blobs(git: Git, blobs: Collection[str]) -> dict[str, bytes]:
    """Without those that git no longer has."""
    output = (
        git.run("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs).encode()).output if blobs else b""
    )
    found, at = {}, 0
    for blob in blobs:
        header = output[at : (at := output.index(b"\n", at) + 1)].split()
        if header[-1].isdigit():
            found[blob] = output[at : (at := at + int(header[-1]) + 1) - 1]
    return found


def write_blob(git: Git, data: bytes) -> str:
    return git.run("hash-object", "-w", "--stdin", stdin=data).text


def set_entries(git: Git, changes: Mapping[str, TreeEntry | None]) -> None:
    """In the index. None removes a path."""
    if removed := [path for path, entry in changes.items() if entry is None]:
        git.run("update-index", "--force-remove", "-z", "--stdin", stdin=joined(removed))
    if lines := [f"{entry.mode} {entry.blob}\t{path}" for path, entry in changes.items() if entry]:
        git.run("update-index", "-z", "--index-info", stdin=joined(lines))


def export(git: Git, paths: Collection[str], folder: Path) -> None:
    """Writes files of the index into `folder` as a checkout would, with its line endings and filters."""
    git.run("checkout-index", "-f", "-z", "--stdin", f"--prefix={folder}{os.sep}", stdin=joined(paths))
