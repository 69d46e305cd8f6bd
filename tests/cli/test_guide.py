"""The help lists every command under a job, and each of its examples works."""

import os
import re
import shlex
import shutil
import socket
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from tests.harness import git, write_files
from tests.memory.transcripts import Claude
from tests.processes import serving
from tests.team.signing import Signer
from vault_memory.cli import cli
from vault_memory.cli.guide import ALIASES, JOBS, OTHER_WORDS, SUBCOMMANDS
from vault_memory.client.owner import stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.config.vaults import copy_template

LISTED = {name: entry for commands in JOBS.values() for name, entry in commands.items()}
FILES = {
    "CLAUDE.md": "- Always run the tests before a commit.\n",
    "ideas.md": "A glaze of ash.\n",
    "steps.json": '[{"op": "write", "path": "/Glazes", "content": "Tenmoku"}]',
    "meeting.txt": "We decided to use Postgres for billing.\n",
    "SKILL.md": "---\nname: fire-kiln\ndescription: Fire the kiln safely.\n---\nOpen the vents.\n",
    ".cursor/mcp.json": "{}",
    ".gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n",
}


def commands_in_order():
    """The words of each command, with its summary and examples."""
    for name, entry in LISTED.items():
        below = {f"{name} {word}": one for word, one in SUBCOMMANDS.get(name, {}).items()}
        yield from (below or {name: entry}).items()


def shown(*words, **options):
    return CliRunner().invoke(cli, words, prog_name="vault-memory", catch_exceptions=False, **options)


def visible(group):
    return sorted(name for name, command in group.commands.items() if not command.hidden)


def test_every_command_has_one_job_a_whole_summary_and_an_example():
    assert sorted(name for commands in JOBS.values() for name in commands) == visible(cli)
    groups = {name: visible(one) for name, one in cli.commands.items() if isinstance(one, click.Group)}
    assert groups == {name: sorted(commands) for name, commands in SUBCOMMANDS.items()}
    for words, (summary, *examples) in commands_in_order():
        assert re.fullmatch(r"[A-Z].*[^.]\.", summary)
        assert summary in shown(*words.split()[:-1], "--help").stdout
        assert examples, words
        text = shown("help", *words.split()).stdout
        assert text == shown(*words.split(), "-h").stdout
        assert all(f"{one} ".startswith(f"{words} ") and f"vault-memory {one}\n" in text for one in examples)
    assert {*ALIASES.values(), *OTHER_WORDS.values()} <= {*LISTED, "--version"}
    assert not {*ALIASES, *OTHER_WORDS} & LISTED.keys()


@pytest.mark.parametrize("width", [50, 78])
def test_the_overviews_fit_the_terminal(width):
    for group in ([], *([name] for name in SUBCOMMANDS)):
        lines = shown(*group, "--help", terminal_width=width).stdout.splitlines()
        assert max(map(len, lines[1:])) <= width


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("serch x", "Did you mean search?"),
        ("new x", "Did you mean write?"),
        ("memory_read x", "Did you mean read?"),
        ("token creat", "Did you mean create?"),
        ("help token x", "Choose from create, list, revoke."),
        ("list --limt 1", "--limit"),
    ],
)
def test_an_unknown_word_gets_the_near_one(words, expected):
    assert expected in shown(*words.split()).stderr


def test_every_example_works_in_the_starter_vault(root, home, tmp_path, monkeypatch):
    write_files(user := tmp_path / "user", FILES | {"public.pem": Signer().public})
    Claude(user).ask("Mend the kiln's ramp").mend().say("It is mended.").save(user / "session.jsonl")
    copy_template(root)
    git(tmp_path, "init", "--bare", "remote.git")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    variables = {
        "HOME": user,
        "USERPROFILE": user,
        "VAULT_MEMORY_VAULT": root,
        "PATH": Path(shutil.which("git")).parent,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(user)
    with serving(root, home) as served, socket.create_server(("127.0.0.1", 0)) as receiver:
        vault = served.client
        placeholders = {
            "AGENT": lambda: "cli",
            "CHANGE_ID": lambda: vault.write("/Mistake", "Oops")["changeId"],
            "MEMORY_ID": lambda: vault.recall("deploy")["memories"][0]["id"],
            "EPISODE_ID": lambda: vault.episode_list()["episodes"][0]["id"],
            "KEY_ID": lambda: vault.agent_get("bot")["keys"][0]["id"],
            "WEBHOOK_ID": lambda: vault.webhook_list()["webhooks"][0]["id"],
            "WEBHOOK_URL": lambda: f"http://127.0.0.1:{receiver.getsockname()[1]}/",
            "GIT_URL": lambda: str(tmp_path / "remote.git"),
        }
        try:
            for example in (one for _, (_, *examples) in commands_in_order() for one in examples):
                line, _, file = example.partition(" < ")
                words = [placeholders[w]() if w in placeholders else os.path.expanduser(w) for w in shlex.split(line)]
                # At a terminal it would ask.
                words += ["--yes"] * (example == "mcp-install")
                done = shown(*words, input=(user / file).read_bytes() if file else b"")
                assert done.exit_code == 0, (example, done.output)
        finally:
            for other in ("notes", "trial", "restored"):
                stop_owner(Seat(user / other, Places.under(home)))
    assert "rating: 5" in (user / "restored/Books/Dune.md").read_text()
    assert "[x] Move existing notes" in (root / "Projects/Set up the vault.md").read_text()
