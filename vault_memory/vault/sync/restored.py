"""The first sync after a restore. What the backup had shared is no edit, so it must not undo the team's later work."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vault_memory.git.command import joined
from vault_memory.git.log import changes_between
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, TreeEntry, blob_names, entries, set_entries, sides_of
from vault_memory.vault.history.history import History
from vault_memory.vault.sync.state import SyncState
from vault_memory.vault.sync.vanished import departure_from

_FILES = "restored files"


def note_restore(history: History, commit: str, files: Iterable[str], ignored: Iterable[str]) -> None:
    """Records a restore of `files`, with the backup's last shared commit and the places that git ignored then."""
    with history.database.transaction():
        history.remember(_FILES, json.dumps(sorted({*files, *restored_files(history)})))
        state = SyncState.load(history)
        state.restored_from, state.ignored = commit, dict.fromkeys(ignored, "") | state.ignored
        state.store(history)


def restored_files(history: History) -> set[str]:
    return set(json.loads(history.recall(_FILES) or "[]"))


def forget_restore(history: History, state: SyncState) -> None:
    with history.database.transaction():
        history.remember(_FILES, None)
        state.restored_from = None
        state.store(history)


def start_from(remote: Remote, commit: str, history: History) -> None:
    """Has a new repository, around restored notes, go on from the commit that they had shared."""
    git = remote.repository.git
    git.run("read-tree", commit)
    # What a backup leaves out was not deleted.
    missing = git.run("ls-files", "-z", "--deleted").items
    git.attempt(
        "checkout-index", "-z", "--stdin", stdin=joined(f for f in missing if not departure_from(history.journal, f))
    )
    remote.repository.move_branch(remote.local_branch, None, commit)


def shared_since(
    repository: Repository, files: set[str], since: str | None, start: str, theirs: str, scratch: Path
) -> tuple[str, list[Difference]]:
    """The restored files that reached the team only after the backup, as a tree, and their changes back to `start`."""
    git, had = repository.git, defaultdict[str, dict[str, TreeEntry]](dict)
    for commit in changes_between(git, since, theirs, "."):
        for path, entry in (pair for side in sides_of(commit.changes) for pair in side.items() if pair[0] in files):
            had[path][entry.blob] = entry
    wanted, changes = entries(git, start), []
    for path, versions in had.items():
        with suppress(OSError):
            names = blob_names((git.folder / path).read_bytes(), start)
            if (found := next(filter(None, map(versions.get, names)), None)) and found != wanted.get(path):
                changes.append(Difference(path, path, found, wanted.get(path)))
    with repository.scratch_index(None, scratch) as index:
        set_entries(index, sides_of(changes)[0])
        return index.run("write-tree").text, changes


def changes_to(files: set[str], changes: list[Difference]) -> list[Difference]:
    """Picks the changes since the backup that a clone had, and lost when these files were restored into it."""
    lost = []
    for change in changes:
        if change.old and change.old_path in files:
            lost.append(change)
        elif change.new and change.path in files:
            lost.append(change._replace(old_path=change.path, old=None))
    return lost


def changes_but_to(files: set[str], changes: list[Difference]) -> list[Difference]:
    """Picks the changes up to the backup that a clone which was behind did not get with these files."""
    rest = []
    for change in changes:
        origin_stays = change.old and change.old_path not in files
        if change.new and change.path not in files:
            rest.append(change if origin_stays else change._replace(old_path=change.path, old=None))
        elif origin_stays:
            rest.append(change._replace(path=change.old_path, new=None))
    return rest
