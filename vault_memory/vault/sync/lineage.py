"""Following each file from one commit to a later one, through the moves of the commits in between."""

from collections import Counter
from dataclasses import dataclass, field

from vault_memory.git.command import Git
from vault_memory.git.log import Commit, commits_in
from vault_memory.git.moves import Deletion, Moves, Origin, Restored, Statement, paired, stated_in
from vault_memory.git.trees import (
    Difference,
    Place,
    blob_sizes,
    differences,
    differences_of_each,
    entries,
    known_commits,
    sides_of,
)
from vault_memory.vault.sync.recognition import guessed_moves


def trace(git: Git, old: str | None, new: str) -> list[Difference]:
    """Gives what has become of each file between two commits. A path that changed hands is in two changes."""
    changes = differences(git, old, new)
    if old is None or old == new:
        return changes
    lineage, (before, after) = _lineage(git, old, new, changes), sides_of(changes)
    # A path can change hands and keep its bytes.
    if others := {*lineage.origins, *(one for one in lineage.origins.values() if isinstance(one, str))} - {
        *before,
        *after,
    }:
        unchanged = {path: entry for path, entry in entries(git, new).items() if path in others}
        before, after = before | unchanged, after | unchanged
    return [
        change._replace(deleted_as=last.blob, deleted_from=last.place)
        if not change.new and (last := lineage.deleted.get(change.path))
        else change._replace(is_guessed=change.old_path in lineage.guessed)
        for change in paired(before, after, lineage.origins)
    ]


@dataclass
class _Lineage:
    origins: Moves = field(default_factory=dict)
    """For each path that has changed hands, its file's path in the first commit. A path that was left has None."""
    deleted: dict[Origin, Deletion] = field(default_factory=dict)
    """The last place and blob of each deleted file, by its path in the first commit."""
    guessed: set[Origin] = field(default_factory=set)
    holders: dict[str, list[Origin]] = field(default_factory=dict)
    """The origins of the files that have had each blob. Copies share it."""

    def copy(self) -> "_Lineage":
        return _Lineage(dict(self.origins), dict(self.deleted), set(self.guessed), self.holders)

    def follow(self, parent: str, changes: list[Difference], statement: Statement) -> None:
        """Takes in one more commit."""
        moves, deletions = statement
        (before, after), sources = sides_of(changes), {origin for origin in moves.values() if isinstance(origin, str)}
        for path, entry in before.items():
            if origin := self._origin(path):
                self.holders.setdefault(entry.blob, []).append(origin)
                if path not in sources and (path in moves or path not in after):
                    self.deleted[origin] = last = deletions.get(path, Deletion(Place(parent, path), entry.blob))
                    self.holders.setdefault(last.blob, []).append(origin)
        arrived: Moves = dict.fromkeys([*sources, *(before.keys() ^ after.keys())])
        for path, origin in moves.items():
            holders = self.holders.get(origin.blob, ()) if isinstance(origin, Restored) else ()
            if notes := [note for note in holders if note in self.deleted]:
                arrived[path] = path if path in notes else notes[-1]
                del self.deleted[arrived[path]]
            else:
                arrived[path] = self._origin(origin) if isinstance(origin, str) else origin
        self.origins |= arrived

    def guess(self, git: Git, parent: str, changes: list[Difference]) -> None:
        """Takes in a commit that states no moves."""
        before, after = sides_of(changes)
        moves = guessed_moves(git, parent, before, after)
        self.guessed |= {
            self._origin(old) for new, old in moves.items() if isinstance(old, str) and before[old] != after[new]
        }
        for path, entry in after.items():
            if (
                path not in before
                and path not in moves
                and (last := self.deleted.get(path))
                and last.blob == entry.blob
            ):
                moves[path] = Restored(entry.blob)
        self.follow(parent, changes, Statement(moves, {}))

    def _origin(self, path: str) -> Origin:
        return self.origins.get(path, path)

    def complete_from(self, other: "_Lineage") -> None:
        """Where this way through a merge has lost a file, the other way may have kept it."""
        for path in [path for path, origin in self.origins.items() if origin is None]:
            if (origin := other._origin(path)) in self.deleted:
                self.origins[path] = origin
                del self.deleted[origin]
        self.guessed |= other.guessed


def _lineage(git: Git, old: str, new: str, changes: list[Difference]) -> _Lineage:
    if not (steps := _steps(old, new, commits_in(git, "--ancestry-path", f"{old}..{new}"))):
        (lineage := _Lineage()).guess(git, old, changes)
        return lineage
    lineages, uses = {old: _Lineage()}, Counter(parent for parent, _, _ in steps)
    _drop_unknown_deletions(git, [stated for _, _, stated in steps if stated])
    pairs = [step[:2] for step in steps]
    each = [changes] if pairs == [(old, new)] else differences_of_each(git, pairs)
    for (parent, commit, stated), found in zip(steps, each, strict=True):
        uses[parent] -= 1
        lineage = lineages[parent].copy() if uses[parent] else lineages.pop(parent)
        lineage.guess(git, parent, found) if stated is None else lineage.follow(parent, found, stated)
        if lineages.setdefault(commit, lineage) is not lineage:
            lineages[commit].complete_from(lineage)
    return lineages[new]


def _drop_unknown_deletions(git: Git, statements: list[Statement]) -> None:
    """Drops the stated deletions whose objects git lacks: anyone can write a trailer, and a clone may be shallow."""
    stated = [(one.deletions, path, deletion) for one in statements for path, deletion in one.deletions.items()]
    blobs = blob_sizes(git, {deletion.blob for _, _, deletion in stated})
    commits = known_commits(git, {deletion.place.commit for _, _, deletion in stated})
    for deletions, path, deletion in stated:
        if deletion.blob not in blobs or deletion.place.commit not in commits:
            del deletions[path]


def _steps(old: str, new: str, commits: list[Commit]) -> list[tuple[str, str, Statement | None]]:
    """Lists each (parent, commit, statement) from `old` to `new`, oldest first, by the way with the fewest guesses.

    A merge that states its moves is reached through one parent, and any other through each.
    """
    guesses, ways = {old: 0}, dict[str, list[tuple[str, str, Statement | None]]]()
    for commit in commits:
        stated = stated_in(commit.message)
        # The last parent of our own merges is the team's, from which they differ least.
        parents = sorted(
            (one for one in reversed(commit.parents) if one in guesses),
            key=lambda one: (one not in stated, guesses[one]),
        )
        if parents:
            guesses[commit.id] = guesses[parents[0]] + (parents[0] not in stated)
            ways[commit.id] = [
                (one, commit.id, stated.get(one)) for one in (parents[:1] if parents[0] in stated else parents)
            ]
    needed = {new}
    for commit_id in reversed(ways):
        needed.update(parent for parent, _, _ in ways[commit_id] if commit_id in needed)
    return [step for commit_id, steps in ways.items() if commit_id in needed for step in steps]
