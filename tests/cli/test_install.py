import asyncio
import errno
import json
import os
import subprocess
import sys
import tomllib
from codecs import BOM_UTF8

import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from tests.harness import PATIENCE, text_of, write_files
from tests.processes import COMMAND, cli, script
from tests.skips import WINDOWS, has_mode, needs_links, needs_terminal
from vault_memory.cli.install.commands import mcp_install
from vault_memory.cli.install.edits import Edit
from vault_memory.cli.install.jsonc import parse
from vault_memory.client.agent_clients import CLIENTS, user_path
from vault_memory.config.places import Places
from vault_memory.errors import Conflict, VaultError
from vault_memory.system import for_this_system

EVERY = [word for key in CLIENTS for word in ("--ide", key)]
APPS = for_this_system(linux=".config", macos="Library/Application Support", windows="AppData/Roaming")
ZED_FOLDER, DEVIN_FOLDER = (f"{APPS}/Zed", f"{APPS}/devin") if WINDOWS else (".config/zed", ".config/devin")
CURSOR, CODEX, ZED = ".cursor/mcp.json", ".codex/config.toml", f"{ZED_FOLDER}/settings.json"


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A home folder with no client in it, and none on the PATH."""
    (user := tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(user)), monkeypatch.setenv("USERPROFILE", str(user))
    monkeypatch.setenv("PATH", str(user / "bin"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "APPDATA", "LOCALAPPDATA", "VAULT_MEMORY_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(user)
    return user


@pytest.fixture
def install(root):
    def run(*arguments):
        words = ["--vault", str(root), "--yes", "--json", *map(str, arguments)]
        return json.loads(CliRunner().invoke(mcp_install, words, catch_exceptions=False).stdout)

    return run


def everything_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def entry_in(path, key="mcpServers"):
    text = path.read_text(encoding="utf-8-sig")
    return (tomllib.loads(text) if path.suffix == ".toml" else parse(text).value)[key]["vault-memory"]


def on_terminal(*arguments, answer):
    """The exit code and all that was shown."""
    ours, theirs = os.openpty()
    with open(ours, "r+b", buffering=0) as keyboard, open(theirs, "r+b", buffering=0) as terminal:
        keyboard.write(f"{answer}\n".encode())
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        code = subprocess.run([*COMMAND, *arguments], **streams, timeout=PATIENCE, check=False).returncode
        terminal.write(b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += keyboard.read(4096)
    return code, shown.decode()


def test_each_client_gets_its_own_files_once(install, user, root, home):
    assert {file["action"] for file in install(*EVERY)["files"]} == {"created"}
    settings = {
        ".claude.json": "mcpServers",
        f"{APPS}/Claude/claude_desktop_config.json": "mcpServers",
        CURSOR: "mcpServers",
        f"{APPS}/Code/User/mcp.json": "servers",
        ".codeium/windsurf/mcp_config.json": "mcpServers",
        ZED: "context_servers",
        CODEX: "mcp_servers",
        f"{DEVIN_FOLDER}/mcp_config.json": "mcpServers",
        ".gemini/settings.json": "mcpServers",
    }
    rules = {".claude/rules/vault-memory.md", ".copilot/instructions/vault-memory.instructions.md"}
    rules |= {".codeium/windsurf/memories/global_rules.md", f"{ZED_FOLDER}/AGENTS.md", ".codex/AGENTS.md"}
    rules |= {f"{DEVIN_FOLDER}/AGENTS.md", ".gemini/GEMINI.md"}
    written = everything_in(user)
    assert set(written) == set(settings) | rules
    for name, key in settings.items():
        entry = entry_in(user / name, key)
        assert [entry["command"], *entry["args"]] == [sys.executable, "-P", *COMMAND[1:], "mcp", "--vault", str(root)]
        assert entry["env"] == {"VAULT_MEMORY_HOME": str(home)}
        assert has_mode(user / name, 0o600)
    assert all(b"memory_recall" in written[name] for name in rules)
    assert written[".codeium/windsurf/memories/global_rules.md"].startswith(b"<!--")
    assert {file["action"] for file in install(*EVERY)["files"]} == {"unchanged"}
    assert everything_in(user) == written


def test_a_project_gets_the_files_that_clients_have_there(install, user, tmp_path):
    (project := tmp_path / "project").mkdir()
    result = install(*EVERY, "--project", project)
    written = everything_in(project)
    assert set(written) == {
        *(".mcp.json", CURSOR, ".vscode/mcp.json", ".zed/settings.json", CODEX, "AGENTS.md"),
        *(".claude/rules/vault-memory.md", ".cursor/rules/vault-memory.mdc", ".windsurf/rules/vault-memory.md"),
        *(".github/instructions/vault-memory.instructions.md", ".devin/mcp_config.json"),
        *(".gemini/settings.json", "GEMINI.md"),
    }
    assert written[".cursor/rules/vault-memory.mdc"].startswith(b"---\nalwaysApply: true\n---\n")
    assert written["AGENTS.md"].count(b"## Vault memory") == 1
    assert len(everything_in(user)) == len(result["warnings"]) == 2


def test_the_written_command_serves_the_vault_with_no_path(install, user, root):
    write_files(root, {"Kiln.md": "cone 6"})
    write_files(user, {"vault_memory.py": "raise SystemExit('The project shadows the package')"})
    install("--ide", "cursor", "--tools", "notes", "--read-only")
    entry = entry_in(user / CURSOR)
    entry["env"] |= {"PATH": "", "VAULT_MEMORY_MODEL": "none"}

    async def session():
        async with Client(StdioServerParameters(**entry, cwd=user)) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            return names, (await client.call_tool("memory_read", {"path": "/Kiln"})).structured_content

    names, note = asyncio.run(session())
    assert ("memory_search" in names, names & {"memory_write", "memory_recall"}) == (True, set())
    assert note["content"] == "cone 6"


@pytest.mark.parametrize(
    ("platform", "variables", "key", "expected"),
    [
        ("linux", {"CLAUDE_CONFIG_DIR": "~/c"}, "claude-code", "c/.claude.json"),
        ("linux", {"CODEX_HOME": "~/c"}, "codex", "c/config.toml"),
        ("linux", {"XDG_CONFIG_HOME": "~/c"}, "vscode", "c/Code/User/mcp.json"),
        ("linux", {"XDG_CONFIG_HOME": ""}, "zed", ".config/zed/settings.json"),
        ("darwin", {"XDG_CONFIG_HOME": "~/c"}, "zed", ".config/zed/settings.json"),
        ("darwin", {}, "claude-desktop", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("win32", {"APPDATA": "~/c"}, "zed", "c/Zed/settings.json"),
        ("win32", {"APPDATA": "~/c"}, "devin", "c/devin/mcp_config.json"),
        ("darwin", {}, "devin", ".config/devin/mcp_config.json"),
        ("linux", {"GEMINI_CLI_HOME": "~/c"}, "gemini", "c/.gemini/settings.json"),
        ("win32", {}, "vscode", "AppData/Roaming/Code/User/mcp.json"),
    ],
)
def test_places_follow_the_system_and_environment(user, monkeypatch, platform, variables, key, expected):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        for name, value in variables.items():
            patch.setenv(name, value)
        path = user_path(CLIENTS[key].user.settings)
    assert path == user / expected


PACKAGE = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache"


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ([], "AppData"),
        ([f"{PACKAGE}/Local/other"], PACKAGE),
        ([f"{PACKAGE}/Local/other", "AppData/Roaming/Claude/claude_desktop_config.json"], "AppData"),
        ([f"{folder}/Roaming/Claude/claude_desktop_config.json" for folder in (PACKAGE, "AppData")], PACKAGE),
    ],
)
def test_claude_desktop_gets_the_file_that_its_package_reads(user, monkeypatch, present, expected):
    write_files(user, dict.fromkeys(present, "{}"))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        path = user_path(CLIENTS["claude-desktop"].user.settings)
    assert path == user / expected / "Roaming/Claude/claude_desktop_config.json"


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ([], ".local/share"),
        (["AppData/Local"], "AppData/Local"),
        ([f"{PACKAGE}/Local"], f"{PACKAGE}/Local"),
        (["AppData/Local", f"{PACKAGE}/Local"], f"{PACKAGE}/Local"),
        (["AppData/Local", f"{PACKAGE}/Local", ".local/share"], ".local/share"),
    ],
)
def test_on_windows_the_data_folder_is_one_that_no_package_redirects(user, monkeypatch, present, expected):
    write_files(user, {f"{folder}/vault-memory/settings.toml": "" for folder in present})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.delenv("VAULT_MEMORY_HOME")
        places = Places.of_user()
    assert places == Places(user / expected / "vault-memory", user / expected / "vault-memory/Cache")


def test_clients_are_found_by_folder_or_program(install, user):
    with pytest.raises(VaultError, match="Name one with --ide"):
        install()
    write_files(user, {".cursor/argv.json": "{}", (program := "bin/codex.exe" if WINDOWS else "bin/codex"): ""})
    (user / program).chmod(0o755)
    assert {file["client"] for file in install()["files"]} == {"cursor", "codex"}


@needs_links
def test_a_file_keeps_its_bytes_mode_and_link(install, user):
    head = '\ufeff// Zed\r\n{\r\n\t"context_servers": {\r\n\t\t"other": {"command": "x"}, // mine'
    tail = '\r\n\t},\r\n\t/* é */ "theme": "One",\r\n}'
    write_files(user, {"dotfiles/zed.json": head + tail})
    (user / "dotfiles/zed.json").chmod(0o640)
    (link := user / ZED).parent.mkdir(parents=True)
    link.symlink_to(os.path.relpath(user / "dotfiles/zed.json", link.parent))
    install("--ide", "zed")
    text = text_of(link)
    assert text.startswith(head + '\r\n\t\t"vault-memory": {\r\n\t\t\t"command"') and text.endswith("\t\t}," + tail)
    assert link.is_symlink() and has_mode(link, 0o640)
    assert os.listdir(user / "dotfiles") == ["zed.json"]


def test_our_entry_keeps_the_users_own_keys(install, user, root, home):
    old = {"env": {"KEY": "mine"}, "command": "old", "args": ["mcp", "--vault", "/old", "--read-only"], "cwd": "/x"}
    write_files(user, {CURSOR: json.dumps({"mcpServers": {"vault-memory": old}}) + " // mine"})
    warnings = install("--ide", "cursor")["warnings"]
    entry = entry_in(user / CURSOR)
    assert (list(entry), entry["args"][-1], entry["cwd"]) == (list(old), str(root), "/x")
    assert entry["env"] == {"KEY": "mine", "VAULT_MEMORY_HOME": str(home)}
    for warning, subject in zip(warnings, ["/old", "--read-only", "comments"], strict=True):
        assert subject in warning


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "# mine\nmodel = 'o'  # mine\nx = nan\n\n[mcp_servers.other]\ncommand = 'x'\n\n[tui]\na = 1 # mine",
        "mcp_servers.other.command = 'x' # mine\n[[a]]\nb = 1\n[c]\n[[a]]\nb = 2\n",
        "mcp_servers = { other = { command = 'x' } } # mine\n\n[tui]\na = 1\n",
        "[mcp_servers.vault-memory] # mine\ncommand = 'old' # mine\nargs = [\n  'mcp', # mine\n]\ncwd = 'x'\n\n[tui]\n",
        "[mcp_servers.vault-memory]\ncommand = 'old'\n[tui]\n# mine\n[mcp_servers.vault-memory.env]\nKEY = 'mine'\n",
        "[mcp_servers.a]\ncommand = 'x'\n[tui]\n[mcp_servers.vault-memory]\nenv.KEY = 'mine'\n[mcp_servers.b]\n",
        "[mcp_servers]\nvault-memory = { command = 'old', env = { KEY = 'mine' } } # mine\n",
    ],
)
def test_toml_keeps_everything_else(install, user, root, home, text, newline):
    write_files(user, {CODEX: BOM_UTF8 + text.replace("\n", newline).encode()})
    for options in (["--read-only"], []):
        install("--ide", "codex", *options)
        after, entry = text_of(user / CODEX), entry_in(user / CODEX, "mcp_servers")
        assert entry["args"][3:] == ["mcp", "--vault", str(root), *options]
        assert (entry["command"], entry["env"]["VAULT_MEMORY_HOME"]) == (sys.executable, str(home))
        assert (after[0], after.count("mine"), after.count("\n")) == (
            "\ufeff",
            text.count("mine"),
            after.count(newline),
        )
        lines = iter(after[1:].splitlines())
        assert all(line in lines for line in text.splitlines() if not any(s in line for s in ("old", "'mcp'", "{")))
        assert install("--ide", "codex", *options)["files"][0]["action"] == "unchanged"
    install("--ide", "codex", "--remove")
    after = text_of(user / CODEX)[1:]
    assert "vault-memory" not in after
    assert ("[tui]" in after, "'x'" in after) == ("[tui]" in text, "command = 'x'" in text)
    if "vault-memory" not in text and "{" not in text:
        assert after == text.removesuffix("\n").replace("\n", newline) + newline


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (CURSOR, '{\n"a": "hunter2"\n"b": 1}', ", line 3: it is not valid JSON"),
        (CURSOR, '{\n"mcpServers": ["hunter2"]}', ', line 2: "mcpServers" should be an object'),
        (CURSOR, "[]", ", line 1: the whole should be an object"),
        (CURSOR, b'{\n"a": "\xe9"}', ", line 2: it is not UTF-8"),
        (CURSOR, '{"mcpServers": {"vault-memory": {"url": "hunter2"}}}', ': its "vault-memory" entry has a URL'),
        (f"{CURSOR}/inside", "", ": it is not a regular file"),
        (CODEX, "a = 1\nb = hunter2\n", ", line 2: it is not valid TOML"),
        (CODEX, "mcp_servers = 1", ': "mcp_servers" should be a table'),
        (".codex/AGENTS.md", "Mine\n<!-- vault-memory:begin -->\nMine too", ", line 2: it needs one"),
    ],
)
def test_one_broken_file_is_named_and_nothing_is_written(install, user, name, content, expected):
    write_files(user, {name: content})
    before = everything_in(user)
    with pytest.raises(VaultError) as caught:
        install(*EVERY)
    assert f"{user / name.removesuffix('/inside')}{expected}" in caught.value.message
    assert "hunter2" not in caught.value.message
    assert everything_in(user) == before


def test_a_read_only_file_and_an_unknown_toolset_are_refused(install, user):
    write_files(user, {CURSOR: "{}"})
    (user / CURSOR).chmod(0o444)
    with pytest.raises(VaultError, match=r"mcp\.json is read-only"):
        install(*EVERY)
    with pytest.raises(VaultError, match="no toolset 'nots'"):
        install("--ide", "zed", "--tools", "nots")
    assert everything_in(user) == {CURSOR: b"{}"}


def test_a_save_by_the_client_meanwhile_is_kept(user):
    (path := user / "file").write_text("first")
    saves = ["second"]

    def rewrite(text):
        if saves:
            path.write_text(saves.pop())
        return f"{text} ours"

    assert (Edit(path, rewrite, "").apply(), path.read_text()) == ("updated", "second ours")
    saves.extend("abcdefgh")
    with pytest.raises(Conflict):
        Edit(path, rewrite, "").apply()
    assert list(everything_in(user)) == ["file"]


def test_a_full_disk_leaves_the_file_and_names_those_already_written(install, user, monkeypatch):
    def sync(descriptor):
        if (user / CURSOR).exists() and not os.path.isdir(descriptor):
            raise OSError(errno.ENOSPC, "No space left on device")

    write_files(user, {ZED: "{}"})
    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(VaultError) as caught:
        install("--ide", "cursor", "--ide", "zed")
    assert caught.value.message.endswith(f"already set up: {user / CURSOR}.")
    assert everything_in((user / ZED).parent) == {"settings.json": b"{}"}


def test_rules_keep_the_users_text_and_name_only_tools_on_offer(install, user):
    write_files(user, {".codex/AGENTS.md": "# Mine\r\nBe brief."})
    install("--ide", "codex")
    rules = user / ".codex/AGENTS.md"
    assert all(f"`memory_{tool}`" in text_of(rules) for tool in ("context", "recall", "add", "update", "search"))
    rules.write_bytes(rules.read_bytes() + b"Mine too")
    install("--ide", "codex", "--read-only", "--tools", "memory")
    text = text_of(rules)
    assert text.startswith("# Mine\r\nBe brief.\r\n\r\n<!--") and text.endswith("-->\r\nMine too")
    assert ("memory_recall" in text, "memory_add" in text, "memory_search" in text) == (True, False, False)
    assert text.count("\n") == text.count("\r\n")
    assert len(install("--ide", "zed", "--no-rules")["files"]) == 1


@pytest.mark.parametrize(
    ("key", "files", "expected"),
    [
        ("zed", {"CLAUDE.md": "Mine"}, "CLAUDE.md"),
        ("zed", {".rules": "Mine", "AGENTS.md": "Mine"}, ".rules"),
        ("codex", {"AGENTS.override.md": "Mine"}, "AGENTS.override.md"),
        ("codex", {"AGENTS.override.md": "", "AGENTS.md": "Mine"}, "AGENTS.md"),
    ],
)
def test_rules_join_the_file_that_the_client_reads(install, user, key, files, expected):
    write_files(user / "project", files)
    assert install("--ide", key, "--project", "project")["files"][1]["path"] == str(user / "project" / expected)


def test_nothing_is_written_or_leaked_without_consent(user):
    servers = {"other": {"env": {"KEY": "hunter2"}}, "vault-memory": {"env": {"KEY": "hunter2"}}}
    write_files(user, {CURSOR: json.dumps({"mcpServers": servers})})
    before = everything_in(user)
    shown, as_json, unasked = (cli("mcp-install", *words) for words in (["--dry-run"], ["--dry-run", "--json"], []))
    assert f"would update {user / CURSOR}" in shown.stdout and json.dumps(str(user / "memory-vault")) in shown.stdout
    assert json.loads(as_json.stdout)["dryRun"] is True
    assert (unasked.returncode, "Pass --yes" in unasked.stderr) == (1, True)
    assert not any("hunter2" in done.stdout + done.stderr for done in (shown, as_json, unasked))
    assert everything_in(user) == before
    assert "Restart Cursor" in cli("mcp-install", "--yes").stdout
    assert (user / "memory-vault/Start here.md").exists()


@pytest.mark.parametrize(
    ("command", "answer", "code"), [("mcp-install", "y", 0), ("mcp-install", "", 1), ("init", "y", 0), ("init", "n", 0)]
)
@needs_terminal
def test_a_person_is_asked_first(user, root, command, answer, code):
    (user / ".cursor").mkdir()
    exit_code, shown = on_terminal(command, "--vault", root, answer=answer)
    assert (exit_code, f"Connect Cursor to {root}?" in shown) == (code, True)
    assert (user / CURSOR).exists() == (answer == "y")


@needs_terminal
def test_init_gives_the_command_when_it_cannot_ask(user, root):
    hint = f"Connect an agent with: vault-memory mcp-install --vault {root}"
    assert hint in on_terminal("init", root, answer="y")[1]
    write_files(user, {CURSOR: "{"})
    assert hint in cli("init", root).stdout
    code, shown = on_terminal("init", root, answer="y")
    assert (code, hint in shown, "line 1" in shown) == (0, True, True)
    assert everything_in(user) == {CURSOR: b"{"}


URL, TOKEN = "https://notes.example/app", "mem_hunter2"


def run(*arguments, typed=None):
    words = ["--yes", *map(str, arguments)]
    return CliRunner().invoke(mcp_install, words, input=typed, catch_exceptions=False).output


def entries(project=None):
    paths = {key: user_path(client.user.settings) for key, client in CLIENTS.items()}
    if project:
        paths = {key: project / client.project.settings for key, client in CLIENTS.items() if client.project.settings}
    return {key: entry_in(path, CLIENTS[key].key) for key, path in paths.items() if path.exists()}


def test_a_url_takes_the_place_of_the_program_in_each_clients_own_form(install, user):
    install(*EVERY)
    shown = run("--url", f"{URL}/mcp/", "--read-only", "--tools", "notes, graph")
    address, written = f"{URL}/mcp?tools=notes,graph&readOnly=true", entries()
    assert "--vault" in written.pop("claude-desktop")["args"]
    assert written == {
        **{key: {"type": "http", "url": address} for key in ("claude-code", "vscode", "gemini")},
        **{key: {"url": address} for key in ("cursor", "zed", "codex")},
        "windsurf": {"serverUrl": address},
        "devin": {"transport": "http", "url": address},
    }
    assert ("under Connectors" in shown, "codex mcp login vault-memory" in shown) == (True, True)
    assert "could only read until now" in run("--url", URL, "--ide", "cursor")
    assert not (user / "memory-vault").exists()


@needs_links
def test_a_token_goes_only_in_files_of_the_users_own_and_is_never_shown(user):
    write_files(user, {CURSOR: "{}", "dotfiles/.git/HEAD": "", "dotfiles/gemini.json": "{}", ".gemini/other": ""})
    (user / CURSOR).chmod(0o644)
    (user / ".gemini/settings.json").symlink_to(user / "dotfiles/gemini.json")
    (project := user / "project").mkdir()
    modes = (["--dry-run"], ["--dry-run", "--json"], [], ["--project", project])
    assert not any(TOKEN in run(*EVERY, "--url", URL, "--token", "-", *mode, typed=f"{TOKEN}\r\n") for mode in modes)
    own, shared = entries(), entries(project)
    assert own["cursor"]["headers"] == own["codex"]["http_headers"] == {"Authorization": f"Bearer {TOKEN}"}
    assert own["claude-desktop"]["args"][-3:] == shared["zed"]["args"][-3:] == ["mcp", "--url", URL]
    assert own["claude-desktop"]["env"] == {"VAULT_MEMORY_TOKEN": TOKEN}
    assert (
        own["gemini"]["headers"]
        == shared["claude-code"]["headers"]
        == {"Authorization": "Bearer ${VAULT_MEMORY_TOKEN}"}
    )
    assert shared["vscode"]["headers"] == {"Authorization": "Bearer ${env:VAULT_MEMORY_TOKEN}"}
    assert shared["codex"] == {"url": f"{URL}/mcp", "bearer_token_env_var": "VAULT_MEMORY_TOKEN"}
    holding = [user / name for name, data in everything_in(user).items() if TOKEN.encode() in data]
    assert {(has_mode(path, 0o600), project in path.parents) for path in holding} == {(True, False)}
    assert "keeps the token" in run("--url", URL, "--ide", "cursor")
    for client in ("cursor", "claude-desktop"):
        with pytest.raises(VaultError, match="has a URL of its own"):
            run("--url", "https://other.example", "--token", "mem_other", "--ide", client)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--url", "http://notes.example"], "OAuth only over https"),
        (["--url", f"{URL}/signin?code=hunter2"], "address alone"),
        (["--url", "https://notes.example/${HOME}"], "address alone"),
        (["--url", f"{URL}/mcp/connector"], "--tools connector"),
        (["--url", URL, "--ide", "claude-desktop"], "cannot hold a URL"),
        (["--url", URL, "--token", "-"], "token is empty"),
        (["--token", TOKEN], "Give its --url"),
    ],
)
def test_a_url_that_cannot_work_is_refused(user, arguments, expected):
    with pytest.raises(VaultError, match=expected):
        run("--ide", "cursor", *arguments)
    assert not everything_in(user)


@pytest.mark.parametrize("in_project", [False, True])
def test_removal_gives_back_the_bytes(user, root, in_project):
    theirs = {
        CURSOR: '\ufeff{"mcpServers": { }}',
        ".gemini/settings.json": '{\r\n\t// Mine\r\n\t"theme": "One"\r\n}\r\n',
        CODEX: "# Mine\r\n[mcp_servers.other]\r\ncommand = 'x'\r\n",
        ".codex/AGENTS.md": "Be brief.\n",
        "AGENTS.md": "Be brief.\r\n",
    }
    write_files(user, theirs)
    before, where = everything_in(user), [*EVERY, *["--project", user] * in_project]
    run(*where, "--vault", root)
    run(*where, "--url", URL, "--token", TOKEN)
    assert "would remove" in run(*where, "--remove", "--dry-run")
    assert len(everything_in(user)) > len(before)
    run(*where, "--remove")
    assert everything_in(user) == before
    assert "updated" not in run(*where, "--remove")


def test_start_up_loads_only_the_definitions():
    loaded = script("import sys, vault_memory.cli; print(*sys.modules)").stdout.split()
    assert [name for name in loaded if "cli.install." in name or "toml" in name] == [
        "vault_memory.cli.install.commands"
    ]
