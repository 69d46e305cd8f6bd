"""The states in which a power cut can leave a recorded disk.

- A file holds what it held when it was last synced, or all that was written since, or half of that, or zeros for it.
- A change to a folder may be undone until that folder is synced, whatever becomes of any other change.
- A rename across folders may be undone until both are synced. It may also leave a file under both names, as a file
  system that writes the new name first does. It never leaves a file under neither: no program could guard against that.
- A commit is whole and durable, provided that the database's file is.
"""

import math
import os
import stat
from collections import defaultdict
from itertools import product

from tests.crashes.recording import Commit, Content, Entries, Git, State, Sync


class Cache:
    """What the system has been told, and how much of that it has promised to keep."""

    def __init__(self, recorder):
        self._top, self._git = recorder.top, recorder.start.git
        self._synced = {content.inode: content for _, content in recorder.start.tree}
        self._written, self._commits = {}, {}
        inodes = {"": recorder.top} | {path: content.inode for path, content in recorder.start.tree}
        there = tuple((inodes[os.path.dirname(path)], os.path.basename(path), inodes[path]) for path in inodes if path)
        self._entries = [Entries("start", there)]
        self._unsynced = {}
        """For each place in `_entries`, the folders that have not been synced since."""

    def take(self, event):
        match event:
            case Content(inode) if inode not in self._synced:
                self._synced[inode] = event
            case Content(inode):
                self._written[inode] = event
            case Entries(_, changes):
                self._unsynced[len(self._entries)] = {folder for folder, _, _ in changes}
                self._entries.append(event)
            case Sync(inode):
                if inode in self._written:
                    self._synced[inode] = self._written.pop(inode)
                self._unsynced = {at: left for at, folders in self._unsynced.items() if (left := folders - {inode})}
            case Commit(inode, data):
                self._commits[inode] = data
            case Git():
                self._git = event
        return self

    def _choices(self):
        """The fates of each unsynced thing. In the first it is kept, and in the last it is lost."""
        choices = {("entries", at): self._fates_of_entries(self._entries[at]) for at in self._unsynced}
        for inode, new in self._written.items():
            old = self._synced[inode]
            kept = len(old.data) if new.data.startswith(old.data) else 0
            torn = (new.data[: (kept + len(new.data)) // 2], new.data[:kept].ljust(len(new.data), b"\0"))
            choices["content", inode] = list(dict.fromkeys([new, *(new._replace(data=data) for data in torn), old]))
        return choices

    def _fates_of_entries(self, entries):
        source, target = entries.changes[0], entries.changes[-1]
        if entries.call == "rename" and source[0] != target[0] and not stat.S_ISDIR(self._synced[target[2]].mode):
            return [entries.changes, (target,), ()]
        return [entries.changes, ()]

    def with_all_kept(self):
        return self._state({thing: fates[0] for thing, fates in self._choices().items()})

    def with_all_lost(self):
        return self._state({thing: fates[-1] for thing, fates in self._choices().items()})

    def states(self, most, random):
        """Gives every state if there are no more than `most`, or else that many, and whether they are all.

        A start only removes temporary files. So what concerns those alone is drawn, and makes no state of its own:
        each state is given under what it is without them.
        """
        choices = self._choices()
        named = {inode for one in self._entries for _, name, inode in one.changes if not name.endswith(".tmp")}
        drawn = {
            (kind, key): choices.pop((kind, key))
            for kind, key in list(choices)
            if (
                key not in named
                if kind == "content"
                else all(c[1].endswith(".tmp") for c in self._entries[key].changes)
            )
        }
        options = list(choices.values())
        is_all = math.prod(map(len, options)) <= most
        states = (
            self._state(dict(zip(choices, pick, strict=True)) | {key: random.choice(drawn[key]) for key in drawn})
            for pick in (product(*options) if is_all else _some_of(options, most, random))
        )
        return {_without_temporary_files(state): state for state in states}, is_all

    def _state(self, fates):
        folders = defaultdict(dict)
        for at, entries in enumerate(self._entries):
            for folder, name, inode in fates.get(("entries", at), entries.changes):
                folders[folder][name] = inode

        def below(folder, prefix):
            for name, inode in sorted(folders[folder].items()):
                if inode is not None:
                    content = fates.get(("content", inode), self._synced[inode])
                    if inode in self._commits and content == self._written.get(inode, content):
                        content = content._replace(data=self._commits[inode])
                    yield prefix + name, content
                    yield from below(inode, f"{prefix}{name}/")

        return State(tuple(below(self._top, "")), self._git)


def _some_of(options, number, random):
    yield from ([fates[end] for fates in options] for end in (0, -1))
    for _ in range(number - 2):
        # One thing that is out of step with all the others is what most often does harm.
        usual, odd, odds = random.choice([0, -1]), random.randrange(len(options)), random.choice([0, 0.2, 1])
        yield [
            random.choice(fates) if random.random() < odds else fates[-1 - usual if at == odd else usual]
            for at, fates in enumerate(options)
        ]


def _without_temporary_files(state):
    return state._replace(tree=tuple(one for one in state.tree if not one[0].endswith(".tmp")))


def after_all_of(recorder):
    cache = Cache(recorder)
    for event in recorder.events:
        cache.take(event)
    return cache
