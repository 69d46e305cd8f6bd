"""The formulas. Each result runs from 0 to 1, and 0.5 says nothing either way."""

import math

NEUTRAL = 0.5
REWARDS = {"success": 1.0, "partial": 0.5, "failure": 0.0}
"""The reward for each outcome of a task. An unknown outcome has none."""

_Z = 1.96
_RATE = 0.1
_BACKWARD_RATE = 0.05
_DISCOUNT = 0.9
_HALF_LIFE_DAYS = 180


def wilson(successes: float, trials: float) -> float:
    """The lower end of the 95% Wilson interval of a rate; 0 with no trials."""
    if not successes:
        return 0.0
    spread = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return (successes + _Z**2 / 2 - spread) / (trials + _Z**2)


def wilson_upper(successes: float, trials: float) -> float:
    """The upper end of the 95% Wilson interval of a rate; 1 with no trials."""
    return 1 - wilson(trials - successes, trials)


def vote_score(helpful: int, unhelpful: int) -> float:
    """Scores a record's votes by both Wilson bounds.

    The lower alone would put a first helpful vote (0.21) below none.
    """
    votes = helpful + unhelpful
    return NEUTRAL + (wilson(helpful, votes) - wilson(unhelpful, votes)) / 2


def after_own_task(value: float, reward: float) -> float:
    """An episode's value, once its own task has ended with this reward."""
    return value + _RATE * (reward - value)


def after_use(value: float, reward: float, task_value: float) -> float:
    """A record's value, once a task that it was retrieved for has ended.

    The target is divided by its greatest size, or values would tend to 10.
    """
    target = (reward + _DISCOUNT * task_value) / (1 + _DISCOUNT)
    return value + _RATE * (target - value)


def after_credit(value: float, gain: float) -> float:
    """A record's value, once the episode that it helped to make has gained or lost this much."""
    return min(1.0, max(0.0, value + _BACKWARD_RATE * _DISCOUNT * gain))


def carried_over(earlier: float, value: float, tasks: int) -> float:
    """The value that a record would have after its tasks, had it started from `earlier` and not from neutral."""
    return min(1.0, max(0.0, value + (earlier - NEUTRAL) * (1 - _RATE) ** tasks))


def decayed(value: float, days: int) -> float:
    return NEUTRAL + (value - NEUTRAL) * math.pow(0.5, days / _HALF_LIFE_DAYS) if days > 0 else value


def blend(votes: float, value: float) -> float:
    """Multiplies the odds of the votes' score and of the value, so a neutral one leaves the other undiluted."""
    return votes * value / (votes * value + (1 - votes) * (1 - value))
