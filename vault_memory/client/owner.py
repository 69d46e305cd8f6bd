"""Reaching the process that owns a vault: finding it, starting it, stopping it."""

import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress

from vault_memory.client.line import DirectLine
from vault_memory.client.seat import Address, Seat
from vault_memory.errors import NotFound, Unavailable
from vault_memory.model.release import VERSION
from vault_memory.system.processes import may_have_been_killed, start_detached

SEAT_TAKEN = 75
"""The exit code of an owner that found another."""
_START_SECONDS = _STOP_SECONDS = 120
_MOST_KILLS = 2
"""An owner that a signal ends as it starts is replaced, unless that keeps happening."""
_PATH_VARIABLES = ("VAULT_MEMORY_HOME", "HF_HOME", "HF_HUB_CACHE")


def running_owner(seat: Seat) -> tuple[Address, DirectLine] | None:
    address = seat.address()
    line = address and DirectLine.to_owner(address)
    return (address, line) if address and line else None


def reach_owner(seat: Seat) -> DirectLine:
    """Connects to the vault's owner. Starts one if there is none, or only an older release in the background."""
    deadline = time.monotonic() + _START_SECONDS
    child, began, kills = None, time.time(), 0
    while time.monotonic() < deadline:
        if found := running_owner(seat):
            address, line = found
            if not (address.background and _numbers(address.version) < _numbers(VERSION)):
                return line
            line.close()
            stop_owner(seat)
        elif not seat.root.is_dir():
            raise NotFound(f"The vault's folder {seat.root} is gone. Put it back, or give its new path.")
        elif child is None or (child.returncode == SEAT_TAKEN and seat.wait_until_free(0.2)):
            child = _start(seat)
        elif child.returncode == 0:
            child = None
        elif (code := child.returncode) is not None and code != SEAT_TAKEN:
            failure = seat.failure_since(began)
            if failure or kills == _MOST_KILLS or not may_have_been_killed(code):
                seat.require_room()
                raise failure or Unavailable(f"The vault's owner process failed to start. See {seat.log}.")
            child, kills = None, kills + 1
        time.sleep(0.01)
    raise Unavailable(f"The vault's owner process did not answer in {_START_SECONDS} seconds. See {seat.log}.")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def _start(seat: Seat) -> "subprocess.Popen[bytes]":
    # It runs in a folder of its own, so that it neither holds ours open nor imports from it.
    absolute = {
        name: os.path.abspath(os.path.expanduser(os.environ[name])) for name in _PATH_VARIABLES if os.environ.get(name)
    }
    with seat.writing(), seat.log.open("ab") as log:
        child = start_detached(
            # Names in a vault are UTF-8, whatever the locale of the client that happens to come first.
            [sys.executable, "-X", "utf8", "-m", "vault_memory.server", seat.root],
            cwd=seat.folder,
            env={**os.environ, **absolute},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    threading.Thread(target=child.wait, name="owner reaper", daemon=True).start()
    return child


def stop_owner(seat: Seat) -> bool:
    """Stops the vault's owner, waits for its exit, and returns whether there was one."""
    deadline = time.monotonic() + _STOP_SECONDS
    while time.monotonic() < deadline:
        if found := running_owner(seat):
            address, line = found
            with suppress(OSError):
                line.exchange({"kind": "stop"})
            line.close()
            # A connected client may start the next owner before we see the lock free.
            while not seat.wait_until_free(0.1) and seat.address() in (None, address) and time.monotonic() < deadline:
                pass
            if time.monotonic() < deadline:
                return True
        elif seat.wait_until_free(0.1):
            return False
    raise Unavailable(f"The vault's owner process has not exited after {_STOP_SECONDS} seconds. See {seat.log}.")
