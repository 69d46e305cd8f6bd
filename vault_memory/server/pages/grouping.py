"""The journal's entries, gathered into the changes that they are part of."""

from collections import Counter
from dataclasses import dataclass

from vault_memory.server.pages.visit import Wire, run

_AT_ONCE, _MOST_ENTRIES = 250, 10_000
_LEADING = ("moved", "erased", "trashed", "deleted", "restored", "created")
"""The actions that say most about a change come first. A move's mended links, which are updates, come last."""


@dataclass(frozen=True)
class Group:
    """One change. An entry that is part of none is a group by itself."""

    entries: list[Wire]
    """The one that says best what the change was comes first."""
    at: str

    @property
    def counts(self) -> list[tuple[str, int]]:
        """Gives each action with the number of its files."""
        pairs = dict.fromkeys((entry["action"], entry.get("path")) for entry in self.entries)
        return list(Counter(action for action, _ in pairs).items())

    @property
    def can_be_undone(self) -> bool:
        return any("changeId" in entry and entry["action"] != "erased" for entry in self.entries)


def latest_changes(count: int, start: str | None = None, **filters: object) -> tuple[list[Group], int | None]:
    """Gives this many changes, newest first, and the index of the entry at which the older ones start."""
    gathered: dict[object, list[Wire]] = {}
    following, taken = None, 0
    while True:
        page = run("journal_list", direction="backward", limit=_AT_ONCE, fromIndex=following or start, **filters)
        following = page.get("nextIndex")
        for entry in page["entries"]:
            key = entry.get("changeId") or entry["index"]
            if (key not in gathered and len(gathered) == count) or taken == _MOST_ENTRIES:
                return list(map(_group, gathered.values())), entry["index"]
            gathered.setdefault(key, []).append(entry)
            taken += 1
        if following is None:
            return list(map(_group, gathered.values())), None


def _group(entries: list[Wire]) -> Group:
    def rank(entry: Wire) -> int:
        return _LEADING.index(entry["action"]) if entry["action"] in _LEADING else len(_LEADING)

    return Group(sorted(_without_stopovers(entries[::-1]), key=rank), entries[0]["at"])


def _without_stopovers(entries: list[Wire]) -> list[Wire]:
    """A file that was moved twice, as by way of a temporary name in a swap, is shown as moved once."""
    kept: dict[int, Wire] = {}
    arrivals: dict[str, Wire] = {}
    for entry in entries:
        shown = entry
        if entry["action"] == "moved":
            if first := arrivals.pop(entry["previousPath"], None):
                shown = entry | {"previousPath": kept.pop(first["index"])["previousPath"]}
            arrivals[entry["path"]] = shown
        elif entry["action"] != "updated":
            arrivals.pop(entry.get("path", ""), None)
        kept[entry["index"]] = shown
    return list(kept.values())
