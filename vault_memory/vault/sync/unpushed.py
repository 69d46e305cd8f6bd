"""Checking the commits that are about to be pushed, whoever made them."""

from collections.abc import Collection, Iterator
from functools import partial

from vault_memory.git.log import Commit, commits_in
from vault_memory.git.remote import Remote
from vault_memory.git.trees import Difference, blob_sizes, differences_of_each, read_blobs
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.sync.guard import (
    Hold,
    hold_on_content,
    hold_on_credentials,
    mark_of,
    may_be_text,
)
from vault_memory.vault.sync.state import SyncState
from vault_memory.vault.sync.withdrawn import Withdrawn

_COMMITS_AT_ONCE, _BYTES_AT_ONCE = 200, 50 * 2**20


def holds_on_push(vault: WritableVault, remote: Remote, head: str, state: SyncState) -> dict[str, Hold]:
    """What keeps the branch from being pushed, by the file's path or, for a message, the commit's short id.

    The user may allow any of it, since a commit cannot be mended by editing a file.
    """
    commits, held = commits_in(remote.repository.git, head, "--not", f"--remotes={remote.name}"), dict[str, Hold]()
    # Sync's own have just been made from files that it checked.
    if {commit.id for commit in commits} <= {*state.unpushed}:
        return held
    review = _Review(vault, remote, set(state.allowed))
    for start in range(0, len(commits), _COMMITS_AT_ONCE):
        for name, hold in review.holds(commits[start : start + _COMMITS_AT_ONCE]):
            held[name] = held[name]._replace(marks=(*held[name].marks, *hold.marks)) if name in held else hold
    return held


def hold_on_dropped(
    remote: Remote, branch: str, head: str | None, theirs: str | None, state: SyncState
) -> dict[str, Hold]:
    """Gives a hold, by the commit's short id, if the branch has commits that were taken off the remote."""
    last = remote.dropped_commit(branch, head, theirs) if head and theirs else None
    if not (last and theirs) or (mark := mark_of(f"dropped {last}")) in state.allowed:
        return {}
    follow = f"git rebase --onto {theirs[:10]} {last[:10]}"
    return {
        last[:10]: Hold(f"A forced push has taken it off the remote. To drop it here too, run `{follow}`.", (mark,))
    }


def _parents(commit: Commit) -> list[str | None]:
    return [*commit.parents] or [None]


class _Review:
    def __init__(self, vault: WritableVault, remote: Remote, allowed: Collection[str]) -> None:
        self._withdrawn, self._git, self._allowed = Withdrawn(vault), remote.repository.git, allowed

    def holds(self, commits: list[Commit]) -> Iterator[tuple[str, Hold]]:
        pairs = [(parent, commit.id) for commit in commits for parent in _parents(commit)]
        found, files = iter(differences_of_each(self._git, pairs)), []
        for commit in commits:
            if hold := hold_on_credentials(commit.message, self._allowed):
                yield commit.id[:10], hold._replace(reason=f"It is the message of that commit. {hold.reason}")
            sides = [next(found) for _ in _parents(commit)]
            # What a merge has as one of its parents had it was checked there.
            own = set.intersection(*({change.path for change in side if change.new} for side in sides))
            every = [change for side in sides for change in side]
            files += [(commit, change, every) for change in sides[0] if change.path in own]
        sizes = blob_sizes(self._git, {change.new.blob for _, change, _ in files if change.new})
        while files:
            batch, room = [], _BYTES_AT_ONCE
            while files and room > 0:
                commit, change, every = files.pop()
                assert change.new
                size = sizes.get(change.new.blob, 0)
                is_read = change.new.is_file and may_be_text(change.path, size)
                batch.append((commit, change.path, change.new.blob, size, is_read, every))
                room -= size * is_read
            texts = read_blobs(self._git, {blob for _, _, blob, _, is_read, _ in batch if is_read})
            for commit, path, blob, size, _, every in reversed(batch):
                if hold := self._hold_on(path, blob, size, texts.get(blob, b""), every):
                    yield path, hold._replace(reason=f"It is in the commit {commit.id[:10]}. {hold.reason}")

    def _hold_on(self, path: str, blob: str, size: int, data: bytes, changes: list[Difference]) -> Hold | None:
        if (mark := mark_of(f"commit {path} {blob}")) in self._allowed:
            return None
        hold = hold_on_content(path, size, data, self._allowed, partial(self._earlier_texts, path, changes))
        if not (hold and not hold.marks) and (reason := self._withdrawn.reason(path, blob, size, data)):
            return Hold(reason, (mark,))
        return hold and hold._replace(marks=hold.marks or (mark,))

    def _earlier_texts(self, path: str, changes: list[Difference]) -> Iterator[bytes]:
        """Gives the file's earlier texts, and then those of the files that it may have been moved or copied from."""
        for is_own in (True, False):
            blobs = {c.old.blob for c in changes if c.old and c.old.is_file and (c.path == path) == is_own}
            small = [blob for blob, size in blob_sizes(self._git, blobs).items() if may_be_text("", size) or is_own]
            yield from read_blobs(self._git, small).values()
