"""Files of the team's that only their spelling tells apart, on a disk that has room for one of them.

The other is kept as a conflict copy, and the next commit moves it to that name for everyone.
"""

import tempfile
from collections.abc import Collection
from pathlib import Path

from vault_memory.git.repository import Repository
from vault_memory.git.trees import entries
from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.files import reported_for
from vault_memory.vault.sync.exports import export_files
from vault_memory.vault.sync.guard import is_local
from vault_memory.vault.sync.spellings import Spellings, twins_among
from vault_memory.vault.sync.working_files import WorkingFiles, content_of, is_same


def without_room(spellings: Spellings, paths: Collection[str]) -> set[str]:
    """Picks a commit's twins that cannot be on this disk. A twin that is here stays, or else the first one comes."""
    left_out: set[str] = set()
    for group in twins_among(paths):
        here = [path for path in group if spellings.has_own_file(path, paths)]
        left_out |= set(group).difference(here or group[: len(group) > 1])
    return left_out


def keep_twins(vault: WritableVault, repository: Repository, commit: str, files: WorkingFiles, scratch: Path) -> None:
    """Makes a copy of each twin in this commit whose text is not on the disk, as after a pull or a `git clone`."""
    spellings, prefix = Spellings(vault.folder), repository.prefix
    tree = {
        path.removeprefix(prefix): one for path, one in entries(repository.git, commit, repository.pathspec).items()
    }
    for group in twins_among([path for path, entry in tree.items() if entry.is_file and not is_local(path)]):
        with reported_for(f"/{group[0]}"), tempfile.TemporaryDirectory(dir=scratch) as temporary:
            texts = {}
            for number, path in enumerate(map(NotePath, group)):
                export_files(repository, commit, [prefix + path], folder := Path(temporary, str(number)))
                texts[path] = content_of(folder / prefix / path) or b""
            for path, text in texts.items():
                found, is_here = files.content(path), spellings.has_own_file(path, tree)
                # A clone can leave one's name with the other's text, which is no edit.
                is_edited = is_here and not any(is_same(other, found) for other in texts.values())
                if not is_edited and not is_same(text, found) and (copy := files.keep_copy(path, text, "other note")):
                    files.notices.append(
                        f"This disk cannot tell the team's /{path} from another of its names, so it is /{copy}."
                    )
