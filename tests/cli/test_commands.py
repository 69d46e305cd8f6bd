import json
import subprocess

import pytest

from tests.harness import files_in, write_files
from tests.processes import cli, script, serving

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_each_command_speaks_to_a_person(served):
    steps = [
        (["write", "/cli/Kiln", "--tags", "a,b", "--content", "feldspar"], "Created /cli/Kiln (version 1)"),
        (["write", "/cli/Log", "--content", "[[Kiln]] feldspar blue"], "Created /cli/Log"),
        (["edit", "/cli/Kiln", "--metadata", '{"cone":6}'], "Updated /cli/Kiln (version 2)"),
        (["search", "feldspar", "-blue", "--explain"], "1 note by keyword search"),
        (["list", "--folder", "cli", "--tags", "a", "--tags", "b"], "/cli/Kiln\n1 note"),
        (["index", "--folder", "cli", "--include-snippets"], "2 notes, 1 folder, 2 tags"),
        (["move", "/cli/Kiln", "/cli/Oven"], "updated links in /cli/Log"),
        (["links", "/cli/Oven"], "/cli/Log:1"),
        (["history", "/cli/Oven"], "moved from /cli/Kiln by cli"),
        (["history", "/cli/Oven", "--diff-from", "1"], "+cone: 6"),
        (["delete", "/cli/Oven"], "Trashed /cli/Oven"),
        (["doctor"], "Nothing is called Oven"),
        (["restore", "/cli/Oven"], "Restored /cli/Oven (version 2)"),
        (["reindex"], "Keyword: ready"),
        (["status"], f"process {served.process.pid}"),
        (["token", "create", "from-cli"], "mem_"),
        (["token", "list"], "from-cli  write"),
        (["token", "revoke", "from-cli"], "Revoked from-cli"),
    ]
    for arguments, expected in steps:
        done = served.cli(*arguments)
        assert (done.returncode, expected in done.stdout) == (0, True), (arguments, done.stdout, done.stderr)


def test_content_passes_through_pipes_exactly_in_any_locale(served):
    text = "Crème 図\r\n\x1b[1mno final newline"
    assert served.cli("write", "/pipes", stdin=f"\ufeff{text}", env=ASCII_LOCALE).returncode == 0
    assert served.cli("read", "/pipes", env=ASCII_LOCALE).stdout == text
    assert json.loads(served.cli("read", "/pipes", "--json").stdout)["content"] == text


def test_the_name_of_a_property_cannot_drive_the_terminal(served):
    served.client.write("/cli-escapes/Note", "Text", metadata={"a\x1bc": 1})
    assert "a\ufffdc: 1" in served.cli("list", "/cli-escapes", "--fields", "a\x1bc").stdout


def test_names_are_utf8_in_any_locale(root, home):
    write_files(root, {"Crème.md": "ash"})
    assert "/Crème" in cli("search", "ash", "--vault", root, env=ASCII_LOCALE).stdout
    assert cli("write", "/図", "--content", "é", "--vault", root, env=ASCII_LOCALE).returncode == 0
    assert files_in(root) == {"Crème.md": b"ash", "図.md": "é".encode()}
    with serving(root, home, ASCII_LOCALE) as served:
        assert served.client.read("/Crème")["content"] == "ash"


@pytest.mark.parametrize(
    ("arguments", "stdin", "expected"),
    [
        (["read", "/absent"], b"", "NOT_FOUND: "),
        (["read", "/absent", "--json"], b"", '{"error": {"code": "NOT_FOUND"'),
        (["read"], b"", "Missing argument"),
        (["search", "x", "--limt", "3"], b"", "no option --limt"),
        (["write", "/refused"], b"caf\xe9", "not UTF-8"),
        (["write", "/refused"], b"", "Standard input is empty"),
        (["status", "--vault", "no such folder"], b"", "There is no folder"),
    ],
)
def test_a_failure_goes_to_stderr_with_exit_1(served, arguments, stdin, expected):
    done = served.cli(*arguments, stdin=stdin)
    assert (done.returncode, done.stdout) == (1, "")
    assert expected in done.stderr


def test_init_overwrites_nothing(tmp_path):
    created = json.loads(cli("init", tmp_path / "new", "--json").stdout)["created"]
    assert "Start here.md" in created
    write_files(tmp_path / "new", {"Start here.md": "mine"})
    before = files_in(tmp_path / "new")
    assert "already a vault" in cli("init", tmp_path / "new").stdout
    assert files_in(tmp_path / "new") == before


def test_serve_names_a_port_that_is_taken(root, served):
    done = cli("serve", "--vault", root, "--no-browser", "--port", served.url.rpartition(":")[2])
    assert (done.returncode, "Choose another --port" in done.stderr) == (1, True)


def test_help_imports_nothing_heavy():
    source = """
        import atexit, sys
        from vault_memory.cli import main
        atexit.register(lambda: print(*sys.modules))
        main()
    """
    done = script(source, "--help")
    assert (done.returncode, "Usage:" in done.stdout) == (0, True)
    heavy = "chromadb flask markdown_it mcp numpy onnxruntime pydantic rich uvicorn watchfiles whoosh yaml"
    heavy += " cryptography limits ssl"
    assert not set(heavy.split()) & set(done.stdout.splitlines()[-1].split())


def test_setting_the_merge_driver_says_so(root, home):
    subprocess.run(["git", "init", "--quiet", root], check=True)
    assert "now merges" in cli("sync", "--merge-driver", "--vault", root).stdout
    assert "no longer merges" in cli("sync", "--no-merge-driver", "--vault", root).stdout
    assert "sync" in json.loads(cli("sync", "--merge-driver", "--json", "--vault", root).stdout)
