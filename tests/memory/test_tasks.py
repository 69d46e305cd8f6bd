"""An episode for each task of a session, and an outcome only for work."""

import pytest

from tests.memory.recalled import properties
from tests.memory.test_episodes import ingest
from tests.memory.transcripts import GREEN, RED, Claude, Codex
from vault_memory.memory.episodes.capture import capture_transcript


@pytest.mark.parametrize("client", [Claude, Codex])
def test_a_second_task_is_a_second_episode_with_its_own_outcome_and_helpers(open_vault, client):
    vault, session = open_vault(), client().ask("Fix the ramp of the kiln").mend().say("The cone was wrong.")
    cone, invoices = vault.add("The cone sets the ramp."), vault.add("Invoices are in euros.")
    vault.recall("cone", session_id=session.session)
    first = ingest(vault, session)
    note = vault.text(f"{first['path'][1:]}.md")
    vault.recall("invoices", session_id=session.session)
    second = ingest(vault, session.ask("Export the invoices as CSV").edit("billing.py").run("pytest", RED, 1))
    assert (second["outcome"], second["action"]) == ("failure", "created")
    assert [(one["id"], one["outcome"], one["action"]) for one in second["earlier"]] == [
        (first["id"], "success", "unchanged")
    ]
    assert (vault.text(f"{first['path'][1:]}.md"), properties(vault, second)["files_changed"]) == (note, ["billing.py"])
    helpers = [[one["path"] for one in vault.episode_show(made["id"])["helpedBy"]] for made in (first, second)]
    assert helpers == [[cone["path"]], [invoices["path"]]]
    assert ingest(vault, session.ask("It still fails").mend("billing.py"))["id"] == second["id"]
    assert vault.episode_list()["total"] == 2


@pytest.mark.parametrize(
    ("last_run", "prompt", "edited", "outcomes"),
    [
        (GREEN, "Translate the landing page into German", "kiln/ramp.py", ["success", "success"]),
        (RED, "Translate the landing page into German", "web/page.js", ["failure", "success"]),
        (RED, "Unrelated: tidy the kiln's ramp table", "kiln/ramp.py", ["failure", "success"]),
        (RED, "Use a sorted dictionary keyed by temperature", "kiln/ramp.py", ["success"]),
        (GREEN, "The ramp should also handle cone 10", "kiln/cones.py", ["success"]),
        (GREEN, "Make it configurable through environment variables", "config.py", ["success"]),
        (GREEN, "yes", "config.py", ["success"]),
    ],
)
def test_where_a_task_ends(tmp_path, last_run, prompt, edited, outcomes):
    session = (
        Claude().ask("Fix the ramp of the kiln").edit("kiln/ramp.py").run("pytest", last_run, int(last_run == RED))
    )
    last = capture_transcript(session.ask(prompt).edit(edited).run("pytest", GREEN).save(tmp_path / "a.jsonl"))
    assert [one.episode.outcome for one in (*last.earlier, last)] == outcomes


@pytest.mark.parametrize(
    ("prompt", "steps", "outcome"),
    [
        ("Do the tests pass?", [("pytest", GREEN, 0)], "unknown"),
        ("Fix the ramp", [("pytest", GREEN, 0)], "unknown"),
        ("Fix the ramp", [("pytest", RED, 1), ("pytest", GREEN, 0)], "unknown"),
        ("Why is the ramp test red?", [("pytest", RED, 1)], "unknown"),
        ("Fix the ramp", [("pytest", RED, 1)], "failure"),
        ("Fix the ramp", [("pytest", RED, 1), ("pip install cones", "", 0), ("pytest", GREEN, 0)], "success"),
    ],
)
def test_tests_say_nothing_of_a_task_that_changed_nothing(tmp_path, prompt, steps, outcome):
    session = Claude().ask(prompt)
    for step in steps:
        session.run(*step)
    assert capture_transcript(session.save(tmp_path / "a.jsonl")).episode.outcome == outcome
