"""The arithmetic of utility, against cases worked by hand, and what must hold for any feedback."""

import random
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tests.memory.simulation import simulate
from vault_memory.memory.utility.arithmetic import blend, vote_score, wilson, wilson_upper
from vault_memory.memory.utility.entries import LogEntry
from vault_memory.memory.utility.ledger import Ledger, Standing
from vault_memory.memory.utility.ranking import reorder

DAY = 86_400
seeded = settings(max_examples=200, derandomize=True, database=None, deadline=None)


def vote(at, record, helpful, session=""):
    return LogEntry(at, f"v{at}", "vote", "helpful" if helpful else "unhelpful", session, ((record, 1),))


def outcome(at, task, verdict, *used):
    return LogEntry(at, f"o{at}", "outcome", verdict, task, tuple((record, 1) for record in used))


def values(ledger, records, now=100):
    return [ledger.standing(record, now).value for record in records]


@pytest.mark.parametrize(
    ("helpful", "votes", "bound"),
    [
        (0, 0, 0),
        (0, 5, 0),
        (1, 1, 0.20654),  # 1 / (1 + 3.8416)
        (10, 10, 0.72246),  # 10 / 13.8416
        (8, 10, 0.49016),  # (8 + 1.9208 - 1.96 * sqrt(1.6 + 0.9604)) / 13.8416
        (50, 100, 0.40383),  # (51.9208 - 1.96 * sqrt(25.9604)) / 103.8416
    ],
)
def test_the_wilson_bound(helpful, votes, bound):
    assert wilson(helpful, votes) == approx(bound, abs=1e-5)
    assert wilson_upper(votes - helpful, votes) == approx(1 - bound, abs=1e-5)


def test_votes_and_value_blend():
    assert Standing().utility == vote_score(3, 3) == 0.5
    assert vote_score(1, 0) == approx(0.60327, abs=1e-5)  # 0.5 + 0.20654 / 2
    assert vote_score(8, 2) == approx(0.71674, abs=1e-5)  # 0.5 + (0.49016 - 0.05668) / 2
    assert blend(0.7, 0.5) == blend(0.5, 0.7) == approx(0.7)
    assert blend(0.6, 0.75) == approx(0.81818, abs=1e-5)  # 0.45 / (0.45 + 0.4 * 0.25)


@pytest.mark.parametrize(
    ("verdict", "own", "used"),
    [
        ("success", 0.55, 0.528684),  # 0.5 + 0.1 * ((1 + 0.9 * 0.55) / 1.9 - 0.5)
        ("failure", 0.45, 0.471316),  # 0.5 + 0.1 * (0.9 * 0.45 / 1.9 - 0.5)
        ("partial", 0.5, 0.5),
        ("unknown", 0.5, 0.5),
    ],
)
def test_an_outcome_moves_its_episode_and_what_was_used(verdict, own, used):
    assert values(Ledger([outcome(1, "B", verdict, "A", "B")]), "BA") == approx([own, used], abs=1e-6)


CHAIN = [outcome(1, "A", "success"), outcome(2, "B", "success", "A")]


@pytest.mark.parametrize(
    ("verdict", "b", "a"),
    [
        # B gains 0.1 * (0.786842 - 0.55) = 0.023684, and A gets 0.05 * 0.9 of that.
        ("success", 0.573684, 0.574750),
        # B loses 0.1 * (0.55 - 0.213158) = 0.033684.
        ("failure", 0.516316, 0.572168),
    ],
)
def test_credit_and_blame_reach_a_along_a_b_c(verdict, b, a):
    ledger = Ledger([*CHAIN, outcome(3, "C", verdict, "B")])
    assert values(ledger, "AB") == approx([0.573684, b], abs=1e-6) and ledger.owes_credit(100)
    for at in (4, 5):
        ledger.add([LogEntry(at, "pass", "propagate")])
        assert values(ledger, "AB") == approx([a, b], abs=1e-6) and not ledger.owes_credit(100)


def test_midnight_carries_credit_the_length_of_a_chain_unasked():
    chain = [*CHAIN, outcome(3, "C", "success", "B"), LogEntry(4, "pass", "propagate")]
    before, after = Ledger(chain), Ledger([*chain, outcome(5, "D", "success", "C")])
    assert values(before, "AB") == values(after, "AB")
    gained = [new - old for old, new in zip(values(before, "AB", DAY), values(after, "AB", DAY), strict=True)]
    assert gained == approx([0.023684 * 0.045**2, 0.023684 * 0.045], rel=1e-4)


def test_a_value_decays_halfway_to_neutral_in_180_days_and_votes_do_not():
    standing = Ledger([outcome(1, "A", "success"), vote(2, "A", True)]).standing("A", 180 * DAY)
    assert (standing.value, standing.helpful) == (approx(0.525), 1)


def test_a_later_verdict_replaces_that_of_the_same_task_or_session():
    ledger = Ledger([outcome(1, "B", "failure", "A"), vote(2, "A", False, "s"), vote(3, "A", True, "other")])
    ledger.add([outcome(4, "B", "success", "A"), vote(5, "A", True, "s"), vote(6, "A", True, "s")])
    standing = ledger.standing("A", 100)
    assert (standing.value, standing.tasks, standing.helpful, standing.unhelpful) == (approx(0.528684), 1, 2, 0)
    ledger.add([outcome(7, "B", "unknown", "A")])
    assert values(ledger, "AB") == [0.5, 0.5]


NAMES = "ABCDE"
names, times = st.sampled_from(NAMES), st.integers(0, 40).map(lambda n: n * DAY / 4)
verdicts = st.sampled_from(["success", "partial", "failure", "unknown"])
histories = st.lists(
    st.builds(vote, times, names, st.booleans(), st.sampled_from(["", "s", "t"]))
    | st.builds(lambda at, task, how, used: outcome(at, task, how, *used), times, names, verdicts, st.lists(names))
    | st.builds(lambda at: LogEntry(at, "pass", "propagate"), times),
    max_size=25,
)


@seeded
@given(histories, st.integers(0, 99), times)
def test_utility_depends_on_the_entries_and_the_date_alone(entries, seed, now):
    pick, piecemeal = random.Random(seed), Ledger()
    for entry in sorted(entries) if seed % 2 else pick.sample(entries * 2, 2 * len(entries)):
        piecemeal.add([entry])
        piecemeal.standing("A", entry.at + pick.choice([0, 0, DAY, -DAY]))
    standings = [Ledger(entries).standing(name, now) for name in NAMES]
    assert [piecemeal.standing(name, now) for name in NAMES] == standings
    assert all(0 < standing.utility < 1 for standing in standings)


@seeded
@given(
    histories,
    st.lists(st.floats(0.05, 1), min_size=5, max_size=5),
    st.integers(1, 5),
    st.floats(0, 1),
    st.sampled_from(["", "s"]),
)
def test_a_helpful_vote_never_lowers_a_rank_nor_an_unhelpful_one_raises_it(entries, relevances, limit, weight, session):
    def rank(index, *more):
        ledger = Ledger([*entries, *more])
        order = reorder(sorted(relevances)[::-1], lambda n: ledger.standing(NAMES[n], 11 * DAY), limit, weight)
        return [placed.index for placed in order].index(index)

    for index, name in enumerate(NAMES):
        better, worse = (rank(index, vote(11 * DAY, name, helpful, session)) for helpful in (True, False))
        assert better <= rank(index) <= worse


def order_of(records, limit=3):
    placed = reorder([relevance for relevance, _ in records], lambda n: records[n][1], limit, 0.7)
    return [one.index for one in placed]


def test_without_feedback_the_order_is_by_relevance():
    assert order_of([(1 - n / 12, Standing()) for n in range(12)]) == list(range(12))


def test_a_score_is_three_tenths_relevance_and_seven_tenths_utility():
    first, second = reorder([0.8, 0.72], [Standing(), Standing(helpful=1)].__getitem__, 3, 0.7)
    assert (first.index, first.score, second.score) == (1, approx(0.69229, abs=1e-5), approx(0.65))


def test_utility_lifts_nothing_that_is_barely_relevant_or_outside_the_pool():
    loved = Standing(helpful=50)
    assert order_of([(1, Standing()), (0.45, loved)]) == [0, 1]
    assert order_of([*[(1, Standing())] * 3, (0.99, loved)], limit=1) == [0, 1, 2, 3]


def test_a_new_record_gets_the_last_place_until_it_disappoints():
    proven = [(1, Standing(helpful=40, unhelpful=10))] * 3
    assert order_of([*proven, (0.9, Standing())]) == [0, 1, 3, 2]
    assert order_of([*proven, (0.9, Standing(unhelpful=1))]) == [0, 1, 2, 3]


def test_a_simulated_team_learns_what_helps_and_finds_a_good_newcomer():
    learnt, by_relevance = ([simulate(seed, weight=weight) for seed in range(3)] for weight in (0.7, 0))
    assert mean(run.helpful for run in learnt) > max(0.7, mean(run.helpful for run in by_relevance) + 0.25)
    assert min(run.newcomer for run in learnt) > 0.25
