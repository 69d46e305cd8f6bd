"""An agent's days with a team's memory, through the official MCP client."""

import asyncio
import os
import shutil

from mcp import Client, StdioServerParameters

from tests.memory.recalled import by_hand, recalled, texts
from tests.processes import COMMAND, cli
from tests.server.test_mcp import call
from tests.sync.team import run_git


def as_agent(root, work):
    async def session():
        start = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "mcp", "--vault", str(root)], env=dict(os.environ)
        )
        async with Client(start) as client:
            return await work(client)

    try:
        return asyncio.run(session())
    finally:
        cli("stop", "--vault", root)


def test_a_decision_and_its_past_outlive_the_cache_and_reach_a_teammate(team, home):
    (ana := team.clone("Ana")).joinpath("Rule.md").write_text(by_hand("Never deploy on Fridays."))

    async def store(client):
        old = await call(client, "add", text="We decided to keep orders in Postgres.")
        await call(client, "update", id=old["id"], text="We decided to keep orders in MySQL.")
        await call(client, "add", text="My zebra mug is on the shelf.", scope="user")
        await call(client, "add", text="The zebra merger is in May.", sensitivity="secret")
        await call(client, "sync")
        return old["id"]

    async def check(client):
        chain = (await call(client, "explain", id=old))["chain"]
        assert [one["text"][-9:] for one in chain] == ["Postgres.", "in MySQL."]
        assert texts(await call(client, "recall", query="where are orders kept?")) == [chain[1]["text"]]
        assert texts(await call(client, "recall", query="orders", asOf=chain[0]["created"])) == [chain[0]["text"]]
        assert texts(await call(client, "recall", query="deploy")) == ["Never deploy on Fridays."]
        return (await call(client, "recall", query="zebra"))["total"]

    old = as_agent(ana, store)
    assert as_agent(ana, check) == 2
    shutil.rmtree(home / "cache")
    assert as_agent(ana, check) == 2
    assert as_agent(team.clone("Ben"), check) == 0
    assert "zebra" not in run_git(team.remote, "log", "--all", "-p").stdout


def test_no_word_of_a_private_memory_is_shared_by_a_link_or_a_wrong_folder(team):
    ana, ben = team.pair({"Start.md": "Start"})
    private = ana.add("The zebra port is 1.", scope="user")
    ana.update(private["id"], text="The port is 2.", scope="repo")
    ana.save({"memory/Mine.md": by_hand("A zebra fact.", scope="User"), "Spec.md": "---\nscope: user\n---\n"})
    assert [one["path"] for one in ana.sync()["held"]] == ["/memory/Mine"]
    ben.sync()
    assert recalled(ana, "port") == recalled(ben, "port") == ["The port is 2."]
    assert "zebra" not in run_git(team.remote, "log", "--all", "-p").stdout
    assert "Spec.md" in team.shared()


def test_a_private_export_and_a_memory_of_an_unknown_scope_stay_here(team):
    ana, _ = team.pair({"Start.md": "Start"})
    ana.save(
        {"A.md": by_hand("Zebra one.", scope="private"), "B.md": by_hand("Zebra two.", sensitivity="Confidential")}
    )
    ana.save(
        {"all.json": ana.export_memories()["content"], "C.md": by_hand("Shared.", scope="", sensitivity="[Public]")}
    )
    ana.sync()
    assert "zebra" not in run_git(team.remote, "log", "--all", "-p").stdout.lower()
    assert ana.export_memories(format="markdown")["count"] == 1
    assert "C.md" in team.shared()
    assert sorted(ana.problems()) == ["/A", "/B"]
