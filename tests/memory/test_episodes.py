"""Episodes in a vault: keeping, recalling, and learning from them."""

import json
import shutil
import time

import pytest

from tests.harness import files_in, git, refused, write_files
from tests.memory.recalled import by_hand, properties, recalled
from tests.memory.transcripts import RED, Claude, Codex
from tests.notes.test_secrets import SHAPED
from tests.processes import cli


def ingest(vault, session, **options):
    return vault.episode_ingest(str(session.save(vault.root.parent / f"{session.session}.jsonl")), **options)


def titles(result):
    return [one["title"] for one in result["episodes"]]


def standing(vault, made):
    return (vault.episode_show if made["id"].startswith("episode") else vault.explain)(made["id"])["standing"]


def test_a_transcript_becomes_a_private_note_with_its_diff(open_vault):
    vault = open_vault()
    made = ingest(vault, Claude().ask("Fix the ramp of the kiln").mend().say("The cone was wrong."))
    assert (made["action"], made["outcome"]) == ("created", "success")
    assert made["path"].startswith("/private/episodes/2025-03-04/fix-the-ramp-of-the-kiln-")
    assert "+cone = 6" in vault.text(f"{made['path'][1:]}.diff")
    (found,) = vault.episode_recall("the kiln's --ramp is (broken", project="kiln")["episodes"]
    assert (found["path"], "The cone was wrong." in found["brief"]) == (made["path"], True)
    assert titles(vault.episode_recall("ramp", project="other")) == titles(vault.episode_recall("zxqv")) == []


def test_capturing_again_updates_it_wherever_it_is_and_counts_one_outcome(open_vault):
    vault, session = open_vault(), Codex().ask("Fix the ramp").run("pytest", RED, 1).edit("a.py").run("pytest", RED, 1)
    first = ingest(vault, session)
    assert (first["outcome"], ingest(vault, session)["action"]) == ("failure", "unchanged")
    vault.move(first["path"], "/private/Ramp")
    vault.write("/private/Ramp", "Mind the cone.", merge_strategy="append")
    again = ingest(vault, session.mend())
    assert (again["path"], again["action"], again["outcome"]) == ("/private/Ramp", "updated", "success")
    shown = vault.episode_show("/private/Ramp")
    assert ("Notes: Mind the cone." in shown["brief"], "+cone = 6" in shown["diff"]) == (True, True)
    assert (vault.episode_list()["total"], shown["standing"]["value"]) == (1, 0.55)


def test_neither_an_import_nor_more_talk_replaces_the_diff_of_the_working_tree(open_vault, tmp_path):
    write_files(project := tmp_path / "kiln", {"ramp.py": "cone = 5\n"})
    for command in (("init", "-q"), ("add", "."), ("commit", "-qm", "Start")):
        git(project, *command)
    write_files(project, {"ramp.py": "cone = 7\n"})
    vault, session = open_vault(), Claude(project, start=time.time() - 60).ask("Fix the ramp").run("./fix.sh")
    made = ingest(vault, session, project=str(project))
    assert ingest(vault, session, past=True)["action"] == "unchanged"
    write_files(project, {"ramp.py": "cone = 8\n"})
    assert ingest(vault, session.ask("What did you change?").run("git diff").say("The cone."))["action"] == "updated"
    assert "+cone = 7" in vault.episode_show(made["id"])["diff"]
    ingest(vault, session.run("./fix.sh"))
    assert "+cone = 8" in vault.episode_show(made["id"])["diff"]


def test_a_diff_and_properties_that_a_person_edited_stay(open_vault):
    vault, session = open_vault(), Claude().ask("Fix the ramp").mend()
    made = ingest(vault, session)
    diff, mine = f"{made['path'][1:]}.diff", {"pull_request": "12", "task_type": "chore", "files_changed": None}
    write_files(vault.root, {diff: (edited := vault.text(diff).replace("6", "?"))})
    vault.edit(made["path"], metadata=mine)
    for name in ("glaze.py", "door.py"):
        ingest(vault, session.mend(name))
    assert ({name: properties(vault, made).get(name) for name in mine}, vault.text(diff)) == (mine, edited)


def test_a_deleted_episode_takes_its_diff_along(open_vault):
    vault = open_vault()
    vault.delete(ingest(vault, Claude().ask("Fix the ramp").mend())["path"], permanent=True)
    assert list(vault.root.glob("**/fix-the-ramp*")) == []


def test_each_reported_attempt_is_an_episode_with_its_own_helpers(open_vault):
    vault = open_vault({"Port.md": by_hand("The port is 1.")})
    vault.recall("port", session_id="one")
    diff = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n+cone\n--- a/.env\n+++ /dev/null\n@@ -1 +0,0 @@\n-DB=zebra\n"
    first = vault.episode_capture("Open the port", outcome="failure", diff=diff, session_id="one")
    second, again = (vault.episode_capture("Open the port", outcome="success", session_id="one") for _ in range(2))
    one, two = (vault.episode_show(made["id"]) for made in (first, second))
    assert (again["id"], len(one["helpedBy"]), two["helpedBy"], "diff" in two) == (second["id"], 1, [], False)
    assert ("+cone" in one["diff"], "zebra" in one["diff"]) == (True, False)


def test_credit_reaches_the_first_of_a_chain(open_vault):
    vault = open_vault()
    a = vault.add("The kiln's ramp is set by its cone.")
    assert recalled(vault, "ramp", session_id="one")
    b = ingest(vault, Claude(session="one").ask("Fix the ramp").mend())
    assert titles(vault.episode_recall("ramp", session_id="two")) == ["Fix the ramp"]
    c = ingest(vault, Codex(session="two").ask("Slow the cooling").mend())
    # 0.5 + 0.1 * ((1 + 0.9 * 0.55) / 1.9 - 0.5), and 0.55 + 0.1 * ((1 + 0.9 * 0.55) / 1.9 - 0.55)
    assert [standing(vault, one)["value"] for one in (a, b, c)] == [0.5287, 0.5737, 0.55]
    assert [(one["path"], one["depth"]) for one in vault.episode_show(c["id"])["helpedBy"]] == [
        (b["path"], 1),
        (a["path"], 2),
    ]
    assert [one["path"] for one in vault.episode_show(b["id"])["helped"]] == [c["path"]]
    assert properties(vault, c)["recalled"] == [f"[[{b['path'][1:]}]]"]


def test_propagating_carries_it_there_at_once(open_vault):
    vault, used = open_vault(), []
    for task in "ABC":
        used.append(vault.episode_capture(f"Task {task}", outcome="success", recalled=[one["id"] for one in used[-1:]]))
    assert standing(vault, used[0])["value"] == 0.5737
    assert [vault.episode_propagate()["propagated"] for _ in range(2)] == [True, False]
    # 0.5737 + 0.05 * 0.9 * (0.5737 - 0.55)
    assert standing(vault, used[0])["value"] == pytest.approx(0.5748, abs=1e-4)


def test_an_outcome_that_a_person_corrects_counts(open_vault):
    vault = open_vault({"Typed.md": "---\ntype: Episode\noutcome: Failed\n---\nThe glaze ran.\n"})
    made = ingest(vault, Claude().ask("Fix the ramp").mend())
    vault.edit(made["path"], metadata={"outcome": "failure"})
    assert vault.episode_propagate()["outcomeCount"] == 2
    assert [vault.episode_show(name)["standing"]["value"] for name in (made["id"], "/Typed")] == [0.45, 0.45]
    assert "The glaze ran." in vault.episode_recall("glaze")["episodes"][0]["brief"]


def test_votes_reorder_memories_episodes_and_context(open_vault):
    vault = open_vault()
    for glaze in ("tin", "ash"):
        vault.add(f"The {glaze} glaze runs when hot.")
        vault.episode_capture(f"Stop the {glaze} glaze running")

    def orders():
        items = vault.context("glaze running", 2000)["items"]
        return [
            *([one["id"] for one in items if one["source"] == source] for source in ("memory", "episode")),
            [one["id"] for one in vault.recall("glaze running")["memories"]],
            [one["id"] for one in vault.episode_recall("glaze running")["episodes"]],
        ]

    before = orders()
    (memory, _) = vault.feedback([before[0][1], before[1][1]], True)["utilities"]
    assert (memory["helpful"], memory["retrievals"], memory["wilson"]) == (1, 2, 0.2065)
    assert orders() == [order[::-1] for order in before]


def test_a_recall_writes_nothing_in_the_vault_and_a_faulty_vote_counts_for_none(open_vault):
    vault = open_vault({"Plan.md": "A plan", "Port.md": by_hand("The port is 1.")})
    before = files_in(vault.root)
    assert recalled(vault, "port", session_id="one")
    with refused("INVALID_ARGUMENT", "neither a memory nor an episode"):
        vault.feedback(["/Port", "/Plan"], True)
    for unknown in ("episode:0", "mem:fact-0", "/Gone"):
        with refused("NOT_FOUND"):
            vault.feedback(["/Port", unknown], True)
    assert files_in(vault.root) == before


def test_utility_outlasts_the_cache_and_a_move(open_vault, home):
    vault = open_vault({"Port.md": by_hand("The port is 1.")})
    vault.episode_capture("Open the port", outcome="partial", recalled=["/Port"])
    before = vault.feedback(["/Port"], False, session_id="one")["utilities"][0]
    vault.move("/Port", "/Net/Port")
    vault.close()
    shutil.rmtree(home / "cache")
    assert open_vault().explain("/Net/Port")["standing"] == before | {"id": "/Net/Port"}


def test_no_secret_that_an_agent_reports_reaches_any_folder(open_vault, home):
    vault = open_vault()
    for _, secret in SHAPED:
        texts = dict.fromkeys(("summary", "title", "tests_after", "commit", "pull_request"), secret)
        lists = dict.fromkeys(("files_read", "files_changed", "commands", "errors"), (secret,))
        diff = "diff --git a/a.py b/a.py\n@@ -0,0 +1 @@\n" + "".join(f"+{line}\n" for line in secret.splitlines())
        diff += "diff --git a/.env b/.env\n@@ -0,0 +1 @@\n+PLAIN=zebrazebra\n"
        assert "[REDACTED]" in vault.episode_capture(secret, diff=diff, **texts, **lists)["warnings"][0]
    vault.settled().close()
    stored = b"".join(f.read_bytes() + bytes(f) for top in (vault.root, home) for f in top.rglob("*") if f.is_file())
    pieces = ["zebrazebra", *(max(secret.split(), key=len)[-16:] for _, secret in SHAPED)]
    assert [piece for piece in pieces if piece.lower().encode() in stored.lower()] == []


def test_pruning_proposes_first_and_an_import_does_not_undo_it(open_vault):
    vault, session = open_vault(), Claude().ask("Fix the ramp").mend()
    old, new = ingest(vault, session), vault.episode_capture("Fix the ramp again")
    for _ in range(50):
        vault.feedback([old["id"], new["id"]], False)
    assert titles(vault.episode_prune()) == []
    for _ in range(2):
        vault.episode_recall("ramp")
    assert (titles(vault.episode_prune()), vault.episode_list()["total"]) == (["Fix the ramp"], 2)
    vault.episode_prune(confirm=True)
    assert sorted(file.suffix for file in (vault.root / ".trash/private").rglob("*.*")) == [".diff", ".md"]
    assert (ingest(vault, session, skip_deleted=True)["action"], titles(vault.episode_list())) == (
        "skipped",
        ["Fix the ramp again"],
    )


def test_stats(open_vault):
    vault = open_vault()
    good = vault.episode_capture("Fix the ramp", outcome="success", project="kiln")
    bad = vault.episode_capture("Add a glaze", outcome="failure", project="kiln")
    for made, helpful, session in ((good, False, "a"), (good, True, "a"), (good, True, None), (bad, False, None)):
        vault.feedback([made["id"]], helpful, session_id=session)
    stats = vault.episode_stats()
    assert (stats["total"], stats["projects"], stats["taskTypes"]) == (2, {"kiln": 2}, {"feature": 1, "bugfix": 1})
    assert (stats["helpfulRate"], [one["id"] for one in stats["mostUseful"]]) == (0.6667, [good["id"]])
    assert [sum(week[name] for week in stats["weeks"]) for name in ("helpful", "unhelpful")] == [2, 1]
    assert stats["meanUtility"]["success"] > 0.5 > stats["meanUtility"]["failure"]


def test_the_commands(root, tmp_path, monkeypatch):
    def run(*words):
        user = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path))
        done = cli(*words, env={"VAULT_MEMORY_VAULT": str(root), **user}, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    Claude(session="a").ask("Fix the ramp").mend().save(tmp_path / ".claude/projects/kiln/a.jsonl")
    Claude(session="a").ask("Look around").save(tmp_path / ".claude/projects/kiln/a/subagents/agent-1.jsonl")
    Claude(session="b").say("Nobody asked").save(tmp_path / ".claude/projects/kiln/b.jsonl")
    Codex(session="c").ask("Add a glaze").save(tmp_path / ".codex/sessions/2025/03/04/rollout-c.jsonl")
    assert run("episode", "import") == "Episodes: 2 created, 1 skipped\n"
    made = json.loads(
        run("episode", "ingest", "--transcript", ".claude/projects/kiln/a.jsonl", "--project", ".", "--json")
    )
    assert "1 of 1 vote helpful" in run("feedback", made["id"], "--helpful")
    assert "+cone = 6" in run("episode", "show", made["path"])
    assert "100% helpful" in run("episode", "stats")
    assert "Fix the ramp" in run("episode", "recall", "ramp")
    assert "Proposed 0 episodes" in run("episode", "prune")
    run("episode", "skills", "skills")
    for skill in (tmp_path / "skills").iterdir():
        assert (skill / "SKILL.md").read_text().startswith(f"---\nname: {skill.name}\ndescription: ")
    assert run("episode", "skills", "skills").count("as it is") == 2


def test_a_restored_episode_brings_its_diff_back(open_vault):
    vault = open_vault()
    made = ingest(vault, Claude().ask("Fix the ramp").mend())
    (diff,) = vault.root.rglob("*.diff")
    write_files(vault.root, {(namesake := f"other/{diff.name}"): "Another"})
    vault.delete(made["path"]), vault.delete(f"/{namesake}")
    vault.restore(made["path"])
    assert "+cone = 6" in vault.episode_show(made["id"])["diff"]
