"""Bringing the files from one commit to another."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from vault_memory.errors import Conflict, Unavailable
from vault_memory.git.ignoring import ignored_in
from vault_memory.git.log import touches_between
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, export
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk import files
from vault_memory.vault.history.history import THROUGH_GIT
from vault_memory.vault.sync.guard import is_local, link_above
from vault_memory.vault.sync.state import Step
from vault_memory.vault.sync.working_tree import WorkingTree


def bring_files(
    vault: WritableVault,
    repository: Repository,
    step: Step,
    changes: list[Difference],
    scratch: Path,
    begin: Callable[[], None],
) -> WorkingTree:
    """Calls `begin` once nothing stands in the way, before the first file changes."""
    changes = [shared for change in changes if (shared := _without_local(change))]
    _require_real_folders(vault.root, changes)
    authors = {t.difference.path: t.author for t in touches_between(repository.git, step.old, step.new, ".")}
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        _export(repository, step.old, [change.old_path for change in changes if change.old], old)
        _export(repository, step.new, [change.path for change in changes if change.new], new)
        tree = WorkingTree(vault, repository.config("user.name") or "", ignored_in(repository))
        begin()
        try:
            for change in sorted(changes, key=lambda change: (bool(change.new), change.old_path == change.path)):
                with files.reported_for(f"/{change.path}"):
                    source = f"{authors.get(change.path, 'a teammate')}{THROUGH_GIT}"
                    tree.apply(change, old / change.old_path, new / change.path, source)
        finally:
            vault.indexer.hint(sorted(tree.touched))
    return tree


def _export(repository: Repository, commit: str | None, paths: list[str], folder: Path) -> None:
    try:
        # Reading a commit into an index is also where git refuses paths such as `.git/` and `../`.
        with repository.scratch_index(commit, folder.parent) as git:
            export(git, paths, folder)
    except Unavailable as error:
        cause = error.message.replace(str(folder), "").rstrip(".")
        raise Unavailable(
            f"A file of the team's cannot be made on this computer: {cause}. Your work is kept here. If the cause is"
            " its name, have a teammate rename it, then sync again."
        ) from None


def _require_real_folders(root: Path, changes: list[Difference]) -> None:
    going = {change.old_path for change in changes if change.old}
    for change in changes:
        if change.new and (link := link_above(root, change.path)) and link not in going:
            raise Conflict(
                f"/{link} is a symbolic link here, and the team has changed /{change.path}. Sync writes through no"
                " link. Put a real folder in its place, then sync again."
            )


def _without_local(change: Difference) -> Difference | None:
    """Nothing from outside may touch `private/`, the trash or local state."""
    old = change.old if change.old and change.old.mode != "160000" and not is_local(change.old_path) else None
    new = change.new if change.new and change.new.mode != "160000" and not is_local(change.path) else None
    old_path, path = change.old_path if old else change.path, change.path if new else change.old_path
    return Difference(old_path, path, old, new) if old or new else None
