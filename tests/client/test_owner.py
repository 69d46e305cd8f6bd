"""One process owns a vault, however it is started and however it ends."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import psutil
import pytest

import vault_memory
from tests.harness import PATIENCE, eventually, refused
from tests.processes import cli, command_line_of, script, serving, with_own_mounts
from tests.skips import not_on_windows
from vault_memory.client.api import Client
from vault_memory.client.connection import Connection
from vault_memory.client.line import DirectLine
from vault_memory.client.owner import reach_owner, stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places


@pytest.fixture
def seat(root, home):
    return Seat(root, Places.under(home))


@pytest.fixture
def client(root):
    with vault_memory.connect(root) as client:
        yield client


def owners_of(root):
    return [one for one in psutil.process_iter() if command_line_of(one)[-2:] == ["vault_memory.server", str(root)]]


def test_clients_that_race_to_start_it_share_one_owner(root):
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: cli("status", "--json", "--vault", root), range(4)))
    [pid] = {json.loads(run.stdout)["pid"] for run in runs}
    eventually(lambda: [owner.pid for owner in owners_of(root)] == [pid])
    assert [cli("stop", "--vault", root).stdout for _ in range(2)] == ["Stopped\n", "Nothing was running\n"]
    eventually(lambda: not owners_of(root))


def test_a_killed_owner_is_replaced_under_a_connected_client(client, seat):
    client.write("/a", "ash")
    psutil.Process(first := client.status()["pid"]).kill()
    assert seat.wait_until_free(PATIENCE)
    eventually(lambda: client.search("ash")["total"])
    assert client.write("/a", "salt", merge_strategy="append")["version"] == 2
    assert client.status()["pid"] != first


def test_a_read_is_repeated_but_a_write_that_was_sent_is_not():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, dialled = listener.getsockname()[1], []

        def dial():
            dialled.append(line := DirectLine(port))
            listener.accept()[0].close()
            return line

        with refused("UNAVAILABLE", "outcome unknown"):
            Connection(dial, "tester").call("memory_write", {})
        assert len(dialled) == 1
        with refused("UNAVAILABLE"):
            Connection(dial, "tester").call("memory_read", {})
        assert len(dialled) == 4


def test_only_a_client_that_knows_the_secret_is_served(client, seat):
    client.status()
    address = seat.address()
    assert DirectLine.to_owner(replace(address, secret="another")) is None
    with socket.create_connection(("127.0.0.1", address.port)) as stranger, suppress(ConnectionResetError):
        stranger.sendall(b'challenge\nguess\n{"kind": "stop"}\n')
        assert len(stranger.makefile("rb").readlines()) == 1
    assert client.status()["pid"] == address.pid


@not_on_windows("a connection that is reset loses the answer that it had received")
def test_a_write_that_meets_a_stopping_owner_goes_to_the_next(client, seat):
    line = reach_owner(seat)
    stop_owner(seat)
    stale = [line]
    with Client(Connection(lambda: stale.pop() if stale else reach_owner(seat), "tester")) as late:
        assert late.write("/a", "ash", merge_strategy="append")["version"] == 1


def test_serve_takes_over_and_its_clients_follow(root, home, client):
    client.write("/a", "ash")
    with serving(root, home) as served:
        assert client.status()["pid"] == served.process.pid
        assert client.read("/a")["version"] == 1
        second = cli("serve", "--vault", root, "--no-browser")
        assert (second.returncode, second.stdout.split()[-1]) == (0, served.announcement.split()[-1])
    assert served.process.returncode == 0 or os.name == "nt"


def test_a_newer_release_takes_over_from_a_background_owner(client, seat):
    first = client.status()["pid"]
    client.close()
    address = seat.folder / "address.json"
    address.write_text(json.dumps(json.loads(address.read_text()) | {"version": "0.0.0"}))
    assert client.status()["pid"] != first


def test_an_idle_owner_exits_once_its_last_client_lets_go(root, seat, client):
    source = """
import sys, pathlib, threading
from vault_memory.server import owner, running
threading.Thread(target=lambda: (sys.stdin.read(), setattr(running, "IDLE_SECONDS", 0), print(flush=True))).start()
owner.run_in_background(pathlib.Path(sys.argv[1]))
"""
    with subprocess.Popen([sys.executable, "-c", source, root], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        try:
            eventually(seat.address)
            client.status()
            owner.stdin.close()
            owner.stdout.readline()
            assert not seat.wait_until_free(0.5)
            client.close()
            assert (owner.wait(PATIENCE), seat.address()) == (0, None)
        finally:
            owner.kill()


def test_a_vault_that_cannot_be_opened_says_why_to_every_client(root, open_vault, seat):
    (vault := open_vault()).close()
    with closing(sqlite3.connect(vault.vault.checkout.data / "history.sqlite")) as database:
        database.execute("PRAGMA user_version=99")
    call = '{"id":1,"method":"tools/call","params":{"name":"memory_status"}}\n{"id":2,"method":"tools/list"}\n'
    listed, called = (
        json.loads(line)["result"] for line in cli("mcp", "--vault", root, stdin=call).stdout.splitlines()
    )
    assert listed["tools"]
    assert "newer vault-memory" in called["structuredContent"]["error"]["message"]
    eventually(lambda: not owners_of(root))
    assert not stop_owner(seat)


def test_an_owner_whose_vault_has_moved_lets_go_of_it(root, home, client):
    client.write("/a", "one")
    client.write("/a", "two")
    moved = root.rename(root.with_name("moved"))
    try:
        with vault_memory.connect(moved) as there:
            assert there.read("/a")["version"] == 2
        with refused("NOT_FOUND", "gone"):
            client.status()
    finally:
        stop_owner(Seat(moved, Places.under(home)))


def test_a_start_on_a_full_disk_names_the_disk(tmp_path, root):
    (disk := tmp_path / "disk").mkdir()
    source = """
        import os, subprocess, sys
        from tests.harness import refused
        from vault_memory import connect
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64k", "full", sys.argv[2]], check=True)
        with open(f"{sys.argv[2]}/filler", "wb") as filler:
            filler.write(bytes(2**16))
        os.environ["VAULT_MEMORY_HOME"] = sys.argv[2]
        with refused("UNAVAILABLE", f"Cannot write to {sys.argv[2]}/data: No space left on device"):
            connect(sys.argv[1]).status()
    """
    assert script(source, root, disk, prefix=with_own_mounts()).stderr == ""
