import os
import subprocess
import sys

import psutil
import pytest

from tests.harness import OpenVault, eventually, write_files
from tests.processes import command_line_of
from vault_memory.vault.indexing.parsers import LEAST_BACKLOG

pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="With one core the owner parses every note itself")


def parsers(of=None):
    children = psutil.Process(of).children(recursive=True)
    return [one for one in children if command_line_of(one)[-1:] == ["vault_memory.vault.indexing.parser_process"]]


@pytest.mark.parametrize("killed", [False, True])
def test_a_long_backlog_is_parsed_in_other_processes_and_survives_their_death(root, request, killed):
    files = {f"{number:04}.md": f"# Firing\nkiln{number} #clay" for number in range(LEAST_BACKLOG)}
    write_files(root, files | {"0000 latin.md": b"caf\xe9", "0000.png": b"\x89PNG"})
    request.addfinalizer((vault := OpenVault(root)).close)
    started = eventually(parsers)
    # These change after they were read for a parser.
    (root / "0001.md").write_text("glaze", encoding="utf-8")
    vault.write("/0002", "glaze")
    for process in started if killed else ():
        process.kill()
    vault.settled()
    assert eventually(lambda: sorted(vault.find("glaze")) == ["/0001", "/0002"])
    assert vault.search("tag:clay firing", mode="keyword")["total"] == LEAST_BACKLOG - 2
    assert vault.find("kiln599", mode="keyword") == ["/0599"]
    assert list(vault.problems()) == ["/0000 latin"]
    assert eventually(lambda: not parsers())


def test_a_parser_ends_when_its_owner_is_killed():
    script = (
        "from vault_memory.vault.indexing.parser_process import *; p = ParserProcess(); print(p.parse({})); input()"
    )
    with subprocess.Popen([sys.executable, "-u", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline().strip() == b"{}"
        started = parsers(owner.pid)
        started[0].parent().kill()
        assert eventually(lambda: not any(map(is_running, started)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
