"""A simulated team, whose episodes look alike but differ in how often they help, and whose feedback is noisy."""

import random
from dataclasses import dataclass
from statistics import mean

from vault_memory.memory.utility.entries import LogEntry
from vault_memory.memory.utility.ledger import Ledger
from vault_memory.memory.utility.ranking import reorder

HELP_RATES = [0.9, 0.85, 0.8, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.1, 0.05, 0.05]
NEWCOMER_RATE = 0.95
TASKS, LIMIT, SECONDS_APART = 300, 3, 6 * 3600
VOTE_RATE, WRONG_VOTES = 0.5, 0.15


@dataclass
class Figures:
    helpful: float
    """The share of retrievals that truly helped, over the last third of the tasks."""
    newcomer: float
    """The share of those tasks that were offered the good episode which arrived halfway."""


def simulate(seed, *, weight=0.7, votes=True):
    """All tasks are of one kind. An episode's relevance has a lasting part and a part that varies by task."""
    pick, ledger = random.Random(seed), Ledger()
    rates = dict(enumerate(HELP_RATES))
    likeness = {episode: pick.uniform(0.8, 0.9) for episode in range(len(rates) + 1)}
    newcomer, helped, offered = len(rates), [], []
    for task in range(TASKS):
        now = task * SECONDS_APART
        if task == TASKS // 2:
            rates[newcomer] = NEWCOMER_RATE
        ranked = sorted(((likeness[e] + pick.gauss(0, 0.05), e) for e in rates), reverse=True)
        standings = [ledger.standing(str(episode), now) for _, episode in ranked]
        order = reorder([relevance for relevance, _ in ranked], standings.__getitem__, LIMIT, weight)
        shown = [ranked[placed.index][1] for placed in order[:LIMIT]]
        truth = {episode: pick.random() < rates[episode] for episode in shown}
        for episode, helps in truth.items():
            if votes and pick.random() < VOTE_RATE:
                verdict = "helpful" if helps != (pick.random() < WRONG_VOTES) else "unhelpful"
                ledger.add([LogEntry(now + episode, "vote", "vote", verdict, records=((str(episode), 1),))])
        outcome = "success" if pick.random() < 0.2 + 0.7 * mean(truth.values()) else "failure"
        ledger.add([LogEntry(now + 100, "end", "outcome", outcome, f"task {task}", tuple((str(e), 0) for e in shown))])
        if task >= TASKS * 2 // 3:
            helped += truth.values()
            offered.append(newcomer in shown)
    return Figures(mean(helped), mean(offered))
