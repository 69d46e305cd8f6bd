"""Making a commit of the vault's changes, which states its moves."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from vault_memory.errors import Conflict, Unavailable
from vault_memory.git.command import Git, joined
from vault_memory.git.moves import Moves, Restored, Statement, moves_in, paired, trailers
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, Files, differences, set_entries, sides_of
from vault_memory.model.paths import folders_above
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.history.history import EXTERNAL, THROUGH_GIT
from vault_memory.vault.sync.committed_notes import blobs_when_deleted, remember_last_blobs
from vault_memory.vault.sync.guard import Hold
from vault_memory.vault.sync.lineage import trace
from vault_memory.vault.sync.message import message_for
from vault_memory.vault.sync.recognition import guessed_moves
from vault_memory.vault.sync.selection import Selection
from vault_memory.vault.sync.state import SyncState
from vault_memory.vault.sync.vanished import Vanished, vanished

_TRIES = 10


@dataclass(frozen=True)
class Outgoing:
    tree: str
    changes: list[Difference]
    """The paths of these changes count from the vault's root, and not from the repository's."""
    selection: Selection
    vanished: Vanished | None = None

    @property
    def held(self) -> dict[str, Hold]:
        return self.selection.held | ({self.vanished.folder: self.vanished.hold} if self.vanished else {})


def stage_changes(
    vault: WritableVault, repository: Repository, base: str | None, head: str | None, state: SyncState, scratch: Path
) -> Outgoing:
    """Makes a tree of the files, with held ones as `base` has them. `head` is that commit or a later one."""
    redone = trace(repository.git, base, head) if base and head and base != head else []
    busy: set[str] = set()
    for attempt in range(_TRIES):
        with repository.scratch_index(base, scratch, with_stats=True) as index:
            selection = Selection(vault, repository, index, base, state, redone, busy)
            if not (selection.looks or selection.vacated):
                return Outgoing(repository.tree_of(base), [], selection)
            # Deletions come first, for a file that has become a folder. Git would find some under another case.
            gone = (*selection.vacated, *(path for path, seen in selection.looks.items() if not seen))
            # Git on Windows knows a file by size and time alone, which one that took another's path may share with it.
            # An entry that is set anew has neither, so git reads the file.
            taken = (place for path, place in selection.places.items() if place and place != path)
            entries = {path: selection.committed[path] for path in taken if path in selection.committed}
            set_entries(index, {repository.prefix + p: entry for p, entry in (entries | dict.fromkeys(gone)).items()})
            paths = joined(repository.prefix + path for path, seen in selection.looks.items() if seen)
            added = index.attempt("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=paths)
            # What was saved again since it was examined may now hold a secret.
            if unsteady := {path for path, seen in selection.looks.items() if seen != selection.look(path)}:
                busy |= unsteady if attempt > 1 else set()
            elif added.code:
                raise Unavailable(f"git cannot add the changes: {added.complaint}")
            else:
                return _staged(vault, repository, index, base, selection, state, redone)
    raise Conflict("Other programs keep changing the files, so nothing was committed. Sync again in a moment.")


def _staged(
    vault: WritableVault,
    repository: Repository,
    index: Git,
    base: str | None,
    selection: Selection,
    state: SyncState,
    redone: list[Difference],
) -> Outgoing:
    tree, prefix = index.run("write-tree").text, repository.prefix
    before, after = (
        {path.removeprefix(prefix): entry for path, entry in side.items()}
        for side in sides_of(differences(index, base, tree))
    )
    changes = _with_moves(vault, index, base, selection, before, after) if base else paired(before, after, {})
    settled = {change.path for change in redone if not change.new} | {change.path for change in changes if change.new}
    deleted = [change.path for change in changes if not change.new and change.path not in settled]
    if (gone := vanished(vault, selection, deleted, state.allowed)) is None:
        return Outgoing(tree, changes, selection)
    set_entries(index, {prefix + path: before[path] for path in gone.files})
    changes = [change for change in changes if change.new or change.path not in gone.places]
    return Outgoing(index.run("write-tree").text, changes, selection, gone)


def _with_moves(
    vault: WritableVault, git: Git, base: str, selection: Selection, before: Files, after: Files
) -> list[Difference]:
    """Pairs the changed files into moves. History knows where notes have gone, and other files go by content."""
    moves: Moves = {place: path for path, place in selection.places.items() if place}
    # A path can change hands and keep its bytes.
    moved = {one for path, place in selection.places.items() if place and place != path for one in (path, place)}
    for path in moved - {*before, *after}:
        if entry := selection.committed.get(path):
            before[path] = after[path] = entry
    unknown = {path: entry for path, entry in before.items() if path not in selection.places}
    arrivals = {path: entry for path, entry in after.items() if path not in moves}
    moves |= dict.fromkeys(path for path in arrivals if path not in unknown)
    moves |= guessed_moves(git, base, unknown, arrivals)
    new = {path: entry for path, entry in arrivals.items() if moves.get(path, path) is None}
    moves |= {path: Restored(blob) for path, blob in blobs_when_deleted(vault, git, new).items()}
    return paired(before, after, moves)


def commit_staged(
    vault: WritableVault, repository: Repository, base: str | None, outgoing: Outgoing, state: SyncState, scratch: Path
) -> str:
    """Commits the staged tree and gives the new commit's id. No branch points to it yet."""
    changes, agents, notes = outgoing.changes, _agents(vault, state), outgoing.selection.notes
    remember_last_blobs(vault, {notes.get(one.path): one.deleted_as for one in changes if not one.new})

    def commit(tree: str, changes: list[Difference]) -> str:
        prefix = repository.prefix
        moves = moves_in([one._replace(old_path=prefix + one.old_path, path=prefix + one.path) for one in changes])
        message = message_for(changes, agents, trailers(base, Statement(moves, {})) if base else [])
        return repository.commit(tree, [base] if base else [], message)

    # A pull by hand knows a move by likeness alone, so a note that was also rewritten moves first, with its old text.
    taken = {one for change in changes if change.old for one in (change.old_path, *folders_above(change.old_path))}
    files = {change.old_path for change in changes if change.old}
    plain = (c for c in changes if c.is_move and c.path not in taken and files.isdisjoint(folders_above(c.path)))
    if first := [change._replace(new=change.old) for change in plain if change.old != change.new]:
        moved = {move.path for move in first}
        # That commit's links are not mended yet, so it must not be the last one to hold a deleted note.
        first += [change for change in changes if not change.new]
        with repository.scratch_index(base, scratch) as index:
            places = {one.old_path: None for one in first} | {one.path: one.new for one in first}
            set_entries(index, {repository.prefix + path: entry for path, entry in places.items()})
            base = commit(index.run("write-tree").text, first)
        changes = [one._replace(old_path=one.path) if one.path in moved else one for one in changes if one.new]
    return commit(outgoing.tree, changes)


def _agents(vault: WritableVault, state: SyncState) -> dict[str, list[str]]:
    agents = defaultdict(list)
    for file, source in dict.fromkeys((c.file, c.source) for c in vault.history.changes_after(state.committed_to)):
        if source != EXTERNAL and not source.endswith(THROUGH_GIT):
            agents[file].append(source)
    return agents
