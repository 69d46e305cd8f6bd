"""A few rounds of `python -m tests.crashes`."""

from tests.crashes.rounds import Trial


def test_killing_the_owner_loses_nothing(tmp_path):
    trial = Trial(tmp_path, seed=1, size=12)
    trial.run(["append", "move", "batch", "undo", "start"])
    assert sum(met.total() for met in trial.kills.values()) == 5
