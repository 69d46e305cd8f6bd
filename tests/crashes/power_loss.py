"""Cuts the power at every point of a recorded workload, and opens the vault on each state that this can leave."""

from collections import Counter
from contextlib import closing, nullcontext
from random import Random

from tests.crashes.crash_states import Cache
from tests.crashes.trials import differences, require_hidden_from_git, run_from_command_line, trial_in
from tests.crashes.workloads import KINDS


class PowerCuts:
    def __init__(self, random):
        self._random, self.counts = random, Counter()

    def run(self, folder, kinds, *, share=1.0, again=0.0, most=256, tries_first_start=True, **options):
        """Of the states in the middle of an action, `share` are tried, and `again` of those lose power once more.

        Those in which an action has just been acknowledged are always tried. Where one point has more than `most`
        states, that many are drawn.
        """
        self._most = most
        with trial_in(folder, **options) as self._trial:
            recorder, done = self._trial.record(kinds, self._random)
            cache, start, before = Cache(recorder), 0, done[0]
            for number, this in enumerate(done):
                self.counts["actions"] += 1
                states = self._states(cache, recorder.events[start : this.end])
                acknowledged = cache.states(most, self._random)[0]
                if not (number or tries_first_start):
                    states = acknowledged = {}
                try:
                    for state in acknowledged.values():
                        self._check(state, this, None)
                    for key, state in states.items():
                        if key not in acknowledged and self._random.random() < share:
                            self._check(state, this, before, again=self._random.random() < again)
                except AssertionError as error:
                    raise AssertionError(f"Power cut in action {number}, {this.action}: {error}") from error
                start, before = this.end, this
        return self.counts

    def _states(self, cache, events):
        found = {}
        for event in events:
            states, is_all = cache.take(event).states(self._most, self._random)
            self.counts["points with every state" if is_all else "points with drawn states"] += 1
            # The later of two that are alike has more temporary files to remove, or fewer. Either may be tried.
            found |= {key: state for key, state in states.items() if key not in found or self._random.random() < 0.5}
        return found

    def _check(self, state, this, before, *, again=False, counted_as=None):
        """The vault must be as `this` left it or, unless that was acknowledged, as it was `before`."""
        trial, action = self._trial, this.action
        self.counts["states"] += 1
        self.counts[counted_as or f"states in {action.kind}"] += 1
        # Such a folder's files were in git's sight a moment ago, and must stay so if the move is dropped.
        if not (before and action.kind == "folder made private"):
            require_hidden_from_git(state)
        trial.disk.replay(state)
        with trial.recording() if again else nullcontext() as recovery:
            vault = trial.start()
        with closing(vault):
            # A sync is many change sets, and the next one finishes it.
            if before and action.kind == "sync":
                vault.sync()
            found = trial.outcome(vault)
        wrong = differences(found, this.outcome, may_be_external=bool(before) and not action.is_planned)
        if wrong and before and action.kind != "sync":
            undone = differences(found, before.outcome)
            assert not undone, f"It is neither whole, {wrong}, nor absent, {undone}"
        else:
            assert not wrong, f"It was {'not finished' if before else 'acknowledged, and is lost'}: {wrong}"
        # A change set that had begun is the only one that gives a start something to do.
        if again and action.is_planned and not wrong:
            states = list(self._states(Cache(recovery), recovery.events).values())
            for later in self._random.sample(states, min(len(states), 12)):
                self._check(later, this, before, counted_as="states after a second cut, during recovery")


def run_at_full_size(folder, seed):
    random = Random(seed)
    cuts = PowerCuts(random)
    for has_renameat2 in (True, False):
        kinds = random.sample(KINDS, len(KINDS))
        cuts.run(folder / f"changes-{has_renameat2}", kinds, again=0.02, has_renameat2=has_renameat2)
        cuts.run(folder / f"sync-{has_renameat2}", ["sync"], tries_first_start=False, has_renameat2=has_renameat2)
    cuts.run(folder / "again", ["independent_steps"], again=1, tries_first_start=False)
    cuts.run(folder / "long", ["long_batch"], share=0.15, most=6, tries_first_start=False)
    return cuts.counts


if __name__ == "__main__":
    run_from_command_line("power_loss", __doc__, run_at_full_size)
