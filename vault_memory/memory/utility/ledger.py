"""Utility as a function of a set of entries and the date, whatever order the entries arrive in."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from vault_memory.memory.utility import arithmetic
from vault_memory.memory.utility.arithmetic import NEUTRAL, REWARDS
from vault_memory.memory.utility.entries import LogEntry

_DAY = 86_400
_NEGLIGIBLE = 1e-6


@dataclass(slots=True)
class Standing:
    """What the logs say of one record."""

    retrievals: int = 0
    helpful: int = 0
    unhelpful: int = 0
    tasks: int = 0
    """The tasks with a known outcome that it was retrieved for."""
    rewards: float = 0
    value: float = NEUTRAL
    day: int | None = None
    """The day on which `value` was last worked out."""

    @property
    def wilson(self) -> float:
        return arithmetic.wilson(self.helpful, self.helpful + self.unhelpful)

    @property
    def utility(self) -> float:
        return arithmetic.blend(arithmetic.vote_score(self.helpful, self.unhelpful), self.value)

    @property
    def promise(self) -> float:
        """How often it might yet help, at best: 1 until it has disappointed."""
        return arithmetic.wilson_upper(self.helpful + self.rewards, self.helpful + self.unhelpful + self.tasks)

    def value_on(self, day: int) -> float:
        return self.value if self.day is None else arithmetic.decayed(self.value, day - self.day)

    def revalue(self, value: float, day: int) -> None:
        self.value, self.day = value, day if self.day is None else max(day, self.day)


def day_of(at: float) -> int:
    return math.floor(at / _DAY)


def _after_moves(ordered: list[LogEntry]) -> list[LogEntry]:
    """Returns the entries that are no moves, each naming its notes by the paths that they went on to have."""
    final: dict[str, str] = {}
    renamed = []
    for entry in reversed(ordered):
        if entry.event == "move":
            final[entry.task] = final.get(entry.records[0][0], entry.records[0][0])
        elif final:
            records = tuple((final.get(record, record), count) for record, count in entry.records)
            renamed.append(entry._replace(task=final.get(entry.task, entry.task), records=records))
        else:
            renamed.append(entry)
    return renamed[::-1]


class Ledger:
    """Replays entries in their order, with a backward pass at each midnight, UTC, and wherever one is logged."""

    def __init__(self, entries: Iterable[LogEntry] = ()) -> None:
        self.entries = set(entries)
        self._replay()

    def add(self, entries: Iterable[LogEntry]) -> None:
        new = sorted(set(entries) - self.entries)
        self.entries.update(new)
        tasks = [entry.task for entry in new if entry.event == "outcome"]
        revises = len(set(tasks)) < len(tasks) or any(task in self._outcomes for task in tasks)
        if revises or any(entry.event == "move" for entry in new) or (new and not self._comes_last(new[0])):
            self._replay()
        else:
            self._outcomes.update({entry.task: [entry] for entry in new if entry.event == "outcome"})
            for entry in new:
                self._apply(entry)

    def standing(self, record: str, now: float) -> Standing:
        day = self._come_to(now)
        known = self._standings.get(record)
        return replace(known, value=known.value_on(day), day=day) if known else Standing()

    def standing_of_versions(self, records: Sequence[str], now: float) -> Standing:
        """Returns the standing that these versions of a memory, newest first, would have as one record."""
        total = self.standing(records[0], now)
        voters = set(self._votes.get(records[0], ()))
        for record in records[1:]:
            earlier, votes = self.standing(record, now), self._votes.get(record, {})
            replaced = [votes[task] for task in voters & votes.keys()]
            voters.update(votes)
            total.value = arithmetic.carried_over(earlier.value, total.value, total.tasks)
            total.helpful += earlier.helpful - replaced.count(True)
            total.unhelpful += earlier.unhelpful - replaced.count(False)
            total.retrievals += earlier.retrievals
            total.tasks += earlier.tasks
            total.rewards += earlier.rewards
        return total

    def first_named(self, path: str) -> float:
        """When the logs first spoke of the note that they take to be at this path."""
        return self._paths.get(path, math.inf)

    @property
    def names_paths(self) -> bool:
        return bool(self._paths)

    @property
    def outcomes(self) -> Mapping[str, list[LogEntry]]:
        return self._outcomes

    def outcome_of(self, task: str) -> list[LogEntry]:
        """The lines of the task's last outcome, if it has one."""
        return self._outcomes.get(task, [])

    def owes_credit(self, now: float) -> bool:
        """Whether a backward pass would have anything to carry."""
        self._come_to(now)
        return any(abs(gain) > _NEGLIGIBLE for gain in self._gains.values())

    def _comes_last(self, entry: LogEntry) -> bool:
        return self._last is None or (entry > self._last and day_of(entry.at) >= self._day)

    def _come_to(self, now: float) -> int:
        day = day_of(now)
        if self._last and day < self._day > day_of(self._last.at):
            # The clock was set back, past a midnight that is already counted.
            self._replay()
        self._begin(day)
        return day

    def _replay(self) -> None:
        self._standings: defaultdict[str, Standing] = defaultdict(Standing)
        self._votes: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        """For each record, the vote of each session."""
        self._outcomes: dict[str, list[LogEntry]] = {}
        self._helpers: dict[str, tuple[int, list[str]]] = {}
        """For each task with a reward: its place in the order, and what was retrieved for it."""
        self._gains: defaultdict[str, float] = defaultdict(float)
        """What each such task's episode has gained, and not yet passed on."""
        self._last: LogEntry | None = None
        self._day = 0
        self._paths: dict[str, float] = {}
        ordered = _after_moves(sorted(self.entries))
        for entry in ordered:
            if entry.event == "outcome":
                parts = [part for part in self._outcomes.get(entry.task, ()) if part.id == entry.id]
                self._outcomes[entry.task] = [*parts, entry]
        for entry in ordered:
            self._apply(entry)

    def _begin(self, day: int) -> None:
        if self._last and day > self._day:
            self._carry_back(self._day + 1)
            self._day = day

    def _apply(self, entry: LogEntry) -> None:
        self._begin(day := day_of(entry.at))
        self._last, self._day = entry, day
        for record, retrievals in entry.records:
            self._standings[record].retrievals += retrievals
        for name in (entry.task, *(record for record, _ in entry.records)):
            if name.startswith("/"):
                self._paths.setdefault(name, entry.at)
        if entry.event == "vote":
            self._vote(entry)
        elif entry.event == "propagate":
            self._carry_back(day)
        elif entry.verdict in REWARDS and entry in self._outcomes[entry.task]:
            self._reward(entry, day)

    def _vote(self, entry: LogEntry) -> None:
        helpful = entry.verdict == "helpful"
        for record, _ in entry.records:
            standing, earlier = self._standings[record], self._votes[record].get(entry.task)
            standing.helpful += helpful - (earlier is True)
            standing.unhelpful += (not helpful) - (earlier is False)
            if entry.task:
                self._votes[record][entry.task] = helpful

    def _reward(self, entry: LogEntry, day: int) -> None:
        reward, own = REWARDS[entry.verdict], self._standings[entry.task]
        if entry.task not in self._helpers:
            own.revalue(arithmetic.after_own_task(own.value_on(day), reward), day)
            self._helpers[entry.task] = (len(self._helpers), [])
        helpers = self._helpers[entry.task][1]
        for record, _ in entry.records:
            if record != entry.task and record not in helpers:
                helpers.append(record)
                standing = self._standings[record]
                standing.tasks += 1
                standing.rewards += reward
                self._change(record, arithmetic.after_use(standing.value_on(day), reward, own.value_on(day)), day)

    def _change(self, record: str, value: float, day: int) -> None:
        standing = self._standings[record]
        if record in self._helpers and self._helpers[record][1]:
            self._gains[record] += value - standing.value_on(day)
        standing.revalue(value, day)

    def _carry_back(self, day: int) -> None:
        """Passes each episode's gain on to the records that helped it.

        The newest task comes first, so that one pass runs the length of a chain. Each task comes once, so that a loop
        ends.
        """
        queue = sorted((-self._helpers[task][0], task) for task in self._gains)
        queued = set(self._gains)
        while queue:
            task = heapq.heappop(queue)[1]
            if abs(gain := self._gains[task]) > _NEGLIGIBLE:
                for record in self._helpers[task][1]:
                    self._change(record, arithmetic.after_credit(self._standings[record].value_on(day), gain), day)
                    if record in self._gains and record not in queued:
                        queued.add(record)
                        heapq.heappush(queue, (-self._helpers[record][0], record))
        self._gains.clear()
