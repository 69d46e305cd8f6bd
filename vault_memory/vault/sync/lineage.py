"""Following each file from one commit to a later one, through the moves of the commits in between."""

from collections import Counter
from dataclasses import dataclass, field

from vault_memory.git.command import Git
from vault_memory.git.log import Commit, commits_in
from vault_memory.git.moves import Moves, Origin, Restored, paired, stated_in
from vault_memory.git.trees import Difference, Place, differences, differences_of_each, entries, sides_of
from vault_memory.vault.sync.recognition import guessed_moves


def trace(git: Git, old: str | None, new: str) -> list[Difference]:
    """What has become of each file. One path is in two changes if another file has taken it."""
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
        change._replace(is_guessed=change.old_path in lineage.guessed)
        if change.new
        else change._replace(
            deleted_as=lineage.deleted.get(change.path, change.deleted_as),
            deleted_from=lineage.last_places.get(change.path),
        )
        for change in paired(before, after, lineage.origins)
    ]


@dataclass
class _Lineage:
    origins: Moves = field(default_factory=dict)
    """In the first commit, of the files at the paths that have changed hands. A path that was left has None."""
    deleted: dict[Origin, str] = field(default_factory=dict)
    """The last blob of each deleted file, by its origin."""
    guessed: set[Origin] = field(default_factory=set)
    holders: dict[str, list[Origin]] = field(default_factory=dict)
    """The origins of the files that have had each blob. Copies share it."""
    last_places: dict[Origin, Place] = field(default_factory=dict)
    """Where each deleted file had that blob."""

    def copy(self) -> "_Lineage":
        return _Lineage(dict(self.origins), dict(self.deleted), set(self.guessed), self.holders, dict(self.last_places))

    def follow(self, parent: str, changes: list[Difference], moves: Moves) -> None:
        """Takes in one more commit."""
        (before, after), sources = sides_of(changes), {origin for origin in moves.values() if isinstance(origin, str)}
        for path, entry in before.items():
            if origin := self._origin(path):
                self.holders.setdefault(entry.blob, []).append(origin)
                if path not in sources and (path in moves or path not in after):
                    self.deleted[origin], self.last_places[origin] = entry.blob, Place(parent, path)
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
            if path not in before and path not in moves and self.deleted.get(path) == entry.blob:
                moves[path] = Restored(entry.blob)
        self.follow(parent, changes, moves)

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
    for (parent, commit, moves), found in zip(steps, differences_of_each(git, [s[:2] for s in steps]), strict=True):
        uses[parent] -= 1
        lineage = lineages[parent].copy() if uses[parent] else lineages.pop(parent)
        lineage.guess(git, parent, found) if moves is None else lineage.follow(parent, found, moves)
        if lineages.setdefault(commit, lineage) is not lineage:
            lineages[commit].complete_from(lineage)
    return lineages[new]


def _steps(old: str, new: str, commits: list[Commit]) -> list[tuple[str, str, Moves | None]]:
    """From a parent to a commit with its stated moves, oldest first, by the way that needs the fewest guesses.

    A merge that states its moves is reached through one parent, and any other through each.
    """
    guesses, ways = {old: 0}, dict[str, list[tuple[str, str, Moves | None]]]()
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
