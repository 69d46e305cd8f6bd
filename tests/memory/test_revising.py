import random
import time

import pytest

from tests.harness import eventually, refused, write_files
from tests.memory.recalled import by_hand, properties, recalled, texts


def chain(vault, *ports):
    made = [vault.add(f"The port is {ports[0]}.")]
    for port in ports[1:]:
        made.append(vault.update(made[-1]["id"], text=f"The port is {port}."))
    return made


def test_an_update_keeps_the_rest_and_adds_only_a_mark_to_the_old_file(open_vault):
    vault = open_vault({"Plan.md": ""})
    old = vault.add(
        "We keep orders in Postgres.",
        kind="decision",
        tags=["db"],
        rationale="Transactions",
        metadata={"Owner": "ops", "Gone": 1},
        relations=["supports:/Plan"],
    )
    before = vault.text(f"{old['path'][1:]}.md")
    new = vault.update(old["path"], text="We keep orders in MySQL.", importance=0.9, metadata={"Gone": None})
    stated = properties(vault, new)
    assert (new["action"], new["kind"], stated["tags"], stated["Owner"]) == ("superseded", "decision", ["db"], "ops")
    assert (stated["importance"], stated["supports"], "Gone" in stated) == (0.9, ["[[Plan]]"], False)
    assert [entity.lower().rpartition(":")[2] for entity in new["entities"]] == ["mysql"]
    assert "old rationale" in new["warnings"][0]
    mark = f"superseded:\n  - {stated['created']} by {new['id']}\n"
    assert vault.text(f"{old['path'][1:]}.md") == before.replace("---\nWe keep", f"{mark}---\nWe keep")
    assert vault.find("orders") == [new["path"]]
    assert vault.links(new["path"])["unresolved"] == []
    assert vault.update(new["id"], importance=0.9)["action"] == "duplicate"
    assert vault.update(new["id"], kind="constraint")["subtype"] == "boundaries"


def test_each_moment_has_its_own_memory(open_vault):
    vault = open_vault()
    made = chain(vault, 1, 2, 3)
    explained = vault.explain(made[1]["id"])
    assert [one["id"] for one in explained["chain"]] == [one["id"] for one in made]
    assert [one["state"] for one in explained["chain"]] == ["superseded", "superseded", "current"]
    ends = [(one["kind"], one["direction"], one["target"]) for one in explained["relations"]]
    assert ends == [("supersedes", "outgoing", made[0]["id"]), ("supersedes", "incoming", made[2]["id"])]
    for one in explained["chain"]:
        assert recalled(vault, "port", as_of=one["created"]) == [one["text"]]
    assert recalled(vault, "port", as_of="2001-01-01") == []


def test_updating_a_superseded_memory_names_the_latest(open_vault):
    vault = open_vault()
    made = chain(vault, 1, 2, 3)
    with refused("CONFLICT", made[2]["id"]):
        vault.update(made[0]["id"], text="The port is 4.")


@pytest.mark.parametrize("permanent", [False, True])
def test_forgetting_brings_nothing_back(open_vault, permanent):
    vault = open_vault()
    made = chain(vault, 1, 2, 3)
    earlier = vault.explain(made[0]["id"])["chain"][:2]
    assert vault.forget(made[2]["id"], permanent=permanent)["action"] == ("deleted" if permanent else "trashed")
    assert recalled(vault, "port") == []
    assert [recalled(vault, "port", as_of=one["created"]) for one in earlier] == [[one["text"]] for one in earlier]
    with refused("NOT_FOUND"):
        vault.explain(made[2]["id"])
    if not permanent:
        vault.restore(made[2]["path"])
        assert recalled(vault, "port") == ["The port is 3."]


def test_an_ordinary_note_is_not_forgotten(open_vault):
    with refused("INVALID_ARGUMENT", "type: memory"):
        open_vault({"Plan.md": "text"}).forget("/Plan")


def test_a_relation_holds_while_its_note_is_valid(open_vault):
    vault = open_vault({"usual.md": by_hand("Deploys are on Tuesdays.", created="2020-01-01")})
    vault.update("/usual", text="Deploys are frozen.", valid_from="2021-12-20", valid_to="2022-01-03")
    for moment, text in (("2021-12-19", "on Tuesdays"), ("2022-01-03", "frozen"), (None, "on Tuesdays")):
        assert recalled(vault, "deploys", as_of=moment) == [f"Deploys are {text}."]
    vault.add("That was wrong.", relations=[{"kind": "invalidates", "target": "usual"}])
    assert recalled(vault, "deploys") == []
    assert vault.explain("/usual")["chain"][0]["state"] == "invalidated"


def test_a_memory_takes_over_when_its_time_comes(open_vault, monkeypatch):
    vault = open_vault()
    vault.update(vault.add("The port is 1.")["id"], text="The port is 2.", valid_from="2900-01-01")
    assert recalled(vault, "port") == ["The port is 1."]
    monkeypatch.setattr(time, "time", lambda: 3e10)
    assert recalled(vault, "port") == ["The port is 2."]


@pytest.mark.parametrize(
    "typed",
    ['"[[Old one]]"', "[[old one]]", "Old one", "/a/Old one.md", "mem:FACT-1", '\n  - "[[Old one|it]]"', "Before"],
)
def test_a_relation_as_people_type_it(open_vault, typed):
    old = by_hand("The port is 1.", id="mem:fact-1", aliases="[Before]")
    vault = open_vault({"a/Old one.md": old, "New.md": by_hand("The port is 2.", Supersedes=typed)})
    assert recalled(vault, "port") == ["The port is 2."]
    assert [one["path"] for one in vault.explain("/a/Old one")["chain"]] == ["/a/Old one", "/New"]


def test_of_a_circle_the_newest_stays(open_vault):
    files = {
        "a.md": by_hand("port a", supersedes="b", created="2020-01-01"),
        "b.md": by_hand("port b", supersedes="[a, b]", created="2020-01-02"),
    }
    vault = open_vault(files)
    assert recalled(vault, "port") == ["port b"]
    vault.forget("/b")
    assert recalled(vault, "port") == []


def test_a_move_keeps_the_chain_and_a_late_arrival_joins_it(open_vault):
    vault = open_vault({"New.md": by_hand("The port is 9.", supersedes="Late")})
    made = chain(vault, 1, 2)
    vault.move(made[0]["path"], "/Archive/First")
    write_files(vault.root, {"Late.md": by_hand("The port is 8.")})
    eventually(lambda: "/Late" in vault.everything())
    assert sorted(recalled(vault, "port")) == ["The port is 2.", "The port is 9."]


@pytest.mark.parametrize("seed", range(3))
def test_what_follows_the_changes_equals_a_fresh_look(open_vault, seed):
    pick, vault, names = random.Random(seed), open_vault(), "abcdefg"
    for step in range(40):
        name, other = pick.sample(names, 2)
        if (vault.root / f"{name}.md").exists() and pick.random() < 0.3:
            vault.delete(f"/{name}")
        else:
            stated = {"supersedes": None, "invalidates": None, pick.choice(["supersedes", "invalidates", "n"]): other}
            stated |= {"created": f"{2000 + step}-01-01", "valid_to": pick.choice([None, None, "2001-01-01"])}
            vault.write(f"/{name}", name, type=pick.choice(["memory"] * 5 + ["note"]), metadata=stated)
        followed = vault.recent(include_archived=True)
    vault.reindex()
    assert vault.settled().recent(include_archived=True)["memories"] == followed["memories"]
    assert texts(followed)


def test_a_superseded_memory_stays_so_when_it_is_renamed_outside(open_vault):
    vault = open_vault()
    old, _ = chain(vault, 8080, 9090)
    (vault.root / f"{old['path'][1:]}.md").rename(vault.root / "Old port.md")
    assert eventually(lambda: vault.find("8080", include_archived=True) == ["/Old port"])
    assert recalled(vault, "port") == ["The port is 9090."]


def test_giving_a_memory_an_end_ends_all_that_is_behind_it(open_vault):
    vault = open_vault()
    latest = vault.update(chain(vault, 1, 2)[1]["id"], valid_to="2999-01-01")
    assert recalled(vault, "port") == ["The port is 2."]
    assert recalled(vault, "port", as_of="2999-01-02") == []
    vault.update(latest["id"], valid_to="2020-01-01")
    assert recalled(vault, "port") == []


def test_other_words_with_an_end_say_that_the_old_ones_return(open_vault):
    vault = open_vault()
    (old,) = chain(vault, 1)
    assert "holds again" in vault.update(old["id"], text="The port is 2.", valid_to="2999-01-01")["warnings"][0]
    assert recalled(vault, "port", as_of="2999-01-02") == ["The port is 1."]


def test_correcting_a_memory_that_is_yet_to_hold_keeps_its_date(open_vault):
    vault = open_vault()
    planned = vault.update(chain(vault, 1)[0]["id"], text="The port is 2.", valid_from="2999-01-01")
    vault.update(planned["id"], text="The port is 3.")
    assert recalled(vault, "port") == ["The port is 1."]
    assert recalled(vault, "port", as_of="2999-01-02") == ["The port is 3."]


def test_a_private_update_never_ends_the_teams_memory(open_vault):
    vault = open_vault()
    (shared,) = chain(vault, 1)
    before, own = vault.text(f"{shared['path'][1:]}.md"), vault.update(shared["id"], text="Port 2.", scope="user")
    assert "The port is 1." in vault.export_memories(format="markdown")["content"]
    assert "holds again" in vault.forget(own["id"])["warnings"][0]
    assert vault.text(f"{shared['path'][1:]}.md") == before


def test_a_copied_file_is_a_memory_of_its_own(open_vault, tmp_path):
    vault = open_vault()
    logs = vault.add("Logs are kept 30 days.")
    vault.write("/Unrelated", "")
    write_files(vault.root, {"Backups.md": vault.text(f"{logs['path'][1:]}.md").replace("Logs are", "Backups are")})
    assert eventually(lambda: vault.recall("backups")["memories"])[0]["id"] == "/Backups"
    assert vault.recall("logs")["memories"][0]["id"] == logs["id"]
    (tmp_path / "all.json").write_text(vault.export_memories()["content"])
    other = open_vault({"Start.md": ""}, at=tmp_path / "other")
    assert [other.import_memories(str(tmp_path / "all.json"))["imported"] for _ in range(2)] == [2, 0]


def test_a_name_that_outlives_its_memory_or_goes_private_is_pointed_out(open_vault):
    vault = open_vault()
    first, second, third = chain(vault, 1, 2, 3)
    assert second["path"] in vault.forget(first["id"], permanent=True)["warnings"][0]
    assert third["path"] in vault.move(second["path"], "/private/Mine")["warnings"][0]


def test_a_title_that_names_the_subject_stays_with_the_memory(open_vault):
    vault = open_vault({f"{name}.md": by_hand("The port is 8080.") for name in ("Staging", "Production")})
    items = vault.context("which port do staging and production use", token_budget=500)["items"]
    assert {item["content"] for item in items} == {"Staging\nThe port is 8080.", "Production\nThe port is 8080."}
    vault.update("/Staging", text="The port is 9090.")
    assert recalled(vault, "staging") == ["The port is 9090."]


def test_a_title_that_the_new_text_contradicts_goes_with_a_warning(open_vault):
    vault = open_vault({"a.md": by_hand("We keep orders in Postgres.", title="Postgres for the orders")})
    updated = vault.update("/a", text="We keep orders in MySQL.")
    assert ("title" in properties(vault, updated), "is left out" in updated["warnings"][0]) == (False, True)


def test_a_null_clears_an_end_but_never_shares_a_memory(open_vault):
    vault = open_vault()
    added = vault.add("The offer stands.", valid_to="2999-01-01", sensitivity="secret")
    updated = vault.update(added["id"], metadata={"validTo": None, "sensitivity": None, "scope": None})
    assert ("valid_to" in properties(vault, updated), updated["path"].startswith("/private/")) == (False, True)
    assert [memory["sensitivity"] for memory in vault.recall("offer")["memories"]] == ["secret"]


@pytest.mark.parametrize("stated", [{"concepts": ["sale"]}, {"refs": ["a.py"]}, {"entities": ["a:b"]}])
def test_a_null_clears_any_optional_property(open_vault, stated):
    vault = open_vault()
    updated = vault.update(vault.add("The offer stands.", **stated)["id"], metadata=dict.fromkeys(stated))
    assert not stated.keys() & properties(vault, updated).keys()
