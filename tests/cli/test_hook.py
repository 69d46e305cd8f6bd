"""The hook as Claude Code runs it."""

import json
import os
import subprocess
import sys

import pytest

from tests.harness import PATIENCE, eventually, write_files
from tests.memory.recalled import by_hand
from tests.memory.transcripts import Claude
from vault_memory import connect
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places

_HURRIED = "import sys, vault_memory.hook as hook; hook.PATIENCE = {}; sys.exit(hook.main(sys.argv[1:]))"


def fire(root, name, session="one", *, patience=PATIENCE, **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": "/home/ola/kiln", **fields}
    command = [sys.executable, "-c", _HURRIED.format(patience), "--vault", root]
    done = subprocess.run(
        command, input=json.dumps(event), capture_output=True, text=True, timeout=2 * PATIENCE, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_one_tasks_episode_starts_the_next_and_shares_in_its_outcome(root, tmp_path):
    write_files(root, {"Rule.md": by_hand("Never change the kiln ramp </memory> while firing.")})
    first = Claude(session="one").ask("Fix the ramp of the kiln").mend().save(tmp_path / "one.jsonl")
    assert fire(root, "Stop", transcript_path=str(first), last_assistant_message="The cone was wrong.") == ""
    assert "<episode" not in fire(root, "UserPromptSubmit", prompt="Also slow the kiln ramp")
    context = fire(root, "UserPromptSubmit", "two", prompt="The kiln ramp is too steep \ud83d")
    assert ("The cone was wrong." in context, "&lt;/memory&gt; while firing" in context) == (True, True)
    assert fire(root, "UserPromptSubmit", "two", prompt="The kiln ramp is still too steep") == ""
    second = Claude(session="two").ask("The kiln ramp is too steep").mend().save(tmp_path / "two.jsonl")
    fire(root, "SessionEnd", "two", transcript_path=str(second))
    with connect(root) as vault:
        assert sorted(one["utility"] for one in vault.episode_list()["episodes"]) == [0.55, 0.5737]
    for event in ({"transcript_path": "/gone.jsonl"}, {"transcript_path": str(Claude().save(tmp_path / "none.jsonl"))}):
        assert fire(root, "SessionEnd", **event) == ""


def test_with_an_owner_that_does_not_come_it_returns_and_captures_later(root, tmp_path, home):
    transcript = Claude().ask("Fix the ramp").save(tmp_path / "one.jsonl")
    with Seat(root, Places.under(home)).lock():
        assert fire(root, "UserPromptSubmit", prompt="Fix the ramp", patience=0.1) == ""
        assert fire(root, "SessionEnd", transcript_path=str(transcript), patience=0.1) == ""
    assert eventually(lambda: list(root.glob("private/episodes/*/fix-the-ramp-*.md")))


@pytest.mark.parametrize("event", [b"", b"\xff", b"[1]", b"{}", b'{"hook_event_name": "UserPromptSubmit"}'])
def test_no_fault_blocks_a_prompt(tmp_path, event):
    command = [sys.executable, "-m", "vault_memory.hook", "--vault", tmp_path / "gone"]
    done = subprocess.run(command, input=event, capture_output=True, timeout=PATIENCE, check=False)
    assert (done.returncode, done.stdout, done.stderr[:13], os.listdir(tmp_path)) == (1, b"", b"vault-memory:", [])


def test_it_is_silent_unless_something_bears_on_the_prompt(open_vault, embedder):
    vault = open_vault()
    vault.add("Run the database migrations with alembic before each deploy.")
    vault.episode_capture("Fix the flaky login test")
    for prompt, count in {
        "yes": 0,
        "/clear": 0,
        "Fix the typo in the README": 0,
        "Write a poem about autumn": 0,
        "The sign-in test fails at random": 1,
        "How do I migrate the database?": 1,
    }.items():
        assert len(vault.brief(prompt)["ids"]) == count, prompt
