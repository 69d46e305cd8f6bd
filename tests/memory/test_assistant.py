import json

import pytest

from tests.fake_llm import FakeLlm, error
from vault_memory.errors import Unavailable
from vault_memory.memory.assistant import Classified, Proposal, classify, extract, rerank, summarise
from vault_memory.memory.tokens import count_tokens

CLASSES = {"kind": "decision", "subtype": "decision", "entities": [], "importance": 0.8}
ANSWERS = CLASSES | {"summary": "Short.", "memories": [], "order": [1, 0]}
TASKS = [
    classify,
    extract,
    lambda settings, text: summarise(settings, ["First.", text], 50),
    lambda settings, text: rerank(settings, text, ["First.", text]),
]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("before", [0, 2370])
def test_no_part_of_a_secret_is_sent(task, before):
    with FakeLlm(ANSWERS) as llm:
        task(llm.settings(), "=" * before + "gh" + "p_" + "Zq7" * 12)
    assert llm.requests
    assert "Zq7" not in json.dumps([request.body for request in llm.requests])


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("reply", [error(401), "Sure!", {}])
def test_every_failure_is_unavailable(task, reply):
    with FakeLlm(reply) as llm, pytest.raises(Unavailable):
        task(llm.settings(), "We chose Postgres.")


def test_only_entities_that_the_text_names_are_kept():
    entities = ["table:users", "Table: users", "table:orders", "table:user", "users", "file:db/app.sql", "key:REDACTED"]
    with FakeLlm(CLASSES | {"entities": entities}) as llm:
        classified = classify(llm.settings(), "The Users table is in db/app.sql, with the key [REDACTED].")
    assert classified == Classified("decision", "decision", ["table:users", "file:db/app.sql"], 0.8)


@pytest.mark.parametrize("wrong", [{"kind": "idea"}, {"subtype": "semantic"}, {"importance": 7}, {"importance": "NaN"}])
def test_classes_outside_the_taxonomy_are_refused(wrong):
    with FakeLlm(CLASSES | wrong) as llm, pytest.raises(Unavailable, match=next(iter(wrong))):
        classify(llm.settings(), "We chose Postgres.")


def test_a_summary_sees_every_text_and_keeps_to_its_budget():
    with FakeLlm({"summary": "We chose Postgres. " * 50}) as llm:
        summary = summarise(llm.settings(), ["A long story. " * 9000, " ", "The end."], 30)
    assert summary.endswith("Postgres.")
    assert count_tokens(summary) <= 30
    long, short = llm.requests[0].material["texts"]
    assert 2000 < count_tokens(long) < 2400
    assert short == "The end."


def test_a_summary_that_cannot_be_had():
    with FakeLlm({"summary": " "}) as llm:
        with pytest.raises(Unavailable, match="empty"):
            summarise(llm.settings(), ["Text."], 30)
        with pytest.raises(Unavailable, match="too many"):
            summarise(llm.settings(), ["Text."] * 101, 30)


def test_proposals_come_from_the_text_and_once_each():
    chosen, invented = {"text": "We chose Postgres.", "kind": "decision"}, {"text": "Cats purr.", "kind": "fact"}
    with FakeLlm(
        {"memories": [chosen, invented, chosen, {"text": "", "kind": "fact"}]}, {"memories": [invented]}
    ) as llm:
        assert extract(llm.settings(), "Hi! So we chose Postgres.") == [Proposal("We chose Postgres.", "decision")]
        with pytest.raises(Unavailable, match="does not say"):
            extract(llm.settings(), "Hi!")


def test_a_long_text_is_read_whole_or_not_at_all():
    text = " ".join(f"Step {number} is done." for number in range(700))
    with FakeLlm({"memories": []}) as llm:
        assert extract(llm.settings(), text) == []
        with pytest.raises(Unavailable, match="too long"):
            extract(llm.settings(), text * 10)
    assert len(llm.requests) > 1
    assert " ".join(request.material["text"] for request in llm.requests) == text


@pytest.mark.parametrize(("order", "start"), [([2, 0, 1], [2, 0, 1, 3]), ([3, 3, -1, 24, 99, 1], [3, 1, 0, 2])])
def test_a_ranking_is_always_a_permutation(order, start):
    with FakeLlm({"order": order}) as llm:
        assert rerank(llm.settings(), "query", ["Some words. " * 500] * 25) == [*start, *range(4, 25)]


def test_a_ranking_of_nothing_known_is_refused():
    with FakeLlm({"order": [5]}) as llm, pytest.raises(Unavailable, match="none of the candidates"):
        rerank(llm.settings(), "query", ["a", "b"])


def test_nothing_is_asked_when_there_is_nothing_to_do():
    with FakeLlm(ANSWERS) as llm:
        settings = llm.settings()
        assert (summarise(settings, [], 9), extract(settings, " "), rerank(settings, "query", ["a"])) == ("", [], [0])
    assert llm.requests == []
