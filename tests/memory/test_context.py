import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.memory.recalled import by_hand, chatter
from vault_memory.memory.context.packing import SHARES, Candidate, pack
from vault_memory.memory.tokens import count_tokens

WORDS = ["kiln", "glaze", "the", "每次发布", "🎉", "Ünï", "7c9e6679", ". ", "\n"]
CANDIDATES = st.builds(
    Candidate,
    path=st.just("/a"),
    source=st.sampled_from(["session", "memory", "note"]),
    content=st.lists(st.sampled_from(WORDS), max_size=60).map(" ".join),
    score=st.floats(0, 2),
    share=st.sampled_from(["session", "project", "entity", "workflow", "other"]),
    why=st.just(()),
    must=st.booleans(),
    pinned=st.booleans(),
)


def contents(result):
    return [item["content"] for item in result["items"]]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(CANDIDATES, max_size=15), st.integers(1, 400), st.sampled_from(list(SHARES)))
def test_packing_never_passes_the_budget_or_repeats(candidates, budget, intent):
    taken = pack(candidates, budget, intent)
    assert sum(count_tokens(one.content) for one in taken) <= budget
    assert len({one.content for one in taken}) == len(taken)
    assert [one.must for one in taken] == sorted((one.must for one in taken), reverse=True)


def test_no_context_passes_its_budget(open_vault):
    pick = random.Random(1)

    def text():
        return "kiln " + " ".join(pick.choices(WORDS, k=pick.randrange(200)))

    vault = open_vault({f"{n}.md": by_hand(text()) if n % 3 else text() for n in range(40)})
    vault.session_start(session_id="s")
    for _ in range(8):
        vault.session_add("s", text(), pinned=pick.random() < 0.3)
    sources = set()
    for budget in [1, 2, 30, 10**6, *pick.sample(range(1, 4000), 40)]:
        result = vault.context("kiln glaze", budget, session_id="s", intent=pick.choice(list(SHARES)))
        assert result["totalTokens"] == sum(map(count_tokens, contents(result))) <= budget
        sources |= {item["source"] for item in result["items"]}
    assert sources == {"session", "memory", "note"}


@pytest.mark.parametrize("model", [False, True])
def test_a_task_gets_the_table_and_the_procedure_among_a_thousand(open_vault, request, model):
    if model:
        request.getfixturevalue("embedder")
    vault = open_vault({f"m/{n}.md": by_hand(text, kind=kind) for n, (text, kind) in enumerate(chatter(1000).items())})
    table = "The users table has the columns id, email, name and created_at."
    procedure = "To change the database schema, create an Alembic migration that adds the field, then run it."
    vault.add(table)
    vault.add(procedure)
    result = vault.context("How do I add a field to the users table?", 500)
    assert result["intent"] == "how_to"
    assert {table, procedure} <= set(contents(result))


def test_relevant_rules_come_first_and_nothing_comes_twice(open_vault):
    vault = open_vault({"Guide.md": "# Guide\n\nTo deploy the shop, tag it. -v shows more.", "Other.md": "Glazes"})
    vault.update(vault.add("The shop deploys from trunk.")["id"], text="The shop deploys from main.")
    vault.add("Never deploy the shop on a Friday, whatever anyone in sales may say.")
    vault.add("Never water the cactus.")
    vault.session_start(session_id="s")
    vault.session_add("s", "The shop deploys  from main.", content_type="retrieved_memory")
    vault.session_add("s", "I am on step two.", pinned=True)
    result = vault.context('deploy the shop with -v "now"', 2000, session_id="s")
    assert contents(result)[:2] == [
        "Never deploy the shop on a Friday, whatever anyone in sales may say.",
        "I am on step two.",
    ]
    assert (len(result["items"]), "must" in result["items"][0]["why"]) == (4, True)
    assert [(item["path"], item["line"]) for item in result["items"] if item["source"] == "note"] == [("/Guide", 3)]


def test_each_focus_entity_adds_thirty_percent_and_draws_its_memories_in(open_vault):
    vault = open_vault()
    vault.add("The nightly job is slow.", entities=["table:users", "service:mailer"])
    vault.add("Rows are soft deleted.", entities=["table:users"])
    (plain,) = vault.context("nightly job", 500)["items"]
    focused, drawn = vault.context("nightly job", 500, focus_entities=["table:Users", "mailer"])["items"]
    assert focused["score"] == pytest.approx(1.6 * plain["score"], abs=0.001)
    assert drawn["content"] == "Rows are soft deleted."


def test_the_intent_sets_the_shares(open_vault):
    files = {
        f"{kind[0]}{n}.md": by_hand(f"kiln {kind[0]}{n}", kind=kind)
        for kind in ("procedure", "decision")
        for n in range(9)
    }
    vault = open_vault(files)
    for intent, favoured, other in (("how_to", "p", "d"), ("what_happened", "d", "p")):
        for path in files:
            vault.edit(path, metadata={"importance": 0.6 if path[0] == other else 0.5})
        kinds = [text[5] for text in contents(vault.context("kiln", 8 * count_tokens("kiln p1"), intent=intent))]
        assert kinds.count(favoured) == 2


def test_a_best_match_that_is_too_long_is_cut_and_marked(open_vault):
    vault = open_vault({"a.md": by_hand("The kiln is hot. " * 200, kind="fact")})
    (item,) = vault.context("kiln", 60)["items"]
    assert (item["truncated"], item["content"].endswith("hot. […]")) == (True, True)


def test_with_no_model_a_memory_that_answers_is_not_crowded_out_by_notes(open_vault):
    steps = "".join(f"- Step {number} to publish a site takes a while.\n" for number in range(10))
    vault = open_vault({f"Publish site {number}.md": steps.replace("Step", f"Step{number}") for number in range(9)})
    for text in ("We publish the site on Fridays.", "Our server is in Frankfurt.", "Use kebab-case for tags."):
        vault.add(text)
    assert contents(vault.context("when do we publish the site?", token_budget=200))[0].endswith("on Fridays.")
