"""What an agent is given of a memory: nothing outdated, no credential, and each part whole."""

import pytest

from tests.harness import write_files
from tests.memory.recalled import by_hand, properties
from tests.processes import cli

URL = "postgres://app:Tr0ub4dor3x@db.example.invalid/orders"


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_an_export_in_the_vault_is_never_a_source(open_vault, form):
    vault = open_vault({"Guide.md": "Orders are listed in the shop."})
    old = vault.add("We keep orders in Postgres.")
    vault.write("/MEMORY", vault.export_memories(format=form)["content"])
    new = vault.update(old["id"], text="We keep orders in MySQL.")
    given = vault.context("where do we keep orders", token_budget=4000)["items"]
    assert ("Postgres" in str(given), given[0]["path"]) == (False, new["path"])
    assert sorted(vault.find("orders")) == ["/Guide", new["path"]]
    assert "/MEMORY" in vault.find("orders", include_archived=True)


def test_a_credential_typed_by_hand_is_given_to_no_agent_and_stays_in_the_file(open_vault):
    typed = by_hand(f"The orders database is {URL}", rationale=URL, alternatives=f"['{URL}']", supports="Runbook")
    vault = open_vault({"Orders.md": typed, "Runbook.md": f"Restore the orders database with {URL}"})
    answers = [
        vault.recall("orders database", bundles=True, format="context"),
        vault.context("restore the orders database", token_budget=2000),
        vault.brief("Where is the orders database?"),
        vault.recent(),
        vault.explain("/Orders"),
    ]
    assert [("Tr0ub4dor3x" in str(one), "[REDACTED]" in str(one)) for one in answers] == [(False, True)] * 5
    assert len(answers[1]["items"]) == 2
    assert (URL in vault.read("/Orders")["content"], vault.text("Orders.md")) == (True, typed)


def test_a_comma_in_a_phrase_does_not_divide_it(open_vault):
    vault, phrase = open_vault(), "MySQL, because it lacks partial indexes"
    for number, (given, kept) in enumerate(
        [(phrase, [phrase]), ('["a, b", "c"]', ["a, b", "c"]), ("[1] a", ["[1] a"])]
    ):
        assert properties(vault, vault.add(f"Choice {number}.", alternatives=given))["alternatives"] == kept
    made = vault.episode_capture("Open the port", errors="Expected 1, got 2", commands="cut -f1,2 a")
    assert all(f"`{text}`" in vault.read(made["path"])["content"] for text in ("Expected 1, got 2", "cut -f1,2 a"))


def test_the_command_line_takes_an_option_for_each_alternative(tmp_path, home):
    write_files(root := tmp_path / "vault", {"Start.md": ""})
    try:
        cli("add", "We use Postgres.", "--alternatives", "MySQL, as it is", "--alternatives", "Oracle", "--vault", root)
    finally:
        cli("stop", "--vault", root)
    assert "  - MySQL, as it is\n  - Oracle\n" in next(root.glob("memory/*/*.md")).read_text()


def test_an_updated_memory_keeps_its_utility(open_vault):
    vault = open_vault()
    old = vault.add("The port is 1.")
    for session in "abc":
        vault.feedback([old["id"]], True, session_id=session)
    vault.episode_capture("Open the port", outcome="success", recalled=[old["id"]])
    before = vault.explain(old["id"])["standing"]
    new = vault.update(vault.update(old["id"], text="The port is 2.")["id"], text="The port is 3.")
    assert vault.explain(new["id"])["standing"] == before | {"id": new["id"]}
    assert vault.recall("port", explain=True)["memories"][0]["explanation"]["utility"] == before["utility"] > 0.5
    vault.delete(old["path"])
    (after,) = vault.feedback([new["id"]], False, session_id="a")["utilities"]
    assert (after["helpful"], after["unhelpful"]) == (2, 1)


def test_private_votes_do_not_pass_to_a_shared_update(open_vault):
    vault = open_vault()
    own = vault.add("The port is 1.", scope="user")
    vault.feedback([own["id"]], True)
    assert vault.explain(vault.update(own["id"], scope="repo")["id"])["standing"]["helpful"] == 0
