"""Clones that update the same memories agree on which hold."""

import os
import random
from dataclasses import dataclass, field

import pytest

from tests.memory.recalled import by_hand
from tests.memory.test_holding import file_of, holding, seen
from tests.sync.team import in_turn, run_git
from vault_memory.cli.views import VIEWS

SEEDS = int(os.environ.get("MEMORY_SEEDS", "1"))
STEPS = 20 if SEEDS == 1 else 60


def test_of_two_updates_the_later_holds_and_the_other_is_a_conflict_until_it_is_settled(team):
    ana, ben = team.pair({"Retries.md": by_hand("Retries are 3.")})
    earlier, later = ana.update("/Retries", text="Retries are 5."), ben.update("/Retries", text="Retries are 6.")
    result = in_turn(ben, ana)
    assert not result["conflicts"] and f"{earlier['path']} is in conflict" in result["warnings"][0]
    for member in (ana, ben, team.join("Cy")):
        assert holding(member) == ["Retries are 6."]
        context = member.context("how many retries", token_budget=500)
        assert [item["path"] for item in context["items"]] == [later["path"]]
        told = [context["warnings"][-1], member.recall("retries")["warnings"][-1], member.problems()[earlier["path"]]]
        assert all(f"{earlier['path']} is in conflict with {later['path']}" in text for text in told)
        assert [(one["kind"], one["path"]) for one in member.doctor()["findings"]] == [("memory", earlier["path"])]
    assert "Memories (1)" in "".join(VIEWS["memory_doctor"](ana.doctor()))
    assert ana.explain(earlier["id"])["chain"][-1]["state"] == "conflicting"

    forgotten = ana.forget(later["id"])
    assert (holding(ana), ana.problems()) == (["Retries are 5."], {})
    ana.undo(change_id=forgotten["changeId"])
    settled = ana.update(earlier["id"], text="Retries are 7.")
    assert (holding(ana), ana.problems()) == (["Retries are 7."], {})
    ana.undo(change_id=settled["changeId"])
    ana.undo(change_id=earlier["changeId"])
    ana.delete(later["path"])
    assert holding(ana) == []


def test_a_correction_to_a_memory_that_another_clone_updated_is_pointed_out(team):
    ana, ben = team.pair({"Retries.md": by_hand("Retries are 3.")})
    ana.update("/Retries", text="Retries are 5.")
    assert "corrected by one person" in in_turn(ana, ben.save({"Retries.md": by_hand("Retries are 4.")}))["warnings"][0]


def test_a_private_update_changes_nothing_for_the_team(team):
    ana, ben = team.pair({"Retries.md": by_hand("Retries are 3.")})
    head = ana.head()
    own = ana.update(ana.update("/Retries", text="Zebra retries are 4.", scope="user")["id"], text="Zebra: 5.")
    ana.sync()
    assert (ana.head(), holding(ana)) == (head, ["Zebra: 5."])
    shared = ana.update(own["id"], text="Retries are 6.", scope="repo")
    file_of(ana, shared).unlink()
    ana.sync()
    ben.sync()
    assert holding(ana) == holding(ben) == []
    assert "zebra" not in run_git(team.remote, "log", "--all", "-p").stdout.lower()


def test_an_update_retires_both_of_what_two_clones_added_and_names_no_private_note(team):
    ana, ben = team.pair({"private/Zebra.md": by_hand("The port is 1.")})
    added, _ = (member.add("Retries are 3.") for member in (ana, ben))
    ben.sync()
    ana.sync()
    ana.update(added["id"], text="Retries are 4.")
    ana.update("/private/Zebra", text="The port is 2.", scope="repo", metadata={"title": "Port"})
    ana.sync()
    assert holding(ana) == ["Retries are 4.", "The port is 2."]
    assert "zebra" not in run_git(team.remote, "log", "--all", "-p").stdout.lower()


@dataclass(eq=False)
class Version:
    """What the test knows of one memory. Their order is that in which they were made."""

    text: str
    path: str
    topic: int
    replaces: list["Version"] = field(default_factory=list)


def expected(member, versions, known):
    """Of each topic, the last version that is here and that no update which has reached this clone replaced."""
    replaced = {old for version in known for old in version.replaces}
    open_ones = [one for one in versions if one not in replaced and (member.root / f"{one.path[1:]}.md").exists()]
    return open_ones, sorted({one.topic: one.text for one in open_ones}.values())


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_clone_finds_the_same_memories_to_hold(team, seed):
    pick, ana = random.Random(seed), team.join("Ana").save({"Typed.md": by_hand("Topic 0 is 0.")})
    versions = [Version("Topic 0 is 0.", "/Typed", 0), Version("Topic 1 is 0.", ana.add("Topic 1 is 0.")["path"], 1)]
    ana.sync()
    members = [ana, team.join("Ben"), team.join("Cy")]
    known, remote, gone = {one: set(versions) for one in members}, set(versions), {one: [] for one in members}

    def sync(member):
        assert not member.sync().get("conflicts")
        remote.update(known[member])
        known[member].update(remote)

    def update(member, old, text):
        new = member.update(old.path, text=text)
        if pick.random() < 0.2:
            member.undo(change_id=new["changeId"])
            return
        rivals = [one for one in open_ones if one.topic == old.topic]
        versions.append(Version(text, new["path"], old.topic, rivals))
        known[member].add(versions[-1])

    for step in range(1, STEPS):
        member, roll = pick.choice(members), pick.random()
        open_ones, _ = expected(member, versions, known[member])
        files = [(one, member.root / f"{one.path[1:]}.md") for one in versions]
        here = [(one, file) for one, file in files if file.exists()]
        if roll < 0.4 and open_ones:
            old = pick.choice(open_ones)
            update(member, old, f"Topic {old.topic} is {step}.")
        elif roll < 0.6 and here:
            one, file = pick.choice(here)
            data = file.read_bytes()
            pick.choice([member.forget, member.delete, lambda _, file=file: file.unlink()])(one.path)
            gone[member].append((file, data))
        elif roll < 0.7 and gone[member]:
            file, data = gone[member].pop()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        else:
            sync(member)
            gone[member].clear()
        assert holding(member) == expected(member, versions, known[member])[1], step
    for member in (*members, *members[:-1]):
        sync(member)
    open_ones, texts = expected(ana, versions, remote)
    for member in (*members, team.join("Dee")):
        assert holding(member) == texts
        assert sorted(seen(member).problems()) == sorted(one.path for one in open_ones if one.text not in texts)
