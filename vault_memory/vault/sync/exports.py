"""A commit's files in a scratch folder, as a checkout would make them."""

import os
from pathlib import Path

from vault_memory.errors import Unavailable
from vault_memory.git.command import is_disk_full
from vault_memory.git.repository import Repository
from vault_memory.git.trees import export
from vault_memory.system.names import length_fault


def export_files(repository: Repository, commit: str | None, paths: list[str], folder: Path) -> None:
    """Writes a commit's files into `folder`. Raises if one is missing afterwards, lest it be taken for empty."""
    try:
        # Reading a commit into an index is also where git refuses paths such as `.git/` and `../`.
        with repository.scratch_index(commit, folder.parent) as git:
            export(git, paths, folder)
        for path in paths:
            if not os.path.lexists(folder / path):
                raise Unavailable(f"/{path}: {length_fault(folder / path) or 'it was removed as soon as it was made'}")
    except Unavailable as error:
        cause = error.message.replace(folder.as_posix(), "").rstrip(".")
        step = "Free some disk space" if is_disk_full(cause) else "If the cause is its name, have a teammate rename it"
        raise Unavailable(
            f"A file of the team's cannot be made on this computer: {cause}. Your work is kept here. {step}, then sync"
            " again."
        ) from None
