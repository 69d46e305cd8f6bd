"""The Tab key."""

import os
import re
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import PATIENCE, files_in, write_files
from tests.skips import needs_terminal, not_on_windows
from vault_memory.cli import cli
from vault_memory.cli.shells import SHELLS

ODD = "Ann's notes, (old): $5!"
NOTES = {f"Tall books/{ODD}.md": "#novel/long", "Tall books/Emma.md": "#Classic", "Tax.md": "", "Ta\x1b.md": ""}


def offered(*words):
    shell = SHELLS["fish"](cli, {}, "vault-memory", "")
    return [
        item.value if item.type == "plain" else item.type for item in shell.get_completions([*words[:-1]], words[-1])
    ]


@not_on_windows("a name cannot hold these characters")
def test_arguments_are_completed_with_no_owner_and_nothing_is_written(open_vault, root, tmp_path, monkeypatch):
    open_vault(NOTES).close()
    monkeypatch.setenv("VAULT_MEMORY_VAULT", str(root))
    before = files_in(tmp_path)
    assert offered("read", "") == offered("mv", "/Tax", "/ta") == ["/Tall books/", "/Tax"]
    assert offered("list", "Ta") == offered("search", "x", "--folder", "Ta") == ["Tall books/"]
    assert (offered("read", "emm"), offered("delete", "emm")) == (["Emma"], [])
    assert offered("list", "--tags", "a,") == ["a,Classic", "a,novel/long"]
    assert (offered("search", "#n"), offered("search", "n")) == (["#novel/long"], [])
    assert offered("search", "--mode", "se") == ["semantic"]
    assert offered("help", "token", "c") == offered("token", "c") == ["create"]
    assert offered("import", "") == offered("branch", "create", "") == offered("read", "./") == ["file"]
    assert offered("read", "--url", "http://127.0.0.1:1", "") == offered("read", "--vault", "absent", "") == []
    assert files_in(tmp_path) == before


def test_no_default_vault_is_made(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert offered("read", "") == offered("list", "--tags", "") == list(tmp_path.iterdir()) == []


def test_a_running_owner_gives_the_tags(served, monkeypatch):
    served.client.write("/completion/Note", "#completed-tag")
    for name, value in served.env.items():
        monkeypatch.setenv(name, value)
    assert offered("edit", "/x", "--tags", "completed") == ["completed-tag"]


@needs_terminal
@pytest.mark.parametrize(
    ("command", "setup"),
    [
        ("bash --norc", 'eval "$(vault-memory completion bash)"'),
        ("zsh -f", 'bindkey -e; eval "$(vault-memory completion zsh)"'),
        ("fish --no-config", "vault-memory completion fish | source"),
    ],
)
@needs_terminal
def test_a_real_shell_completes_a_folder_and_then_an_odd_name(root, command, setup):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    write_files(root, NOTES)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "TERM": "dumb", "VAULT_MEMORY_VAULT": str(root)}
    ours, theirs = os.openpty()
    start = f"import os; os.login_tty(0); os.execvp({command.split()[0]!r}, {command.split()})"
    with subprocess.Popen([sys.executable, "-c", start], stdin=theirs, env=env) as shell:

        def answer_to(keys):
            """Ctrl-A goes to the start of the line, where `printf` then shows the words."""
            os.write(ours, f"{keys}\n".encode())
            seen = b""
            while not (found := re.search(rb"<start>(.*)<end>", seen)):
                assert select.select([ours], [], [], PATIENCE)[0], seen
                seen += os.read(ours, 4096)
            return found[1].decode()

        try:
            answer_to(f"{setup}; printf '<%s>' start end")
            words = answer_to("vault-memory read /Tal\tAn\tend\x01printf '<%s>' start ")
            assert words == f"<vault-memory><read></Tall books/{ODD}>"
        finally:
            shell.kill()
            os.close(ours), os.close(theirs)
