"""What is learnt from the transcripts of both clients, however they are damaged."""

import io
import json
import os
import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness import refused
from tests.memory.transcripts import GREEN, RED, START, Claude, Codex
from vault_memory.memory.episodes.capture import capture_transcript
from vault_memory.memory.episodes.episode import Command, Commit, Trouble
from vault_memory.memory.episodes.note import note_text
from vault_memory.memory.episodes.transcripts import lines

both = pytest.mark.parametrize("client", [Claude, Codex])
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def capture(tmp_path):
    return lambda transcript: capture_transcript(transcript.save(tmp_path / "session.jsonl"))


@both
def test_a_session_becomes_an_episode(capture, client):
    session = client().ask("Fix the ramp rate. It overshoots.").read("kiln/ramp.py").mend().ask("Commit it")
    session.run('git commit -am "Mend the ramp"', "[main 1a2b3c4] Mend the ramp\n 1 file changed")
    session.run("gh pr create --fill", "https://example.invalid/ola/kiln/pull/7").say("The cone was off by one.")
    found = capture(session)
    episode = found.episode
    assert (episode.prompt, episode.follow_ups) == ("Fix the ramp rate. It overshoots.", ("Commit it",))
    assert (episode.project, episode.branch, episode.session) == ("kiln", "main", "session-1")
    assert episode.client == {Claude: "claude-code", Codex: "codex"}[client]
    assert START <= episode.started < episode.ended
    assert episode.files_read == episode.files_changed == ("kiln/ramp.py",)
    assert episode.commands[0] == Command("pytest", 2, 0)
    assert episode.errors == (Trouble("KeyError: 'cone'", "pytest", True, ("kiln/ramp.py",)),)
    assert (episode.tests_before, episode.tests_after, episode.outcome) == ("1 failed, 4 passed", "5 passed", "success")
    assert (episode.commits, episode.commit) == ((Commit("1a2b3c4", "Mend the ramp"),), "1a2b3c4")
    assert episode.pull_request == "https://example.invalid/ola/kiln/pull/7"
    assert episode.summary == "The cone was off by one."
    assert "+++ b/kiln/ramp.py\n@@ -1 +1 @@\n-cone = 5\n+cone = 6\n" in found.diff


@both
def test_the_id_is_the_sessions_whatever_the_file_has_grown_to(tmp_path, client):
    session = client().ask("Fix the ramp")
    first = capture_transcript(session.save(tmp_path / "a.jsonl")).episode
    assert capture_transcript(session.mend().save(tmp_path / "copy.jsonl")).episode.id == first.id
    other = client(session="session-2").ask("Fix the ramp")
    assert capture_transcript(other.save(tmp_path / "a.jsonl")).episode.id != first.id


def test_a_fork_is_an_episode_of_its_own(capture):
    session = Claude().ask("Fix the ramp")
    session.session = "fork"
    assert capture(session.ask("Try another way")).episode.session == "fork"
    fork = Codex(session="fork").line("session_meta", {"id": "parent"}).ask("Fix the ramp")
    assert capture(fork).episode.session == "fork"


def test_what_claude_code_says_in_the_persons_name_is_no_prompt(capture):
    session = Claude().ask("Caveat", isMeta=True).ask("Earlier we…", isCompactSummary=True)
    session.ask("<command-name>/model</command-name>\n<command-args>large</command-args>")
    session.ask("<local-command-stdout>Set</local-command-stdout>").ask("<bash-input>ls</bash-input>")
    session.ask("Search the code", isSidechain=True).ask("[Request interrupted by user]")
    session.ask("<command-name>/init</command-name>").say("Done")
    opened = {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}
    session.ask([opened, {"type": "text", "text": "<div>Why?</div><system-reminder>Be brief</system-reminder>"}])
    episode = capture(session.ask("<task-notification>done</task-notification>")).episode
    assert (episode.prompt, episode.follow_ups) == ("<div>Why?</div>", ())


def test_a_slash_command_that_the_model_answers_is_a_prompt(capture):
    session = Claude().ask("<command-name>/mend</command-name><command-args>the ramp</command-args>")
    assert capture(session.ask("Expanded", isMeta=True).say("Which?").ask("Both")).episode.prompt == "/mend the ramp"


def test_what_codex_says_in_the_persons_name_is_no_prompt(capture):
    session = Codex().message("developer", "Rules").message("user", "# AGENTS.md instructions for /kiln\n\nBe kind")
    session.message("user", "<environment_context>\n<cwd>/kiln</cwd>\n</environment_context>")
    session.ask("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix the ramp")
    episode = capture(session).episode
    assert (episode.prompt, episode.follow_ups) == ("Fix the ramp", ())


def test_the_persons_title_wins_over_the_clients_and_that_over_the_prompt(capture):
    session = Claude().ask("Please fix the ramp rate of the kiln. It overshoots.")
    assert capture(session).episode.title == "Please fix the ramp rate of the kiln"
    assert capture(session.raw({"type": "ai-title", "aiTitle": "Ramp fix"})).episode.title == "Ramp fix"
    session.raw({"type": "custom-title", "customTitle": "Mine"}).raw({"type": "ai-title", "aiTitle": "Later"})
    assert capture(session).episode.title == "Mine"


def test_what_failed_or_was_refused_did_not_happen(capture):
    session = Claude().ask("Fix it").edit("a.py", output="<tool_use_error>No match</tool_use_error>", failed=True)
    session.tool("Bash", {"command": "pytest"}, "The user doesn't want to proceed with this tool use.", failed=True)
    session.tool("Bash", {"command": "make test"}, "No.", failed=True, permissionDecision={"decision": "reject"})
    episode = capture(session).episode
    assert (episode.files_changed, episode.commands, episode.errors, episode.outcome) == ((), (), (), "unknown")
    rollout = Codex().ask("Fix it").call("apply_patch", "*** Begin Patch\n*** Add File: a.py\n+a\n*** End Patch")
    assert capture(rollout.answer("apply_patch verification failed")).episode.files_changed == ()


def test_a_background_run_counts_once_it_ends(capture):
    session = Claude().ask("Fix it").run("npm test", "Command running in background with ID: b7")
    assert capture(session).episode.outcome == "unknown"
    session.tool("TaskOutput", {"task_id": "b7"}, "<exit_code>1</exit_code>\n<output>2 failed</output>")
    assert capture(session).episode.tests_after == "2 failed"
    rollout = Codex().ask("Fix it").call("exec_command", {"cmd": "pytest"})
    rollout.answer("Process running with session ID 9\nOutput:\nE   KeyError: 'cone'\n")
    rollout.call("write_stdin", {"session_id": 9}).answer("Process exited with code 1\nOutput:\n1 failed in 9.0s")
    assert capture(rollout).episode.errors == (Trouble("KeyError: 'cone'", "pytest"),)


def test_a_subagents_work_is_the_sessions(capture, tmp_path):
    helper = Claude(start=START + 0.25).ask("Mend it", isSidechain=True).edit("b.py", isSidechain=True)
    helper.save(tmp_path / "session" / "subagents" / "agent-1.jsonl")
    episode = capture(Claude().ask("Fix it").run("pytest", RED, 1).run("pytest", GREEN)).episode
    assert (episode.files_changed, episode.follow_ups, episode.outcome) == (("b.py",), (), "success")
    for alone in (helper, Codex(meta={"source": {"subagent": "review"}}).ask("Review it")):
        with refused("INVALID_ARGUMENT", "no prompt"):
            capture_transcript(alone.save(tmp_path / "alone.jsonl"))


@pytest.mark.parametrize(
    ("name", "arguments", "output"),
    [
        ("shell", {"command": ["bash", "-lc", "make test"]}, json.dumps({"output": "", "metadata": {"exit_code": 2}})),
        ("shell", {"command": ["make", "test"]}, "Exit code: 2\nWall time: 1 seconds\nOutput:\nExit code: 0"),
        ("shell_command", {"command": "make test"}, [{"type": "input_text", "text": "Exit code: 2\nOutput:\n"}]),
        ("exec", 'text(await tools.exec_command({cmd: "make test"}))', json.dumps({"exit_code": 2, "output": ""})),
    ],
)
def test_each_way_that_codex_runs_a_command(capture, name, arguments, output):
    episode = capture(Codex().ask("Fix it").call(name, arguments).answer(output)).episode
    assert (episode.commands, episode.outcome) == ((Command("make test", 1, 2),), "failure")


def test_what_codex_both_reports_and_answers_counts_once(capture):
    ran = {"command": ["/bin/sh", "-lc", "pytest"], "aggregated_output": GREEN, "exit_code": 0}
    session = Codex().ask("Fix it").run("pytest", GREEN).report("CommandExecution", **ran)
    session.call("exec_command", {"cmd": "pytest"}).report("CommandExecution", **ran).answer(GREEN)
    session.call("exec", 'tools.exec_command({cmd: "pytest"})').report("CommandExecution", **ran, id="in").answer(GREEN)
    changes = {"/home/ola/kiln/a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n", "move_path": "b.py"}}
    found = capture(session.report("FileChange", id="patch", status="completed", changes=changes))
    assert (found.episode.commands, found.episode.files_changed) == ((Command("pytest", 3, 0),), ("a.py", "b.py"))
    assert found.diff.endswith("-a\n+b\n")


def test_the_oldest_rollouts_have_no_envelope(capture):
    session = Codex().ask("Fix it").mend()
    session.lines = [json.dumps(json.loads(line)["payload"]).encode() for line in session.lines[1:]]
    session.lines.insert(0, b'{"id": "old", "timestamp": "2025-03-04T09:00:00Z", "instructions": null}')
    episode = capture(session).episode
    assert (episode.session, episode.files_changed, episode.outcome) == ("old", ("kiln/ramp.py",), "success")


def test_files_are_named_from_the_project_on_any_system(capture):
    session = Claude("C:\\Users\\ola\\kiln").ask("Fix it").tool("Write", {"file_path": "C:\\Users\\ola\\kiln\\a\\b.py"})
    session.tool("Write", {"file_path": "C:\\Temp\\scratch.py"}).run("cd src && sed -i 's/a.b/c/' c.py && cat ../d.py")
    episode = capture(session.run("cat > e.py <<'END'\ncat f.py\nEND")).episode
    assert episode.project == "kiln"
    assert (episode.files_changed, episode.files_read) == (("a/b.py", "src/c.py", "e.py"), ("d.py",))


def test_what_recall_gave_the_agent_is_noted(capture):
    answer = json.dumps({"episodes": [{"id": "episode:" + "a" * 20, "path": "/private/episodes/one"}]})
    session = Claude().ask("Fix it").tool("mcp__vault__episode_recall", {}, [{"type": "text", "text": answer}])
    session.tool("mcp__other__search", {}, '{"path": "/elsewhere"}')
    session.run("vault-memory recall ramp", "mem:fact-01ARZ3NDEKTSV4RRFFQ69G5FAV  The ramp is slow")
    expected = ("episode:" + "a" * 20, "/private/episodes/one", "mem:fact-01ARZ3NDEKTSV4RRFFQ69G5FAV")
    assert capture(session).recalled == expected


@both
def test_secrets_go_before_anything_is_cut(capture, client):
    session = client().ask(f"{'word ' * 398}{TOKEN}").ask(f"{'word ' * 58}{TOKEN}").edit("a.py", "", f"key = '{TOKEN}'")
    session.run(f"deploy {'-v ' * 60}{TOKEN}", f"Error: {'no ' * 94}\x1b[1mghp_\x1b[0m{TOKEN[4:]}", 1).say(TOKEN)
    found = capture(session.edit(".env", "", "DOOR=sesame"))
    kept = repr(found)
    assert "ghp_" not in kept and "a1B2" not in kept and "sesame" not in kept
    assert "[REDACTED]" in found.diff
    assert found.warnings == ("What looked like a secret (GitHub token) was replaced with [REDACTED].",)


@both
def test_a_long_session_makes_a_small_note(capture, client):
    session = client().ask("Fix it. " * 20_000)
    for n in range(400):
        name = "".join(chr(97 + int(digit)) for digit in str(n))
        session.ask(f"More {n} " * 100).edit(f"{name}.py", "a\n" * 300, "b\n" * 300)
        session.run(f"{name} {'x ' * 300}", f"Error: {name} " * 99, 1)
    found = capture(session.say("Done. " * 20_000))
    assert len(note_text(found.episode, None, diff=None, recalled=())[0]) < 30_000
    assert 100_000 < len(found.diff) < 220_000


@both
def test_lines_that_make_no_sense_are_skipped(capture, client):
    session = client().ask("Fix the ramp").mend()
    whole = capture(session).episode
    junk = [b"", b"\xff\xfe\x00", b"[1]", b"null", b"[" * 100_000, b'{"type": "new", "payload": 3}', b"1" * 9000]
    session.lines = [part for line in session.lines for part in (*junk, line[:40], line + b"\r")]
    session.lines[len(junk) + 1] = b"\xef\xbb\xbf" + session.lines[len(junk) + 1]
    assert capture(session).episode == whole


def test_bytes_and_escapes_that_are_not_text_do_not_reach_the_note(capture):
    session = Claude().ask("Fix BAD \ud83d \x00 \x1b[31mred")
    session.lines[0] = session.lines[0].replace(b"BAD", b"\xe9")
    assert capture(session).episode.prompt == "Fix \ufffd \ufffd \ufffd red"


@both
def test_a_field_of_any_other_type_is_survived(capture, client):
    session = client().ask("Fix it").read("a.py").mend().run("git commit", "[main 1a2b3c4] Mend").say("Done")
    if client is Codex:
        session.report("FileChange", id="new", changes={"a.py": {"type": "add", "content": "a"}})
    originals, pick = [json.loads(line) for line in session.lines], random.Random(1)

    def mutated(value):
        if pick.random() < 0.06:
            return pick.choice([None, 7, 1e400, True, "", "\ud800", [], [None, [1], {}], {}, {"text": {}}])
        if isinstance(value, dict):
            return {key: mutated(item) for key, item in value.items()}
        return [mutated(item) for item in value] if isinstance(value, list) else value

    for _ in range(150):
        session.lines = [json.dumps(mutated(line)).encode() for line in originals]
        episode = capture(session.ask("Still here")).episode
        assert "Still here" in note_text(episode, None, diff=None, recalled=())[0]


@both
def test_the_verdict_at_the_end_of_a_huge_line_is_found_without_holding_the_line(tmp_path, client):
    path = client().ask("Fix it").run("pytest", 'a "quoted" \\ é\n' * 800_000 + RED, 1).save(tmp_path / "big.jsonl")
    tracemalloc.start()
    try:
        episode = capture_transcript(path).episode
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert episode.tests_after == "1 failed, 4 passed"
    assert peak < path.stat().st_size / 2


def test_a_huge_line_of_small_things_costs_only_itself(capture):
    session = Claude().ask("Fix it").raw(b'{"type": "user", "more": [' + b"{}," * 1_500_000 + b"{}]}").mend()
    assert capture(session).episode.outcome == "success"


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text('ab "\\\né😀', max_size=120), max_size=4), st.integers(8, 40), st.booleans())
def test_a_shortened_line_is_json_with_the_ends_of_each_string(texts, chunk, escaped):
    line = json.dumps({"texts": texts}, ensure_ascii=escaped).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_CHUNK", chunk)
        patch.setattr(lines, "_EDGE", 30)
        first, second = lines.objects_in(io.BytesIO(line + b'\n{"a":1}'))
    assert second == {"a": 1}
    for text, kept in zip(texts, first["texts"], strict=True):
        head, _, tail = kept.partition("…\n")
        assert text.startswith(head) and text.endswith(tail) and ("…" in kept or kept == text)


def test_what_is_no_transcript_is_refused_by_name(tmp_path):
    with refused("NOT_FOUND", "no transcript"):
        capture_transcript(tmp_path / "missing.jsonl")
    with refused("INVALID_ARGUMENT", "not a file"):
        capture_transcript(tmp_path)
    (tmp_path / "notes.txt").write_text("Dear diary")
    with refused("INVALID_ARGUMENT", "holds no prompt"):
        capture_transcript(tmp_path / "notes.txt")
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        with refused("INVALID_ARGUMENT", "not a file"):
            capture_transcript(tmp_path / "pipe")
