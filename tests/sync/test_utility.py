"""A team's feedback, through git."""

from tests.harness import write_files
from tests.memory.recalled import by_hand
from tests.sync.team import run_git


def test_two_clones_agree_and_nothing_private_is_named(team):
    ana, ben = team.pair({"Port.md": by_hand("The port is 1."), "private/Zebra.md": by_hand("My zebra port.")})
    ana.recall("zebra port", session_id="zebra session")
    own = ana.episode_capture("Open the zebra port", outcome="success", session_id="zebra session")
    ana.episode_capture("Close the zebra port", outcome="failure", recalled=[own["id"]])
    ana.feedback(["/Port", "/private/Zebra", own["id"]], True, session_id="zebra session")
    ana.episode_propagate()
    ben.episode_capture("Change the port", outcome="failure", recalled=["/Port"])
    for helpful in (True, False):
        ben.feedback(["/Port"], helpful)
    for member in (ana, ben, ana):
        member.sync()
    hers, his = (member.explain("/Port")["standing"] for member in (ana, ben))
    assert hers == his
    assert (his["helpful"], his["unhelpful"], his["retrievals"], his["value"] != 0.5) == (2, 1, 1, True)
    shared = run_git(team.remote, "log", "--all", "-p").stdout.lower()
    assert ("zebra" in shared, own["id"] in shared) == (False, False)


def test_shared_episodes_reach_a_teammate_with_their_diff_and_utility(team, home):
    write_files(home, {"data/settings.toml": "[episodes]\nshare = true\n"})
    ana, ben = team.pair({"Start.md": "Start"})
    private = ana.add("My zebra port.", scope="user")
    made = ana.episode_capture(
        "Open the port", outcome="success", diff="+++ b/a.py\n+port = 1\n", recalled=[private["id"]]
    )
    ana.feedback([made["id"]], True)
    for member in (ana, ben):
        member.sync()
    hers, his = (member.episode_show(made["id"]) for member in (ana, ben))
    assert (his["standing"], his["helpedBy"], len(hers["helpedBy"])) == (hers["standing"], [], 1)
    assert ("+port = 1" in his["diff"], his["path"][:10]) == (True, "/episodes/")
    assert "zebra" not in run_git(team.remote, "log", "--all", "-p").stdout
