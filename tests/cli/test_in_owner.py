"""A command is the same whether a running owner carries it out or its own process does."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from tests.harness import PATIENCE, write_files
from tests.processes import cli
from vault_memory.client.quick_command import NEEDS_INPUT, WOULD_CHANGE, packed
from vault_memory.client.seat import Address, Seat, proof
from vault_memory.config.places import Places
from vault_memory.model.release import VERSION
from vault_memory.system.data_folder import usual_data_folder

_UNLOADABLE = "import sys; sys.modules.update(dict.fromkeys({!r}.split())); "
IN_OWNER = _UNLOADABLE.format("click json re socket typing pathlib") + "from vault_memory.__main__ import main; main()"
BY_ITSELF = "from vault_memory.cli import main; main()"


def run(source, served, *words, stdin=b""):
    env = os.environ | served.env
    done = subprocess.run(
        [sys.executable, "-c", source, *words], input=stdin, capture_output=True, env=env, timeout=PATIENCE, check=False
    )
    return done.returncode, re.sub(rb'"latencyMs": [\d.]+', b"", done.stdout), done.stderr


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["search", "ash", "-soda", "--limit=1"], 0),
        (["read", "Ōven", "--json"], 0),
        (["read", "/Ōven"], 0),
        (["cat", "[[Ash", "pit]]"], 0),
        (["token", "list"], 0),
        (["read", "/absent", "--json"], 1),
        (["delete", "/absent"], 1),
        (["write", "/empty"], 1),
    ],
)
def test_the_output_and_exit_code_are_the_same(served, words, code):
    for path in ("/Ōven", "/Ash pit"):
        served.client.write(path, "Ash \x1b[1m glaze 釉\r\n")
    assert (answer := run(IN_OWNER, served, *words)) == run(BY_ITSELF, served, *words)
    assert answer[0] == code


def test_it_writes_what_is_piped_in_and_reads_no_input_unasked(served):
    assert run(IN_OWNER, served, "write", "/piped", stdin="釉\n".encode("utf-16"))[:2] == (
        0,
        b"Created /piped (version 1)\n",
    )
    assert run(IN_OWNER, served, "write", "/given", "--content", "mine", stdin=b"not this")[0] == 0
    notes = [served.client.read(path) for path in ("/piped", "/given")]
    assert [(note["content"].strip(), note["source"]) for note in notes] == [("釉", "cli"), ("mine", "cli")]


def test_a_path_on_disk_is_taken_from_the_clients_working_folder(served):
    served.client.write("/shelf/top/Jar", "Slip\n")
    folder = served.root / "shelf"
    assert served.cli("edit", "./top/Jar.md", "--metadata", "cone=6", cwd=folder).stdout.startswith(
        "Updated /shelf/top/Jar"
    )
    assert run(IN_OWNER, served, "read", str(folder / "top" / "Jar.md")) == (0, b"Slip\n", b"")


def test_help_mistakes_and_another_vault_are_left_to_the_commands_own_process(served, root):
    assert "Usage: vault-memory search" in served.cli("search", "--help").stdout
    assert "Usage: vault-memory search" in served.cli("search", "-h").stdout
    assert "Missing argument" in served.cli("read").stderr
    assert "--token and --cacert are for a served vault" in served.cli("list", "--token", "mem_1").stderr
    # Here `--vault` is a value, so the owner that it seems to name must not act.
    words = ["write", "--vault", str(root / "gone"), "--title", "--vault", str(served.root), "--content", "x"]
    assert "There is no folder at" in served.cli(*words).stderr


def test_the_prompt_hook_loads_no_more_than_it_needs(served):
    served.client.add("Vent the 釉 kiln before firing it.", always=True)
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Fire the 釉 kiln"}, ensure_ascii=False)
    hook = _UNLOADABLE.format("json re socket typing") + "import vault_memory.hook as h; sys.exit(h.main(sys.argv[1:]))"
    code, output, errors = run(hook, served, "--vault", str(served.root), stdin=event.encode())
    assert (code, errors) == (0, b"")
    assert "Vent the 釉 kiln" in json.loads(output)["hookSpecificOutput"]["additionalContext"]


@contextmanager
def listening_for(root, home):
    """A socket at the address of the vault's owner."""
    write_files(root, {"Kiln.md": "ash"})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        Seat(root, Places.under(home)).publish(Address("", 1, "secret", VERSION, True, listener.getsockname()[1]))
        yield listener


def answer_and_hang_up(listener, *answers):
    for answer in answers:
        with listener.accept()[0] as line, line.makefile("rwb", 0) as stream:
            stream.write(f"{proof('secret', stream.readline().strip().decode())}\n".encode())
            stream.readline(), stream.readline()
            stream.write(f'+"{packed(*answer)}"\n'.encode() if answer else b"")


def test_a_change_is_not_sent_again_if_its_line_breaks(root, home):
    with listening_for(root, home) as listener:
        threading.Thread(target=answer_and_hang_up, args=[listener, [WOULD_CHANGE], None], daemon=True).start()
        done = cli("delete", "/Kiln", "--vault", root)
    assert (done.returncode, "outcome unknown" in done.stderr, (root / "Kiln.md").exists()) == (1, True, True)


def test_piped_text_is_kept_if_the_owner_goes_while_it_is_read(root, home):
    source = "import sys; from vault_memory.client.quick_command import *; print(run_in_owner(sys.argv[1:]), input())"
    command, pipe = [sys.executable, "-c", source, "write", "/slow", "--vault", root], subprocess.PIPE
    with listening_for(root, home) as listener:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        answer_and_hang_up(listener, [NEEDS_INPUT, "100"])
    assert process.communicate(b"at last", PATIENCE)[0].split() == [b"None", b"at", b"last"]


def test_an_owner_that_does_not_answer_yet_holds_up_no_command_that_needs_none(root, home):
    with listening_for(root, home):
        assert "Usage: vault-memory search" in cli("search", "--help", "--vault", root).stdout


@pytest.mark.parametrize("is_moved", [False, True])
def test_the_owner_is_looked_for_in_the_users_data_folder(monkeypatch, tmp_path, is_moved):
    monkeypatch.delenv("VAULT_MEMORY_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path) * is_moved)
    assert os.path.normpath(usual_data_folder("vault-memory")) == str(Places.of_user().data)
