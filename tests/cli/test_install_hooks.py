import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.harness import PATIENCE, text_of
from tests.processes import cli
from vault_memory.cli.install.commands import hooks
from vault_memory.errors import InvalidArgument

EVENTS = ["UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"]
THEIRS = {"type": "command", "command": "python -m vault_memory.hook --vault /v && say hunter2"}


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    (tmp_path / "claude").mkdir()
    return tmp_path / "claude" / "settings.json"


@pytest.fixture
def run(root):
    def running(command, *arguments, vault=root):
        words = [command, "--vault", str(vault), *map(str, arguments)]
        done = CliRunner().invoke(hooks, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return running


def events_in(settings):
    return json.loads(settings.read_bytes())["hooks"]


@pytest.mark.parametrize(
    "before",
    [
        None,
        "",
        "{}",
        "{}\n",
        "\ufeff{\r\n}\r\n",
        '{"hooks": { }}',
        '{\n\t"hooks": {\n\t\t"Stop": [],\n\t\t"Other": []\n\t},\n\t"model": "x"\n}',
        json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS]}]}, "env": {}}, indent=4),
    ],
)
def test_twice_is_once_and_removal_gives_back_the_bytes(run, settings, home, tmp_path, before):
    if before is not None:
        settings.write_bytes(before.encode())
    run("install", vault=tmp_path)
    run("install")
    once = settings.read_bytes()
    for event in EVENTS:
        (ours,) = [hook for group in events_in(settings)[event] for hook in group["hooks"] if hook != THEIRS]
        assert (str(tmp_path / "vault") in ours["args"], 0 < ours["timeout"] <= 60) == (True, True)
    assert ("unchanged" in run("install"), settings.read_bytes()) == (True, once)
    run("uninstall")
    assert (text_of(settings) if settings.exists() else None) == before
    assert "unchanged" in run("uninstall")
    assert not list(home.rglob("*.json"))


def test_what_the_user_changed_since_is_kept(run, settings, home, tmp_path):
    run("install")
    values = json.loads(settings.read_bytes()) | {"model": "x"}
    values["hooks"]["Stop"][0]["hooks"].append(THEIRS)
    values["hooks"]["PreCompact"][0]["hooks"][0]["timeout"] = 99
    settings.write_text(json.dumps(values, indent=2))
    run("install", vault=tmp_path)
    assert events_in(settings)["PreCompact"][0]["hooks"][0]["timeout"] == 99
    shutil.rmtree(home)
    run("uninstall", vault=tmp_path / "gone")
    assert settings.read_text() == json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS]}]}, "model": "x"}, indent=2)


def test_a_project_gets_them_in_its_unshared_file(run, settings, tmp_path):
    (file,) = json.loads(run("install", "--project", tmp_path, "--json"))["files"]
    assert (file["path"], file["action"]) == (str(tmp_path / ".claude" / "settings.local.json"), "created")
    assert not settings.exists()
    assert "removed" in run("uninstall", "--project", tmp_path)


def test_a_dry_run_writes_and_leaks_nothing(run, settings, home):
    settings.write_text(before := '{"env": {"KEY": "hunter2"}}')
    shown = run("install", "--dry-run")
    assert (f"would update {settings}" in shown, "SessionEnd" in shown, "hunter2" in shown) == (True, True, False)
    assert (settings.read_text(), home.exists()) == (before, False)
    run("install")
    assert "would update" in run("uninstall", "--dry-run")
    assert list(events_in(settings)) == EVENTS


@pytest.mark.parametrize(
    ("command", "text"),
    [("install", '{\n"a" 1}'), ("uninstall", '{\n"a" 1}'), ("install", '{"hooks":\n{"SessionEnd": {}}}')],
)
def test_a_broken_file_is_named_and_left(run, settings, command, text):
    settings.write_text(text)
    with pytest.raises(InvalidArgument, match=r"settings\.json, line 2"):
        run(command)
    assert settings.read_text() == text


def test_a_hook_for_a_shell_is_upgraded_in_place_and_can_be_removed(run, settings, root):
    line = "VAULT_MEMORY_HOME='/a b' '/my python' -P -m vault_memory.hook --vault '/it'\"'\"'s' || exit 1"
    old = json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS, {"type": "command", "command": line, "timeout": 99}]}]}})
    for commands in (["uninstall"], ["install", "uninstall"]):
        settings.write_bytes(old.encode())
        for command in commands:
            run(command)
            if command == "install":
                ((theirs, ours),) = [group["hooks"] for group in events_in(settings)["Stop"]]
                assert (theirs, ours["command"], ours["args"][4], ours["timeout"]) == (
                    THEIRS,
                    sys.executable,
                    str(root),
                    99,
                )
        assert events_in(settings) == {"Stop": [{"hooks": [THEIRS]}]}


def test_the_hook_runs_with_no_shell_and_finds_the_data_folder(run, settings, home, tmp_path):
    (folder := tmp_path / "it's $HOME `x` ;& %PATH% 図").mkdir()
    run("install", vault=folder)
    hook = events_in(settings)["UserPromptSubmit"][0]["hooks"][0]
    variables = os.environ | {"VAULT_MEMORY_HOME": str(tmp_path / "elsewhere")}
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Fire the kiln"}).encode()
    command = [hook["command"], *hook["args"]]
    done = subprocess.run(command, input=event, capture_output=True, env=variables, timeout=PATIENCE, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (len(list(home.glob("data/owners/*"))), (tmp_path / "elsewhere").exists()) == (1, False)
    assert cli("status", "--vault", folder).returncode == 0
