"""Making a commit of the vault's changes."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from vault_memory.errors import Unavailable
from vault_memory.git.command import Git, joined
from vault_memory.git.ignoring import ignored_in
from vault_memory.git.log import with_moves
from vault_memory.git.repository import Repository
from vault_memory.git.trees import Difference, differences, entries, read_blobs, set_entries
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.history.history import EXTERNAL, THROUGH_GIT
from vault_memory.vault.sync.guard import Hold, hold_on, is_local, is_worth_adding, link_above
from vault_memory.vault.sync.message import message_for
from vault_memory.vault.sync.state import SyncState

_TRIES = 3


@dataclass(frozen=True)
class Outgoing:
    commit: str | None
    """None if nothing has changed. No branch points to it yet."""
    changes: list[Difference]
    """Their paths count from the vault's root."""
    held: dict[str, Hold]


def commit_changes(
    vault: WritableVault, repository: Repository, head: str | None, state: SyncState, scratch: Path
) -> Outgoing:
    for tries_left in reversed(range(_TRIES)):
        with repository.scratch_index(head, scratch, with_stats=True) as git:
            held, looks = _examine(vault, repository, git, head, state)
            if not looks:
                return Outgoing(None, [], held)
            paths = joined(repository.prefix + path for path in looks)
            added = git.attempt("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=paths)
            # What was saved again since it was examined may now hold a secret.
            unsteady = [repository.prefix + path for path, look in looks.items() if look != _look(vault.root / path)]
            if (added.code or unsteady) and tries_left:
                continue
            if added.code:
                raise Unavailable(f"git cannot add the changes: {added.complaint}")
            if unsteady:
                before = entries(git, repository.tree_of(head), repository.pathspec)
                set_entries(git, {path: before.get(path) for path in unsteady})
            tree = git.run("write-tree").text
            break
    if not (found := differences(repository.git, repository.tree_of(head), tree)):
        return Outgoing(None, [], held)
    changes = _from_root(repository, found)
    traced, agents = with_moves(changes, _moves(vault, state)), _agents(vault, state)
    seen = set(changes)
    if unseen := [change for change in traced if change not in seen and change.old != change.new]:
        head = _commit_moves(repository, head, unseen, agents, scratch)
        changes = _from_root(repository, differences(repository.git, head, tree))
    return Outgoing(repository.commit(tree, [head] if head else [], message_for(changes, agents)), traced, held)


def _from_root(repository: Repository, changes: list[Difference]) -> list[Difference]:
    cut = len(repository.prefix)
    return [change._replace(old_path=change.old_path[cut:], path=change.path[cut:]) for change in changes]


def _commit_moves(
    repository: Repository, head: str | None, moves: list[Difference], agents: dict[str, list[str]], scratch: Path
) -> str:
    """Git knows a move by likeness alone, so a note that was also rewritten moves first, with its old text."""
    with repository.scratch_index(head, scratch) as git:
        places = {move.old_path: None for move in moves} | {move.path: move.old for move in moves}
        set_entries(git, {repository.prefix + path: entry for path, entry in places.items()})
        return repository.commit(git.run("write-tree").text, [head] if head else [], message_for(moves, agents))


def held_back(vault: WritableVault, repository: Repository, state: SyncState, scratch: Path) -> dict[str, Hold]:
    with repository.scratch_index(head := repository.head(), scratch, with_stats=True) as git:
        return _examine(vault, repository, git, head, state)[0]


def _examine(
    vault: WritableVault, repository: Repository, git: Git, head: str | None, state: SyncState
) -> tuple[dict[str, Hold], dict[str, object]]:
    """The changes that stay here, and the stat of each that may go."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    listed = git.run("status", *options, "--", repository.pathspec).items
    listed = [item for item in listed if item[1] != " "]
    # Deletions come first, for a file that has become a folder.
    marks = {item[3 + len(repository.prefix) :]: item[1] for item in sorted(listed, key=lambda item: item[1] != "D")}
    deleted = [path for path, mark in marks.items() if mark == "D"]
    committed = cache(lambda: entries(git, repository.tree_of(head), repository.pathspec))

    @cache
    def texts(*paths: str) -> list[bytes]:
        found = (committed().get(repository.prefix + path) for path in paths)
        return list(read_blobs(git, [entry.blob for entry in found if entry and entry.is_file]).values())

    def shared(path: str) -> Iterator[bytes]:
        yield from texts(*deleted) if marks[path] == "?" else texts(path)

    ignored = cache(partial(ignored_in, repository))
    links = {link for path in deleted if (link := link_above(vault.root, path))}
    held = dict.fromkeys(links, Hold("It is a symbolic link, where the team has a folder. Put a real one back."))
    looks: dict[str, object] = {}
    for path, mark in marks.items():
        # A folder that only case tells from `private` is held back too, but that would surprise if left unsaid.
        is_plainly_local = is_local(path) and path.partition("/")[0].islower()
        if (mark == "?" and not is_worth_adding(path)) or (is_plainly_local and mark in "?D"):
            continue
        if links and (path in links or link_above(vault.root, path)):
            continue
        look = _look(vault.root / path)
        if mark not in "?D" and ignored()(repository.prefix + path):
            held[path] = Hold("You took it out of git's index, and it is ignored. Commit that, or add it again.")
        elif hold := hold_on(vault.root, path, state.allowed, partial(shared, path)):
            held[path] = hold
        else:
            looks[path] = look
    for path in [path for path in held if marks.get(path) == "?"] if deleted else ():
        for origin in _earlier_paths(vault, path).intersection(deleted).intersection(looks):
            held[origin] = Hold(f"It has moved to /{path}, which is held back. The team keeps it here until then.")
            del looks[origin]
    vault.folder.require_present()
    return held, looks


def _earlier_paths(vault: WritableVault, path: str) -> set[str]:
    head = None if has_control_characters(path) else vault.history.head(NotePath(path))
    return (
        {change.previous_file for change in vault.history.changes_of(head) if change.previous_file} if head else set()
    )


def _look(file: Path) -> object:
    try:
        status = os.lstat(file)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _moves(vault: WritableVault, state: SyncState) -> list[tuple[str, str]]:
    changes = vault.history.changes_after(state.committed_to)
    return [(change.previous_file, change.file) for change in changes if change.previous_file]


def _agents(vault: WritableVault, state: SyncState) -> dict[str, list[str]]:
    agents = defaultdict(list)
    for file, source in dict.fromkeys((c.file, c.source) for c in vault.history.changes_after(state.committed_to)):
        if source != EXTERNAL and not source.endswith(THROUGH_GIT):
            agents[file].append(source)
    return agents
